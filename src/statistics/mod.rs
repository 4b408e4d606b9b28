//! Subcommands that analyse results.

mod clock;
mod fit;
mod flags;
mod plan;
pub mod ranking;
mod stats;
mod verdict;

pub use fit::FitReport;
pub use verdict::{Verdict, score_line};

use std::path::Path;

use crate::console::{Outcome, note};
use crate::report::figures::counted;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give Elo, LOS, the SPRT and Bayesian figures for a match, from counts or PGN
    Stats(Box<stats::Args>),
    /// Find how long to test a patch, and how high to set the bar
    Plan(Box<plan::Args>),
    /// Fit a curve to solve times, and compare solvers by speed and rating
    Fit(Box<fit::Args>),
    /// Show where the clock goes, from time logs or PGN
    Clock(clock::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Stats(args) => args.run(),
            Self::Plan(args) => args.run(),
            Self::Fit(args) => args.run(),
            Self::Clock(args) => args.run(),
        }
    }
}

fn warn_of_skipped_lines(path: &Path, lines: &[u64]) {
    if let Some(first) = lines.first() {
        let rows = counted(lines.len() as u64, "row");
        note!(
            "warning: {}: left out {rows} of totals or notes, first at line {first}",
            path.display()
        );
    }
}
