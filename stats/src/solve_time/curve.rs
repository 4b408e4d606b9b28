//! The exponential curve, and what follows from it.

use std::str::FromStr;

use super::{MAX_SECONDS, MIN_SECONDS};
use crate::numeric::grid_search;
use crate::{Interval, InvalidValue, elo_from_score, require};

/// A solver who answers after `b` seconds on average, and is right with probability `a`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    pub(super) a: f64,
    pub(super) b: f64,
}

impl Curve {
    /// Checks that `a` is above 0 and at most 1, and that `b` is a positive time.
    pub fn new(a: f64, b: f64) -> Result<Self, InvalidValue> {
        require(1e-9 < a && a <= 1.0, InvalidValue::Accuracy)?;
        let is_time = (MIN_SECONDS..=MAX_SECONDS).contains(&b);
        require(is_time, InvalidValue::MeanTime)?;
        Ok(Self { a, b })
    }

    /// The accuracy.
    pub fn a(self) -> f64 {
        self.a
    }

    /// The mean seconds to an answer, right or wrong.
    pub fn b(self) -> f64 {
        self.b
    }

    /// The mean seconds to a correct answer, trying again after each wrong one: b/a.
    pub fn expected_seconds(self) -> f64 {
        self.b / self.a
    }

    /// The chance of a correct first answer within `seconds`.
    pub fn solved_by(self, seconds: f64) -> f64 {
        -self.a * (-seconds / self.b).exp_m1()
    }

    /// The chance of a correct answer within `seconds`, trying again after each wrong one.
    pub fn solved_with_retries_by(self, seconds: f64) -> f64 {
        -(-seconds / self.expected_seconds()).exp_m1()
    }

    /// The solver's Elo against the problems, which win if they last `seconds`.
    pub fn rating(self, seconds: f64) -> Option<f64> {
        elo_from_score(self.solved_by(seconds))
    }

    /// The time limit, up to `longest`, at which the ratings of two solvers differ most, and the
    /// lead of `other` there.
    pub fn widest_gap(self, other: Self, longest: f64) -> Option<(f64, f64)> {
        let lead = |seconds| Some(other.rating(seconds)? - self.rating(seconds)?);
        let width = |ln_seconds: f64| lead(ln_seconds.exp()).map_or(0.0, f64::abs);
        let seconds = grid_search(((longest / 1000.0).ln(), longest.ln()), 50, 1e-6, width).exp();
        Some((seconds, lead(seconds)?))
    }
}

impl FromStr for Curve {
    type Err = InvalidValue;

    /// Reads `A,B`.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|n| n.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[a, b]) => Self::new(a, b),
            _ => Err(InvalidValue::CurveSyntax),
        }
    }
}

/// A fitted curve. It has intervals if it was fitted to enough single attempts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The estimate.
    pub curve: Curve,
    /// The interval of the accuracy.
    pub a: Option<Interval>,
    /// The interval of the mean time to an answer.
    pub b: Option<Interval>,
    /// The interval of b/a.
    pub expected_seconds: Option<Interval>,
}

impl From<Curve> for Fit {
    fn from(curve: Curve) -> Self {
        Self { curve, a: None, b: None, expected_seconds: None }
    }
}
