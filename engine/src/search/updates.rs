//! What a node teaches the move ordering and the evaluation's correction.

use arrayvec::ArrayVec;
use plyometer_movegen::Move;

use super::history::{self, QuietContext};
use super::mode::{Mode, Technique};
use super::moves::Candidate;
use super::node::{Best, Node, StaticEval};
use super::worker::Worker;
use crate::depth::{Depth, Ply};
use crate::{eval, tunables as tuned};

/// Moves that were searched and did not cut off. Later ones than these go unpunished.
pub type Failures = ArrayVec<Move, 32>;

impl Worker<'_> {
    /// Rewards the move that cut off, and punishes those that were tried before it.
    #[inline(always)]
    pub fn update_histories<M: Mode>(
        &mut self,
        mode: M,
        node: &Node,
        context: &QuietContext,
        cutter: Candidate,
        failures: &Failures,
    ) {
        if M::COUNTS_CUTOFFS {
            self.cutoffs.all += 1;
            self.cutoffs.by_first_move += u64::from(cutter.number == 1);
        }
        let entry = self.stack(node.ply);
        entry.cutoffs = entry.cutoffs.saturating_add(1);
        if !cutter.is_noisy {
            entry.killer = Some(cutter.mv);
        }
        if !mode.uses(Technique::History) {
            return;
        }
        let (position, bonus) = (node.position, history::bonus(node.query.depth));
        let mut penalty = bonus;
        for &mv in failures.iter().chain([&cutter.mv]) {
            let bonus = if mv == cutter.mv { bonus } else { -penalty };
            penalty -= penalty * tuned::penalty_fade_64ths() / 64;
            if position.is_noisy(mv) {
                self.history.reward_noisy(position, mv, bonus);
            } else if !cutter.is_noisy {
                self.history.reward_quiet(context.key(position, mv), bonus);
            }
        }
    }

    /// Judges a quiet move that passed its reduced search by how it did at full depth.
    #[inline(always)]
    pub fn update_after_re_search(&mut self, mode: impl Mode, node: &Node, held: bool) {
        if let Some(key) = self.stack(node.ply).quiet
            && mode.uses(Technique::History)
        {
            let bonus = history::bonus(node.query.depth) * tuned::re_search_bonus_percent() / 100;
            self.history.reward_continuations(key, if held { bonus } else { -bonus });
        }
    }

    /// Punishes the quiet move that led to a position which the TT already refutes.
    #[inline(always)]
    pub fn update_after_tt_cutoff(&mut self, mode: impl Mode, ply: Ply, depth: Depth) {
        if let Some(key) = self.stack(ply.back(1)).quiet
            && mode.uses(Technique::History)
        {
            let penalty = history::bonus(depth) * tuned::tt_cutoff_penalty_percent() / 100;
            self.history.reward_continuations(key, -penalty);
        }
    }

    /// Rewards the quiet move that left this node without a good answer.
    #[inline(always)]
    pub fn update_after_fail_low(&mut self, mode: impl Mode, node: &Node) {
        if let Some(key) = self.stack(node.ply.back(1)).quiet
            && mode.uses(Technique::History)
            && node.query.excluded.is_none()
        {
            let percent = tuned::fail_low_bonus_percent()
                + i32::from(node.query.cut_node) * tuned::cut_node_fail_low_bonus_percent();
            self.history.reward_quiet(key, history::bonus(node.query.depth) * percent / 100);
        }
    }

    /// Rewards the quiet move that led here by how much it raised its side's evaluation.
    #[inline(always)]
    pub fn update_by_static_eval(&mut self, mode: impl Mode, node: &Node) {
        let parent = *self.stack(node.ply.back(1));
        if let (Some(key), Some(before), Some(now)) =
            (parent.quiet, parent.evaluation, node.static_eval)
            && mode.uses(Technique::History)
            && node.query.excluded.is_none()
        {
            let (gain, limit) = (-now.corrected - before, tuned::evaluation_bonus_limit());
            self.history.reward_quiet_alone(
                key,
                (tuned::evaluation_bonus_slope() * gain).clamp(-limit, limit),
            );
        }
    }

    /// A capture explains any gap between search and evaluation, and a bound may hide its sign.
    #[inline(always)]
    pub fn update_correction_history(&mut self, mode: impl Mode, node: &Node, best: Best) {
        if let Some(StaticEval { raw, corrected, keys, .. }) = node.static_eval
            && mode.uses(Technique::Correction)
            && !eval::is_sure(raw)
            && !best.mv.is_some_and(|mv| node.position.is_noisy(mv))
            && node.query.window.bound(best.score).settles(best.score, corrected)
        {
            self.corrections.learn(keys, node.query.depth, best.score - corrected);
        }
    }
}
