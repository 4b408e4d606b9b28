//! `plyometer estimate`: Monte Carlo perft.

mod divide;
mod figures;
mod flags;
mod page;
mod summary;

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use plyometer_files::Shard;
use plyometer_perft::Depth;
use plyometer_perft::estimate::{Design, Estimate, Job, Method, Settings, stored_seed};

use super::merge::warn_of_unfinished;
use crate::console::flags::{PositionFlags, Threads, fresh_seed};
use crate::console::{FileKind, Outcome, Progress, note, prepare_outputs, stop_on_interrupt};
use crate::report::OutputFlags;
use flags::{DesignFlags, LimitFlags};
use summary::Summary;

const USUAL_TIME: Duration = Duration::from_secs(10);
const USUAL_TIME_TO_COMPARE: Duration = Duration::from_secs(2);
const PROGRESS_STEPS: u64 = 10_000;
/// A run keeps this many of its running estimates for the report, however long it is.
const KEPT_ESTIMATES: usize = 256;

/// Estimate the leaves of the move tree by sampling, with an error bar
#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyometer estimate 15 --precision 0.01%
  plyometer estimate 80 --seconds 30 --divide
  plyometer estimate 13 --compare --html methods.html")]
pub struct Args {
    /// Plies to estimate, up to 500
    depth: Depth,
    #[command(flatten)]
    position: PositionFlags,
    /// Also estimate the leaves below each first move, and its share
    #[arg(long)]
    divide: bool,
    /// With --samples, fixes the answer on any number of threads [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// Record each round in FILE, and resume from it
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Do part I of N, for `plyometer merge` to join the --state files
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run every method for the same time, and compare their efficiency
    #[arg(long, conflicts_with_all = [
        "method", "full_plies", "selective_plies", "allocation", "check_weight", "capture_weight",
        "samples", "precision", "state", "shard", "divide", "resample",
    ])]
    compare: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    design: DesignFlags,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let position = args.position.position()?;
    let (state, html) = (args.state.as_deref(), args.output.html.as_deref());
    prepare_outputs([], &[(FileKind::Stored("estimate"), state), (FileKind::Page, html)])?;
    let seed = args.seed.or_else(|| stored_seed(args.state.as_deref()?)).unwrap_or_else(fresh_seed);
    let settings = Settings {
        design: args.design.design(),
        limits: args.limits.limits(if args.compare { USUAL_TIME_TO_COMPARE } else { USUAL_TIME }),
        seed,
        threads: args.threads.count(),
        shard: args.shard.unwrap_or(Shard::WHOLE),
        state: args.state.clone(),
    };
    let mut job = Job::new(*position.board(), args.depth);
    (job.divide, job.variant, job.resampling) =
        (args.divide, args.position.variant(), args.design.resample);
    let methods = if args.compare { Method::ALL } else { &[settings.design.method] };
    let mut runs = Vec::new();
    for &method in methods {
        let settings =
            Settings { design: Design { method, ..settings.design }, ..settings.clone() };
        runs.push(sample(&job, &settings)?);
        if runs[0].estimate.exact.is_some() || stop_on_interrupt().load(Ordering::Relaxed) {
            break;
        }
    }
    let is_counted = runs[0].estimate.exact.is_some();
    let complete =
        is_counted || runs.iter().filter(|run| run.estimate.complete).count() == methods.len();
    if args.compare {
        summary::print_comparison(&runs, complete, args.output.json);
    } else {
        runs[0].print(args.output.json);
    }
    if let Some(path) = &args.output.html {
        page::report(&position.fen(args.position.variant()), &runs).write(path)?;
    }
    Ok(if complete { Outcome::Success } else { Outcome::Interrupted })
}

fn sample(job: &Job, settings: &Settings) -> anyhow::Result<Summary> {
    let (method, progress) = (settings.design.method, Progress::start());
    let mut earlier: Vec<Estimate> = Vec::new();
    let show = |so_far: &Estimate| {
        progress.suspend(|| note!("{method}: {so_far}"));
        let steps = (share_done(so_far, settings) * PROGRESS_STEPS as f64) as u64;
        progress.report(steps, PROGRESS_STEPS, || format!("seed {}", settings.seed));
        if earlier.len() == KEPT_ESTIMATES {
            earlier = earlier.iter().step_by(2).cloned().collect();
        }
        earlier.push(so_far.clone());
    };
    let estimate = job.run(settings, stop_on_interrupt(), show)?;
    Ok(Summary {
        estimate,
        depth: job.depth,
        variant: job.variant,
        method,
        seed: Some(settings.seed),
        earlier,
    })
}

/// How far the run has come towards its nearest limit.
fn share_done(so_far: &Estimate, Settings { limits, shard, .. }: &Settings) -> f64 {
    let shards = f64::from(shard.count());
    let shares = [
        limits.time.map(|time| so_far.time.div_duration_f64(time)),
        limits.samples.map(|samples| shards * so_far.samples as f64 / samples as f64),
        limits.precision.map(|goal| shards * (goal / so_far.relative_error()).powi(2)),
    ];
    shares.into_iter().flatten().fold(0.0, f64::max).min(1.0)
}

pub fn merge(files: &[PathBuf], json: bool) -> anyhow::Result<Outcome> {
    let merged = plyometer_perft::estimate::merge(files)?;
    for (path, shard) in &merged.unfinished {
        warn_of_unfinished(path, *shard);
    }
    let (depth, method, seed) = (merged.depth, merged.design.method, merged.seed);
    Summary {
        estimate: merged.estimate,
        depth,
        variant: merged.variant,
        method,
        seed,
        earlier: Vec::new(),
    }
    .print(json);
    Ok(Outcome::Success)
}
