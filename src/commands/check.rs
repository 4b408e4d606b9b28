//! `plyometer check`: will this engine survive a tournament?

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use clap::builder::PossibleValuesParser;
use plyometer_arena::CommandLine;
use plyometer_arena::check::{CheckError, Complaint, Settings, Verdict, check, names};
use serde_json::{Value, json};

use crate::console::flags::{seconds, setting};
use crate::console::{Outcome, Progress, print_json, say, stop_on_interrupt};
use crate::report::figures::{counted, wrapped};

/// Put a UCI engine through what GUIs and match runners send
#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyometer check ./my-engine
  plyometer check \"python3 engine.py\" --only stop,ponder --timeout 5")]
pub struct Args {
    /// The engine, with its arguments
    #[arg(value_name = "CMD")]
    engine: CommandLine,
    /// Set a UCI option first, such as EvalFile=my.nnue
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    option: Vec<(String, String)>,
    /// Run only these checks, after the handshake
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = PossibleValuesParser::new(names()))]
    only: Vec<String>,
    /// Seconds after which an overdue answer is taken for a hang [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Milliseconds by which the engine may overstep its clock [default: 250]
    #[arg(long, value_name = "MS")]
    margin: Option<u32>,
    /// Also give the transcripts of the notes, and name the checks that passed
    #[arg(long)]
    verbose: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

type Complaints = Vec<(&'static str, Complaint)>;

#[derive(Default)]
struct Report {
    passes: Vec<&'static str>,
    failures: Complaints,
    notes: Complaints,
    skipped: Vec<(&'static str, String)>,
    complete: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut settings = Settings::default();
    (settings.options, settings.only) = (args.option.clone(), args.only.clone());
    settings.timeout = args.timeout.unwrap_or(settings.timeout);
    settings.margin = args.margin.map_or(settings.margin, |it| Duration::from_millis(it.into()));

    let (mut report, began, progress) = (Report::default(), Instant::now(), Progress::start());
    let checked = check(&args.engine, &settings, stop_on_interrupt(), |finding| {
        let done = names().take_while(|&name| name != finding.name).count() as u64 + 1;
        progress.report(done, names().count() as u64, || finding.name.to_owned());
        match finding.verdict {
            Verdict::Passed => report.passes.push(finding.name),
            Verdict::Failed(complaint) => report.failures.push((finding.name, complaint)),
            Verdict::Noted(complaint) => report.notes.push((finding.name, complaint)),
            Verdict::Skipped(reason) => report.skipped.push((finding.name, reason)),
        }
    });
    drop(progress);
    report.complete = match checked {
        Err(CheckError::Stopped) => false,
        checked => checked.map(|()| true)?,
    };

    let seconds = began.elapsed().as_secs_f64();
    if args.json {
        print_json(&report.json(seconds));
    } else {
        report.print(seconds, args.verbose);
    }
    Ok(match (report.failures.is_empty(), report.complete) {
        (false, _) => Outcome::CheckFailed,
        (true, true) => Outcome::Success,
        (true, false) => Outcome::Interrupted,
    })
}

impl Report {
    fn print(&self, seconds: f64, verbose: bool) {
        let Self { passes, failures, notes, skipped, complete } = self;
        let (passed, failed, noted) =
            (passes.len(), failures.len(), counted(notes.len() as u64, "note"));
        let ending = if *complete { "in" } else { "and stopped after" };
        say!(
            "{passed} passed, {failed} failed, {noted}, {} skipped, {ending} {seconds:.1} s",
            skipped.len()
        );
        for (label, complaints, is_full) in
            [("FAILED", failures, true), ("Note on", notes, verbose)]
        {
            for (name, Complaint { problem, consequence, transcript, .. }) in complaints {
                say!("\n{}", wrapped(&format!("{label} {name}: {problem}. {consequence}")));
                transcript.iter().filter(|_| is_full).for_each(|line| say!("  {line}"));
            }
        }
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        skipped.iter().for_each(|(name, reason)| by_reason.entry(reason).or_default().push(*name));
        for (reason, names) in by_reason {
            say!("\n{}", wrapped(&format!("Skipped, as {reason}: {}.", names.join(", "))));
        }
        if verbose && passed > 0 {
            say!("\n{}", wrapped(&format!("Passed: {}.", passes.join(", "))));
        }
    }

    fn json(&self, seconds: f64) -> Value {
        let list = |complaints: &Complaints| {
            Value::from_iter(complaints.iter().map(|(name, it)| {
                json!({
                    "check": name, "problem": it.problem, "consequence": it.consequence,
                    "transcript": it.transcript,
                })
            }))
        };
        let skipped =
            self.skipped.iter().map(|(name, reason)| json!({ "check": name, "reason": reason }));
        json!({
            "passed": self.passes.len(), "failed": self.failures.len(),
            "failures": list(&self.failures), "notes": list(&self.notes),
            "skipped": Value::from_iter(skipped), "seconds": seconds, "complete": self.complete,
        })
    }
}
