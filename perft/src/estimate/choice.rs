//! How a walk chooses among the legal moves.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{
    Bitboard, Black, Board, Color, GenType, Move, MoveKind, MoveSets, Mover, Role, Square, White,
    attacks,
};

use super::model::Model;
use super::settings::Design;

/// A queen makes two sets, and pawns, en passant and castling at most twenty.
const MAX_SETS: usize = 256;
/// A power of two above [`plyometer_movegen::MAX_MOVES`], so that a mask replaces bounds checks.
const MOVE_SLOTS: usize = 1024;

/// The weight of an ordinary move.
pub const UNIT_WEIGHT: f32 = 4096.0;

/// The rule that gives each move its probability. No move's is zero, or the estimate were biased.
pub enum Policy {
    Uniform,
    Classes(ClassWeights),
    Fitted(Model),
}

impl Policy {
    /// The policy of a method that fits no model.
    pub fn of(design: &Design) -> Self {
        match (design.check_weight, design.capture_weight) {
            (None, None) => Self::Uniform,
            (check, capture) => {
                Self::Classes(ClassWeights::new(check.unwrap_or(1.0), capture.unwrap_or(1.0)))
            }
        }
    }

    /// The move generations that a position costs. Weighing its moves counts as one more.
    pub fn generations(&self) -> u64 {
        if matches!(self, Self::Uniform) { 1 } else { 2 }
    }
}

/// A position's moves, laid along [0, 1) with lengths equal to their probabilities.
pub trait Choices {
    /// The move at `point`, and one over its probability.
    fn at(&self, point: f64) -> (Move, f64);
}

/// Moves of one piece, or pawn moves of one kind and direction.
#[derive(Clone, Copy)]
pub struct Set {
    pub targets: Bitboard,
    pub mover: Mover,
    pub kind: MoveKind,
    /// The origin's index is `origin + (target & follows)`, which serves pawns and pieces alike.
    origin: u8,
    follows: u8,
    /// The moves in earlier sets.
    before: u16,
}

impl Set {
    #[inline(always)]
    pub fn origin(&self, to: Square) -> Square {
        Square::from_index(usize::from(self.origin) + (to.index() & usize::from(self.follows)))
    }

    #[inline(always)]
    pub fn move_to(&self, to: Square) -> Move {
        Move::new(self.origin(to), to, self.kind)
    }
}

/// The legal moves, never listed one by one. As [`Choices`], all are equally likely.
pub struct LegalMoves {
    sets: [Set; MAX_SETS],
    length: u8,
    count: u16,
}

impl LegalMoves {
    pub fn new() -> Self {
        let (targets, mover, kind) = (Bitboard::EMPTY, Mover::King, MoveKind::Normal);
        let unused = Set { targets, mover, kind, origin: 0, follows: 0, before: 0 };
        Self { sets: [unused; MAX_SETS], length: 0, count: 0 }
    }

    #[inline(always)]
    pub fn generate(&mut self, cpu: impl Cpu, board: &Board) {
        cpu.run(
            #[inline(always)]
            || {
                let mut collector = Collector { sets: &mut self.sets, length: 0, count: 0 };
                let all = GenType::All;
                match board.turn() {
                    Color::White => {
                        let check_info = board.check_info(Color::White);
                        board.generate::<White>(cpu, &check_info, all, &mut collector);
                    }
                    Color::Black => {
                        let check_info = board.check_info(Color::Black);
                        board.generate::<Black>(cpu, &check_info, all, &mut collector);
                    }
                }
                (self.length, self.count) = (collector.length, collector.count);
            },
        );
    }

    #[inline(always)]
    pub fn count(&self) -> u16 {
        self.count
    }

    /// The sets that are not empty.
    #[inline(always)]
    pub fn sets(&self) -> &[Set] {
        &self.sets[..self.length.into()]
    }
}

impl Choices for LegalMoves {
    #[inline(always)]
    fn at(&self, point: f64) -> (Move, f64) {
        let count = f64::from(self.count);
        let index = ((point * count) as u16).min(self.count - 1);
        // A binary search of fixed length has no branch to mispredict.
        let mut found = 0u8;
        let mut narrow = |step: u8| {
            let probe = found + step;
            let is_reached =
                (probe < self.length) & (self.sets[usize::from(probe)].before <= index);
            found = std::hint::select_unpredictable(is_reached, probe, found);
        };
        if self.length > 16 {
            [128, 64, 32, 16].into_iter().for_each(&mut narrow);
        }
        [8, 4, 2, 1].into_iter().for_each(narrow);
        let set = &self.sets[usize::from(found)];
        (set.move_to(nth_square(set.targets, index - set.before)), count)
    }
}

/// A set has at most 14 squares, since a queen makes two sets.
#[inline(always)]
fn nth_square(squares: Bitboard, index: u16) -> Square {
    let mut rest = squares.0;
    let mut skipped = [0; 8];
    for slot in &mut skipped {
        *slot = rest;
        rest &= rest.wrapping_sub(1);
    }
    if index < 8 {
        rest = skipped[usize::from(index)];
    } else {
        (8..index).for_each(|_| rest &= rest - 1);
    }
    Square::from_index(rest.trailing_zeros() as usize)
}

struct Collector<'a> {
    sets: &'a mut [Set; MAX_SETS],
    length: u8,
    count: u16,
}

impl Collector<'_> {
    #[inline(always)]
    fn add(&mut self, mover: Mover, kind: MoveKind, origin: u8, follows: u8, targets: Bitboard) {
        let before = self.count;
        self.sets[usize::from(self.length)] = Set { targets, mover, kind, origin, follows, before };
        self.length += u8::from(targets.any());
        self.count += targets.count() as u16;
    }
}

impl MoveSets for Collector<'_> {
    #[inline(always)]
    fn piece_moves(&mut self, mover: Mover, from: Square, targets: Bitboard) {
        self.add(mover, MoveKind::Normal, from.index() as u8, 0, targets);
    }

    #[inline(always)]
    fn pawn_moves(&mut self, kind: MoveKind, step: i8, targets: Bitboard) {
        self.add(Mover::Pawn, kind, step.wrapping_neg() as u8, u8::MAX, targets);
    }

    #[inline(always)]
    fn special_move(&mut self, mover: Mover, mv: Move) {
        self.add(mover, mv.kind(), mv.from().index() as u8, 0, mv.to().bitboard());
    }
}

/// Moves with weights. As [`Choices`], each is as likely as it is heavy.
pub struct WeighedMoves {
    moves: [Move; MOVE_SLOTS],
    /// Where each move starts on the line, and after the last move the line's length.
    starts: [u32; MOVE_SLOTS],
    length: usize,
}

impl WeighedMoves {
    pub fn new() -> Self {
        let unused = Move::new(Square::from_index(0), Square::from_index(0), MoveKind::Normal);
        Self { moves: [unused; MOVE_SLOTS], starts: [0; MOVE_SLOTS], length: 0 }
    }

    /// Replaces the moves with those that `weigh` adds.
    #[inline(always)]
    pub fn fill(&mut self, weigh: impl FnOnce(&mut Scales)) {
        let mut scales = Scales { list: self, length: 0, total: 0 };
        weigh(&mut scales);
        self.length = scales.length;
    }

    /// Each move with its probability.
    pub fn iter(&self) -> impl Iterator<Item = (Move, f64)> {
        let total = f64::from(self.starts[self.length]);
        let shares = self.starts.windows(2).map(move |ends| f64::from(ends[1] - ends[0]) / total);
        self.moves[..self.length].iter().copied().zip(shares)
    }
}

/// Adds moves to [`WeighedMoves`], with the running totals in registers.
pub struct Scales<'a> {
    list: &'a mut WeighedMoves,
    length: usize,
    total: u32,
}

impl Scales<'_> {
    /// The weight is at least 1, and at most 2²², so that no total overflows.
    #[inline(always)]
    pub fn add(&mut self, mv: Move, weight: u32) {
        self.list.moves[self.length % MOVE_SLOTS] = mv;
        self.length += 1;
        self.total += weight;
        self.list.starts[self.length % MOVE_SLOTS] = self.total;
    }
}

impl Choices for WeighedMoves {
    #[inline(always)]
    fn at(&self, point: f64) -> (Move, f64) {
        let total = f64::from(self.starts[self.length]);
        let place = (point * total) as u32;
        let index = self.starts[1..self.length].partition_point(|&start| start <= place);
        (self.moves[index], total / f64::from(self.starts[index + 1] - self.starts[index]))
    }
}

/// The weight of a move, by whether it checks directly and by whether it captures.
pub struct ClassWeights([[u32; 2]; 2]);

impl ClassWeights {
    fn new(check: f32, capture: f32) -> Self {
        let weight = |factor: f32| (factor * UNIT_WEIGHT).clamp(1.0, 512.0 * UNIT_WEIGHT) as u32;
        Self([[1.0, capture], [check, check * capture]].map(|row| row.map(weight)))
    }

    #[inline(always)]
    pub fn weigh(&self, cpu: impl Cpu, board: &Board, legal: &LegalMoves, scales: &mut Scales) {
        let (them, occupied) = (!board.turn(), board.occupied());
        let king = board.king(them);
        let diagonal = cpu.bishop_attacks(king, occupied);
        let straight = cpu.rook_attacks(king, occupied);
        for set in legal.sets() {
            let checks = match set.mover {
                Mover::Pawn => attacks::pawn(them, king),
                Mover::Knight => attacks::knight(king),
                Mover::King => Bitboard::EMPTY,
                _ if board.role(Role::Queen).contains(set.origin(king)) => diagonal | straight,
                Mover::Diagonal => diagonal,
                Mover::Straight => straight,
            };
            for to in set.targets {
                let class =
                    [checks, board.side(them)].map(|squares| usize::from(squares.contains(to)));
                scales.add(set.move_to(to), self.0[class[0]][class[1]]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::Portable;
    use plyometer_movegen::{Position, Variant};

    use super::*;

    #[test]
    fn every_legal_move_has_one_equal_stretch_of_the_line() {
        for fen in [
            "r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3",
            "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N w - -",
            "QQQQQQBk/Q6B/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - -",
            "7k/8/8/8/3R4/8/8/K7 w - -",
        ] {
            let board = *Position::from_fen(fen, Variant::Standard).unwrap().board();
            let mut legal = LegalMoves::new();
            legal.generate(Portable, &board);
            let middle = |index| (f64::from(index) + 0.5) / f64::from(legal.count());
            let chosen: Vec<Move> = (0..legal.count()).map(|i| legal.at(middle(i)).0).collect();
            assert_eq!(chosen, board.legal_moves().as_slice(), "{fen}");
            assert_eq!(Some(&legal.at(1.0).0), chosen.last(), "a point that was rounded up");
        }
    }
}
