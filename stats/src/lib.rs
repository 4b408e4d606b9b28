//! Elo, likelihood of superiority, sequential tests, test planning and solve-time curves.
//!
//! ```
//! use plyometer_stats::{DrawRate, Trinomial, Likelihood, Posterior, Prior};
//!
//! let games = Trinomial { wins: 2060, losses: 1887, draws: 6053 };
//! assert!((games.classic_los() - 0.9971).abs() < 1e-4);
//!
//! // Most patches are worth about nothing, and knowing that makes the same games less convincing.
//! let prior: Prior = "normal:0,3".parse()?;
//! let posterior = Posterior::new(Likelihood::Games(games, DrawRate::new(0.6)?), prior);
//! assert!((posterior.los() - 0.9867).abs() < 1e-4);
//! # Ok::<(), plyometer_stats::InvalidValue>(())
//! ```

mod compat;
mod counts;
mod elo;
mod error;
mod input;
mod mle;
mod numeric;
pub mod plan;
mod posterior;
mod prior;
mod sheet;
pub mod solve_time;
mod sprt;

use error::require;

pub use compat::*;
pub use counts::{GameResult, Pentanomial, Score, Trinomial};
pub use elo::{DrawRate, Estimate, elo_from_score, score_from_elo};
pub use error::InvalidValue;
pub use input::{Imported, ReadError};
pub use posterior::{Likelihood, Posterior};
pub use prior::{Prior, SkewNormal};
pub use sprt::{Decision, EloModel, LlrPath, Sprt};

/// A range that holds the true value with a probability of 95%.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Whether `value` lies within the range.
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}
