//! The `plyometer` command: a UCI engine without arguments, an engine author's tools with them.

mod commands;
mod console;
#[cfg(test)]
mod help_tests;
mod report;

use std::env;
use std::ffi::OsString;
use std::io::{self, BufReader, ErrorKind};
use std::process::ExitCode;

use clap::Parser;
use commands::Command;
use console::{Outcome, note, stdout_failure};

/// A UCI chess engine with an engine author's instruments. Without a command it speaks UCI.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  plyometer perft 6")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

/// OpenBench passes a whole `genfens` command as one argument, and `quit` as another.
fn arguments(given: Vec<OsString>) -> Vec<OsString> {
    match given.get(1).and_then(|first| first.to_str()) {
        Some(command) if command.starts_with("genfens ") => given[..1]
            .iter()
            .cloned()
            .chain(command.split_whitespace().map(OsString::from))
            .collect(),
        Some("stats" | "plan") => console::flags::respell_sprt(given),
        _ => given,
    }
}

fn run() -> anyhow::Result<Outcome> {
    let Some(command) = Cli::parse_from(arguments(env::args_os().collect())).command else {
        plyometer_engine::uci::run(BufReader::new(io::stdin()), io::stdout())?;
        return Ok(Outcome::Success);
    };
    command.run()
}

fn main() -> ExitCode {
    let outcome = run().inspect_err(|error| note!("error: {error:#}"));
    ExitCode::from(match (outcome, stdout_failure()) {
        (Err(_), _) => 2,
        (_, Some(failure)) if failure != ErrorKind::BrokenPipe => 2,
        (Ok(Outcome::Success), _) => 0,
        (Ok(Outcome::CheckFailed), _) => 1,
        (Ok(Outcome::Interrupted), None) => 130,
        (Ok(Outcome::Interrupted), Some(_)) => 141,
    })
}
