//! Runs the real search with only some of its techniques, to measure what each is worth.

use std::time::Instant;

use super::control::{Control, Leader, Totals};
use super::root::Root;
use super::worker::Worker;
use super::{Limits, Searcher, Signals, State, Techniques};
use crate::{Depth, Game};

/// The cost of one position's search, iteration by iteration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Study {
    /// The total nodes at the end of each completed iteration, from depth 1.
    pub nodes: Vec<u64>,
    /// The nodes of those iterations that a move cut off, outside quiescence.
    pub cutoffs: u64,
    /// Those of them where the first move did.
    pub first_move_cutoffs: u64,
}

impl Searcher {
    /// Searches from a cleared state on one thread, until `last` is complete or `node_limit` is
    /// reached. A position without moves completes no iteration.
    pub fn study(
        &mut self,
        game: &Game,
        techniques: Techniques,
        last: Depth,
        node_limit: u64,
    ) -> Study {
        let (moves, mut study) = (game.position().legal_moves(), Study::default());
        if moves.is_empty() {
            return study;
        }
        self.clear();
        self.state = State::Used;
        let (totals, signals) = (Totals::default(), Signals::default());
        let limits = Limits { nodes: Some(node_limit), ..Limits::default() };
        let leader = Leader {
            limits: &limits,
            signals: &signals,
            started: Instant::now(),
            manager: None,
            observer: &mut |_| {},
        };
        let (control, root) =
            (Control::new(&totals, Some(leader)), Root::new(&moves, moves.len(), None, 1));
        let mut worker = Worker::new(&mut self.memories[0], &self.table, None, game, control, root);
        for plies in 1..=last.plies() {
            if worker.iterate(techniques, Depth::new(plies)).is_err() {
                break;
            }
            study.nodes.push(worker.control.nodes());
            (study.cutoffs, study.first_move_cutoffs) =
                (worker.cutoffs.all, worker.cutoffs.by_first_move);
        }
        study
    }
}
