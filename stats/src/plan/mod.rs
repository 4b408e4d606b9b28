//! What a testing protocol earns, given a prior on the patches that go through it.
//!
//! ```
//! use plyometer_stats::DrawRate;
//! use plyometer_stats::plan::Planner;
//!
//! let planner = Planner::new("normal:-2,3".parse()?, DrawRate::new(0.625)?);
//! let best = planner.best_test();
//! assert_eq!(best.decisive().round(), 1100.0);
//! assert!((planner.fixed(best).rate - 1.140).abs() < 0.001);
//! # Ok::<(), plyometer_stats::InvalidValue>(())
//! ```

mod fixed;
mod history;
mod power;
mod sequential;

pub use fixed::{Bar, FixedTest};
pub use history::{FittedPrior, read_history};
pub use sequential::SprtForecast;

use serde::Serialize;

use super::{DrawRate, InvalidValue, SkewNormal, require};

/// Rates are in Elo per this many decisive games.
const RATE_UNIT: f64 = 10_000.0;

/// What a protocol yields, on average over the prior.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Yield {
    /// Decisive games per test.
    pub decisive: f64,
    /// All games per test.
    pub games: f64,
    /// The share of patches accepted.
    pub acceptance: f64,
    /// Elo gained per patch tested.
    pub gain_per_test: f64,
    /// Elo gained per patch accepted, unless none is.
    pub gain_per_accepted: Option<f64>,
    /// Elo gained per 10,000 decisive games.
    pub rate: f64,
    /// The part of the rate that comes from accepted improvements.
    pub rate_positive: f64,
    /// The part that comes from accepted regressions.
    pub rate_negative: f64,
}

/// The circumstances in which tests are run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planner {
    prior: SkewNormal,
    draw_rate: DrawRate,
    /// Decisive games that could be played while the next patch is being written.
    decisive_per_patch: f64,
}

impl Planner {
    /// Plans for an endless supply of patches drawn from `prior`.
    pub fn new(prior: SkewNormal, draw_rate: DrawRate) -> Self {
        Self { prior, draw_rate, decisive_per_patch: 0.0 }
    }

    /// Limits the supply to one patch in the time that `games` games take. A shorter test leaves
    /// the machine idle, and rates count the decisive games that it could have played.
    pub fn with_games_per_patch(self, games: f64) -> Result<Self, InvalidValue> {
        let valid = (1.0..=FixedTest::MAX_DECISIVE).contains(&games);
        require(valid, InvalidValue::GamesPerPatch)?;
        Ok(Self { decisive_per_patch: games * self.decisive_share(), ..self })
    }

    fn decisive_share(&self) -> f64 {
        1.0 - self.draw_rate.share()
    }

    /// Averages over the prior. For a patch of given Elo, `test` gives the chance of acceptance
    /// and the decisive games needed. It must be smooth between `cuts`.
    fn average(&self, mut cuts: Vec<f64>, test: impl Fn(f64) -> (f64, f64)) -> Yield {
        let limit = self.draw_rate.elo_limit();
        cuts.extend([-limit, 0.0, limit]);
        let (mut acceptance, mut decisive, mut gains, mut losses) = (0.0, 0.0, 0.0, 0.0);
        for (elo, mass) in self.prior.masses(&cuts) {
            let (chance, length) = test(elo);
            acceptance += mass * chance;
            decisive += mass * length;
            gains += mass * chance * elo.max(0.0);
            losses += mass * chance * elo.min(0.0);
        }
        let tests_per_unit = RATE_UNIT / f64::max(decisive, self.decisive_per_patch);
        Yield {
            decisive,
            games: decisive / self.decisive_share(),
            acceptance: acceptance.min(1.0),
            gain_per_test: gains + losses,
            gain_per_accepted: (acceptance > 1e-15).then(|| (gains + losses) / acceptance),
            rate: (gains + losses) * tests_per_unit,
            rate_positive: gains * tests_per_unit,
            rate_negative: losses * tests_per_unit,
        }
    }
}
