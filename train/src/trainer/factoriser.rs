//! The factoriser: which parameters the model's rows have in common.
//!
//! A row's weights are the sum of its own parameters and of its parents' weights. A feature shares
//! with the same piece and square in the other king buckets, and those with the same piece anywhere, on
//! that rank and on that file. A mark shares likewise within its plane. The output buckets share their
//! output weights. Rare rows thus learn from their neighbours, and the engine only ever sees the sums.

use std::ops::Range;

use plyometer_engine::nnue::marks::SQUARE_MARKS;
use plyometer_engine::nnue::{FEATURES, PIECE_SQUARES, Parameters};

use super::model::{FIRST_MARK_ROW, ROWS};

const OUTPUT_ROWS: Range<usize> = Parameters::BIAS_ROW + 1..Parameters::ROWS;
const SQUARE_MARK_ROWS: Range<usize> = FIRST_MARK_ROW..FIRST_MARK_ROW + SQUARE_MARKS;
const PIECE_SQUARE_ROWS: Range<usize> = ROWS..ROWS + PIECE_SQUARES;
pub const OUTPUT_PARENTS: Range<usize> = PIECE_SQUARE_ROWS.end..PIECE_SQUARE_ROWS.end + 2;
const FIRST_PIECE_ROW: usize = OUTPUT_PARENTS.end;
const ROWS_PER_PLANE: usize = 1 + 8 + 8;
const FIRST_PLANE_ROW: usize = FIRST_PIECE_ROW + PIECE_SQUARES / 64 * ROWS_PER_PLANE;
/// The model's rows, then the shared ones.
pub const PARAMETER_ROWS: usize = FIRST_PLANE_ROW + SQUARE_MARKS / 64 * ROWS_PER_PLANE;

/// The share of a step that is taken by rows which see little of the data.
const REFINEMENT_CAUTION: f32 = 0.3;
/// Likewise for the parents of marks, many of which are at work in any position.
const PLANE_CAUTION: f32 = 0.4;

/// Calls `visit` with each parent of `row`. Parents come after their children.
#[inline(always)]
pub fn for_each_parent(row: usize, mut visit: impl FnMut(usize)) {
    let (first, feature) = if row < FEATURES {
        return visit(PIECE_SQUARE_ROWS.start + row % PIECE_SQUARES);
    } else if OUTPUT_ROWS.contains(&row) {
        return visit(OUTPUT_PARENTS.start + (row - OUTPUT_ROWS.start) % 2);
    } else if PIECE_SQUARE_ROWS.contains(&row) {
        (FIRST_PIECE_ROW, row - PIECE_SQUARE_ROWS.start)
    } else if SQUARE_MARK_ROWS.contains(&row) {
        (FIRST_PLANE_ROW, row - SQUARE_MARK_ROWS.start)
    } else {
        return;
    };
    let plane = first + feature / 64 * ROWS_PER_PLANE;
    visit(plane);
    visit(plane + 1 + feature / 8 % 8);
    visit(plane + 9 + feature % 8);
}

/// The parents that a stored `row`'s weights are shared out to, each with its share of their mean.
pub fn for_each_heir(row: usize, mut visit: impl FnMut(usize, f32)) {
    let mut parents = 0.0_f32;
    for_each_parent(row, |_| parents += 1.0);
    for_each_parent(row, |parent| visit(parent, parents.recip()));
}

/// Whether `row` is there for the sake of marks.
#[inline(always)]
pub fn serves_marks(row: usize) -> bool {
    (FIRST_MARK_ROW..ROWS).contains(&row) || row >= FIRST_PLANE_ROW
}

/// Whether `row` is there for the sake of output weights.
#[inline(always)]
pub fn serves_outputs(row: usize) -> bool {
    OUTPUT_ROWS.contains(&row) || OUTPUT_PARENTS.contains(&row)
}

/// Whether `row` only adds detail to others, and so starts at zero.
#[inline(always)]
pub fn is_refinement(row: usize) -> bool {
    row < FEATURES || OUTPUT_ROWS.contains(&row) || serves_marks(row)
}

/// The share of a step that `row` takes.
#[inline(always)]
pub fn caution(row: usize) -> f32 {
    match row {
        FIRST_PLANE_ROW.. => PLANE_CAUTION,
        _ if is_refinement(row) => REFINEMENT_CAUTION,
        _ => 1.0,
    }
}

/// A number that rows share if they have any parameters in common.
pub fn family(row: usize) -> usize {
    let mut first = None;
    for_each_parent(row, |parent| _ = first.get_or_insert(parent));
    first.map_or(row, family)
}

/// How far two rows move together, if each parameter wanders by its [`caution`]. A refinement's own
/// parameters count for 1.
pub fn covariance(one: usize, other: usize) -> f32 {
    let mut sum = 0.0;
    for_each_ancestor(one, &mut |own| {
        let variance = (caution(own) / REFINEMENT_CAUTION).powi(2);
        for_each_ancestor(other, &mut |theirs| sum += if own == theirs { variance } else { 0.0 });
    });
    sum
}

/// Calls `visit` with each row whose parameters are in `row`'s weights, itself included.
fn for_each_ancestor(row: usize, visit: &mut impl FnMut(usize)) {
    visit(row);
    for_each_parent(row, |parent| for_each_ancestor(parent, visit));
}
