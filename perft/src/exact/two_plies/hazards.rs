//! The moves of ours that capture, or that may give check, change a pin, or change the opponent's
//! king moves, castling or promotions. Naming too many costs time; naming too few would miscount.

use plyometer_movegen::{Bitboard, Rank};

use super::costs::Costs;
use super::{THEM, US};
use crate::exact::lanes::{Castling, Direction, Legal, Men, king_steps, knight_jumps, unroll};

/// An *outpost* is a square from which a kind of piece attacks the opponent's king or a square
/// that it might use, or pins a piece to it. Moves both from and to an outpost are hazardous.
pub(super) struct Hazards {
    /// Any move from these squares is hazardous.
    departures: Bitboard,
    /// Any move to these is.
    arrivals: Bitboard,
    entangled: [Bitboard; Direction::AXES],
    pawn_outposts: Bitboard,
    knight_outposts: Bitboard,
    /// For diagonal sliders, then for straight ones.
    slider_outposts: [Bitboard; 2],
    king_outposts: Bitboard,
}

impl Hazards {
    pub(super) const SETS: usize = 11;

    #[inline(always)]
    pub(super) fn of(men: &Men, replies: &Legal, costs: &Costs) -> Self {
        let (king, theirs) = (men.king(THEM), men.side(THEM));
        let promoting = men.pawns & theirs & Rank::Seventh.relative_to(THEM).squares();
        let promotions = king_steps(promoting) & Rank::Eighth.relative_to(THEM).squares();
        let (mut involved, mut zone) = (promotions | costs.excessive, king_steps(king) & !theirs);
        unroll!(wing in [0, 1] {
            let Castling { rook, king_path, clearance } = Castling::of(men, THEM)[wing];
            let is_possible = rook.any() & (clearance & theirs).is_empty();
            involved |= clearance.only_if(is_possible);
            zone |= (king_path & !king).only_if(is_possible);
        });
        // Unless the pawn itself moves, what else attacks a square that it guards is of no account.
        let contested = zone & !men.pawn_attacks(US);
        let [_, left, right] = Direction::of_pawns(THEM);
        let mut hazards = Self {
            departures: involved,
            arrivals: involved | theirs,
            entangled: costs.entangled,
            pawn_outposts: left.step(zone | king) | right.step(zone | king),
            knight_outposts: knight_jumps(contested | king),
            slider_outposts: [Bitboard::EMPTY; 2],
            king_outposts: king_steps(contested),
        };
        unroll!(line in lines {
            hazards.watch_king(line, men, replies);
            hazards.watch_zone(line, men, replies, contested);
        });
        hazards.departures |= men.pawns & hazards.pawn_outposts
            | men.knights & hazards.knight_outposts
            | men.diagonal & hazards.slider_outposts[0]
            | men.straight & hazards.slider_outposts[1]
            | men.king(US) & hazards.king_outposts;
        hazards
    }

    #[inline(always)]
    pub(super) fn into_sets(self) -> [Bitboard; Self::SETS] {
        let ([file, rank, rising, falling], [diagonal, straight]) =
            (self.entangled, self.slider_outposts);
        let (pawn, knight, king) = (self.pawn_outposts, self.knight_outposts, self.king_outposts);
        [
            self.departures,
            self.arrivals,
            file,
            rank,
            rising,
            falling,
            pawn,
            knight,
            diagonal,
            straight,
            king,
        ]
    }

    #[inline(always)]
    pub(super) fn from_sets(sets: [Bitboard; Self::SETS]) -> Self {
        let [departures, arrivals, entangled @ .., pawn, knight, diagonal, straight, king] = sets;
        Self {
            departures,
            arrivals,
            entangled,
            pawn_outposts: pawn,
            knight_outposts: knight,
            slider_outposts: [diagonal, straight],
            king_outposts: king,
        }
    }

    /// The targets of our hazardous moves in one `direction`.
    #[inline(always)]
    pub(super) fn targets(&self, direction: Direction, men: &Men, moves: &Legal) -> Bitboard {
        let hazardous = match direction.is_jump() {
            true => self.knight_outposts | direction.step(self.departures),
            false => self.along(direction, men, moves),
        };
        // In check there is no pass to compare with.
        let arrivals = self.arrivals | Bitboard::FULL.only_if(moves.checkers.any());
        moves.targets[direction.index()] & (arrivals | hazardous)
    }

    #[inline(always)]
    fn along(&self, line: Direction, men: &Men, moves: &Legal) -> Bitboard {
        let (at, kind) = (line.index(), usize::from(line.is_straight()));
        let mut hazardous = men.reached(line, self.departures | self.entangled[line.axis()])
            | moves.rays[at] & self.slider_outposts[kind]
            | men.reached(line, men.diagonal & men.straight) & self.slider_outposts[1 - kind]
            | moves.king_targets[at] & self.king_outposts
            | moves.pawn_targets[at] & self.pawn_outposts;
        if line == Direction::of_pawns(US)[0] {
            // These may be taken en passant.
            hazardous |= moves.double_pushes & line.step(men.pawn_attacks(THEM));
        }
        hazardous
    }

    /// Watches every way to check or pin along one `line` from their king, or to end a pin there.
    #[inline(always)]
    fn watch_king(&mut self, line: Direction, men: &Men, replies: &Legal) {
        let (near, ours) =
            (replies.king_rays[line.index()], replies.hostile_rays[line.opposite().index()]);
        let (shield, far) =
            (near & men.side(THEM), line.slide(near & men.occupied(), !men.occupied()));
        self.slider_outposts[usize::from(line.is_straight())] |= near | far.only_if(shield.any());
        // With two men at most before a slider of ours, one that leaves may uncover a check or pin.
        self.departures |= (near | far).only_if(((near | far) & ours).any());
        self.arrivals |= (near | far).only_if((shield & ours).any());
    }

    /// Watches every way to start or stop attacking a square of the `zone` along one `line`.
    #[inline(always)]
    fn watch_zone(&mut self, line: Direction, men: &Men, replies: &Legal, zone: Bitboard) {
        let view = line.slide(zone, !men.occupied());
        // The open squares between the zone and a slider of ours, or the only man there.
        let between = view & replies.hostile_rays[line.opposite().index()];
        self.slider_outposts[usize::from(line.is_straight())] |= view;
        self.departures |= between;
        self.arrivals |= between;
    }
}
