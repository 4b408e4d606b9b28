//! Flags that several subcommands take.

mod position;
mod resources;
mod sprt;
mod subject;

pub use position::*;
pub use resources::*;
pub use sprt::*;
pub use subject::*;

use std::num::NonZeroUsize;
use std::thread;

use plyometer_engine::MAX_THREADS;
pub use plyometer_engine::fresh_seed;

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_THREADS)))]
    threads: Option<u16>,
}

impl Threads {
    pub fn count(&self) -> NonZeroUsize {
        let chosen = self.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
        chosen.unwrap_or_else(cores)
    }
}

pub fn cores() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}
