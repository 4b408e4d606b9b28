//! How much less deeply a late move is searched.

use super::moves::Candidate;
use super::node::{Node, Query};
use crate::depth::Depth;
use crate::tunables as tuned;

/// Reductions are summed in these fractions of a ply.
const PLY: i32 = 1024;

/// Natural logarithms, in 32nds.
static LOGARITHM: [u8; 256] = {
    let mut table = [0; 256];
    let (mut number, mut sum) = (2, 0.0);
    while number < 256 {
        // The integral of 1/x over one step, by the midpoint rule.
        sum += 1.0 / (number as f64 - 0.5);
        table[number] = (32.0 * sum + 0.5) as u8;
        number += 1;
    }
    table
};

/// The part that grows with depth and lateness, less what the move's history earns it.
#[inline(always)]
fn basic(node: &Node, candidate: Candidate) -> i32 {
    let logarithm = |number: i32| i32::from(LOGARITHM[number.clamp(0, 255) as usize]);
    let growth = logarithm(node.query.depth.plies()) * logarithm(candidate.number);
    tuned::reduction_base() + tuned::reduction_growth() * growth / (32 * 32)
        - candidate.history / tuned::reduction_history_divisor()
}

/// Roughly the depth that a quiet move would be searched to, for pruning to judge it by.
#[inline(always)]
pub fn expected_depth(node: &Node, candidate: Candidate) -> Depth {
    (node.query.depth - 1 - basic(node, candidate) / PLY).max(Depth::ZERO)
}

/// The plies to take off. A very promising move gets a negative answer.
#[inline(always)]
pub fn late_move<const PV: bool>(
    node: &Node,
    candidate: Candidate,
    gives_check: bool,
    child_cutoffs: u8,
) -> i32 {
    let hash_move = node.entry.and_then(|entry| entry.best_move);
    let hash_move_is_noisy = hash_move.is_some_and(|mv| node.position.is_noisy(mv));
    let Query { window, depth, .. } = node.query;
    let is_well_known = node.entry.is_some_and(|entry| entry.depth >= depth);
    let failed_low_before =
        node.principal && node.entry.is_some_and(|entry| entry.score <= window.alpha);
    let when = |condition: bool, amount: i32| i32::from(condition) * amount;
    let total = basic(node, candidate)
        + when(node.query.expects_cutoff, tuned::reduction_cut_node())
        + when(!node.improving, tuned::reduction_worsening())
        + when(hash_move_is_noisy && !candidate.is_noisy, tuned::reduction_noisy_hash_move())
        + when(child_cutoffs > 2, tuned::reduction_refuted_siblings())
        + when(failed_low_before, tuned::reduction_failed_low())
        + candidate.improvements * tuned::reduction_improvement()
        - node.assessment.map_or(0, |assessment| assessment.doubt) * tuned::reduction_doubt()
        - when(is_well_known, tuned::reduction_well_known())
        - when(candidate.is_noisy, tuned::reduction_noisy())
        - when(node.principal, tuned::reduction_principal())
        - when(gives_check, tuned::reduction_check());
    (total / PLY).max(-i32::from(PV))
}
