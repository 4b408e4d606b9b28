//! The subcommands, each in the module of its name.

mod bench;
mod branching;
mod check;
mod clock;
mod datagen;
mod estimate;
mod fit;
mod genfens;
mod learn;
mod manual;
mod r#match;
mod merge;
mod perft;
mod perft_diff;
mod perft_suite;
mod perftree;
mod plan;
mod solve;
mod speed;
mod stats;
mod train;
mod tunables;
mod tune;
mod yardstick;

use clap::CommandFactory;

use crate::Cli;
use crate::console::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Bench(bench::Args),
    Branching(branching::Args),
    Perft(perft::Args),
    PerftSuite(perft_suite::Args),
    PerftDiff(perft_diff::Args),
    Perftree(perftree::Args),
    Estimate(estimate::Args),
    Match(r#match::Args),
    Tune(tune::Args),
    Solve(Box<solve::Args>),
    Speed(speed::Args),
    Check(check::Args),
    Stats(Box<stats::Args>),
    Plan(Box<plan::Args>),
    Fit(Box<fit::Args>),
    Clock(clock::Args),
    Datagen(datagen::Args),
    Train(train::Args),
    Learn(learn::Args),
    Yardstick(yardstick::Args),
    Genfens(genfens::Args),
    Merge(merge::Args),
    Tunables(tunables::Args),
    Manual(manual::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Bench(args) => bench::run(&args),
            Self::Branching(args) => branching::run(&args),
            Self::Perft(args) => perft::run(args),
            Self::PerftSuite(args) => perft_suite::run(args),
            Self::PerftDiff(args) => perft_diff::run(args),
            Self::Perftree(args) => perftree::run(args),
            Self::Estimate(args) => estimate::run(&args),
            Self::Match(args) => r#match::run(&args),
            Self::Tune(args) => tune::run(&args),
            Self::Solve(args) => args.run(),
            Self::Speed(args) => speed::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Stats(args) => args.run(),
            Self::Plan(args) => args.run(),
            Self::Fit(args) => args.run(),
            Self::Clock(args) => args.run(),
            Self::Datagen(args) => datagen::run(&args),
            Self::Train(args) => train::run(&args),
            Self::Learn(args) => learn::run(&args),
            Self::Yardstick(args) => yardstick::run(&args),
            Self::Genfens(args) => genfens::run(&args),
            Self::Merge(args) => merge::run(args),
            Self::Tunables(args) => Ok(tunables::run(&args)),
            Self::Manual(args) => manual::run(&args, Cli::command()),
        }
    }
}
