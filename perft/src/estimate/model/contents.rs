//! What stands on each square, and how that differs from the root.

use plyometer_movegen::{Bitboard, Board, Color, Role, Square};

use super::bytes::{Bytes, Counts};

/// A square's bit of each of the four words of [`Contents`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Content(u8);

const BLACK: u8 = 8;

impl Content {
    pub const COUNT: usize = 16;
    pub const EMPTY: Self = Self(0);
    /// A code that no board has, for the rook's square just after castling.
    pub const CASTLED: Self = Self(BLACK);
    /// Men of one kind are worth about the same anywhere. Pawns of each rank are a kind.
    pub const KINDS: usize = Self::COUNT + 16;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    #[inline(always)]
    pub fn of(color: Color, role: Role) -> Self {
        Self([4, 5, 1, 2, 3, 7][role.index()] | (BLACK * color.index() as u8))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    #[inline(always)]
    pub fn kind(self, square: Square) -> usize {
        let (black, role) = (self.0 & BLACK, self.0 & !BLACK);
        match role {
            4 => Self::COUNT + usize::from(black) + square.index() / 8,
            0 => 0,
            _ => self.index(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Contents([u64; 4]);

impl Contents {
    #[inline(always)]
    pub fn of(board: &Board) -> Self {
        let (kings, knights) = (board.role(Role::King), board.role(Role::Knight));
        let sets = [
            board.diagonal_sliders() | knights | kings,
            board.straight_sliders() | kings,
            board.role(Role::Pawn) | knights | kings,
            board.side(Color::Black),
        ];
        Self(sets.map(|set| set.0))
    }

    #[inline(always)]
    pub fn put(&mut self, square: Square, Content(code): Content) {
        for (bit, word) in self.0.iter_mut().enumerate() {
            *word = *word & !square.bitboard().0 | u64::from(code >> bit & 1) << square.index();
        }
    }

    /// The squares that hold something else in `other`.
    #[inline(always)]
    pub fn differences(&self, other: &Self) -> Bitboard {
        Bitboard((0..4).fold(0, |changed, word| changed | self.0[word] ^ other.0[word]))
    }

    #[inline(always)]
    pub fn mailbox(&self) -> Mailbox {
        let mut codes = Counts::ZERO;
        for &word in self.0.iter().rev() {
            codes.double();
            codes.add(Bitboard(word));
        }
        Mailbox(codes.bytes())
    }
}

pub struct Mailbox(Bytes);

impl Mailbox {
    #[inline(always)]
    pub fn at(&self, square: Square) -> Content {
        Content(self.0.at(square))
    }
}
