//! The `plyometer` command: a UCI engine without arguments, an engine author's tools with them.

mod console;
mod counting;
mod matches;
mod merge;
mod report;
mod sampling;
mod statistics;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use console::{Outcome, note};

/// A UCI chess engine with an engine author's instruments. Without a command it speaks UCI.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  plyometer perft 6")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Counting(counting::Command),
    #[command(flatten)]
    Sampling(sampling::Command),
    #[command(flatten)]
    Matches(matches::Command),
    #[command(flatten)]
    Statistics(statistics::Command),
    Merge(merge::Args),
}

fn run() -> anyhow::Result<Outcome> {
    match Cli::parse().command {
        Command::Counting(command) => command.run(),
        Command::Sampling(command) => command.run(),
        Command::Matches(command) => command.run(),
        Command::Statistics(command) => command.run(),
        Command::Merge(args) => merge::run(args),
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::CheckFailed) => ExitCode::from(1),
        Ok(Outcome::Interrupted) => ExitCode::from(130),
        Err(error) => {
            note!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
