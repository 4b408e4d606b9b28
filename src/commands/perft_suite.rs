//! `plyometer perft-suite`: checks the counts of an EPD suite.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::ensure;
use plyometer_movegen::Variant;
use plyometer_perft::Depth;
use plyometer_perft::debug::{Error, Miss, Need, Suite, SuiteEntry, Symptom, UnusableLine};
use serde_json::json;

use crate::console::flags::{ResourceFlags, SubjectFlags};
use crate::console::{
    Outcome, Progress, note, print_json, say, stop_on_interrupt, warn_of_unusable,
};

/// Check the counts of an EPD perft suite, with Plyometer or another engine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyometer perft-suite standard.epd
  plyometer perft-suite standard.epd --engine ./my-engine --max-nodes 1000000")]
pub struct Args {
    /// A file of lines such as `FEN ;D1 20 ;D2 400`, a table, blocks of `epd` and `perft` lines, or JSON
    file: PathBuf,
    /// Leave out counts that are deeper than this
    #[arg(long, value_name = "PLIES")]
    max_depth: Option<Depth>,
    /// Leave out counts that are larger than this
    #[arg(long, value_name = "N")]
    max_nodes: Option<u128>,
    /// Read KQkq as the outermost rooks; rights such as HAha need no flag
    #[arg(long)]
    chess960: bool,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    resources: ResourceFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let variant = if args.chess960 { Variant::Chess960 } else { Variant::Standard };
    let mut suite = Suite::read(&args.file, variant)?;
    for SuiteEntry { line, .. } in suite.entries.extract_if(.., |entry| entry.counts.is_empty()) {
        suite.unusable.push(UnusableLine { line, reason: "no count such as `;D1 20`".to_owned() });
    }
    warn_of_unusable_lines(&args.file, &mut suite)?;
    let skipped = apply_limits(&args, &mut suite);
    ensure!(!suite.entries.is_empty(), "--max-depth and --max-nodes leave no count to check");

    let began = Instant::now();
    let misses = match check(&args, &suite) {
        Err(error) if error.is_stop() => return Ok(Outcome::Interrupted),
        misses => misses?,
    };
    let seconds = began.elapsed().as_secs_f64();
    let failures = suite.entries.iter().zip(&misses);
    let failures: Vec<_> =
        failures.filter_map(|(entry, miss)| Some((entry, miss.as_ref()?))).collect();
    let (failed, unusable) = (failures.len(), suite.unusable.len());
    let passed = suite.entries.len() - failed;
    if args.json {
        let failures = failures.iter().map(|(entry, miss)| {
            let (line, fen) = (entry.line, entry.setup.fen());
            json!({ "line": line, "fen": fen, "depth": miss.depth, "problem": problem(miss) })
        });
        print_json(&json!({
            "passed": passed, "failed": failed, "skipped": skipped, "unusable": unusable,
            "seconds": seconds, "failures": failures.collect::<Vec<_>>(),
        }));
    } else {
        for (SuiteEntry { line, setup, .. }, miss) in &failures {
            say!("line {line}, depth {}: {}\n  {}", miss.depth, problem(miss), setup.fen());
        }
        let others = [(skipped, "beyond the limits"), (unusable, "unusable")];
        let others = others.iter().filter(|(count, _)| *count > 0);
        let others: String = others.map(|(count, label)| format!(", {count} {label}")).collect();
        say!("{passed} passed, {failed} failed{others}, in {seconds:.2} s");
        if failed > 0 && args.subject.subject(Need::Total).is_some() {
            note!("`plyometer perft-diff DEPTH --fen FEN` with the same engine finds the cause");
        }
    }
    Ok(if failed == 0 { Outcome::Success } else { Outcome::CheckFailed })
}

/// Names each line that is left out, and refuses a suite with no other.
pub fn warn_of_unusable_lines(path: &Path, suite: &mut Suite) -> anyhow::Result<()> {
    suite.unusable.sort_by_key(|unusable| unusable.line);
    warn_of_unusable(path, suite.unusable.iter().cloned(), suite.unusable.len() as u64);
    ensure!(!suite.entries.is_empty(), "{}: no line is usable", path.display());
    Ok(())
}

/// Drops the counts beyond the limits, and returns how many positions that leaves without any.
fn apply_limits(args: &Args, suite: &mut Suite) -> usize {
    let is_wanted = |&(depth, leaves): &(Depth, u128)| {
        args.max_depth.is_none_or(|max| depth <= max)
            && args.max_nodes.is_none_or(|max| leaves <= max)
    };
    suite.entries.iter_mut().for_each(|entry| entry.counts.retain(is_wanted));
    suite.entries.extract_if(.., |entry| entry.counts.is_empty()).count()
}

fn check(args: &Args, suite: &Suite) -> Result<Vec<Option<Miss>>, Error> {
    let (progress, finished, total) = (Progress::start(), AtomicU64::new(0), suite.entries.len());
    let advance = |by: u64| {
        let done = finished.fetch_add(by, Ordering::Relaxed) + by;
        progress.report(done, total as u64, || format!("{done} of {total} positions"));
    };
    let stop = stop_on_interrupt();
    advance(0);
    match args.subject.subject(Need::Total) {
        None => suite.check_ourselves(&args.resources.settings(0), stop, &|| advance(1)),
        Some(mut subject) => {
            let check = |entry: &SuiteEntry| entry.check(&mut subject).inspect(|_| advance(1));
            suite.entries.iter().map(check).collect()
        }
    }
}

fn problem(miss: &Miss) -> String {
    match &miss.symptom {
        Symptom::Total { theirs, ours } => format!("counted {theirs}, but the suite says {ours}"),
        symptom => super::perft_diff::headline(symptom),
    }
}
