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
use std::time::Duration;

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

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (1e-9..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0, up to 1e9")
}

/// Reads `0.01%` or `1e-4`.
pub fn fraction(text: &str) -> Result<f64, &'static str> {
    let (number, unit) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 0.01));
    let fraction = number.trim().parse().ok().map(|number: f64| number * unit);
    let is_valid = |fraction: &f64| *fraction > 0.0 && *fraction < 1.0;
    fraction.filter(is_valid).ok_or("expected a fraction between 0 and 1, or a percentage with %")
}

/// A UCI option and its value.
pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it like Hash=64")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
