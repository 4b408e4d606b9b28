//! ProbCut: what beats beta by far in a shallow search will probably beat it in a deep one.

use super::control::Searched;
use super::history::QuietContext;
use super::mode::{Mode, Technique};
use super::move_picker::MovePicker;
use super::node::{Best, Node, Query, StaticEval};
use super::see;
use super::worker::Worker;
use crate::score::{Bound, Score, Window};
use crate::tunables as tuned;

/// The cutoff that a stored shallow search already gives.
#[inline(always)]
pub fn by_tt(mode: impl Mode, node: &Node) -> Option<Score> {
    let probcut_beta = node.query.window.beta + tuned::probcut_tt_margin();
    let entry = node.entry?;
    let is_enough = mode.uses(Technique::NodePruning)
        && entry.bound != Bound::Upper
        && entry.depth >= node.query.depth - tuned::probcut_reduction()
        && entry.score >= probcut_beta
        && !entry.score.is_decisive();
    is_enough.then_some(probcut_beta)
}

impl Worker<'_> {
    /// Tries the captures that win enough material to pass a raised beta.
    #[inline(always)]
    pub fn probcut(
        &mut self,
        mode: impl Mode,
        node: &Node,
        static_eval: StaticEval,
    ) -> Searched<Option<Score>> {
        let Query { window, depth, cut_node, .. } = node.query;
        let margin =
            tuned::probcut_margin() - i32::from(node.improving) * tuned::probcut_improving();
        let probcut_beta = window.beta + margin;
        if !mode.uses(Technique::NodePruning)
            || depth < tuned::probcut_depth()
            || probcut_beta.is_decisive()
            || node.entry.is_some_and(|entry| entry.score < probcut_beta)
        {
            return Ok(None);
        }
        let (position, ply, raised) = (node.position, node.ply, Window::above(probcut_beta - 1));
        let reduced = depth - tuned::probcut_reduction();
        let mut picker = MovePicker::new(mode, node.entry.and_then(|entry| entry.best_move), None);
        picker.skip_quiets();
        self.stack(ply).quiet = None;
        while let Some(mv) = picker.next(mode, position, self.history, &QuietContext::BLANK) {
            if !see::see_ge(mode.cpu(), position, mv, probcut_beta - static_eval.corrected) {
                continue;
            }
            let mut child = *position;
            self.play(&mut child, ply, mv)?;
            let mut score = -self.qsearch::<false>(mode, &child, ply.next(), -raised)?;
            if score >= probcut_beta && reduced > 0 {
                let reply = Query::new(-raised, reduced, !cut_node);
                score = -self.search::<false>(mode, &child, ply.next(), reply)?;
            }
            if score >= probcut_beta {
                let query = Query::new(raised, reduced + 1, cut_node);
                self.store(&Node { query, ..*node }, Best { score, mv: Some(mv) });
                return Ok(Some(if score.is_decisive() { score } else { score - margin }));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::Portable;
    use plyometer_movegen::{Position, Variant};

    use super::*;
    use crate::depth::{Depth, Ply};
    use crate::search::tt::TtEntry;
    use crate::search::worker::with_worker;

    /// Whether ProbCut cuts off a position whose evaluation just reaches beta.
    fn captures_cut_off(fen: &str) -> bool {
        let position = Position::from_fen(fen, Variant::Standard).unwrap();
        with_worker(position, |worker| {
            let query = Query::new(Window::FULL, Depth::new(8), true);
            let mut node = worker.root_node(&position, query);
            let static_eval = node.static_eval.unwrap();
            node.query.window = Window::above(static_eval.corrected - 1);
            let cutoff = worker.probcut(Portable, &node, static_eval).ok().unwrap();
            cutoff.is_some_and(|score| score >= node.query.window.beta)
        })
    }

    #[test]
    fn a_free_piece_cuts_off_and_a_poisoned_one_does_not() {
        // The rook takes the knight, and leaves a back rank whose king may lack an escape.
        assert!(captures_cut_off("4r1k1/5pp1/7p/n7/8/7P/5PP1/R5K1 w - -"));
        assert!(!captures_cut_off("4r1k1/5pp1/7p/n7/8/8/5PPP/R5K1 w - -"));
    }

    #[test]
    fn only_a_deep_enough_lower_bound_far_above_beta_cuts_off() {
        let query = Query::new(Window::above(Score::DRAW), Depth::new(10), true);
        let cutoff = |entry| {
            let node = Node {
                position: &Position::start(),
                ply: Ply::ROOT.next(),
                query,
                entry: Some(entry),
                static_eval: None,
                improving: false,
                tt_pv: false,
            };
            by_tt(Portable, &node)
        };
        let probcut_beta = query.window.beta + tuned::probcut_tt_margin();
        let barely = TtEntry {
            best_move: None,
            score: probcut_beta,
            bound: Bound::Lower,
            depth: query.depth - tuned::probcut_reduction(),
            evaluation: None,
            tt_pv: false,
        };
        assert_eq!(cutoff(barely), Some(probcut_beta));
        assert_eq!(cutoff(TtEntry { score: probcut_beta + 500, ..barely }), Some(probcut_beta));
        assert_eq!(cutoff(TtEntry { score: probcut_beta - 1, ..barely }), None);
        assert_eq!(cutoff(TtEntry { depth: barely.depth - 1, ..barely }), None);
        assert_eq!(cutoff(TtEntry { bound: Bound::Upper, ..barely }), None);
    }
}
