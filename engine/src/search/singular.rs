//! Singular extensions: the TT move is searched more deeply if no other move comes close.

use plyometer_movegen::Move;

use super::control::Searched;
use super::mode::{Mode, Technique};
use super::node::{Node, Query};
use super::worker::Worker;
use crate::depth::{Depth, Ply};
use crate::score::{Bound, Score, Window};
use crate::tunables as tuned;

pub enum Singularity {
    /// Search the move this many plies deeper, or shallower.
    Extend(i32),
    /// Other moves also beat beta, so the node fails high with this score.
    MultiCut(Score),
}

impl Worker<'_> {
    #[inline(always)]
    pub fn test_singularity<const PV: bool>(
        &mut self,
        mode: impl Mode,
        node: &Node,
        mv: Move,
    ) -> Searched<Singularity> {
        let Query { window, depth, cut_node, excluded } = node.query;
        let Some(entry) = node.entry.filter(|entry| {
            mode.uses(Technique::SingularExtensions)
                && depth >= tuned::singular_depth()
                && entry.best_move == Some(mv)
                && entry.depth >= depth - tuned::singular_entry_slack()
                && entry.bound != Bound::Upper
                && !entry.score.is_decisive()
                && excluded.is_none()
                && node.ply != Ply::ROOT
                && self.may_extend(node)
        }) else {
            return Ok(Singularity::Extend(0));
        };
        let singular_beta = entry.score - depth.plies() * tuned::singular_margin_sixteenths() / 16;
        let others = Query {
            window: Window::above(singular_beta - 1),
            depth: Depth::new((depth.plies() - 1) / 2),
            cut_node,
            excluded: Some(mv),
        };
        let runner_up = self.search::<false>(mode, node.position, node.ply, others)?;
        Ok(if runner_up < singular_beta {
            let leads_by = |margin: i32| i32::from(!PV && runner_up < singular_beta - margin);
            let quiet = i32::from(!node.position.is_noisy(mv));
            Singularity::Extend(
                1 + leads_by(tuned::double_extension_margin())
                    + quiet * leads_by(tuned::triple_extension_margin()),
            )
        } else if !PV && runner_up >= window.beta && !runner_up.is_decisive() {
            Singularity::MultiCut(runner_up)
        } else {
            Singularity::Extend(-i32::from(entry.score >= window.beta) - i32::from(cut_node))
        })
    }

    /// In a fortress every move that avoids a repetition is singular, and extensions would feed on
    /// each other without end.
    #[inline(always)]
    fn may_extend(&self, node: &Node) -> bool {
        let ply = node.ply.index() as i32;
        let shuffling = ply.min(self.stack[node.ply.index()].reversible_plies.into());
        shuffling < tuned::singular_shuffling_plies()
            && ply + node.query.depth.plies() < 2 * self.root.depth().plies()
    }
}
