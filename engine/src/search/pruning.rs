//! Guesses that a node or a move is not worth searching.

use plyometer_movegen::{Position, Role};

use super::control::Searched;
use super::exchange;
use super::history::Arrival;
use super::mode::{Mode, Technique};
use super::moves::Candidate;
use super::node::{Assessment, Node, Query};
use super::picker::Picker;
use super::worker::Worker;
use super::{hunt, probcut, reduction};
use crate::score::{Score, Window};
use crate::tunables as tuned;

impl Worker<'_> {
    /// The score of a zero-window node whose evaluation is so far off that its moves hardly matter.
    #[inline(always)]
    pub fn prune_node(&mut self, mode: impl Mode, node: &Node) -> Searched<Option<Score>> {
        let Query { window, excluded, .. } = node.query;
        if excluded.is_some() || window.beta.is_decisive() || hunt::is_hunted(window) {
            return Ok(None);
        }
        if let Some(score) = probcut::by_table(mode, node) {
            return Ok(Some(score));
        }
        let Some(assessment) = node.assessment else { return Ok(None) };
        if mode.uses(Technique::NodePruning) {
            if let Some(score) = reverse_futility(node, assessment) {
                return Ok(Some(score));
            }
            if let Some(score) = self.razor(mode, node, assessment)? {
                return Ok(Some(score));
            }
        }
        match self.null_move(mode, node, assessment)? {
            None => self.probcut(mode, node, assessment),
            score => Ok(score),
        }
    }

    /// Far below alpha, only a capture could help.
    #[inline(always)]
    fn razor(
        &mut self,
        mode: impl Mode,
        node: &Node,
        assessment: Assessment,
    ) -> Searched<Option<Score>> {
        let Query { window, depth, .. } = node.query;
        if depth > tuned::razoring_depth()
            || hunt::is_hunting(window)
            || assessment.expected + tuned::razoring_margin() * depth.plies() > window.alpha
        {
            return Ok(None);
        }
        let score = self.quiesce::<false>(mode, node.position, node.ply, window)?;
        Ok((score <= window.alpha).then_some(score))
    }

    /// If passing keeps the score above beta, so will some move, unless this is zugzwang.
    #[inline(always)]
    fn null_move(
        &mut self,
        mode: impl Mode,
        node: &Node,
        assessment: Assessment,
    ) -> Searched<Option<Score>> {
        let Query { window, depth, expects_cutoff, .. } = node.query;
        if !mode.uses(Technique::NullMove)
            || depth < tuned::null_move_depth()
            || assessment.expected.min(assessment.corrected)
                < window.beta
                    + (tuned::null_move_margin() - tuned::null_move_margin_slope() * depth.plies())
                        .max(0)
            || !expects_cutoff
            || self.frame(node.ply.back(1)).arrival == Arrival::NONE
            || node.ply.index() < self.first_null_move_ply
            || !has_pieces(node.position)
        {
            return Ok(None);
        }
        let lead = (assessment.expected - window.beta) / tuned::null_move_lead_divisor();
        let reduced = depth
            - tuned::null_move_reduction()
            - depth.plies() / tuned::null_move_depth_divisor()
            - lead.min(tuned::null_move_lead_limit());
        let mut child = *node.position;
        self.pass(&mut child, node.ply)?;
        let reply = Query::new(-window, reduced, false);
        let score = -self.search::<false>(mode, &child, node.ply.next(), reply)?;
        if score < window.beta {
            return Ok(None);
        }
        // A mate that needs a pass is no mate.
        let score = if score.is_win() { window.beta } else { score };
        if depth < tuned::null_move_verification_depth() || self.first_null_move_ply > 0 {
            return Ok(Some(score));
        }
        self.first_null_move_ply = node.ply.index() + reduced.plies().max(1) as usize;
        let verified =
            self.search::<false>(mode, node.position, node.ply, Query::new(window, reduced, false));
        self.first_null_move_ply = 0;
        Ok((verified? >= window.beta).then_some(score))
    }
}

/// Far above beta, the opponent is unlikely to catch up in the plies that remain.
#[inline(always)]
fn reverse_futility(node: &Node, assessment: Assessment) -> Option<Score> {
    let Query { window: Window { beta, .. }, depth, .. } = node.query;
    let margin = tuned::reverse_futility_margin() * (depth.plies() - i32::from(node.improving))
        + assessment.doubt * tuned::reverse_futility_doubt_percent() / 100;
    (depth <= tuned::reverse_futility_depth() && assessment.expected - margin >= beta)
        .then(|| assessment.expected.midpoint(beta))
}

/// Whether to skip a move. May also tell `picker` to skip all remaining quiet moves.
#[inline(always)]
pub fn prunes_move(
    mode: impl Mode,
    node: &Node,
    candidate: Candidate,
    window: Window,
    picker: &mut Picker,
) -> bool {
    if !mode.uses(Technique::MovePruning) || !has_pieces(node.position) {
        return false;
    }
    let depth = node.query.depth.plies();
    let early_moves = tuned::late_move_base() + depth * depth;
    if hunt::is_hunting(window) {
        return candidate.number >= early_moves / 2 && !hunt::is_forcing(node.position, candidate);
    }
    if candidate.number >= early_moves >> u32::from(!node.improving) {
        picker.skip_quiets();
    }
    let falls_short = |hope: i32| {
        node.assessment.is_some_and(|assessment| assessment.corrected + hope <= window.alpha)
    };
    let tolerated_loss = if candidate.is_noisy {
        let hope = tuned::noisy_futility_margin() * depth;
        if picker.is_at_bad_noisy() && depth <= tuned::noisy_futility_depth() && falls_short(hope) {
            return true;
        }
        tuned::noisy_exchange_margin() * depth
            + candidate.history / tuned::noisy_exchange_history_divisor()
    } else {
        let reduced = reduction::expected_depth(node, candidate).plies();
        let is_calm = node.assessment.is_some() && !candidate.checks_safely;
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
        tuned::quiet_exchange_margin() * reduced * reduced
    };
    !exchange::gains_at_least(mode.cpu(), node.position, candidate.mv, -tolerated_loss)
}

/// With only king and pawns, zugzwang is common and every move counts.
#[inline(always)]
fn has_pieces(position: &Position) -> bool {
    let board = position.board();
    (board.side(position.turn()) & !board.role(Role::Pawn)).has_several()
}
