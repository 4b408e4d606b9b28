//! A board in 32 bytes.

use super::Board;
use crate::{Bitboard, Color, Role, Square};

/// A [`Board`] without its side to move, as four bits for each square, one in each word.
///
/// The first three say what stands there: 001 a pawn, 101 a knight, 100 a bishop, 010 a rook, 011 a
/// rook that may castle, 110 a queen, 111 a king. The fourth marks Black's men, and the en-passant
/// square.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedBoard(pub [u64; 4]);

impl Board {
    #[doc(hidden)]
    #[inline(always)]
    pub fn pack(&self) -> PackedBoard {
        let kings = self.role(Role::King);
        let en_passant = self.en_passant.map_or(Bitboard::EMPTY, Square::bitboard);
        PackedBoard([
            (self.diagonal | self.knights | kings).0,
            (self.straight | kings).0,
            (self.pawns | self.knights | self.castling_rooks | kings).0,
            (self.side(Color::Black) | en_passant).0,
        ])
    }
}

impl PackedBoard {
    /// Reverses [`Board::pack`]. Words from anywhere else give a meaningless board.
    #[inline(always)]
    pub fn unpack(self, turn: Color) -> Board {
        let [first, second, third, black] = self.0.map(Bitboard);
        let (occupied, kings) = (first | second | third, first & second & third);
        let colors = [occupied & !black, occupied & black];
        Board {
            pawns: third & !first & !second,
            knights: third & first & !second,
            diagonal: first & !third,
            straight: second & !kings,
            colors,
            castling_rooks: third & !first & second,
            kings: colors.map(|men| Square::from_index((men & kings).0.trailing_zeros() as usize)),
            en_passant: (black & !occupied).first(),
            turn,
        }
    }
}
