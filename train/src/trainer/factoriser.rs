//! The factoriser: which parameters the model's rows have in common.
//!
//! A row's weights are the sum of its own parameters and of its parents' weights. A feature shares
//! with the same piece and square in the other king buckets, and those with the same piece anywhere, on
//! that rank and on that file. The output buckets share their output weights. Rare rows thus learn from
//! their neighbours, and the engine only ever sees the sums.

use std::ops::Range;

use plyometer_engine::nnue::{FEATURES, PIECE_SQUARES, Parameters};

use super::model::ROWS;

const OUTPUT_ROWS: Range<usize> = Parameters::BIAS_ROW + 1..Parameters::ROWS;
const PIECE_SQUARE_ROWS: Range<usize> = ROWS..ROWS + PIECE_SQUARES;
pub const OUTPUT_PARENTS: Range<usize> = PIECE_SQUARE_ROWS.end..PIECE_SQUARE_ROWS.end + 2;
const FIRST_PIECE_ROW: usize = OUTPUT_PARENTS.end;
const ROWS_PER_PIECE: usize = 1 + 8 + 8;
/// The model's rows, then the shared ones.
pub const PARAMETER_ROWS: usize = FIRST_PIECE_ROW + PIECE_SQUARES / 64 * ROWS_PER_PIECE;

/// Calls `visit` with each parent of `row`. Parents come after their children.
#[inline(always)]
pub fn for_each_parent(row: usize, mut visit: impl FnMut(usize)) {
    if row < FEATURES {
        visit(PIECE_SQUARE_ROWS.start + row % PIECE_SQUARES);
    } else if OUTPUT_ROWS.contains(&row) {
        visit(OUTPUT_PARENTS.start + (row - OUTPUT_ROWS.start) % 2);
    } else if PIECE_SQUARE_ROWS.contains(&row) {
        let feature = row - PIECE_SQUARE_ROWS.start;
        let piece = FIRST_PIECE_ROW + feature / 64 * ROWS_PER_PIECE;
        visit(piece);
        visit(piece + 1 + feature / 8 % 8);
        visit(piece + 9 + feature % 8);
    }
}

/// Whether `row` only tells one king bucket or output bucket from the others, and so sees little of the data.
#[inline(always)]
pub fn is_refinement(row: usize) -> bool {
    row < FEATURES || OUTPUT_ROWS.contains(&row)
}
