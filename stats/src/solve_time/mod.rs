//! The chance of a correct answer by time t, modelled as a(1 − e^(−t/b)).
//!
//! ```
//! use plyometer_stats::solve_time::{Answer, Attempt, Attempts};
//!
//! let attempt = |seconds, answer| Attempt { problem: String::new(), seconds, answer };
//! let attempts = Attempts::new(vec![
//!     attempt(4.0, Answer::Correct),
//!     attempt(16.0, Answer::Correct),
//!     attempt(10.0, Answer::Wrong),
//!     attempt(30.0, Answer::Timeout),
//! ])?;
//! let curve = attempts.maximum_likelihood().curve;
//! assert_eq!((curve.b(), curve.expected_seconds()), (20.0, 30.0));
//! # Ok::<(), plyometer_stats::InvalidValue>(())
//! ```

mod attempts;
mod curve;
mod goodness;
mod least_squares;
mod likelihood;
mod read;
mod speed;

pub use attempts::{Answer, Attempt, Attempts};
pub use curve::{Curve, Fit};
pub use goodness::Goodness;
pub use least_squares::Shares;
pub use likelihood::LogNormal;
pub use read::{Observations, SolveTimes, read_solve_times};
pub use speed::SpeedRatio;

/// No attempt is taken to last longer than this, which is over thirty years.
const MAX_SECONDS: f64 = 1e9;
/// Shorter times count as zero.
const MIN_SECONDS: f64 = 1e-9;
