//! Guesses that a node or a move is not worth searching.

use plyometer_movegen::{Position, Role};

use super::control::Searched;
use super::history::PieceTo;
use super::mode::{Mode, Technique};
use super::move_picker::MovePicker;
use super::moves::Candidate;
use super::node::{Node, Query, StaticEval};
use super::odds::{Odds, Prospects, logarithm};
use super::worker::Worker;
use super::{hunt, probcut};
use crate::depth::Ply;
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
        if static_eval.expected >= window.beta {
            let risk = self.odds_of_failing_low(node, static_eval);
            if mode.uses(Technique::NodePruning) && is_safely_above(node, risk) {
                return Ok(Some(static_eval.expected.midpoint(window.beta)));
            }
            if let Some(score) = self.null_move_pruning(mode, node, static_eval, risk)? {
                return Ok(Some(score));
            }
        } else if mode.uses(Technique::NodePruning)
            && let Some(score) = self.razoring(mode, node, static_eval)?
        {
            return Ok(Some(score));
        }
        self.probcut(mode, node, static_eval)
    }

    /// Whether a move is too unlikely to search. May also tell `picker` to skip all quiet moves.
    #[inline(always)]
    pub fn prunes_move(
        &self,
        node: &Node,
        candidate: Candidate,
        window: Window,
        prospects: &Prospects,
        picker: &mut MovePicker,
    ) -> bool {
        if self.hunt.is_hunting(window) {
            return hunt::skips(node, candidate);
        }
        if prospects.rules_out_quiets_after(candidate) {
            picker.skip_quiets();
        }
        candidate.odds < prospects.bar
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
        risk: Odds,
    ) -> Searched<Option<Score>> {
        let Query { window, depth, .. } = node.query;
        if !mode.uses(Technique::NullMove)
            || depth < tuned::nmp_depth()
            || static_eval.corrected < window.beta
            || risk > Odds(tuned::nmp_bar_slope() * depth.plies() - tuned::nmp_bar())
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
fn is_safely_above(node: &Node, risk: Odds) -> bool {
    let depth = node.query.depth.plies();
    let caution = tuned::rfp_bar()
        + tuned::rfp_bar_growth() * logarithm(depth) / 32
        + tuned::rfp_bar_slope() * depth
        + tuned::rfp_bar_tt_pv() * i32::from(node.tt_pv);
    depth <= tuned::rfp_depth() && risk < Odds(-caution)
}

/// Whether a node's moves may be skipped at all.
#[inline(always)]
pub fn prunes_moves(mode: impl Mode, node: &Node, best: Score) -> bool {
    // Until some move avoids being mated, a skipped one could be the only defence.
    mode.uses(Technique::MovePruning)
        && node.ply != Ply::ROOT
        && !best.is_loss()
        && has_non_pawn_material(node.position)
}

/// With only king and pawns, zugzwang is common and every move counts.
#[inline(always)]
fn has_non_pawn_material(position: &Position) -> bool {
    let board = position.board();
    (board.side(position.turn()) & !board.role(Role::Pawn)).more_than_one()
}
