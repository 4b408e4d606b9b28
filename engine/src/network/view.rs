//! From a board to the network's inputs, and to the output that judges it.

use plyometer_movegen::{Bitboard, Color, File, Piece, Rank, Square};

/// The features that one zone of the king has: a piece on a square.
pub const PIECE_SQUARES: usize = 2 * 6 * 64;
/// The zones of the king, each with features of its own.
pub const ZONES: usize = 4;
/// The inputs of each side's layer.
pub const FEATURES: usize = ZONES * PIECE_SQUARES;
/// The stages of a game, each with an output of its own.
pub const STAGES: usize = 8;

/// The stage of a board with these squares occupied: one more for every four pieces.
#[inline(always)]
pub fn stage(occupied: Bitboard) -> usize {
    (occupied.count().saturating_sub(2) as usize / 4).min(STAGES - 1)
}

/// How one side sees the board: from its own back rank, with its king on files a to d.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    side: Color,
    is_mirrored: bool,
    zone: u8,
}

impl View {
    pub(super) const COUNT: usize = 2 * 2 * ZONES;

    /// The view of `side`, whose king stands on `king`.
    #[inline(always)]
    pub fn new(side: Color, king: Square) -> Self {
        let is_central = (File::C..=File::F).contains(&king.file());
        let zone = match king.rank().seen_by(side) {
            Rank::First => u8::from(is_central),
            Rank::Second => 2,
            _ => 3,
        };
        Self { side, is_mirrored: king.file() >= File::E, zone }
    }

    /// The feature that a piece on a square switches on: by zone, 64 for each role, own roles first.
    #[inline(always)]
    pub fn feature(self, piece: Piece, square: Square) -> usize {
        let kind = 6 * usize::from(piece.color() != self.side) + piece.role().index();
        let square = square.seen_by(self.side).index() ^ (7 * usize::from(self.is_mirrored));
        PIECE_SQUARES * usize::from(self.zone) + 64 * kind + square
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        4 * usize::from(self.zone) + 2 * usize::from(self.is_mirrored) + self.side.index()
    }
}
