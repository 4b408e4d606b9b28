//! `plyometer learn`: rounds of self-play, training and testing, for as long as it is left to run.

mod report;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use plyometer_engine::nnue::{Network, Width};
use plyometer_train::learn::{Learner, Phase, Settings, Watch};
use report::{Report, decision, gain};

use super::train::parse_width;
use crate::console::flags::Threads;
use crate::console::{FileKind, Outcome, Progress, note, prepare_outputs, stop_on_interrupt};
use crate::report::OutputFlags;

/// Improve a network by rounds of self-play, training and matches
#[derive(clap::Args)]
#[command(after_help = "The same command resumes the folder, whose best.network is always the \
    strongest so far.\n\nExample:\n  plyometer learn pool --hours 8 --html pool.html")]
pub struct Args {
    /// Holds the games, the networks and the record of the rounds
    folder: PathBuf,
    /// The network that a new folder builds on [default: the built-in one]
    #[arg(long, value_name = "NETWORK")]
    from: Option<PathBuf>,
    /// End after this long; 0 only reports [default: run until interrupted]
    #[arg(long, value_name = "H", value_parser = parse_hours)]
    hours: Option<Duration>,
    /// End once the folder has this many rounds
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,
    #[command(flatten)]
    threads: Threads,
    /// The nodes after which a move's search in the pool's games starts no further iteration [default: 120 to refine, or else 40]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    nodes: Option<u64>,
    /// The positions of the first round
    #[arg(long, value_name = "N", default_value_t = Settings::default().first_pool, value_parser = clap::value_parser!(u64).range(1000..=1 << 40))]
    first_pool: u64,
    /// Delete the oldest rounds' games to stay within this many megabytes
    #[arg(long, value_name = "MB", default_value_t = Settings::default().disk_bytes / MEGABYTE, value_parser = clap::value_parser!(u64).range(1..=1 << 30))]
    disk: u64,
    /// The accumulator's width, a multiple of 64 [default: the built-in network keeps its own, and others grow with the pool]
    #[arg(long, value_name = "N", value_parser = parse_width)]
    width: Option<Width>,
    /// The passes over the pool in a round [default: fewer as it grows, or one to refine]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    epochs: Option<u32>,
    /// The share of the target that is the game's result rather than the searches' scores
    #[arg(long, value_name = "SHARE", default_value_t = Settings::default().result_weight)]
    result_weight: f32,
    /// The games of the match that a new network must win
    #[arg(long, value_name = "N", default_value_t = Settings::default().gate_games, value_parser = clap::value_parser!(u64).range(2..=1_000_000))]
    gate_games: u64,
    /// The nodes a move in that match; a wider network gets fewer
    #[arg(long, value_name = "N", default_value_t = Settings::default().gate_nodes, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    gate_nodes: u64,
    /// Chooses the openings and the order of training [default: the folder's, or else random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    output: OutputFlags,
}

const MEGABYTE: u64 = 1_000_000;

fn parse_hours(text: &str) -> Result<Duration, &'static str> {
    let hours = text.parse().ok().filter(|hours| (0.0..=1e5).contains(hours));
    hours
        .map(|hours: f64| Duration::from_secs_f64(3600.0 * hours))
        .ok_or("expected a number from 0 to 100,000, such as 1.5")
}

impl Args {
    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (settings.threads, settings.seed) = (self.threads.count(), self.seed);
        (settings.nodes, settings.first_pool) = (self.nodes, self.first_pool);
        (settings.width, settings.epochs) = (self.width, self.epochs);
        (settings.gate_games, settings.gate_nodes) = (self.gate_games, self.gate_nodes);
        (settings.disk_bytes, settings.result_weight) = (self.disk * MEGABYTE, self.result_weight);
        settings
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (stop, deadline) = (stop_on_interrupt(), args.hours.map(|hours| Instant::now() + hours));
    let start = args.from.as_deref().map(Network::read).transpose()?;
    let mut learner = Learner::open(&args.folder, start.as_ref(), args.settings())?;
    // The folder's files may have come to exist only now, and the later ones do not yet.
    prepare_outputs([], &[(FileKind::Page, args.output.html.as_deref())])?;
    if let Some(path) = &args.output.html {
        let is_taken = path
            .extension()
            .is_some_and(|end| ["games", "network", "state"].iter().any(|taken| end == *taken));
        anyhow::ensure!(
            !is_taken,
            "{} is named like a file of the rounds, not a page",
            path.display()
        );
    }
    note!("seed {}", learner.seed());
    while args.rounds.is_none_or(|wanted| learner.rounds().len() < wanted) {
        let (number, mut shown) = (learner.rounds().len() + 1, None);
        let progress = &mut |phase, done, total| {
            shown.take_if(|(last, _)| *last != phase);
            let (_, bar) = shown.get_or_insert_with(|| (phase, Progress::start()));
            bar.report(done, total, || format!("round {number}, {}", describe(phase, done)));
        };
        let round = learner.run_round(&mut Watch { stop, deadline, progress })?;
        drop(shown);
        let Some(round) = round else { break };
        note!(
            "round {number}: {} Elo from {} positions, {}",
            gain(round),
            round.plan.pool_positions,
            decision(round)
        );
        // A run of days is worth looking at before it ends.
        if let Some(path) = &args.output.html {
            Report::of(&learner)?.page().write(path)?;
        }
    }
    let report = Report::of(&learner)?;
    args.output.deliver(|| report.print(), || report.json(), || report.page())?;
    let was_stopped = stop.load(std::sync::atomic::Ordering::Relaxed);
    Ok(if was_stopped { Outcome::Interrupted } else { Outcome::Success })
}

fn describe(phase: Phase, done: u64) -> String {
    match phase {
        Phase::Generating => format!("generated {done} positions"),
        Phase::Training => format!("trained on {done} positions"),
        Phase::Testing => format!("played {done} games of its match"),
    }
}
