//! `plyometer speed`: is this patch faster?

use std::time::{Duration, Instant};

use anyhow::ensure;
use plyometer_arena::speed::{Clock, Comparison, Ratio, Settings, SpeedError, compare};
use plyometer_arena::{CommandLine, processors};
use serde_json::json;

use crate::console::flags::{fraction, seconds};
use crate::console::{Outcome, Progress, note, print_json, say, stop_on_interrupt};

/// A program's own clock commonly counts in milliseconds.
const SHORT_BENCH_SECONDS: f64 = 0.05;

/// Compare the speed of two engines' bench, with an error bar
#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyometer speed ./new ./old
  plyometer speed \"./new bench 10\" \"./old bench 10\" --precision 0.2% --seconds 600")]
pub struct Args {
    /// An engine, with its arguments; `bench` is added unless it is among them
    #[arg(value_name = "CMD_A")]
    a: CommandLine,
    /// The engine to compare it with
    #[arg(value_name = "CMD_B")]
    b: CommandLine,
    /// Stop after this long [default: 120]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Stop when the 95% interval reaches no further than this either way [default: 0.5%]
    #[arg(long, value_name = "ERROR", value_parser = fraction)]
    precision: Option<f64>,
    /// The processor to pin both to [default: the last]
    #[arg(long, value_name = "N")]
    core: Option<usize>,
    /// Seconds after which one bench is taken to hang [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    fn settings(&self) -> anyhow::Result<Settings> {
        let (mut settings, allowed) = (Settings::default(), processors().unwrap_or_default());
        if let Some(core) = self.core {
            ensure!(allowed.contains(&core), "--core {core} is not among {allowed:?}");
        }
        settings.processor = self.core.or(allowed.last().copied());
        settings.time = self.seconds.unwrap_or(settings.time);
        settings.precision = self.precision.unwrap_or(settings.precision);
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        Ok(settings)
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (settings, began, progress) = (args.settings()?, Instant::now(), Progress::start());
    let milliseconds = |time: Duration| time.as_millis() as u64;
    let show = |text: &str| {
        progress.report(milliseconds(began.elapsed()), milliseconds(settings.time), || text.into());
    };
    show("warming up");
    let compared = compare([&args.a, &args.b], &settings, stop_on_interrupt(), |so_far| {
        show(&format!("{} after {} pairs", interval(so_far.ratio), so_far.pairs));
    });
    drop(progress);
    let found = match compared {
        Err(stopped @ SpeedError::Stopped) => {
            note!("{stopped}");
            return Ok(Outcome::Interrupted);
        }
        found => found?,
    };

    let (warnings, seconds) = (warnings(&found, &settings), began.elapsed().as_secs_f64());
    let [a, b] = found.sides;
    if args.json {
        print_json(&json!({
            "ratio": found.ratio.value, "low": found.ratio.low, "high": found.ratio.high,
            "same_nodes": found.same_nodes(), "nodes": [a.nodes, b.nodes], "nps": [a.nps, b.nps],
            "pairs": found.pairs, "seconds": seconds, "clock": found.clock,
            "core": settings.processor, "precision_missed": !found.is_precise,
            "complete": found.complete, "warnings": warnings,
        }));
    } else {
        say!("{}\n{}\n", verdict(found.ratio), node_verdict(&found));
        for (name, side, command) in [("A", a, &args.a), ("B", b, &args.b)] {
            say!("{name}  {:>10.0} nps  {command}", side.nps);
        }
        let clock = match found.clock {
            Clock::Reported => "their own clocks",
            Clock::Processor => "processor time",
        };
        let place =
            settings.processor.map_or("not pinned".into(), |core| format!("on core {core}"));
        say!("{} pairs of runs in {seconds:.0} s, {place}, by {clock}", found.pairs);
        warnings.iter().for_each(|warning| say!("warning: {warning}"));
    }
    Ok(if found.complete { Outcome::Success } else { Outcome::Interrupted })
}

fn interval(Ratio { value, low, high, .. }: Ratio) -> String {
    format!("A/B = {value:.4}, 95% within {low:.4} to {high:.4}")
}

fn verdict(ratio: Ratio) -> String {
    let (percent, interval) = (100.0 * (ratio.value - 1.0).abs(), interval(ratio));
    match ratio {
        _ if ratio.low > 1.0 => format!("A is {percent:.2}% faster than B: {interval}."),
        _ if ratio.high < 1.0 => format!("A is {percent:.2}% slower than B: {interval}."),
        _ => format!("No difference is shown: {interval}."),
    }
}

fn node_verdict(found: &Comparison) -> String {
    let [a, b] = found.sides;
    match (a.is_repeatable, b.is_repeatable) {
        _ if found.same_nodes() => format!("Both search {} nodes.", a.nodes),
        (true, true) => {
            format!("The searches differ: A takes {} nodes, and B {}.", a.nodes, b.nodes)
        }
        (false, true) => "A's node count varies from run to run.".to_owned(),
        (true, false) => "B's node count varies from run to run.".to_owned(),
        (false, false) => "Both node counts vary from run to run.".to_owned(),
    }
}

fn warnings(found: &Comparison, settings: &Settings) -> Vec<String> {
    let mut warnings = Vec::new();
    if !found.complete {
        warnings.push("stopped before the time was up".to_owned());
    } else if !found.is_precise {
        let (reached, goal) = (100.0 * found.ratio.half_width(), 100.0 * settings.precision);
        warnings.push(format!(
            "the time was up at a precision of {reached:.2}%, not {goal:.2}%; \
             raise --seconds, or shorten the bench"
        ));
    }
    if found.sides.iter().any(|side| side.nodes as f64 / side.nps < SHORT_BENCH_SECONDS) {
        warnings.push("a bench of under 50 ms may be too short for its program's clock".to_owned());
    }
    warnings
}
