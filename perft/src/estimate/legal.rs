//! The legal moves as sets, from which a walk can choose without listing them.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{
    Bitboard, Black, Board, Color, GenType, Move, MoveKind, MoveSets, Mover, Square, White,
};

use super::choice::{Choice, Choices};

/// A queen makes two sets, and pawns, en passant and castling at most twenty.
const MAX_SETS: usize = 256;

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

    /// The origin of moves other than pawns'.
    #[inline(always)]
    pub fn piece(&self) -> Square {
        Square::from_index(self.origin.into())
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
    fn at(&self, point: f64) -> Choice {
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
        Choice {
            mv: set.move_to(nth_square(set.targets, index - set.before)),
            odds: count,
            prospect: 0.0,
        }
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
            let chosen: Vec<Move> = (0..legal.count()).map(|i| legal.at(middle(i)).mv).collect();
            assert_eq!(chosen, board.legal_moves().as_slice(), "{fen}");
            assert_eq!(Some(&legal.at(1.0).mv), chosen.last(), "a point that was rounded up");
        }
    }
}
