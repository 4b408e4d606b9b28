//! Alpha-beta search on any number of threads, which cooperate through the TT (lazy SMP).
//!
//! `root` deepens and reports, `node` lists the steps of one position, and `moves` those of one move.

mod control;
mod correction;
mod history;
mod hunt;
mod limits;
mod lmr;
mod mate;
mod mode;
mod move_picker;
mod moves;
mod node;
mod odds;
mod probcut;
mod pruning;
mod qsearch;
mod repetition;
mod report;
mod root;
mod see;
mod singular;
mod strength;
mod study;
mod tablebase;
mod tt;
mod updates;
mod vote;
mod worker;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use plyometer_movegen::cpu::Path;
use plyometer_movegen::{OutOfMemory, Position, with_cpu};
use plyometer_timeman::{Experience, Manager};
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::control::{Control, MainThread, Totals};
use self::hunt::Hunt;
pub use self::limits::{Limits, Signals};
use self::mate::{Answer, Problem};
pub use self::mode::{Technique, Techniques};
pub use self::report::{Event, PvLine, SearchResult, SearchStats};
use self::root::Root;
pub use self::strength::Strength;
pub use self::study::Study;
use self::tablebase::Prober;
pub(crate) use self::tablebase::Probing;
pub use self::tablebase::Tablebases;
use self::tt::TranspositionTable;
use self::worker::{ThreadData, Worker};
use crate::depth::Ply;
use crate::eval::Evaluator;
use crate::game::Game;
use crate::nnue::Network;
use crate::score::{Bound, Score};

/// The stack that a thread needs to call [`Searcher::search`].
pub const STACK_BYTES: usize = 16 << 20;

/// The system would not give a search what it asked for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResourceError {
    /// The TT does not fit.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// The threads could not be started.
    #[error("cannot start the threads: {0}")]
    ThreadPool(rayon::ThreadPoolBuildError),
    /// No longer returned.
    #[doc(hidden)]
    #[deprecated = "`ThreadPool` keeps the cause"]
    #[error("cannot start the threads: {0}")]
    Threads(String),
    /// A thread's history tables do not fit.
    #[error("no memory for the threads' history")]
    History,
}

/// Finds good moves, and remembers what it learned from one search to the next.
pub struct Searcher {
    tt: TranspositionTable,
    /// One for each thread, the caller's first.
    threads: Vec<ThreadData>,
    pool: Option<ThreadPool>,
    evaluator: Evaluator,
    tablebases: Option<Tablebases>,
    experience: Experience,
    path: Path,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The system has yet to hand over the TT's pages.
    Untouched,
    Cleared,
    Used,
}

impl Searcher {
    /// A searcher with one thread and a table of this size.
    pub fn new(hash_megabytes: usize) -> Result<Self, ResourceError> {
        let evaluator = Evaluator::new(Network::built_in());
        Ok(Self {
            tt: TranspositionTable::new(hash_megabytes)?,
            threads: vec![ThreadData::new(&evaluator)?],
            pool: None,
            evaluator,
            tablebases: None,
            experience: Experience::default(),
            path: Path::best(),
            state: State::Untouched,
        })
    }

    /// Replaces the TT with an empty one. On an error the old one stays.
    pub fn resize_tt(&mut self, megabytes: usize) -> Result<(), ResourceError> {
        self.tt = TranspositionTable::new(megabytes)?;
        self.state = State::Untouched;
        self.clear();
        Ok(())
    }

    /// Sets the number of threads, the caller's included. On an error the old ones stay.
    pub fn set_threads(&mut self, threads: NonZeroUsize) -> Result<(), ResourceError> {
        let added = (self.threads.len()..threads.get()).map(|_| ThreadData::new(&self.evaluator));
        let added: Vec<_> = added.collect::<Result<_, _>>()?;
        let builder =
            ThreadPoolBuilder::new().num_threads(threads.get() - 1).stack_size(STACK_BYTES);
        let pool = (threads.get() > 1).then(|| builder.build()).transpose();
        self.pool = pool.map_err(ResourceError::ThreadPool)?;
        self.threads.truncate(threads.get());
        self.threads.extend(added);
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

    /// Why a tablebase probe failed, the first time that this is asked after one has.
    pub(crate) fn untold_tablebase_failure(&self) -> Option<&str> {
        self.tablebases.as_ref()?.untold_failure()
    }

    /// Overrides the choice of instructions, which changes nothing but speed.
    pub fn set_cpu_path(&mut self, path: Path) {
        self.path = path;
    }

    /// Forgets all earlier searches. Clearing twice costs no more than once.
    pub fn clear(&mut self) {
        if std::mem::replace(&mut self.state, State::Cleared) != State::Cleared {
            self.tt.clear(self.pool.as_ref());
            self.threads.iter_mut().for_each(|data| data.clear(&self.evaluator));
            self.experience = Experience::default();
        }
    }

    /// Gives the TT's memory back to the system until the next search.
    pub(crate) fn release_tt(&mut self) {
        if let Ok(tt) = TranspositionTable::new(self.tt.megabytes()) {
            (self.tt, self.state) = (tt, State::Untouched);
        }
    }

    /// Takes the cost of first touching the TT now, rather than on the clock.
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
    ) -> SearchResult {
        self.run(game, limits, signals, Some(observer))
    }

    /// Like [`search`](Self::search), without the reports that very short searches would spend
    /// much of their time on.
    pub fn search_silently(
        &mut self,
        game: &Game,
        limits: &Limits,
        signals: &Signals,
    ) -> SearchResult {
        self.run(game, limits, signals, None)
    }

    fn run(
        &mut self,
        game: &Game,
        limits: &Limits,
        signals: &Signals,
        observer: Option<&mut dyn FnMut(Event)>,
    ) -> SearchResult {
        let started = limits.started.unwrap_or_else(Instant::now);
        let legal = game.position().legal_moves();
        let mut moves: Vec<_> =
            legal.iter().copied().filter(|mv| limits.root_moves.contains(mv)).collect();
        if moves.is_empty() {
            moves.extend(&legal);
        }
        if moves.is_empty() {
            return SearchResult { best: None, nodes: 0, time: None };
        }
        let noise = limits.strength.map_or(0, Strength::noise);
        // The TT holds evaluations, which must not outlive their errors.
        if noise != self.threads[0].evaluator.noise() {
            self.clear();
            self.threads[0].evaluator.set_noise(noise);
        }
        // The solver and the search have half of the TT's memory each.
        let megabytes = self.tt.megabytes();
        let problem = limits.mate.and_then(|moves| {
            self.tt = TranspositionTable::new(megabytes / 2).ok()?;
            Problem::new(moves, megabytes / 2).ok()
        });
        self.state = State::Used;
        self.tt.start_search();

        let totals = Totals::default();
        let tablebases = self.tablebases.as_ref().filter(|_| limits.strength.is_none());
        let tablebases = tablebases.map(|tables| Prober::new(tables, limits.probing));
        let (tb_ranks, is_solved) =
            tablebases.and_then(|tables| tables.rank_root(game, &moves)).unzip();
        totals.tablebase_hits.store(tb_ranks.as_ref().map_or(0, Vec::len) as u64, Relaxed);
        // Once the root is solved, probes would only hide the way to mate.
        let tablebases = tablebases.filter(|_| is_solved != Some(true));
        let root = Root::new(
            &moves,
            legal.len(),
            tb_ranks.as_deref(),
            limits.lines.map_or(1, NonZeroUsize::get),
        );
        let shape = plyometer_timeman::Root {
            moves: root.choices().count(),
            in_check: game.position().is_check(),
        };
        let manager =
            limits.budget.map(|budget| Manager::new(limits.policy, budget, shape, self.experience));

        let (tt, path) = (&self.tt, self.path);
        let (own, others) = self.threads.split_first_mut().expect("there is at least one thread");
        let observer = observer.map(|observer| observer as _);
        let control =
            Control::new(&totals, Some(MainThread { limits, signals, started, manager, observer }));
        let mut main_thread = Worker::new(own, tt, tablebases, game, control, root.clone());
        let mut helper_lines = vec![Vec::new(); others.len()];
        let mut lead = || {
            iterative_deepening(&mut main_thread, path, limits, problem.as_ref());
            totals.main_finished.store(true, Relaxed);
        };
        match self.pool.as_ref().filter(|_| limits.strength.is_none()) {
            None => lead(),
            Some(pool) => pool.in_place_scope(|scope| {
                for (data, lines) in others.iter_mut().zip(&mut helper_lines) {
                    scope.spawn(|_| {
                        let control = Control::new(&totals, None);
                        let mut helper =
                            Worker::new(data, tt, tablebases, game, control, root.clone());
                        iterative_deepening(&mut helper, path, limits, problem.as_ref());
                        *lines = helper.root.lines;
                    });
                }
                lead();
            }),
        }

        helper_lines.insert(0, std::mem::take(&mut main_thread.root.lines));
        let mut lines = vote::elect(helper_lines);
        match problem.and_then(|problem| problem.answer.into_inner()) {
            Some(Answer::Mate(mate)) => adopt_mate(&mut lines, mate),
            Some(Answer::NoMate) => main_thread
                .announce(Event::NoMate(limits.mate.unwrap_or(1).clamp(1, Problem::LONGEST))),
            None => {}
        }
        let best = lines.first().cloned();

        let time = main_thread.control.finish().map(|(record, experience)| {
            self.experience = experience;
            record
        });
        // Some clients listen only from their `ponderhit` on, and need a score after it.
        signals.wait_for_release(false);
        main_thread.report(lines);
        if limits.mate.is_some()
            && let Ok(whole) = TranspositionTable::new(megabytes)
        {
            self.tt = whole;
        }
        SearchResult { best, nodes: totals.nodes.load(Relaxed), time }
    }
}

fn iterative_deepening(
    worker: &mut Worker,
    path: Path,
    limits: &Limits,
    problem: Option<&Problem>,
) {
    if limits.skips_mate_hunt {
        worker.hunt = Hunt::OFF;
    }
    with_cpu!(path, cpu => worker.iterative_deepening(cpu, limits.last_depth(), problem));
}

/// Puts a proved mate first, unless the usual search has the whole line of one as short.
fn adopt_mate(lines: &mut Vec<PvLine>, mate: PvLine) {
    if lines[0].score < mate.score || lines[0].bound != Bound::Exact {
        let count = lines.len();
        lines.retain(|line| line.moves[0] != mate.moves[0]);
        lines.insert(0, mate);
        lines.truncate(count);
    }
}
