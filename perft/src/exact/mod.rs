//! Counts the leaves of a move tree exactly.
//!
//! The top plies are merged into distinct boards, threads walk down from those through a shared
//! table, and the last two plies are counted at once. [`count`] and [`divide`] are the short way
//! in. A [`Job`] adds statistics, progress, state files and shards:
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use plyometer_movegen::Board;
//! use plyometer_perft::Depth;
//! use plyometer_perft::exact::{Job, Settings};
//!
//! let mut job = Job::new(Board::start(), Depth::new(4)?);
//! job.stats = true;
//! let counts = job.run(&Settings::default(), None, &AtomicBool::new(false), &|_| {})?;
//! assert_eq!(counts.stats[3].mates.total(), 8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod job;
mod keys;
mod lanes;
mod plan;
mod run;
mod state;
mod stats;
mod table;
mod two_plies;
mod walk;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use plyometer_files::{Shard, ShardSetError};
use plyometer_movegen::{Board, Move, OutOfMemory};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub use job::{Counts, Job};
pub use run::Progress;
pub use state::merge;
pub use stats::{Checks, PlyStats};
#[doc(hidden)]
pub use two_plies::{TwoPlies, count_two_plies};

use crate::Depth;

/// The resources that a count may use. They change its speed, never its result.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most threads to count on.
    pub threads: NonZeroUsize,
    /// The most memory for the table of subtree counts, in units of 2²⁰ bytes. 0 means no table.
    pub hash_megabytes: usize,
    /// Chooses the table's keys.
    pub seed: u64,
}

impl Default for Settings {
    /// One thread, 256 MB and seed 0.
    fn default() -> Self {
        Self { threads: NonZeroUsize::MIN, hash_megabytes: 256, seed: 0 }
    }
}

/// Why there is no count.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The stop flag was raised.
    #[error("the count was stopped")]
    Stopped,
    /// The count is 2¹²⁸ or more.
    #[error("the count does not fit in 128 bits")]
    Overflow,
    /// The table could not be allocated.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// The operating system would not start the threads, for this reason.
    #[error("cannot start the threads: {0}")]
    ThreadPool(rayon::ThreadPoolBuildError),
    #[doc(hidden)]
    #[deprecated = "see `ThreadPool`"]
    #[error("cannot start the threads: {0}")]
    Threads(String),
    /// A state file cannot be used.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// Shards are missing or repeated.
    #[error(transparent)]
    Shards(#[from] ShardSetError),
    /// Two state files belong to different counts.
    #[error("{} counts {}, but {} counts {}", .first.0.display(), .first.1, .second.0.display(), .second.1)]
    OtherCount {
        /// The first file, and what it counts.
        first: (PathBuf, String),
        /// The file that disagrees with it.
        second: (PathBuf, String),
    },
    /// A shard has not been run to its end.
    #[error(
        "{}: shard {shard} is unfinished ({finished} of {batches} batches); run its command again",
        path.display()
    )]
    Unfinished {
        /// The shard's state file.
        path: PathBuf,
        /// The shard.
        shard: Shard,
        /// The batches that it holds.
        finished: usize,
        /// The batches that it should hold.
        batches: usize,
    },
    /// A shard of a count of [distinct](crate::distinct) positions has not been run to its end.
    #[error("{}: shard {shard} is unfinished (at ply {ply}); run its command again", path.display())]
    UnfinishedPly {
        /// The shard's state file.
        path: PathBuf,
        /// The shard.
        shard: Shard,
        /// The ply that it is counting.
        ply: u32,
    },
}

/// The leaves `depth` plies below `board`. Raising `stop` ends the work within milliseconds.
pub fn count(
    board: &Board,
    depth: Depth,
    settings: &Settings,
    stop: &AtomicBool,
) -> Result<u128, Error> {
    Ok(Job::new(*board, depth).run(settings, None, stop, &|_| {})?.nodes)
}

/// [`count`], split by the first move. At depth 0 there is no first move, so the list is empty.
pub fn divide(
    board: &Board,
    depth: Depth,
    settings: &Settings,
    stop: &AtomicBool,
) -> Result<Vec<(Move, u128)>, Error> {
    Ok(Job::new(*board, depth).run(settings, None, stop, &|_| {})?.moves)
}

pub(crate) fn thread_pool(threads: usize) -> Result<ThreadPool, Error> {
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::ThreadPool)
}
