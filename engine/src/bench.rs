//! A fixed search of fixed positions. Its node count identifies a version of the search on any
//! machine, and its speed compares machines and builds.

use std::fmt;
use std::time::{Duration, Instant};

use plyometer_movegen::{Position, Variant};

#[allow(deprecated)]
pub use crate::compat::TABLE_MEGABYTES;
use crate::{Depth, Game, Limits, Searcher, Signals};

/// The depth whose node count goes into commit messages.
pub const DEPTH: Depth = Depth::new(13);
/// The table size that goes with it.
pub const HASH_MEGABYTES: usize = 16;

/// The outcome of a benchmark. It prints as `N nodes M nps`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Measurement {
    /// The nodes of all searches.
    pub nodes: u64,
    /// Their time.
    pub elapsed: Duration,
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} nodes {} nps", self.nodes, nodes_per_second(self.nodes, self.elapsed))
    }
}

pub(crate) fn nodes_per_second(nodes: u64, elapsed: Duration) -> u128 {
    u128::from(nodes) * 1_000_000 / elapsed.as_micros().max(1)
}

/// The positions, from all phases of the engine's own games.
pub fn positions() -> Vec<Position> {
    let read = |fen| Position::from_fen(fen, Variant::Standard).expect("the positions are legal");
    include_str!("bench.epd").lines().map(read).collect()
}

/// Searches each position to `depth` with a cleared `searcher`. Gives nothing if it is stopped.
pub fn run(searcher: &mut Searcher, depth: Depth, signals: &Signals) -> Option<Measurement> {
    let mut total = Measurement::default();
    for position in positions() {
        searcher.clear();
        let started = Instant::now();
        total.nodes += searcher
            .search(&Game::new(position), &Limits::to_depth(depth), signals, &mut |_| {})
            .nodes;
        total.elapsed += started.elapsed();
        if signals.is_stopped() {
            return None;
        }
    }
    Some(total)
}
