//! Seeded 128-bit Zobrist keys for subtrees.

use std::array;

use plyometer_movegen::{Bitboard, Board, Color, Move, Piece, Position, Square};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Depth;

/// Names a board and the plies to count below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key(pub(super) u128);

impl Key {
    /// An unrelated key, for a further number that belongs to the same subtree.
    pub(super) fn sibling(self) -> Self {
        const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        let scramble = |value: u128| (value ^ value >> 64).wrapping_mul(MULTIPLIER);
        Self(scramble(scramble(self.0)))
    }
}

pub(super) struct Keys {
    pieces: [[u128; 64]; Piece::ALL.len()],
    /// Castling rooks and en-passant squares, which never share a rank.
    rights: [u128; 64],
    black_to_move: u128,
    plies: [u128; Depth::MAX.plies() as usize + 1],
}

impl Keys {
    pub(super) fn new(seed: u64) -> Box<Self> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Box::new(Self {
            pieces: array::from_fn(|_| array::from_fn(|_| random.random())),
            rights: array::from_fn(|_| random.random()),
            black_to_move: random.random(),
            plies: array::from_fn(|_| random.random()),
        })
    }

    pub(super) fn of(&self, position: &Position, plies: u32) -> Key {
        let pieces = position.pieces().fold(0, |key, piece| key ^ self.piece(piece));
        let turn = if position.turn() == Color::Black { self.black_to_move } else { 0 };
        Key(pieces ^ turn ^ self.rights(rights(position.board())) ^ self.plies[plies as usize])
    }

    /// The key of the subtree below `mv`, which leads to `child`, given its parent's.
    #[inline(always)]
    pub(super) fn below(
        &self,
        (parent, key, plies): (&Position, Key, u32),
        mv: Move,
        child: &Board,
    ) -> Key {
        let changes = parent.dirty_pieces(mv);
        Key(key.0
            ^ self.piece(changes.lifted)
            ^ self.piece(changes.placed)
            ^ changes.also_lifted.map_or(0, |piece| self.piece(piece))
            ^ changes.also_placed.map_or(0, |piece| self.piece(piece))
            ^ self.rights(rights(parent.board()) ^ rights(child))
            ^ self.black_to_move
            ^ self.plies[plies as usize]
            ^ self.plies[plies as usize - 1])
    }

    #[inline(always)]
    fn piece(&self, (piece, square): (Piece, Square)) -> u128 {
        self.pieces[piece.index()][square.index()]
    }

    #[inline(always)]
    fn rights(&self, squares: Bitboard) -> u128 {
        squares.into_iter().fold(0, |key, square| key ^ self.rights[square.index()])
    }
}

#[inline(always)]
fn rights(board: &Board) -> Bitboard {
    board.castling_rooks() | board.en_passant().map_or(Bitboard::EMPTY, Square::bitboard)
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Variant;

    use super::*;

    fn compare_below(keys: &Keys, position: &Position, plies: u32) {
        for mv in position.legal_moves() {
            let (parent, child) = ((position, keys.of(position, plies), plies), position.after(mv));
            assert_eq!(keys.below(parent, mv, child.board()), keys.of(&child, plies - 1));
            if plies > 1 {
                compare_below(keys, &child, plies - 1);
            }
        }
    }

    #[test]
    fn updated_keys_equal_fresh_ones() {
        let fen = "r3k2r/1P6/8/8/1p6/8/P5p1/R3K2R w KQkq -";
        compare_below(&Keys::new(1), &Position::from_fen(fen, Variant::Standard).unwrap(), 3);
    }

    #[test]
    fn the_seed_changes_the_keys() {
        let start = Position::start();
        assert_ne!(Keys::new(1).of(&start, 3), Keys::new(2).of(&start, 3));
    }
}
