//! The names of earlier releases.
#![allow(missing_docs)]

use crate::{
    Bitboard, Board, CheckInfo, Color, DirtyPieces, Move, Position, Rank, Square, attacks,
};

#[deprecated = "renamed to `DirtyPieces`"]
pub type Changes = DirtyPieces;
#[deprecated = "renamed to `CheckInfo`"]
pub type KingSafety = CheckInfo;
// Unlike a type alias, this lets a program import the variants.
#[doc(hidden)]
pub use crate::GenType as Selection;

impl Position {
    #[deprecated = "renamed to `make_null_move`"]
    pub fn pass(&mut self) {
        self.make_null_move();
    }

    #[deprecated = "renamed to `check_info`"]
    #[inline(always)]
    pub fn safety(&self) -> &CheckInfo {
        self.check_info()
    }

    #[deprecated = "renamed to `dirty_pieces`"]
    #[inline(always)]
    pub fn changes(&self, mv: Move) -> DirtyPieces {
        self.dirty_pieces(mv)
    }
}

impl Board {
    #[deprecated = "renamed to `after_null_move`"]
    #[must_use]
    pub fn after_pass(&self) -> Self {
        self.after_null_move()
    }

    #[deprecated = "renamed to `check_info`"]
    #[inline(always)]
    pub fn king_safety(&self, color: Color) -> CheckInfo {
        self.check_info(color)
    }
}

impl Bitboard {
    #[deprecated = "renamed to `more_than_one`"]
    pub const fn has_several(self) -> bool {
        self.more_than_one()
    }
}

impl Rank {
    #[deprecated = "renamed to `relative_to`"]
    pub const fn seen_by(self, color: Color) -> Self {
        self.relative_to(color)
    }
}

impl Square {
    #[deprecated = "renamed to `relative_to`"]
    pub const fn seen_by(self, color: Color) -> Self {
        self.relative_to(color)
    }
}

#[deprecated = "renamed to `bishop_rays`"]
pub fn diagonal_rays(square: Square) -> Bitboard {
    attacks::bishop_rays(square)
}

#[deprecated = "renamed to `rook_rays`"]
pub fn straight_rays(square: Square) -> Bitboard {
    attacks::rook_rays(square)
}

/// A trait's methods cannot be declared outside it.
macro_rules! cpu_methods {
    () => {
        #[doc(hidden)]
        #[deprecated = "renamed to `bishop_attacks`"]
        #[inline(always)]
        fn diagonal_attacks(self, square: Square, occupied: Bitboard) -> Bitboard {
            self.bishop_attacks(square, occupied)
        }

        #[doc(hidden)]
        #[deprecated = "renamed to `rook_attacks`"]
        #[inline(always)]
        fn straight_attacks(self, square: Square, occupied: Bitboard) -> Bitboard {
            self.rook_attacks(square, occupied)
        }
    };
}
pub(crate) use cpu_methods;
