//! Runs the real search with only some of its techniques, to measure what each is worth.

use std::time::Instant;

use plyometer_movegen::Position;

use super::control::{Control, MainThread, Totals};
use super::root::Root;
use super::worker::{Cutoffs, Worker};
use super::{Limits, Searcher, Signals, State, Techniques};
use crate::{Depth, Game};

/// What a set of positions cost to search.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Study {
    /// The deepest iteration that every position completed.
    pub depth: Depth,
    /// The nodes of all iterations up to it, in all positions.
    pub nodes: u64,
    /// The square root of the last iteration's nodes over those of the iteration two plies
    /// shallower. It needs a depth of 2, the root counting as one node at depth 0.
    pub branching_factor: Option<f64>,
    /// The share of cutoffs outside quiescence that the first move made, if there were any.
    pub first_move_cutoff_rate: Option<f64>,
}

/// The totals at the end of an iteration.
#[derive(Clone, Copy, Default)]
struct Milestone {
    nodes: u64,
    cutoffs: Cutoffs,
}

impl Searcher {
    /// Searches each position on one thread from a cleared state, as deep as all of them can go
    /// within `last` and `node_limit` nodes each. Positions without moves are passed over.
    pub fn study(
        &mut self,
        positions: &[Position],
        techniques: Techniques,
        last: Depth,
        node_limit: u64,
    ) -> Study {
        let (mut depth, mut searches) = (last.plies().max(0) as usize, Vec::new());
        for position in positions.iter().filter(|position| !position.legal_moves().is_empty()) {
            let milestones = self.milestones(&Game::new(*position), techniques, depth, node_limit);
            depth = milestones.len() - 1;
            searches.push(milestones);
        }
        let total = |depth: usize, count: fn(Milestone) -> u64| -> u64 {
            searches.iter().map(|search| count(search[depth])).sum()
        };
        let nodes = |depth| total(depth, |milestone| milestone.nodes);
        let iteration = |depth| {
            if depth == 0 { searches.len() as u64 } else { nodes(depth) - nodes(depth - 1) }
        };
        let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        Study {
            depth: Depth::new(depth as i32),
            nodes: nodes(depth),
            branching_factor: depth
                .checked_sub(2)
                .and_then(|earlier| ratio(iteration(depth), iteration(earlier)))
                .map(f64::sqrt),
            first_move_cutoff_rate: ratio(
                total(depth, |milestone| milestone.cutoffs.by_first_move),
                total(depth, |milestone| milestone.cutoffs.all),
            ),
        }
    }

    /// One for each completed depth, from 0.
    fn milestones(
        &mut self,
        game: &Game,
        techniques: Techniques,
        last: usize,
        node_limit: u64,
    ) -> Vec<Milestone> {
        self.clear();
        self.state = State::Used;
        let (totals, signals, moves) =
            (Totals::default(), Signals::default(), game.position().legal_moves());
        let limits = Limits { nodes: Some(node_limit), ..Limits::default() };
        let main_thread = MainThread {
            limits: &limits,
            signals: &signals,
            started: Instant::now(),
            manager: None,
            observer: None,
        };
        let (control, root) =
            (Control::new(&totals, Some(main_thread)), Root::new(&moves, moves.len(), None, 1));
        let mut worker = Worker::new(&mut self.threads[0], &self.tt, None, game, control, root);
        let completed = (1..=last).map_while(|plies| {
            worker.iterate(techniques, Depth::new(plies as i32)).ok()?;
            Some(Milestone { nodes: worker.control.nodes(), cutoffs: worker.cutoffs })
        });
        [Milestone::default()].into_iter().chain(completed).collect()
    }
}
