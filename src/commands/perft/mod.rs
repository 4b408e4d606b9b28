//! `plyometer perft`: counts a move tree.

pub mod distinct;
mod results;

pub use results::by_name;

use std::path::PathBuf;

use plyometer_files::Shard;
use plyometer_perft::Depth;
use plyometer_perft::exact::{self, Job};

use crate::console::flags::{PositionFlags, ResourceFlags};
use crate::console::{FileKind, Outcome, Progress, note, prepare_outputs, stop_on_interrupt};
use results::Results;

/// Count the leaves of the move tree exactly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyometer perft 7
  plyometer perft 5 --moves \"e2e4 c7c5\" --divide
  plyometer perft 6 --distinct
  plyometer perft 10 --hash 8192 --shard 1/2 --state part-1.state")]
pub struct Args {
    /// Plies to count
    depth: Depth,
    #[command(flatten)]
    position: PositionFlags,
    #[command(flatten)]
    resources: ResourceFlags,
    /// Also print the leaves below each first move
    #[arg(long)]
    divide: bool,
    /// Also print the captures, castles, promotions, checks and mates of each ply
    #[arg(long)]
    stats: bool,
    /// Count the distinct positions of each ply. All but the last wait on the disk
    #[arg(long, conflicts_with_all = ["divide", "stats", "seed"])]
    distinct: bool,
    /// Chooses the table's keys; count again with another for an independent check
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep finished work in this file; the same command resumes from it
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Count only part I of N; `plyometer merge` adds up the parts' state files
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if args.distinct {
        return distinct::run(&args);
    }
    let mut job = Job::new(*args.position.position()?.board(), args.depth);
    job.variant = args.position.variant();
    job.stats = args.stats;
    job.shard = args.shard.unwrap_or(Shard::WHOLE);

    prepare_outputs([], &[(FileKind::Stored("perft"), args.state.as_deref())])?;
    let progress = Progress::start();
    let report = |now: exact::Progress| {
        progress.report(now.finished as u64, now.batches as u64, || format!("{} nodes", now.nodes));
    };
    let settings = args.resources.settings(args.seed);
    let counted = job.run(&settings, args.state.as_deref(), stop_on_interrupt(), &report);
    drop(progress);

    let counts = match counted {
        Err(exact::Error::Stopped) => return Ok(stopped(&args)),
        counted => counted?,
    };
    let results = Results { job, counts, seed: Some(args.seed) };
    if args.json {
        results.print_json(args.divide);
    } else {
        results.print(args.divide);
    }
    Ok(Outcome::Success)
}

fn stopped(args: &Args) -> Outcome {
    match &args.state {
        Some(path) => note!("stopped; the same command resumes from {}", path.display()),
        None => note!("stopped; with --state FILE a count can be resumed"),
    }
    Outcome::Interrupted
}

/// The perft side of `plyometer merge`.
pub fn merge(files: &[PathBuf], json: bool) -> anyhow::Result<Outcome> {
    let (job, counts) = exact::merge(files)?;
    let results = Results { job, counts, seed: None };
    if json {
        results.print_json(true);
    } else {
        results.print(true);
    }
    Ok(Outcome::Success)
}
