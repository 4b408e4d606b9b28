//! `plyometer tunables`: the search's numbers, as input for OpenBench's SPSA.

use plyometer_engine::tunables;

use crate::console::{Outcome, say};

/// A probe spans this share of a tunable's range at the end of a tuning run.
const FINAL_STEP_SHARE: f64 = 0.05;
const FINAL_LEARNING_RATE: f64 = 0.002;

/// List the search's tunable numbers in OpenBench's SPSA format
#[derive(clap::Args)]
#[command(after_help = "A build with `--features tune` declares them as UCI options.\n\n\
    Example:\n  plyometer tunables")]
pub struct Args {}

pub fn run(Args {}: &Args) -> Outcome {
    for tunable in tunables::all() {
        let (least, most) = (tunable.range.start(), tunable.range.end());
        // Integers are rounded, so a smaller step would change nothing.
        let step = (f64::from(most - least) * FINAL_STEP_SHARE).max(0.5);
        say!(
            "{}, int, {}, {least}, {most}, {step:.2}, {FINAL_LEARNING_RATE}",
            tunable.name,
            tunable.default
        );
    }
    Outcome::Success
}
