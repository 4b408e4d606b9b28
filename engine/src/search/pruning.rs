//! Guesses that a node or a move is not worth searching.

use plyometer_movegen::{Position, Role};

use super::control::Searched;
use super::history::PieceTo;
use super::hunt::Hunt;
use super::mode::{Mode, Technique};
use super::move_picker::MovePicker;
use super::moves::Candidate;
use super::node::{Node, Query, StaticEval};
use super::see;
use super::worker::Worker;
use super::{hunt, lmr, probcut};
use crate::score::{Score, Window};
use crate::tunables as tuned;

impl Worker<'_> {
    /// The score of a zero-window node whose evaluation is so far off that its moves hardly matter.
    #[inline(always)]
    pub fn prune_node(&mut self, mode: impl Mode, node: &Node) -> Searched<Option<Score>> {
        let Query { window, excluded, .. } = node.query;
        if excluded.is_some() || window.beta.is_decisive() || self.hunt.is_hunted(window) {
            return Ok(None);
        }
        if let Some(score) = probcut::by_tt(mode, node) {
            return Ok(Some(score));
        }
        let Some(static_eval) = node.static_eval else { return Ok(None) };
        if mode.uses(Technique::NodePruning) {
            if let Some(score) = reverse_futility_pruning(node, static_eval) {
                return Ok(Some(score));
            }
            if let Some(score) = self.razoring(mode, node, static_eval)? {
                return Ok(Some(score));
            }
        }
        match self.null_move_pruning(mode, node, static_eval)? {
            None => self.probcut(mode, node, static_eval),
            score => Ok(score),
        }
    }

    /// Far below alpha, only a capture could help.
    #[inline(always)]
    fn razoring(
        &mut self,
        mode: impl Mode,
        node: &Node,
        static_eval: StaticEval,
    ) -> Searched<Option<Score>> {
        let Query { window, depth, .. } = node.query;
        if depth > tuned::razoring_depth()
            || self.hunt.is_hunting(window)
            || static_eval.expected + tuned::razoring_margin() * depth.plies() > window.alpha
        {
            return Ok(None);
        }
        let score = self.qsearch::<false>(mode, node.position, node.ply, window)?;
        Ok((score <= window.alpha).then_some(score))
    }

    /// NMP: if passing keeps the score above beta, so will some move, unless this is zugzwang.
    #[inline(always)]
    fn null_move_pruning(
        &mut self,
        mode: impl Mode,
        node: &Node,
        static_eval: StaticEval,
    ) -> Searched<Option<Score>> {
        let Query { window, depth, cut_node, .. } = node.query;
        if !mode.uses(Technique::NullMove)
            || depth < tuned::nmp_depth()
            || static_eval.expected.min(static_eval.corrected)
                < window.beta
                    + (tuned::nmp_margin() - tuned::nmp_margin_slope() * depth.plies()).max(0)
            || !cut_node
            || self.stack(node.ply.back(1)).piece_to == PieceTo::NONE
            || node.ply.index() < self.first_null_move_ply
            || !has_non_pawn_material(node.position)
        {
            return Ok(None);
        }
        let lead = (static_eval.expected - window.beta) / tuned::nmp_eval_divisor();
        let reduced = depth
            - tuned::nmp_reduction()
            - depth.plies() / tuned::nmp_depth_divisor()
            - lead.min(tuned::nmp_eval_limit())
            - i32::from(node.has_noisy_tt_move());
        let mut child = *node.position;
        self.make_null_move(&mut child, node.ply)?;
        let reply = Query::new(-window, reduced, false);
        let score = -self.search::<false>(mode, &child, node.ply.next(), reply)?;
        if score < window.beta {
            return Ok(None);
        }
        // A mate that needs a pass is no mate.
        let score = if score.is_win() { window.beta } else { score };
        if depth < tuned::nmp_verification_depth() || self.first_null_move_ply > 0 {
            return Ok(Some(score));
        }
        self.first_null_move_ply = node.ply.index() + reduced.plies().max(1) as usize;
        let verified =
            self.search::<false>(mode, node.position, node.ply, Query::new(window, reduced, false));
        self.first_null_move_ply = 0;
        Ok((verified? >= window.beta).then_some(score))
    }
}

/// RFP: far above beta, the opponent is unlikely to catch up in the plies that remain.
#[inline(always)]
fn reverse_futility_pruning(node: &Node, static_eval: StaticEval) -> Option<Score> {
    let Query { window: Window { beta, .. }, depth, .. } = node.query;
    let caution = i32::from(node.tt_pv) * tuned::rfp_tt_pv()
        - i32::from(node.entry.is_none()) * tuned::rfp_unsearched();
    let margin = tuned::rfp_margin() * (depth.plies() - i32::from(node.improving))
        + caution * depth.plies()
        + static_eval.complexity * tuned::rfp_complexity_percent() / 100;
    (depth <= tuned::rfp_depth() && static_eval.expected - margin >= beta)
        .then(|| static_eval.expected.midpoint(beta))
}

/// Whether late move (LMP), history, futility or SEE pruning skips a move. May also tell `picker`
/// to skip all remaining quiet moves.
#[inline(always)]
pub fn prunes_move(
    mode: impl Mode,
    node: &Node,
    candidate: Candidate,
    window: Window,
    hunt: Hunt,
    picker: &mut MovePicker,
) -> bool {
    if !mode.uses(Technique::MovePruning) || !has_non_pawn_material(node.position) {
        return false;
    }
    let depth = node.query.depth.plies();
    let lmp_threshold = tuned::lmp_base() + depth * depth;
    if hunt.is_hunting(window) {
        return candidate.number >= lmp_threshold / 2
            && !hunt::is_forcing(node.position, candidate);
    }
    if candidate.number >= lmp_threshold >> u32::from(!node.improving) && !candidate.checks_safely {
        picker.skip_quiets();
    }
    let falls_short = |hope: i32| {
        node.static_eval.is_some_and(|static_eval| static_eval.corrected + hope <= window.alpha)
    };
    let tolerated_loss = if candidate.is_noisy {
        let hope = tuned::noisy_futility_margin() * depth;
        if picker.is_at_bad_noisy() && depth <= tuned::noisy_futility_depth() && falls_short(hope) {
            return true;
        }
        tuned::see_noisy_margin() * depth + candidate.history / tuned::see_noisy_history_divisor()
    } else {
        let reduced = lmr::lmr_depth(node, candidate).plies();
        let is_calm = node.static_eval.is_some() && !candidate.checks_safely;
        if is_calm
            && reduced <= tuned::history_pruning_depth()
            && candidate.history < -tuned::history_pruning_margin() * depth
        {
            return true;
        }
        let hope = tuned::futility_base() + tuned::futility_margin() * reduced;
        if is_calm && reduced <= tuned::futility_depth() && falls_short(hope) {
            picker.skip_quiets();
            return true;
        }
        tuned::see_quiet_margin() * reduced * reduced
    };
    !see::see_ge(mode.cpu(), node.position, candidate.mv, -tolerated_loss)
}

/// With only king and pawns, zugzwang is common and every move counts.
#[inline(always)]
fn has_non_pawn_material(position: &Position) -> bool {
    let board = position.board();
    (board.side(position.turn()) & !board.role(Role::Pawn)).more_than_one()
}
