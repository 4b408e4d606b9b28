//! Counts nodes and decides when a thread must stop.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use plyometer_movegen::Position;
use plyometer_timeman::{Experience, Iteration, Manager, Record, Stop};

use super::limits::{Limits, Signals};
use super::report::{Event, PvLine};
use crate::score::{Bound, Score};

/// About a quarter of a millisecond.
const NODES_BETWEEN_POLLS: u64 = 256;
/// However low the node limit, the first iteration gets this many, to choose a sensible move.
const FIRST_ITERATION_GRACE: u64 = 4096;

/// The search must unwind, and its unfinished scores mean nothing.
pub struct Aborted;

pub type Searched<T = Score> = Result<T, Aborted>;

/// What the threads of one search tell each other.
#[derive(Default)]
pub struct Totals {
    pub nodes: AtomicU64,
    pub tablebase_hits: AtomicU64,
    pub main_finished: AtomicBool,
}

/// The thread that watches the limits and reports. The others only help to fill the TT.
pub struct MainThread<'a> {
    pub limits: &'a Limits,
    pub signals: &'a Signals,
    pub started: Instant,
    pub manager: Option<Manager>,
    pub observer: Option<&'a mut dyn FnMut(Event)>,
}

pub struct Control<'a> {
    pub totals: &'a Totals,
    pub main_thread: Option<MainThread<'a>>,
    nodes: u64,
    published_nodes: u64,
    unpublished_hits: u64,
    next_poll: u64,
    has_result: bool,
    /// The time manager's wish to stop, which waits while the search is pondering.
    time_stop: Option<Stop>,
}

impl<'a> Control<'a> {
    pub fn new(totals: &'a Totals, main_thread: Option<MainThread<'a>>) -> Self {
        Self {
            totals,
            main_thread,
            nodes: 0,
            published_nodes: 0,
            unpublished_hits: 0,
            next_poll: NODES_BETWEEN_POLLS,
            has_result: false,
            time_stop: None,
        }
    }

    pub fn is_timed(&self) -> bool {
        self.main_thread.as_ref().is_some_and(|main_thread| main_thread.manager.is_some())
    }

    /// Whether this thread is sure to be told to stop.
    pub fn is_bounded(&self) -> bool {
        self.is_timed() || self.main_thread.as_ref().is_none_or(|main| main.limits.nodes.is_some())
    }

    /// Whether anyone listens to this thread's reports.
    pub fn is_observed(&self) -> bool {
        self.main_thread.as_ref().is_some_and(|main_thread| main_thread.observer.is_some())
    }

    /// This thread's nodes.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    #[inline(always)]
    pub fn count_node(&mut self) -> Searched<()> {
        self.nodes += 1;
        if self.nodes >= self.next_poll { self.poll() } else { Ok(()) }
    }

    /// Counts nodes without checking the limits, which the next [`Self::count_node`] does.
    #[inline(always)]
    pub fn count_nodes(&mut self, nodes: u64) {
        self.nodes += nodes;
    }

    pub fn count_tablebase_hit(&mut self) {
        self.unpublished_hits += 1;
    }

    /// Adds this thread's counts to the totals, and returns all threads' nodes.
    pub fn publish(&mut self) -> u64 {
        if self.unpublished_hits > 0 {
            self.totals
                .tablebase_hits
                .fetch_add(std::mem::take(&mut self.unpublished_hits), Relaxed);
        }
        let fresh = self.nodes - std::mem::replace(&mut self.published_nodes, self.nodes);
        self.totals.nodes.fetch_add(fresh, Relaxed) + fresh
    }

    #[cold]
    pub fn poll(&mut self) -> Searched<()> {
        let total = self.publish();
        self.next_poll = self.nodes + NODES_BETWEEN_POLLS;
        let Some(main_thread) = &self.main_thread else {
            return abort_if(self.totals.main_finished.load(Relaxed));
        };
        if let Some(limit) = main_thread.limits.hard_nodes() {
            let limit = if self.has_result { limit } else { limit.max(FIRST_ITERATION_GRACE) };
            abort_if(total >= limit)?;
            self.next_poll = self.nodes + NODES_BETWEEN_POLLS.min(limit - total);
        }
        if main_thread
            .manager
            .as_ref()
            .is_some_and(|manager| main_thread.started.elapsed() >= manager.deadline())
        {
            self.time_stop.get_or_insert(Stop::Timer);
        }
        abort_if(
            main_thread.signals.is_stopped()
                || self.time_stop.is_some() && !main_thread.signals.is_pondering(),
        )
    }

    pub fn after_root_move(&mut self, best_score: Score) -> Searched<()> {
        self.consult(|manager, elapsed| manager.after_root_move(elapsed, best_score.units()))
    }

    pub fn after_iteration(
        &mut self,
        root: &Position,
        best: &PvLine,
        best_move_changed: bool,
        best_move_nodes: u64,
    ) -> Searched<()> {
        self.has_result = true;
        let score = best.score;
        let (nodes, best_move_share) =
            (self.nodes, best_move_nodes as f64 / self.nodes.max(1) as f64);
        self.consult(|manager, elapsed| {
            let score = score.units();
            manager.after_iteration(Iteration {
                elapsed,
                nodes,
                score,
                best_move_changed,
                best_move_share,
            })
        })?;
        self.poll()?;
        let Some(MainThread { limits, .. }) = &self.main_thread else { return Ok(()) };
        // Without its whole line, a mate is left to the solver.
        let moves = score.mate_in_moves().filter(|_| best.bound == Bound::Exact);
        let found_mate = |wanted| moves.is_some_and(|moves| moves.unsigned_abs() <= wanted);
        abort_if(limits.mate.is_some_and(found_mate) || limits.reaches_soft_limit(root, nodes))
    }

    /// The latest answer replaces any that came while pondering: the score may have fallen since.
    fn consult(
        &mut self,
        ask: impl FnOnce(&mut Manager, Duration) -> Option<Stop>,
    ) -> Searched<()> {
        let Some(MainThread { manager: Some(manager), started, signals, .. }) =
            &mut self.main_thread
        else {
            return Ok(());
        };
        self.time_stop = ask(manager, started.elapsed());
        abort_if(self.time_stop.is_some() && !signals.is_pondering())
    }

    /// Closes the time manager's books, if this thread has one.
    pub fn finish(&mut self) -> Option<(Record, Experience)> {
        let main_thread = self.main_thread.as_mut()?;
        let stop = self.time_stop.filter(|_| !main_thread.signals.is_pondering());
        Some(
            main_thread
                .manager
                .take()?
                .finish(main_thread.started.elapsed(), stop.unwrap_or(Stop::External)),
        )
    }
}

fn abort_if(condition: bool) -> Searched<()> {
    if condition { Err(Aborted) } else { Ok(()) }
}
