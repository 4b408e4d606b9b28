//! Quiescence search: plays captures and evasions out, so that only quiet positions are evaluated.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Move, Position};

use super::control::Searched;
use super::history::QuietContext;
use super::mode::{Mode, Technique};
use super::move_picker::MovePicker;
use super::moves::temper;
use super::node::{Best, Node, Query, tt_cutoff};
use super::worker::Worker;
use super::{hunt, see};
use crate::depth::{Depth, Ply};
use crate::score::{Score, Window};
use crate::tunables as tuned;

impl Worker<'_> {
    #[inline(always)]
    pub fn qsearch<const PV: bool>(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        window: Window,
    ) -> Searched {
        mode.cpu().run(
            #[inline(always)]
            move || self.qsearch_node::<PV>(mode, position, ply, window),
        )
    }

    #[inline(always)]
    fn qsearch_node<const PV: bool>(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        window: Window,
    ) -> Searched {
        self.enter::<PV>(ply);
        if let Some(score) = self.score_by_rule(mode, position, ply) {
            return Ok(score);
        }
        if !mode.uses(Technique::Quiescence) {
            return Ok(self.evaluator.evaluate(mode.cpu(), position, ply));
        }
        let query = Query::new(window, Depth::ZERO, false);
        if !PV && self.escapes_by_repetition(mode, position, ply, query) {
            return Ok(Score::DRAW);
        }
        let correction = self.correction(position, ply);
        let entry = self.tt.probe(position.key(), ply);
        if !PV && let Some(score) = tt_cutoff(mode, position, entry, Depth::ZERO, window) {
            return Ok(score);
        }
        let node = self.evaluate_node::<PV>(mode, position, ply, query, entry, correction);
        // Out of check the mover may decline every capture.
        let stand_pat =
            node.static_eval.map_or(-Score::mate_at(ply), |static_eval| static_eval.expected);
        let mut best = Best { score: stand_pat, mv: None };
        if stand_pat < window.beta {
            best = match self.mate_at_once::<PV>(mode, &node) {
                Some(mate) => mate,
                None => self.search_captures::<PV>(mode, &node, best)?,
            };
        }
        if !PV && best.score > window.beta && mode.uses(Technique::NodePruning) {
            best.score = temper(best.score, window.beta, Depth::ZERO);
        }
        if stand_pat < window.beta || node.entry.is_none() {
            self.store(&node, best);
        }
        Ok(best.score)
    }

    /// Looking at every move is too dear for a game that is still open.
    #[inline(always)]
    fn mate_at_once<const PV: bool>(&mut self, mode: impl Mode, node: &Node) -> Option<Best> {
        if !self.hunt.is_hunting(node.query.window) {
            return None;
        }
        let mv = hunt::mating_move(mode.cpu(), node.position.board())?;
        if PV {
            self.clear_pv(node.ply.next());
            self.update_pv(node.ply, mv);
        }
        Some(Best { score: Score::mate_at(node.ply.next()), mv: Some(mv) })
    }

    #[inline(always)]
    fn search_captures<const PV: bool>(
        &mut self,
        mode: impl Mode,
        node: &Node,
        mut best: Best,
    ) -> Searched<Best> {
        let Node { position, ply, .. } = *node;
        let mut window =
            Window { alpha: node.query.window.alpha.max(best.score), ..node.query.window };
        let context =
            if position.is_check() { self.quiet_context(mode, node) } else { QuietContext::BLANK };
        let mut picker = MovePicker::new(mode, node.entry.and_then(|entry| entry.best_move), None);
        let (last_move, mut searched) = (self.stack(ply.back(1)).piece_to, 0);
        loop {
            // Quiet evasions matter only until one of them avoids mate.
            let is_safe = !best.score.is_loss();
            if is_safe {
                picker.skip_quiets();
            }
            let Some(mv) = picker.next(mode, position, self.history, &context) else { break };
            if is_safe && picker.is_at_bad_noisy() {
                break;
            }
            self.tt.prefetch(position.likely_key_after(mv));
            let is_late = searched >= tuned::qsearch_moves() && !last_move.is_on(mv.to());
            if is_safe
                && mode.uses(Technique::MovePruning)
                && (is_late || is_futile(mode, node, mv, window.alpha))
            {
                continue;
            }
            searched += 1;
            let mut child = *position;
            self.play(&mut child, ply, mv)?;
            let score = -self.qsearch::<PV>(mode, &child, ply.next(), -window)?;
            best.score = best.score.max(score);
            if score > window.alpha {
                (best.mv, window.alpha) = (Some(mv), score);
                if PV {
                    self.update_pv(ply, mv);
                }
                if score >= window.beta {
                    break;
                }
            }
        }
        Ok(best)
    }
}

/// Whether a capture loses material, or wins none when the mover needs some to reach `alpha`.
#[inline(always)]
fn is_futile(mode: impl Mode, node: &Node, mv: Move, alpha: Score) -> bool {
    let margin = tuned::qsearch_futility_margin();
    let needs_material =
        node.static_eval.is_some_and(|static_eval| static_eval.corrected + margin <= alpha);
    let threshold = if needs_material { 1 } else { -tuned::qsearch_see_margin() };
    !see::see_ge(mode.cpu(), node.position, mv, threshold)
}
