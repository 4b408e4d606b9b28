//! Zobrist hash keys.

use std::ops::{BitXor, BitXorAssign};

use crate::{Bitboard, Board, Color, Piece, Square};

/// A position's Zobrist hash: its pieces, side to move, castling rights and legal en-passant square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(pub u64);

const CASTLING_ROW: usize = 12;
const EN_PASSANT_ROW: usize = 13;

/// A row for each piece, then those two.
static RANDOM: [[u64; 64]; 14] = {
    let mut table = [[0; 64]; 14];
    let mut index = 0;
    while index < 14 * 64 {
        table[index / 64][index % 64] = split_mix(index as u64 + 1);
        index += 1;
    }
    table
};

/// The SplitMix64 generator's output at `index`.
const fn split_mix(index: u64) -> u64 {
    let mut value = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

impl Key {
    pub(crate) const BLACK_TO_MOVE: Self = Self(split_mix(1 << 20));

    pub(crate) fn of(board: &Board) -> Self {
        let rights = Self::castling(board.castling_rooks()) ^ Self::en_passant(board.en_passant());
        let turn = if board.turn() == Color::Black { Self::BLACK_TO_MOVE } else { Self(0) };
        let squares = board.occupied().into_iter();
        let pieces =
            squares.filter_map(|square| Some(Self::piece(board.piece_at(square)?, square)));
        pieces.fold(rights ^ turn, BitXor::bitxor)
    }

    #[inline(always)]
    pub(crate) fn piece(piece: Piece, square: Square) -> Self {
        Self(RANDOM[piece.index()][square.index()])
    }

    #[inline(always)]
    pub(crate) fn castling(rooks: Bitboard) -> Self {
        Self(rooks.into_iter().fold(0, |key, rook| key ^ RANDOM[CASTLING_ROW][rook.index()]))
    }

    #[inline(always)]
    pub(crate) fn en_passant(square: Option<Square>) -> Self {
        Self(square.map_or(0, |square| RANDOM[EN_PASSANT_ROW][square.index()]))
    }
}

impl BitXor for Key {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl BitXorAssign for Key {
    #[inline(always)]
    fn bitxor_assign(&mut self, other: Self) {
        self.0 ^= other.0;
    }
}
