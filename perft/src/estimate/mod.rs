//! Estimates the leaves of a move tree by sampling, without bias and with an error bar.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use plyometer_movegen::Board;
//! use plyometer_perft::Depth;
//! use plyometer_perft::estimate::{Limits, Settings, estimate};
//!
//! let limits = Limits { samples: Some(20_000), ..Limits::default() };
//! let settings = Settings { seed: 1, limits, ..Settings::default() };
//! let (depth, stop) = (Depth::new(9)?, AtomicBool::new(false));
//! let result = estimate(&Board::start(), depth, &settings, &stop, |so_far| println!("{so_far}"))?;
//! assert!((result.value - 2_439_530_234_167.0).abs() < 4.0 * result.std_error);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A run is a series of rounds. Whatever steers a round is frozen before it starts, so each round
//! is unbiased by itself. A round is cut into cells, and each cell is sampled twice, independently:
//! the mean of the two halves is its estimate, and their difference measures its error.

mod allocation;
mod arithmetic;
mod choice;
mod distribution;
mod job;
mod legal;
mod line;
mod method;
mod model;
mod random;
mod resampling;
mod result;
mod round;
mod run;
mod schedule;
mod settings;
mod state;
mod tail;
mod tally;
mod top;
mod tree;
mod walk;
mod weighed;

pub use allocation::Allocation;
pub use distribution::Distribution;
pub use job::Job;
pub use resampling::Resampling;
pub use result::{Estimate, Warning};
pub use run::estimate;
pub use settings::{Design, Limits, Method, Settings};
pub use state::{Merged, merge, stored_seed};

/// Why there is no estimate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or does not go with the method.
    #[error("{0}")]
    Settings(String),
    /// The full plies hold more positions than memory is set aside for.
    #[error("{asked} full plies hold too many positions; at most {possible} fit from here")]
    TooManyFullPlies {
        /// The plies that were asked for.
        asked: u32,
        /// The plies that fit.
        possible: u32,
    },
    /// The operating system would not start the threads.
    #[error("cannot start the threads: {0}")]
    ThreadPool(rayon::ThreadPoolBuildError),
    #[doc(hidden)]
    #[deprecated = "see `ThreadPool`"]
    #[error("cannot start the threads: {0}")]
    Threads(String),
    /// A state file cannot be used.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// The files to merge are not the shards of one job.
    #[error(transparent)]
    Shards(#[from] plyometer_files::ShardSetError),
    /// The files to merge hold no samples yet.
    #[error("no shard has finished a round yet")]
    NothingToMerge,
}
