//! Alpha-beta search on any number of threads, which cooperate through the table (lazy SMP).
//!
//! `root` deepens and reports, `node` lists the steps of one position, and `moves` those of one move.

mod control;
mod correction;
mod exchange;
mod history;
mod hunt;
mod learning;
mod limits;
mod mode;
mod moves;
mod node;
mod picker;
mod probcut;
mod pruning;
mod quiescence;
mod reduction;
mod repetition;
mod report;
mod root;
mod singular;
mod strength;
mod study;
mod table;
mod tablebase;
mod worker;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use plyometer_movegen::cpu::Path;
use plyometer_movegen::{OutOfMemory, Position, with_cpu};
use plyometer_timeman::{Experience, Manager};
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::control::{Control, Leader, Totals};
pub use self::limits::{Limits, Signals};
pub use self::mode::{Technique, Techniques};
pub use self::report::{Conclusion, Effort, Event, Line};
use self::root::Root;
pub use self::strength::Strength;
pub use self::study::Study;
use self::table::Table;
pub use self::tablebase::Tablebases;
use self::worker::{Memory, Worker};
use crate::depth::Ply;
use crate::eval::Evaluator;
use crate::game::Game;
use crate::network::Network;
use crate::score::{Bound, Score};

/// The stack that a thread needs to call [`Searcher::search`].
pub const STACK_BYTES: usize = 16 << 20;

/// The system would not give a search what it asked for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResourceError {
    /// The table does not fit.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// The threads could not be started.
    #[error("cannot start the threads: {0}")]
    Threads(String),
}

/// Finds good moves, and remembers what it learned from one search to the next.
pub struct Searcher {
    table: Table,
    /// One for each thread, the caller's first.
    memories: Vec<Memory>,
    pool: Option<ThreadPool>,
    evaluator: Evaluator,
    tablebases: Option<Tablebases>,
    experience: Experience,
    path: Path,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The system has yet to hand over the table's pages.
    Untouched,
    Cleared,
    Used,
}

impl Searcher {
    /// A searcher with one thread and a table of this size.
    pub fn new(table_megabytes: usize) -> Result<Self, ResourceError> {
        let evaluator = Evaluator::new(Network::built_in());
        Ok(Self {
            table: Table::new(table_megabytes)?,
            memories: vec![Memory::new(&evaluator)?],
            pool: None,
            evaluator,
            tablebases: None,
            experience: Experience::default(),
            path: Path::best(),
            state: State::Untouched,
        })
    }

    /// Replaces the table with an empty one. On an error the old one stays.
    pub fn resize_table(&mut self, megabytes: usize) -> Result<(), ResourceError> {
        self.table = Table::new(megabytes)?;
        self.state = State::Untouched;
        self.clear();
        Ok(())
    }

    /// Sets the number of threads, the caller's included. On an error the old ones stay.
    pub fn set_threads(&mut self, threads: NonZeroUsize) -> Result<(), ResourceError> {
        let added = (self.memories.len()..threads.get()).map(|_| Memory::new(&self.evaluator));
        let added: Vec<_> = added.collect::<Result<_, _>>()?;
        let builder =
            ThreadPoolBuilder::new().num_threads(threads.get() - 1).stack_size(STACK_BYTES);
        let pool = (threads.get() > 1).then(|| builder.build()).transpose();
        self.pool = pool.map_err(|error| ResourceError::Threads(error.to_string()))?;
        self.memories.truncate(threads.get());
        self.memories.extend(added);
        Ok(())
    }

    /// Sets the network to evaluate with, and clears.
    pub fn set_network(&mut self, network: Arc<Network>) {
        self.evaluator = Evaluator::new(network);
        self.state = State::Used;
        self.clear();
    }

    /// Sets the endgame tables to consult.
    pub fn set_tablebases(&mut self, tablebases: Option<Tablebases>) {
        self.tablebases = tablebases;
    }

    /// Overrides the choice of instructions, which changes nothing but speed.
    pub fn set_cpu_path(&mut self, path: Path) {
        self.path = path;
    }

    /// Forgets all earlier searches. Clearing twice costs no more than once.
    pub fn clear(&mut self) {
        if std::mem::replace(&mut self.state, State::Cleared) != State::Cleared {
            self.table.clear(self.pool.as_ref());
            self.memories.iter_mut().for_each(|memory| memory.clear(&self.evaluator));
            self.experience = Experience::default();
        }
    }

    /// Gives the table's memory back to the system until the next search.
    pub(crate) fn release_table(&mut self) {
        if let Ok(table) = Table::new(self.table.megabytes()) {
            (self.table, self.state) = (table, State::Untouched);
        }
    }

    /// Takes the cost of first touching the table now, rather than on the clock.
    pub(crate) fn warm_up(&mut self) {
        if self.state == State::Untouched {
            self.clear();
        }
    }

    /// The static evaluation of `position`, for the side to move.
    pub fn evaluate(&mut self, position: &Position) -> Score {
        self.evaluator.start_at(position);
        with_cpu!(self.path, cpu => self.evaluator.evaluate(cpu, position, Ply::ROOT))
    }

    /// Searches the game's current position, and tells `observer` how that goes.
    /// It does not return while `signals` are pondering.
    /// The calling thread needs [`STACK_BYTES`] of stack for the very longest lines.
    pub fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        signals: &Signals,
        observer: &mut dyn FnMut(Event),
    ) -> Conclusion {
        let started = limits.started.unwrap_or_else(Instant::now);
        let legal = game.position().legal_moves();
        let mut moves: Vec<_> =
            legal.iter().copied().filter(|mv| limits.root_moves.contains(mv)).collect();
        if moves.is_empty() {
            moves.extend(&legal);
        }
        if moves.is_empty() {
            return Conclusion { best: None, nodes: 0, time: None };
        }
        let noise = limits.strength.map_or(0, Strength::noise);
        // The table holds evaluations, which must not outlive their errors.
        if noise != self.memories[0].evaluator.noise() {
            self.clear();
            self.memories[0].evaluator.set_noise(noise);
        }
        self.state = State::Used;
        self.table.start_search();

        let totals = Totals::default();
        let tablebases = self.tablebases.as_ref().filter(|_| limits.strength.is_none());
        let prospects = tablebases.and_then(|tables| tables.rank_root(game, &moves));
        totals.tablebase_hits.store(prospects.as_ref().map_or(0, Vec::len) as u64, Relaxed);
        // Once the root is solved, probes would only hide the way to mate.
        let tablebases = tablebases.filter(|_| prospects.is_none());
        let root = Root::new(
            &moves,
            legal.len(),
            prospects.as_deref(),
            limits.lines.map_or(1, NonZeroUsize::get),
        );
        let shape = plyometer_timeman::Root {
            moves: root.choices().count(),
            in_check: game.position().is_check(),
        };
        let manager =
            limits.budget.map(|budget| Manager::new(limits.policy, budget, shape, self.experience));

        let (table, path) = (&self.table, self.path);
        let (own, others) = self.memories.split_first_mut().expect("there is at least one thread");
        let control =
            Control::new(&totals, Some(Leader { limits, signals, started, manager, observer }));
        let mut leader = Worker::new(own, table, tablebases, game, control, root.clone());
        let mut helper_lines = vec![Vec::new(); others.len()];
        let mut lead = || {
            deepen(&mut leader, path, limits);
            totals.leader_finished.store(true, Relaxed);
        };
        match self.pool.as_ref().filter(|_| limits.strength.is_none()) {
            None => lead(),
            Some(pool) => pool.in_place_scope(|scope| {
                for (memory, lines) in others.iter_mut().zip(&mut helper_lines) {
                    scope.spawn(|_| {
                        let control = Control::new(&totals, None);
                        let mut helper =
                            Worker::new(memory, table, tablebases, game, control, root.clone());
                        deepen(&mut helper, path, limits);
                        *lines = helper.root.lines;
                    });
                }
                lead();
            }),
        }

        let own_lines = std::mem::take(&mut leader.root.lines);
        let lines = helper_lines.into_iter().fold(own_lines, better_lines);
        let best = lines.first().cloned();

        let time = leader.control.finish().map(|(record, experience)| {
            self.experience = experience;
            record
        });
        // Some clients listen only from their `ponderhit` on, and need a score after it.
        signals.wait_for_release(false);
        leader.report(lines);
        Conclusion { best, nodes: totals.nodes.load(Relaxed), time }
    }
}

fn deepen(worker: &mut Worker, path: Path, limits: &Limits) {
    if limits.seeks_short_mate() {
        worker.deepen(Techniques::EXHAUSTIVE, limits.last_depth());
    } else {
        with_cpu!(path, cpu => worker.deepen(cpu, limits.last_depth()));
    }
}

/// A helper's line wins if it scores higher from at least as deep, or proves a quicker win.
fn better_lines(held: Vec<Line>, offered: Vec<Line>) -> Vec<Line> {
    match (&held[..], &offered[..]) {
        ([old], [new])
            if new.bound == Bound::Exact
                && new.score > old.score
                && (new.depth >= old.depth || new.score.is_win()) =>
        {
            offered
        }
        _ => held,
    }
}
