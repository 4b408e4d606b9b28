//! The `plyometer` command: a UCI engine without arguments, an engine author's tools with them.

mod bench;
mod branching;
mod console;
mod counting;
#[cfg(test)]
mod examples;
mod learning;
mod manual;
mod matches;
mod merge;
mod positions;
mod report;
mod sampling;
mod statistics;
mod tunables;

use std::env;
use std::ffi::OsString;
use std::io::{self, BufReader};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use console::{Outcome, note};

/// A UCI chess engine with an engine author's instruments. Without a command it speaks UCI.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  plyometer perft 6")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Bench(bench::Args),
    Branching(branching::Args),
    #[command(flatten)]
    Counting(counting::Command),
    #[command(flatten)]
    Sampling(sampling::Command),
    #[command(flatten)]
    Matches(matches::Command),
    #[command(flatten)]
    Statistics(statistics::Command),
    #[command(flatten)]
    Learning(learning::Command),
    Merge(merge::Args),
    Tunables(tunables::Args),
    Manual(manual::Args),
}

/// OpenBench passes a whole `genfens` command as one argument, and `quit` as another.
fn arguments(given: Vec<OsString>) -> Vec<OsString> {
    match given.get(1).and_then(|first| first.to_str()) {
        Some(command) if command.starts_with("genfens ") => given[..1]
            .iter()
            .cloned()
            .chain(command.split_whitespace().map(OsString::from))
            .collect(),
        _ => given,
    }
}

fn run() -> anyhow::Result<Outcome> {
    let Some(command) = Cli::parse_from(arguments(env::args_os().collect())).command else {
        plyometer_engine::uci::run(BufReader::new(io::stdin()), io::stdout())?;
        return Ok(Outcome::Success);
    };
    match command {
        Command::Bench(args) => bench::run(&args),
        Command::Branching(args) => branching::run(&args),
        Command::Counting(command) => command.run(),
        Command::Sampling(command) => command.run(),
        Command::Matches(command) => command.run(),
        Command::Statistics(command) => command.run(),
        Command::Learning(command) => command.run(),
        Command::Merge(args) => merge::run(args),
        Command::Manual(args) => manual::run(&args, Cli::command()),
        Command::Tunables(args) => Ok(tunables::run(&args)),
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
