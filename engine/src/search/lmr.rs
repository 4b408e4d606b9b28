//! Late move reductions (LMR): how much less deeply a late move is searched.

use super::moves::Candidate;
use super::node::{Node, Query};
use super::odds::logarithm;
use crate::tunables as tuned;

/// Reductions are summed in these fractions of a ply.
const PLY: i32 = 1024;

/// The plies to take off. A very promising move gets a negative answer.
#[inline(always)]
pub fn lmr<const PV: bool>(
    node: &Node,
    candidate: Candidate,
    gives_check: bool,
    child_cutoffs: u8,
) -> i32 {
    let Query { window, depth, .. } = node.query;
    let is_well_known = node.entry.is_some_and(|entry| entry.depth >= depth);
    let failed_low_before =
        node.tt_pv && node.entry.is_some_and(|entry| entry.score <= window.alpha);
    let when = |condition: bool, amount: i32| i32::from(condition) * amount;
    let growth = logarithm(depth.plies()) * logarithm(candidate.number);
    let total = tuned::lmr_base() + tuned::lmr_growth() * growth / (32 * 32)
        - candidate.odds.0 * tuned::lmr_odds() / 1024
        - candidate.history / tuned::lmr_history_divisor()
        + when(node.query.cut_node, tuned::lmr_cut_node())
        + when(!node.improving, tuned::lmr_not_improving())
        + when(node.has_noisy_tt_move() && !candidate.is_noisy, tuned::lmr_noisy_tt_move())
        + when(child_cutoffs > 2, tuned::lmr_cutoff_count())
        + when(failed_low_before, tuned::lmr_failed_low())
        + candidate.improvements * tuned::lmr_alpha_raise()
        - node.static_eval.map_or(0, |static_eval| static_eval.complexity)
            * tuned::lmr_complexity()
        - when(is_well_known, tuned::lmr_tt_depth())
        - when(candidate.is_noisy, tuned::lmr_noisy())
        - when(node.tt_pv, tuned::lmr_tt_pv())
        - when(PV, tuned::lmr_pv())
        - when(candidate.is_killer, tuned::lmr_killer())
        - when(gives_check, tuned::lmr_check());
    (total / PLY).max(-i32::from(PV))
}
