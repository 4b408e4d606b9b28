//! What a caller asks of a search, before and while it runs.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use plyometer_movegen::{Move, Position};
use plyometer_timeman::{Budget, Policy};

use super::strength::Strength;
use super::tablebase::Probing;
use crate::depth::Depth;

/// Pruning may hide a mate for many plies, but a search for one that is not there must end.
const MATE_SEARCH_SLACK: i32 = 20;

/// When a search ends and what it looks at. The default runs until it is stopped.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The last iteration.
    pub depth: Option<Depth>,
    /// The nodes at which the search is aborted.
    pub nodes: Option<u64>,
    /// The nodes after which no iteration is started.
    pub soft_nodes: Option<u64>,
    /// Brings in the mate solver, and ends the search at a mate in at most this many moves or at
    /// the proof that there is none.
    pub mate: Option<u32>,
    /// The time for this move.
    pub budget: Option<Budget>,
    /// How that time is spent.
    pub policy: Policy,
    /// When the clock started, if before the call.
    pub started: Option<Instant>,
    /// The moves to choose from. If none of them is legal, all legal moves are searched.
    #[doc(alias = "searchmoves")]
    pub root_moves: Vec<Move>,
    /// How many best lines to find, if more than one.
    #[doc(alias = "MultiPV")]
    pub lines: Option<NonZeroUsize>,
    /// Weakens the search, which then runs on one thread and without tablebases.
    pub strength: Option<Strength>,
    /// Prunes won positions like any other, which is faster but finds mates later.
    pub skips_mate_hunt: bool,
    pub(crate) probing: Probing,
}

impl Limits {
    /// A search to a fixed depth.
    pub fn to_depth(depth: Depth) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    pub(super) fn last_depth(&self) -> Depth {
        let mate_depth = |moves: u32| {
            Depth::new(2 * i32::from(u8::try_from(moves).unwrap_or(u8::MAX)) + MATE_SEARCH_SLACK)
        };
        self.depth.or(self.mate.map(mate_depth)).unwrap_or(Depth::MAX)
    }

    /// The nodes at which a search stops, even within an iteration.
    pub(super) fn hard_nodes(&self) -> Option<u64> {
        self.nodes.into_iter().chain(self.strength.map(Strength::hard_nodes)).min()
    }

    /// Whether `nodes` are enough for a search of `root` to start no further iteration.
    pub(super) fn reaches_soft_limit(&self, root: &Position, nodes: u64) -> bool {
        let weakened = self.strength.map(|strength| strength.soft_nodes(root));
        self.soft_nodes.into_iter().chain(weakened).any(|limit| nodes >= limit)
    }
}

/// Lets another thread stop a search, or end its pondering.
#[derive(Debug, Default)]
pub struct Signals {
    stopped: AtomicBool,
    pondering: AtomicBool,
    lock: Mutex<()>,
    changed: Condvar,
}

impl Signals {
    /// Signals for a search that ignores its time budget until [`ponder_hit`](Self::ponder_hit).
    pub fn pondering() -> Self {
        Self { pondering: AtomicBool::new(true), ..Self::default() }
    }

    /// Ends the search as soon as possible.
    pub fn stop(&self) {
        self.set(&self.stopped, true);
    }

    /// Puts the time budget in force.
    pub fn ponder_hit(&self) {
        self.set(&self.pondering, false);
    }

    pub(crate) fn stop_flag(&self) -> &AtomicBool {
        &self.stopped
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    pub(crate) fn is_pondering(&self) -> bool {
        self.pondering.load(Ordering::Relaxed)
    }

    /// Sleeps while the search is pondering or `infinite`, unless it has been stopped.
    pub(crate) fn wait_for_release(&self, infinite: bool) {
        let is_held = |_: &mut ()| !self.is_stopped() && (infinite || self.is_pondering());
        self.changed.wait_while(&mut self.lock.lock(), is_held);
    }

    fn set(&self, flag: &AtomicBool, value: bool) {
        let _guard = self.lock.lock();
        flag.store(value, Ordering::Relaxed);
        self.changed.notify_all();
    }
}
