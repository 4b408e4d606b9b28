//! Subcommands that count move trees exactly.

mod diagnosis;
mod perft;
mod perft_diff;
mod perft_suite;
mod perftree;
pub mod position_flags;
mod resource_flags;
mod results;
mod subjects;

pub use perft::merge;

use crate::console::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Perft(perft::Args),
    PerftSuite(perft_suite::Args),
    PerftDiff(perft_diff::Args),
    Perftree(perftree::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Perft(args) => perft::run(args),
            Self::PerftSuite(args) => perft_suite::run(args),
            Self::PerftDiff(args) => perft_diff::run(args),
            Self::Perftree(args) => perftree::run(args),
        }
    }
}
