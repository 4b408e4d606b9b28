//! From a board to the network's inputs, and to the output that judges it.

use plyometer_movegen::{Bitboard, Color, File, Piece, Rank, Square};

/// The features that one king bucket has: a piece on a square.
pub const PIECE_SQUARES: usize = 2 * 6 * 64;
/// The regions that the king may stand in, each with features of its own.
pub const KING_BUCKETS: usize = 4;
/// The inputs of each side's accumulator.
pub const FEATURES: usize = KING_BUCKETS * PIECE_SQUARES;
/// The ranges of piece counts, each with an output of its own.
pub const OUTPUT_BUCKETS: usize = 8;

/// The output bucket of a board with these squares occupied: one more for every four pieces.
#[inline(always)]
pub fn output_bucket(occupied: Bitboard) -> usize {
    (occupied.count().saturating_sub(2) as usize / 4).min(OUTPUT_BUCKETS - 1)
}

/// How one side sees the board: from its own back rank, with its king on files a to d.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Perspective {
    side: Color,
    is_mirrored: bool,
    king_bucket: u8,
}

impl Perspective {
    pub(super) const COUNT: usize = 2 * 2 * KING_BUCKETS;

    /// The perspective of `side`, whose king stands on `king`.
    #[inline(always)]
    pub fn new(side: Color, king: Square) -> Self {
        let is_central = (File::C..=File::F).contains(&king.file());
        let king_bucket = match king.rank().relative_to(side) {
            Rank::First => u8::from(is_central),
            Rank::Second => 2,
            _ => 3,
        };
        Self { side, is_mirrored: king.file() >= File::E, king_bucket }
    }

    /// The feature that a piece on a square switches on: by king bucket, 64 for each role, own roles first.
    #[inline(always)]
    pub fn feature(self, piece: Piece, square: Square) -> usize {
        let kind = 6 * usize::from(piece.color() != self.side) + piece.role().index();
        let square = square.relative_to(self.side).index() ^ (7 * usize::from(self.is_mirrored));
        PIECE_SQUARES * usize::from(self.king_bucket) + 64 * kind + square
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        4 * usize::from(self.king_bucket) + 2 * usize::from(self.is_mirrored) + self.side.index()
    }
}
