//! `plyometer plan`: how long to test, and how high to set the bar.

mod detection;
mod report;

use std::path::{Path, PathBuf};

use anyhow::Context;
use plyometer_stats::plan::{Bar, FittedPrior, FixedTest, Planner, read_history};
use plyometer_stats::{DrawRate, SkewNormal, Trinomial, score_from_elo};

use crate::console::Outcome;
use crate::console::flags::SprtFlags;
use crate::console::warn_of_skipped_lines;
use crate::report::OutputFlags;
use detection::Detection;
use report::{Costed, PlanReport};

const USUAL_PRIOR: &str = "normal:-2,3";
const USUAL_DRAW_RATE: f64 = 0.625;
const TABLE_ROWS: u32 = 20;

const EXAMPLES: &str = "Examples:
  plyometer plan --elo 5
  plyometer plan --prior skew:0,3,-1 --draw-rate 0.625
  plyometer plan --decisive 6000 --bar 51.15% --sprt 0,5
  plyometer plan --history tests.csv --games-per-patch 20000";

/// Find how long to test a patch, and how high to set the bar
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Give the games needed to see this difference
    #[arg(long, allow_negative_numbers = true, conflicts_with_all = ["decisive", "bar"])]
    elo: Option<f64>,
    /// The chance with which it is to be seen
    #[arg(long, value_name = "CHANCE", default_value_t = 0.8, requires = "elo")]
    power: f64,
    /// What patches are worth: normal:MEAN,SD or skew:LOCATION,SCALE,SKEW
    #[arg(long, default_value = USUAL_PRIOR)]
    prior: SkewNormal,
    /// Fit the prior to past tests: a CSV file with the columns wins, losses and draws
    #[arg(long, value_name = "FILE", conflicts_with = "prior")]
    history: Option<PathBuf>,
    /// The share of games drawn [default: the history's, else 0.625]
    #[arg(long, value_name = "SHARE")]
    draw_rate: Option<DrawRate>,
    /// Decisive games per test [default: the best for the bar]
    #[arg(long, value_name = "G")]
    decisive: Option<f64>,
    /// The share of decisive games to be won: 0.51, 51% or 1020/2000 [default: the best]
    #[arg(long, value_name = "FRACTION")]
    bar: Option<Bar>,
    /// Use the binomial distribution, not its normal approximation
    #[arg(long, requires_all = ["decisive", "bar"])]
    exact: bool,
    /// Limit the supply of patches to one in the time that this many games take
    #[arg(long, value_name = "N")]
    games_per_patch: Option<f64>,
    #[command(flatten)]
    sprt: SprtFlags,
    /// Show every table, and not only those about the test that was asked for
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    output: OutputFlags,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let report = self.report()?;
        self.output.deliver(|| report.print(self.verbose), || report.json(), || report.page())
    }

    fn report(&self) -> anyhow::Result<PlanReport> {
        let (fitted, past_draw_rate) = self.history.as_deref().map(learn).transpose()?.unzip();
        let prior = fitted.map_or(self.prior, |fitted| fitted.prior());
        // An engine that is far weaker cannot draw as often as an equal.
        let most_draws = self.elo.map_or(1.0, |elo| 1.5 * score_from_elo(-elo.abs()));
        let usual = DrawRate::new(USUAL_DRAW_RATE.min(most_draws))?;
        let draw_rate = self.draw_rate.or(past_draw_rate).unwrap_or(usual);
        let mut planner = Planner::new(prior, draw_rate);
        if let Some(games) = self.games_per_patch {
            planner = planner.with_games_per_patch(games)?;
        }

        let detection =
            self.elo.map(|elo| Detection::new(&planner, draw_rate, elo, self.power)).transpose()?;
        let costed = |test| Costed { test, result: planner.fixed(test) };
        let asked = match (self.decisive, self.bar) {
            (Some(decisive), Some(bar)) => Some(FixedTest::new(decisive, bar)?),
            (Some(decisive), None) => Some(planner.best_bar(decisive)?),
            (None, Some(bar)) => Some(planner.best_length(bar)),
            (None, None) => detection.as_ref().map(|detection| detection.test),
        };
        let asked = asked.map(|test| match self.exact {
            true => Costed { test, result: planner.fixed_exactly(test) },
            false => costed(test),
        });
        let best = costed(planner.best_test());
        let rows = bars_around(best.test.bar()).filter(|_| asked.is_none());
        Ok(PlanReport {
            table: rows.map(|bar| costed(planner.best_length(bar))).collect(),
            sprt: self.sprt.test()?.map(|sprt| (sprt, planner.sequential(sprt))),
            games_per_patch: self.games_per_patch,
            planner,
            prior,
            fitted,
            draw_rate,
            detection,
            asked,
            best,
        })
    }
}

fn learn(path: &Path) -> anyhow::Result<(FittedPrior, DrawRate)> {
    let history = read_history(path)?;
    warn_of_skipped_lines(path, &history.skipped_lines);
    let fitted = FittedPrior::new(&history.rows).with_context(|| path.display().to_string())?;
    let all_games = history.rows.into_iter().fold(Trinomial::default(), |sum, test| sum + test);
    Ok((fitted, DrawRate::observed(all_games)))
}

/// Bars in round steps from 50%, fine enough to be of use and coarse enough to pass `best`.
fn bars_around(best: Bar) -> impl Iterator<Item = Bar> {
    const STEPS_PER_WHOLE: [f64; 6] = [1000.0, 500.0, 200.0, 100.0, 50.0, 40.0];
    let lead = best.share() - 0.5;
    let passes_best = |steps: &f64| f64::from(TABLE_ROWS) / steps > 1.25 * lead.abs();
    let steps = STEPS_PER_WHOLE.into_iter().find(passes_best).unwrap_or(STEPS_PER_WHOLE[0]);
    let start =
        steps / 2.0 - if (-0.4..-1e-4).contains(&lead) { f64::from(TABLE_ROWS - 2) } else { 0.0 };
    (1..=TABLE_ROWS).filter_map(move |row| Bar::new((start + f64::from(row)) / steps).ok())
}
