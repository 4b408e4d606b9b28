//! `plyometer perft --distinct`: counts positions rather than paths.

use std::path::PathBuf;

use anyhow::ensure;
use plyometer_files::Shard;
use plyometer_movegen::Position;
use plyometer_perft::distinct::{self, Counts, Job};
use plyometer_perft::exact::Error;
use serde_json::json;

use super::{Args, stopped};
use crate::console::{
    FileKind, Outcome, Progress, prepare_outputs, print_json, say, stop_on_interrupt,
};
use crate::report::Table;

const PROGRESS_STEPS: u64 = 10_000;
/// About how many times as long a ply takes as the one before.
const GROWTH: f64 = 12.0;

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut job = Job::new(*args.position.position()?.board(), args.depth);
    job.variant = args.position.variant();
    job.shard = args.shard.unwrap_or(Shard::WHOLE);
    let settings = args.resources.settings(args.seed);
    ensure!(
        settings.hash_megabytes > 0,
        "--distinct keeps positions in a table, so --hash cannot be 0"
    );

    prepare_outputs([], &[(FileKind::Stored("distinct"), args.state.as_deref())])?;
    let progress = Progress::start();
    let report = |now: distinct::Progress| {
        let later_plies = (args.depth.plies() - now.ply) as i32;
        let done = (1.0 + now.share * (GROWTH - 1.0)) / GROWTH.powi(later_plies + 1);
        let steps = (done * PROGRESS_STEPS as f64) as u64;
        progress.report(steps, PROGRESS_STEPS, || format!("ply {}", now.ply));
    };
    let counted = job.run(&settings, args.state.as_deref(), stop_on_interrupt(), &report);
    drop(progress);
    match counted {
        Err(Error::Stopped) => return Ok(stopped(args)),
        counted => print(&job, &counted?, args.json),
    }
    Ok(Outcome::Success)
}

/// This side of `plyometer merge`.
pub fn merge(files: &[PathBuf], json: bool) -> anyhow::Result<Outcome> {
    let (job, counts) = distinct::merge(files)?;
    print(&job, &counts, json);
    Ok(Outcome::Success)
}

fn print(job: &Job, Counts { distinct, nodes, time, .. }: &Counts, json: bool) {
    if json {
        return print_json(&json!({
            "fen": Position::from(job.board).fen(job.variant),
            "depth": job.depth,
            "distinct": Vec::from_iter(distinct.iter().map(u64::to_string)),
            "nodes": nodes.map(|nodes| nodes.to_string()),
            "seconds": time.as_secs_f64(),
            "shard": job.shard,
        }));
    }
    let scope = match job.shard {
        Shard::WHOLE => String::new(),
        shard => format!(" in shard {shard}"),
    };
    say!("Distinct{scope}: {}", distinct.last().copied().unwrap_or(job.shard.owns(0).into()));
    nodes.iter().for_each(|nodes| say!("Nodes{scope}: {nodes}"));
    say!("Time: {:.3} s", time.as_secs_f64());
    if let [earlier @ .., _] = &distinct[..]
        && !earlier.is_empty()
    {
        let mut table = Table::new(["Depth", "Distinct"]);
        for (ply, &count) in (1..).zip(earlier) {
            table.row([ply, count]);
        }
        say!("\n{table}");
    }
}
