//! One side's legal moves, by direction.

use plyometer_movegen::{Bitboard, Color, File, Rank, Square};

use super::{Direction, Men, king_steps, knight_jumps, unroll};

const NONE: Bitboard = Bitboard::EMPTY;

/// What a kernel does not read of this is never computed.
pub struct Legal {
    us: Color,
    /// The targets in each direction. Each has one origin: the first man behind it.
    pub targets: [Bitboard; Direction::COUNT],
    /// The king's and the pawns' targets, by line.
    pub king_targets: [Bitboard; 8],
    pub pawn_targets: [Bitboard; 8],
    pub double_pushes: Bitboard,
    /// The rooks that can castle.
    pub castles: Bitboard,
    pub checkers: Bitboard,
    /// The squares that answer any check.
    check_mask: Bitboard,
    /// Our men that no pin holds, and those that may move along each axis.
    pub free: Bitboard,
    movable: [Bitboard; Direction::AXES],
    /// What our sliders that may move attack, by line.
    pub rays: [Bitboard; 8],
    /// What their sliders attack.
    pub hostile_rays: [Bitboard; 8],
    /// What a queen would attack from our king's square.
    pub king_rays: [Bitboard; 8],
}

impl Legal {
    /// The moves of `us`, but for captures en passant.
    #[inline(always)]
    pub fn of(men: &Men, us: Color) -> Self {
        let mut legal = Self {
            us,
            targets: [NONE; _],
            king_targets: [NONE; _],
            pawn_targets: [NONE; _],
            double_pushes: NONE,
            castles: NONE,
            checkers: NONE,
            check_mask: NONE,
            free: NONE,
            movable: [NONE; _],
            rays: [NONE; _],
            hostile_rays: [NONE; _],
            king_rays: [NONE; _],
        };
        legal.find_checks_and_pins(men);
        legal.add_pawn_moves(men);
        legal.add_king_moves(men);
        let (allowed, empty) = (legal.check_mask & !men.side(us), !men.occupied());
        unroll!(line in lines {
            let at = line.index();
            legal.rays[at] = line.slide(men.sliders(line) & legal.movable[line.axis()], empty);
            legal.targets[at] =
                legal.rays[at] & allowed | legal.pawn_targets[at] | legal.king_targets[at];
        });
        unroll!(jump in jumps {
            legal.targets[jump.index()] = jump.step(men.knights & legal.free) & allowed;
        });
        legal
    }

    /// The number of moves, but for captures en passant.
    #[inline(always)]
    pub fn count(&self) -> u64 {
        let mut count = size(self.castles);
        unroll!(direction in all {
            count += size(self.targets[direction.index()]);
        });
        let [push, left, right] = self.promotions();
        // All are on one rank, so they fit one word.
        let back = -self.us.forward();
        count + 3 * size(push | left.shift(back) | right.shift(2 * back))
    }

    /// Takes out of `targets` the moves that lanes cannot play, and returns where they go. They are
    /// promotions, and double pushes beside a pawn on the opposing king's rank.
    #[inline(always)]
    pub fn set_aside(&mut self, men: &Men) -> Bitboard {
        let (them, ways) = (!self.us, Direction::of_pawns(self.us));
        let is_king_abreast = (men.king(them) & Rank::Fourth.relative_to(self.us).squares()).any();
        let mut aside = self.promotions();
        aside[0] |=
            (self.double_pushes & ways[0].step(men.pawn_attacks(them))).only_if(is_king_abreast);
        unroll!(way in [0, 1, 2] {
            self.targets[ways[way].index()] ^= aside[way];
        });
        aside[0] | aside[1] | aside[2]
    }

    /// The targets on the last rank, for each of the pawns' directions.
    #[inline(always)]
    fn promotions(&self) -> [Bitboard; 3] {
        let last_rank = Rank::Eighth.relative_to(self.us).squares();
        let [push, left, right] = Direction::of_pawns(self.us);
        let on_last_rank = |way: Direction| self.pawn_targets[way.index()] & last_rank;
        [on_last_rank(push), on_last_rank(left), on_last_rank(right)]
    }

    /// The captures of a `victim` that has just pushed twice. Our king must not be on its rank,
    /// from which the capture takes two men.
    #[inline(always)]
    pub fn count_en_passant(&self, men: &Men, victim: Bitboard) -> u64 {
        let [push, left, right] = Direction::of_pawns(self.us);
        let target = push.step(victim & self.check_mask) | push.step(victim) & self.check_mask;
        let capturers =
            |way: Direction| way.opposite().step(target) & men.pawns & self.movable[way.axis()];
        size(capturers(left) | capturers(right))
    }

    #[inline(always)]
    fn find_checks_and_pins(&mut self, men: &Men) {
        let (ours, theirs, empty) = (men.side(self.us), men.side(!self.us), !men.occupied());
        let (king, [_, left, right]) = (men.king(self.us), Direction::of_pawns(self.us));
        let mut checkers =
            (left.step(king) | right.step(king)) & men.pawns | knight_jumps(king) & men.knights;
        // Where the king's view meets a slider's: on a pinned man, or all along a check.
        let mut meetings = [NONE; Direction::AXES];
        unroll!(line in lines {
            let view = line.slide(king, empty);
            let hostile = line.opposite().slide(men.sliders(line) & theirs, empty);
            self.king_rays[line.index()] = view;
            self.hostile_rays[line.opposite().index()] = hostile;
            meetings[line.axis()] |= view & hostile;
            checkers |= view & men.sliders(line);
        });
        let met = meetings[0] | meetings[1] | meetings[2] | meetings[3];
        self.checkers = checkers & theirs;
        self.check_mask = (met & empty | self.checkers).only_if(!self.checkers.more_than_one())
            | Bitboard::FULL.only_if(self.checkers.is_empty());
        self.free = ours & !met;
        unroll!(axis in [0, 1, 2, 3] {
            self.movable[axis] = ours & (!met | meetings[axis]);
        });
    }

    #[inline(always)]
    fn add_pawn_moves(&mut self, men: &Men) {
        let ([push, left, right], empty) = (Direction::of_pawns(self.us), !men.occupied());
        let steps = push.step(men.pawns & self.movable[push.axis()]) & empty;
        let first_steps = steps & Rank::Third.relative_to(self.us).squares();
        self.double_pushes = push.step(first_steps) & empty & self.check_mask;
        self.pawn_targets[push.index()] = steps & self.check_mask | self.double_pushes;
        unroll!(way in [left, right] {
            let attacks = way.step(men.pawns & self.movable[way.axis()]);
            self.pawn_targets[way.index()] = attacks & men.side(!self.us) & self.check_mask;
        });
    }

    #[inline(always)]
    fn add_king_moves(&mut self, men: &Men) {
        let (king, them) = (men.king(self.us), !self.us);
        let mut attacked = men.pawn_attacks(them)
            | knight_jumps(men.knights & men.side(them))
            | king_steps(men.king(them));
        unroll!(line in lines {
            let hostile = self.hostile_rays[line.index()];
            // The king cannot hide behind itself.
            attacked |= hostile | line.step(hostile & king);
        });
        unroll!(line in lines {
            self.king_targets[line.index()] = line.step(king) & !(attacked | men.side(self.us));
        });
        unroll!(wing in [0, 1] {
            let Castling { rook, king_path, clearance } = Castling::of(men, self.us)[wing];
            let obstacles = clearance & men.occupied() | king_path & attacked;
            // In Chess960 the rook may be all that shields the king's target.
            self.castles |= (rook & self.free).only_if(obstacles.is_empty());
        });
    }
}

/// Castling on one wing, in chess and Chess960 alike.
#[derive(Clone, Copy)]
pub struct Castling {
    /// Empty without the right.
    pub rook: Bitboard,
    /// The squares that must not be attacked.
    pub king_path: Bitboard,
    /// The squares that must be empty.
    pub clearance: Bitboard,
}

impl Castling {
    #[inline(always)]
    pub fn of(men: &Men, us: Color) -> [Self; 2] {
        let (king, rooks) = (men.king(us), men.castling_rooks & men.side(us));
        let home = |file| Square::new(file, Rank::First.relative_to(us)).bitboard();
        let (long, short) = (rooks & below(king), rooks & !below(king));
        [
            Self::new([king, home(File::C)], [long, home(File::D)]),
            Self::new([king, home(File::G)], [short, home(File::F)]),
        ]
    }

    #[inline(always)]
    fn new(king: [Bitboard; 2], rook: [Bitboard; 2]) -> Self {
        let span = |[from, to]: [Bitboard; 2]| below(from) ^ below(to) | from | to;
        let clearance = (span(king) | span(rook)) & !(king[0] | rook[0]);
        Self { rook: rook[0], king_path: span(king), clearance }
    }
}

/// The squares with a lower index than that of a single `square`.
#[inline(always)]
fn below(square: Bitboard) -> Bitboard {
    Bitboard(square.0.wrapping_sub(1))
}

/// Counts stay as wide as bitboards, so that vectors of both have the same lanes.
#[inline(always)]
pub fn size(squares: Bitboard) -> u64 {
    squares.count().into()
}
