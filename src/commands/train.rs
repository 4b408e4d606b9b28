//! `plyometer train`: a network from self-play games.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::builder::ArgPredicate;
use plyometer_engine::nnue::{Network, Width};
use plyometer_files::Lock;
use plyometer_train::trainer::{Dataset, Epoch, Recipe, Target, Trainer, fit_wdl};
use serde_json::json;

use crate::console::flags::Threads;
use crate::console::{
    FileKind, Outcome, Progress, note, prepare_outputs, print_json, say, stop_on_interrupt,
};
use crate::report::{Axis, Chart, Page};

/// A loss this many times that of the network that it started from is no small step back.
const DIVERGED: f64 = 1.1;

/// Train an evaluation network on datagen files
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  plyometer train round-1.games --output round-1.network --epochs 10"
)]
pub struct Args {
    /// The games to learn from
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The network file to write
    #[arg(long, value_name = "FILE", default_value = "plyometer.network")]
    output: PathBuf,
    /// The passes over the data
    #[arg(long, value_name = "N", default_value_t = Recipe::default().epochs, default_value_if("worth", ArgPredicate::IsPresent, "1"), value_parser = clap::value_parser!(u32).range(1..=100_000))]
    epochs: u32,
    /// Save a checkpoint here every half minute, and resume from it
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Start from this network's weights rather than from random ones
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Refine --from by K-FAC, in one epoch unless told otherwise, counting it as this many positions against the new ones
    #[arg(long, value_name = "POSITIONS", requires = "from", conflicts_with_all = ["width", "learning_rate", "weight_decay"])]
    worth: Option<u64>,
    /// The accumulator's width, a multiple of 64 [default: that of --from, or 256]
    #[arg(long, value_name = "N", value_parser = parse_width)]
    width: Option<Width>,
    /// The peak learning rate
    #[arg(long, value_name = "RATE", default_value_t = Recipe::default().learning_rate)]
    learning_rate: f32,
    /// How strongly weights are drawn towards zero
    #[arg(long, value_name = "RATE", default_value_t = Recipe::default().weight_decay)]
    weight_decay: f32,
    /// The share of the target that is the game's result rather than the searches' scores
    #[arg(long, value_name = "SHARE", default_value_t = Target::default().result_weight)]
    result_weight: f32,
    /// How much each later ply's score counts, against the one before it
    #[arg(long, value_name = "SHARE", default_value_t = Target::default().lookahead)]
    lookahead: f32,
    /// Chooses the first weights and the order of the positions
    #[arg(long, value_name = "N", default_value_t = Recipe::default().seed)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    /// Slower games to fit the WDL (win, draw, loss) model to [default: the training games]
    #[arg(long, visible_alias = "odds-games", value_name = "FILE")]
    wdl_games: Vec<PathBuf>,
    /// Write the loss plot as an HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn parse_width(text: &str) -> anyhow::Result<Width> {
    Ok(Width::new(text.parse()?)?)
}

impl Args {
    fn recipe(&self, start: Option<&Network>) -> Recipe {
        let mut recipe = Recipe::default();
        recipe.width = self.width.or(start.map(Network::width)).unwrap_or(recipe.width);
        (recipe.epochs, recipe.seed) = (self.epochs, self.seed);
        (recipe.learning_rate, recipe.weight_decay) = (self.learning_rate, self.weight_decay);
        recipe
    }

    fn target(&self) -> Target {
        let mut target = Target::default();
        (target.result_weight, target.lookahead) = (self.result_weight, self.lookahead);
        target
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let outputs = [
        (FileKind::Stored("network"), Some(&*args.output)),
        (FileKind::Stored("training"), args.state.as_deref()),
        (FileKind::Page, args.html.as_deref()),
    ];
    prepare_outputs(args.files.iter().chain(&args.wdl_games).map(PathBuf::as_path), &outputs)?;
    let _locks = (Lock::take(&args.output)?, args.state.as_deref().map(Lock::take).transpose()?);
    let start = args.from.as_deref().map(Network::read).transpose()?;
    let wdl = fit_wdl(if args.wdl_games.is_empty() { &args.files } else { &args.wdl_games })?;
    let dataset = Dataset::load(&args.files, args.target())?;
    let (positions, held_out) = (dataset.training_positions(), dataset.validation_positions());
    let mut trainer = Trainer::new(&dataset, args.recipe(start.as_ref()), args.threads.count())?;
    match (&start, args.worth) {
        (Some(network), Some(worth)) => trainer.refine(network, worth)?,
        (Some(network), None) => trainer.start_from(network)?,
        (None, _) => {}
    }
    note!("seed {}, {positions} quiet positions to train on, {held_out} held out", args.seed);
    if let Some(state) = args.state.as_deref().filter(|state| state.exists()) {
        trainer.resume(state)?;
    }

    let (progress, total) = (Progress::start(), positions as u64 * u64::from(args.epochs));
    for number in trainer.epochs().len() + 1..=args.epochs as usize {
        let (done_before, started) = (trainer.epoch_positions(), Instant::now());
        let report = |done| {
            progress.report(((number - 1) * positions + done) as u64, total, || {
                format!("epoch {number}")
            })
        };
        let Some(Epoch { training_loss, validation_loss, .. }) =
            trainer.train_epoch(args.state.as_deref(), stop_on_interrupt(), report)?
        else {
            drop(progress);
            match &args.state {
                Some(path) => note!("stopped; the same command resumes from {}", path.display()),
                None => {
                    note!("stopped without a network; with --state FILE training can be resumed")
                }
            }
            return Ok(Outcome::Interrupted);
        };
        let speed = (positions - done_before) as f64 / started.elapsed().as_secs_f64();
        progress.suspend(|| note!("epoch {number}: training loss {training_loss:.6}, validation loss {validation_loss:.6}, {speed:.0} positions/s"));
    }
    drop(progress);

    let validation_loss = trainer.epochs().last().context("no epoch was run")?.validation_loss;
    let start_loss = start.map(|network| trainer.validation_loss(&network));
    if let Some(before) =
        start_loss.filter(|before| validation_loss.is_nan() || validation_loss > DIVERGED * before)
    {
        let diverged = format!(
            "training raised the validation loss from {before:.6} to {validation_loss:.6}; try a lower --learning-rate"
        );
        if args.output.is_file() {
            note!("error: {diverged}. {} is left as it was", args.output.display());
            return Ok(Outcome::CheckFailed);
        }
        note!("warning: {diverged}");
    }
    trainer.network(wdl).write(&args.output)?;
    let summary = format!("Wrote {}: validation loss {validation_loss:.6}.", args.output.display());
    if args.json {
        print_json(
            &json!({ "validation_loss": validation_loss, "start_loss": start_loss, "positions": positions, "epochs": trainer.epochs(), "seed": args.seed }),
        );
    } else {
        say!("{summary}");
    }
    if let Some(path) = &args.html {
        Page::new("Training").lead(&summary).chart(&loss_chart(trainer.epochs())).write(path)?;
    }
    Ok(Outcome::Success)
}

fn loss_chart(epochs: &[Epoch]) -> Chart {
    let curve = |loss: fn(&Epoch) -> f64| (1..).map(f64::from).zip(epochs.iter().map(loss));
    Chart::new("Loss", Axis::linear("Epoch"), Axis::linear("Mean squared error in points"))
        .line("Training", curve(|epoch| epoch.training_loss))
        .line("Held-out games", curve(|epoch| epoch.validation_loss))
}
