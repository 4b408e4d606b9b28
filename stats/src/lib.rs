//! Elo, likelihood of superiority, sequential tests, test planning, ratings and solve-time curves.
//!
//! ```
//! use plyometer_stats::{Posterior, Trinomial};
//!
//! let games = Trinomial { wins: 2060, losses: 1887, draws: 6053 };
//! assert!((games.classic_los() - 0.9971).abs() < 1e-4);
//!
//! // Most patches are worth about nothing, and knowing that makes the same games less convincing.
//! let posterior = Posterior::of(games.into(), None, "normal:0,3".parse()?);
//! assert!((posterior.los() - 0.987).abs() < 1e-3);
//! # Ok::<(), plyometer_stats::InvalidValue>(())
//! ```

mod compat;
mod counts;
mod elo;
mod error;
mod input;
mod likelihood;
mod mle;
mod numeric;
pub mod plan;
mod posterior;
mod prior;
pub mod ratings;
mod sheet;
pub mod solve_time;
mod sprt;

use error::require;

pub use compat::*;
pub use counts::{GameResult, Pentanomial, Score, Trinomial};
pub use elo::{DrawRate, Estimate, elo_from_score, score_from_elo};
pub use error::InvalidValue;
pub use input::{Imported, ReadError};
pub use posterior::Posterior;
pub use prior::{Cauchy, EloPrior, SkewNormal};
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
