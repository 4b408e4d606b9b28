//! The generalised sequential probability ratio test.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::mle::profile_log_likelihood;
use crate::{InvalidValue, Score, require};

/// The scale on which a test's hypotheses are stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EloModel {
    /// Ordinary Elo, as in Cute Chess and OpenBench.
    Logistic,
    /// Elo in units of the results' deviation, as in fastchess and fishtest.
    #[default]
    Normalized,
}

impl EloModel {
    /// Beyond this the likeliest distribution cannot be found reliably.
    pub(crate) fn largest_hypothesis(self) -> f64 {
        match self {
            Self::Logistic => 1000.0,
            Self::Normalized => 200.0,
        }
    }
}

impl fmt::Display for EloModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Logistic => "logistic",
            Self::Normalized => "normalized",
        })
    }
}

impl FromStr for EloModel {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text.trim().to_ascii_lowercase().as_str() {
            "logistic" => Ok(Self::Logistic),
            "normalized" | "normalised" => Ok(Self::Normalized),
            _ => Err(InvalidValue::EloModel),
        }
    }
}

/// What a sequential test says so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// The upper bound is reached: H1 is accepted, and the patch passes.
    Accept,
    /// The lower bound is reached: H0 is accepted, and the patch fails.
    Reject,
    /// More games are needed.
    Continue,
}

/// A test of H0, that the difference is `elo0`, against H1, that it is `elo1`.
///
/// ```
/// use plyometer_stats::{Decision, EloModel, Pentanomial, Sprt};
///
/// let sprt = Sprt::new(-1.75, 0.25, EloModel::Normalized)?;
/// let llr = sprt.llr(Pentanomial([127, 4883, 10712, 5150, 104]).into());
/// assert_eq!(sprt.decide(llr), Decision::Accept);
/// # Ok::<(), plyometer_stats::InvalidValue>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sprt {
    elo0: f64,
    elo1: f64,
    model: EloModel,
    alpha: f64,
    beta: f64,
}

impl Sprt {
    /// A test with both error rates at 5%.
    pub fn new(elo0: f64, elo1: f64, model: EloModel) -> Result<Self, InvalidValue> {
        let limit = model.largest_hypothesis();
        let in_range = elo0.abs() <= limit && elo1.abs() <= limit;
        require(in_range, InvalidValue::HypothesisRange(model))?;
        require(elo0 < elo1, InvalidValue::HypothesisOrder)?;
        Ok(Self { elo0, elo1, model, alpha: 0.05, beta: 0.05 })
    }

    /// Sets the chance of accepting at `elo0` (`alpha`) and of rejecting at `elo1` (`beta`).
    pub fn with_error_rates(self, alpha: f64, beta: f64) -> Result<Self, InvalidValue> {
        let valid = alpha > 0.0 && beta > 0.0 && alpha + beta < 1.0;
        require(valid, InvalidValue::ErrorRates)?;
        Ok(Self { alpha, beta, ..self })
    }

    /// The hypotheses, `elo0` and `elo1`.
    pub fn hypotheses(self) -> (f64, f64) {
        (self.elo0, self.elo1)
    }

    /// The scale of the hypotheses.
    pub fn model(self) -> EloModel {
        self.model
    }

    /// The error rates, `alpha` and `beta`.
    pub fn error_rates(self) -> (f64, f64) {
        (self.alpha, self.beta)
    }

    /// The log-likelihood ratios at which the test rejects and accepts.
    pub fn bounds(self) -> (f64, f64) {
        ((self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln())
    }

    /// The log-likelihood ratio of H1 to H0: of the pairs if there are any, else of the games.
    pub fn llr(self, score: Score) -> f64 {
        if score.total_games() == 0 {
            return 0.0;
        }
        let at = |elo| profile_log_likelihood(score.sample(), self.model, elo);
        at(self.elo1) - at(self.elo0)
    }

    /// Compares a log-likelihood ratio with the bounds.
    pub fn decide(self, llr: f64) -> Decision {
        match self.bounds() {
            (_, upper) if llr >= upper => Decision::Accept,
            (lower, _) if llr <= lower => Decision::Reject,
            _ => Decision::Continue,
        }
    }
}

impl fmt::Display for Sprt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { elo0, elo1, model, alpha, beta } = self;
        write!(f, "[{elo0}, {elo1}] {model} Elo, alpha {alpha}, beta {beta}")
    }
}

/// The course of a match in bounded memory: its score at up to 1,000 evenly spaced moments.
#[derive(Clone, Debug, Default)]
pub struct LlrPath {
    scores: Vec<Score>,
    calls: u64,
    halvings: u32,
}

impl LlrPath {
    const MAX_POINTS: usize = 1000;

    /// Notes the score after another game or pair. This is cheap.
    pub fn record(&mut self, score: Score) {
        if self.calls.is_multiple_of(1 << self.halvings) {
            self.scores.push(score);
        }
        self.calls += 1;
        if self.scores.len() == Self::MAX_POINTS {
            self.scores = self.scores.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// Turns the path into the opponent's.
    pub fn reverse_sides(&mut self) {
        self.scores.iter_mut().for_each(|score| *score = score.reversed());
    }

    /// The scores kept, earliest first.
    pub fn scores(&self) -> &[Score] {
        &self.scores
    }
}
