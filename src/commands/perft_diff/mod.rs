//! `plyometer perft-diff`: finds the fault in someone's move generator.

mod diagnosis;

pub use diagnosis::headline;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use plyometer_perft::Depth;
use plyometer_perft::debug::{
    Need, Query, Setup, Suite, find_fault, random_positions, tricky_positions,
};

use super::perft_suite::warn_of_unusable_lines;
use crate::console::flags::{PositionFlags, ResourceFlags, SubjectFlags, fresh_seed};
use crate::console::{Outcome, Progress, note, stop_on_interrupt};
use diagnosis::Diagnosis;

const MAX_RANDOM_POSITIONS: i64 = 1_000_000;

/// Find the position and the rule that another move generator gets wrong
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("program").args(["engine", "script"]).required(true)))]
#[command(mut_arg("fen", |fen| fen.help("The position to test [default: tricky ones of our own]")))]
#[command(after_help = "Examples:
  plyometer perft-diff 4 --engine ./my-engine
  plyometer perft-diff 3 --script \"python3 perft.py\" --random 100")]
pub struct Args {
    /// Plies to compare
    depth: Depth,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    position: PositionFlags,
    /// Test the positions of this EPD file, whose counts are not needed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fen", "moves", "random"])]
    suite: Option<PathBuf>,
    /// Test this many positions from random games, which begin at --fen if it is given
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_RANDOM_POSITIONS))]
    random: Option<u32>,
    /// Chooses the random games [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    resources: ResourceFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    ensure!(args.depth.plies() > 0, "there are no moves to compare at depth 0");
    let seed = args.random.map(|_| args.seed.unwrap_or_else(fresh_seed));
    let positions = positions(&args, seed)?;
    let mut subject = args.subject.subject(Need::Divide).context("give --engine or --script")?;

    let (progress, mut asked) = (Progress::start(), 0);
    let report = |query: &Query| {
        let (done, total) = (asked % positions.len(), positions.len());
        let describe = || format!("depth {}, position {} of {total}", query.depth(), done + 1);
        // The last depth takes nearly all the time.
        progress.report(
            if query.depth() == args.depth { done as u64 } else { 0 },
            total as u64,
            describe,
        );
        asked += 1;
    };
    let (settings, stop) = (args.resources.settings(0), stop_on_interrupt());
    let finding = match find_fault(&mut subject, &positions, args.depth, &settings, stop, report) {
        Err(error) if error.is_stop() => return Ok(Outcome::Interrupted),
        finding => finding?,
    };
    drop(progress);

    let outcome = if finding.is_some() { Outcome::CheckFailed } else { Outcome::Success };
    let (positions, depth) = (positions.len(), args.depth);
    let diagnosis = Diagnosis { finding, positions, depth, seed, subject: &args.subject };
    if args.json {
        diagnosis.print_json();
    } else {
        diagnosis.print();
    }
    Ok(outcome)
}

fn positions(args: &Args, seed: Option<u64>) -> anyhow::Result<Vec<Setup>> {
    let (given, variant) = (args.position.setup()?, args.position.variant());
    if let Some(path) = &args.suite {
        let mut suite = Suite::read(path, variant)?;
        warn_of_unusable_lines(path, &mut suite)?;
        Ok(suite.entries.into_iter().map(|entry| entry.setup).collect())
    } else if let (Some(count), Some(seed)) = (args.random, seed) {
        note!("seed {seed}");
        Ok(random_positions(given, variant, count as usize, seed))
    } else {
        Ok(given.map_or_else(|| tricky_positions(variant), |setup| vec![setup]))
    }
}
