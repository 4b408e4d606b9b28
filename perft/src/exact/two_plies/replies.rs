//! How our pieces' squares change the number of replies by the opponent's unpinned men.
//!
//! A piece of ours has an *effect* on that number wherever it stands: it gives pawns something to
//! capture, blocks their pushes, and casts a shadow on sliders' rays. A quiet move takes away the
//! effect of one square and adds that of another.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{
    Bitboard, Board, CheckInfo, Color, GenType, Move, MoveKind, MoveSets, Mover, Rank, Role, Side,
    Square, attacks,
};

pub(super) struct Replies<'a> {
    /// The replies to a pass.
    count: i32,
    /// Their men that are not pinned.
    free: Bitboard,
    /// A piece of ours gives their pawns one more move for each of these sets that it is in.
    pawn_attacks: [Bitboard; 2],
    /// It takes one away for each of these.
    pawn_pushes: [Bitboard; 2],
    /// The two squares before each of their pawns that has not moved.
    double_push_lanes: Bitboard,
    /// The squares on which a piece of ours takes moves from their sliders.
    shading: Bitboard,
    /// How many it takes on each.
    shadows: &'a [u8; 64],
    /// The whole rays on which their sliders see a piece of ours.
    sight_lines: Bitboard,
}

impl<'a> Replies<'a> {
    /// Counts the replies to a pass by `S`. `shadows` is zeroed scratch space.
    #[inline(always)]
    pub(super) fn after_pass<S: Side>(
        cpu: impl Cpu,
        board: &Board,
        their_check_info: &CheckInfo,
        shadows: &'a mut [u8; 64],
    ) -> Self {
        let them = !S::COLOR;
        let mut survey = Survey {
            cpu,
            ours: board.side(S::COLOR),
            theirs: board.side(them),
            count: 0,
            shading: Bitboard::EMPTY,
            shadows,
            sight_lines: Bitboard::EMPTY,
        };
        let check_info = CheckInfo { checkers: Bitboard::EMPTY, ..*their_check_info };
        board.after_null_move().generate::<S::Other>(cpu, &check_info, GenType::All, &mut survey);

        let (free, forward) = (board.side(them) & !check_info.pins(), them.forward());
        let (pawns, empty) = (free & board.role(Role::Pawn), !board.occupied());
        let single_steps = pawns.shift(forward);
        let first_steps = single_steps & Rank::Third.relative_to(them).squares();
        let double_steps =
            first_steps & empty.shift(-forward) | (first_steps & empty).shift(forward);
        Self {
            count: survey.count as i32,
            free,
            pawn_attacks: [attacks::pawns_west(them, pawns), attacks::pawns_east(them, pawns)],
            pawn_pushes: [single_steps, double_steps],
            double_push_lanes: first_steps | first_steps.shift(forward),
            shading: survey.shading,
            shadows: survey.shadows,
            sight_lines: survey.sight_lines,
        }
    }

    #[inline(always)]
    pub(super) fn count(&self) -> i32 {
        self.count
    }

    /// The replies once our piece has left `square`.
    #[inline(always)]
    pub(super) fn without(&self, square: Square) -> i32 {
        self.count - self.effect_on_pawns(square.bitboard())
            + i32::from(self.shadows[square.index()])
    }

    /// The sum of the effects that a piece of ours has on each of the `squares`.
    #[inline(always)]
    pub(super) fn effect_of(&self, squares: Bitboard) -> i32 {
        let mut effect = self.effect_on_pawns(squares);
        for square in squares & self.shading {
            effect -= i32::from(self.shadows[square.index()]);
        }
        effect
    }

    #[inline(always)]
    fn effect_on_pawns(&self, squares: Bitboard) -> i32 {
        let ([west, east], [single, double]) = (self.pawn_attacks, self.pawn_pushes);
        ((squares & west).count() + (squares & east).count()) as i32
            - ((squares & single).count() + (squares & double).count()) as i32
    }

    /// The squares whose effect may change when our piece leaves `from`, because both lie on the
    /// path of one reply. Quiet moves to them have to be played.
    #[inline(always)]
    pub(super) fn entangled_with(&self, mover: Mover, from: Square) -> Bitboard {
        let on_sight_line = self.sight_lines.only_if(self.sight_lines.contains(from));
        let in_lane = self.double_push_lanes & from.bitboard();
        match mover {
            Mover::Knight => Bitboard::EMPTY,
            Mover::Diagonal => on_sight_line,
            _ => on_sight_line | self.double_push_lanes & (in_lane.shift(8) | in_lane.shift(-8)),
        }
    }

    /// [`entangled_with`](Self::entangled_with) for the targets of all pawn pushes by `step`.
    #[inline(always)]
    pub(super) fn entangled_pushes(&self, step: i8) -> Bitboard {
        self.sight_lines & self.sight_lines.shift(step)
            | self.double_push_lanes & self.double_push_lanes.shift(step)
    }

    /// The replies to a capture: the victim's moves go, and its defenders gain one each.
    #[inline(always)]
    pub(super) fn after_capture(
        &self,
        cpu: impl Cpu,
        board: &Board,
        us: Color,
        from: Square,
        to: Square,
    ) -> i32 {
        let (them, occupied) = (!us, board.occupied() ^ from.bitboard());
        let (pawns, knights) = (board.role(Role::Pawn), board.role(Role::Knight));
        let (diagonal, straight) = (board.diagonal_sliders(), board.straight_sliders());
        let diagonal_view = cpu.bishop_attacks(to, occupied);
        let straight_view = cpu.rook_attacks(to, occupied);
        let defenders = attacks::pawn(us, to) & pawns
            | attacks::knight(to) & knights
            | diagonal_view & diagonal
            | straight_view & straight;

        let push = to.bitboard().shift(them.forward()) & !occupied;
        let double_push = (push & Rank::Third.relative_to(them).squares()).shift(them.forward());
        let pawn_moves = push | double_push & !occupied | attacks::pawn(them, to) & occupied;
        let victim_moves = pawn_moves.only_if(pawns.contains(to))
            | attacks::knight(to).only_if(knights.contains(to))
            | diagonal_view.only_if(diagonal.contains(to))
            | straight_view.only_if(straight.contains(to));

        self.without(from) + (defenders & self.free).count() as i32
            - (victim_moves & !board.side(them)).count() as i32
    }
}

/// Counts their moves, and measures the shadows on their sliders' rays.
struct Survey<'a, C> {
    cpu: C,
    ours: Bitboard,
    theirs: Bitboard,
    count: u32,
    shading: Bitboard,
    shadows: &'a mut [u8; 64],
    sight_lines: Bitboard,
}

impl<C: Cpu> MoveSets for Survey<'_, C> {
    #[inline(always)]
    fn piece_moves(&mut self, mover: Mover, from: Square, targets: Bitboard) {
        self.count += targets.count();
        if !matches!(mover, Mover::Diagonal | Mover::Straight) {
            return;
        }
        // The last square of a ray casts no shadow; the others have neighbours on both sides.
        let rays = targets | from.bitboard();
        let inner = |step: i8| rays.shift(step) & rays.shift(-step);
        let inner =
            if mover == Mover::Diagonal { inner(7) | inner(9) } else { inner(1) | inner(8) };
        let shading = targets & inner & !self.ours;
        self.shading |= shading;
        for square in shading {
            self.shadows[square.index()] += (attacks::beyond(from, square) & targets).count() as u8;
        }
        for square in targets & self.ours {
            let occupied = (self.ours | self.theirs) ^ square.bitboard();
            let unblocked = match mover {
                Mover::Diagonal => self.cpu.bishop_attacks(from, occupied),
                _ => self.cpu.rook_attacks(from, occupied),
            };
            let shadow = unblocked & attacks::beyond(from, square) & !self.theirs;
            self.shadows[square.index()] += shadow.count() as u8;
            self.shading |= square.bitboard();
            self.sight_lines |= attacks::between(from, square) | square.bitboard() | shadow;
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, _: MoveKind, _: i8, targets: Bitboard) {
        self.count += targets.count();
    }

    #[inline(always)]
    fn special_move(&mut self, _: Mover, _: Move) {
        self.count += 1;
    }
}
