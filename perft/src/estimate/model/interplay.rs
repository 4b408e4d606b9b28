//! How the moves played since the root change the worth of the next.
//!
//! A bishop that is free on one side gains less from being freed on the other, and an open
//! diagonal to the king matters only once an enemy can reach it. Such effects are learnt as a
//! number for each pair of a change since the root and a square. A move gains the numbers of the
//! square that it enters, and loses those of the one that it leaves.

use plyometer_movegen::{Bitboard, Board, Color, Role};

/// A pawn or another piece, of either colour, has come to a square or gone from it.
pub const CHANGES: usize = 256;
pub const SQUARES: usize = 64;

/// Calls `visit` with each change from `root` to `board`.
#[inline(always)]
pub fn for_each_change(root: &Board, board: &Board, mut visit: impl FnMut(usize)) {
    let planes = |board: &Board| -> [Bitboard; 4] {
        let (pawns, white, black) =
            (board.role(Role::Pawn), board.side(Color::White), board.side(Color::Black));
        [white & pawns, black & pawns, white & !pawns, black & !pawns]
    };
    let (before, now) = (planes(root), planes(board));
    for plane in 0..4 {
        for square in before[plane] ^ now[plane] {
            visit(plane * 64 + square.index());
        }
    }
}
