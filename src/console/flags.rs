//! Flags that several subcommands take.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::thread;

const MAX_THREADS: i64 = 1024;

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
}

impl Threads {
    pub fn count(&self) -> NonZeroUsize {
        let chosen = self.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
        chosen.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}

/// A seed for a run that was given none: short enough to type, and exact in any JSON reader.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}
