//! Subcommands that estimate move trees by sampling.

mod estimate;
mod flags;
mod page;
mod summary;

use std::path::PathBuf;

use summary::Summary;

use crate::console::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Estimate(estimate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Estimate(args) => estimate::run(&args),
        }
    }
}

pub fn merge(files: &[PathBuf], json: bool) -> anyhow::Result<Outcome> {
    let merged = plyometer_perft::estimate::merge(files)?;
    let (depth, method, seed) = (merged.depth, merged.design.method, merged.seed);
    Summary { estimate: merged.estimate, depth, method, seed, earlier: Vec::new() }.print(json);
    Ok(Outcome::Success)
}
