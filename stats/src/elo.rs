//! The Elo scale, and the figures of a match of fixed length.

use std::f64::consts::LN_10;
use std::str::FromStr;

use serde::Serialize;

use crate::counts::Sample;
use crate::numeric::{Z_95, normal_cdf};
use crate::{InvalidValue, Trinomial, require};

/// Normalized Elo per standard deviation of a game's score.
pub(crate) const NELO_SCALE: f64 = 800.0 / LN_10;

/// No model here looks at differences beyond this, where one game in 100,000 is lost.
pub(crate) const ELO_LIMIT: f64 = 2000.0;

/// The share of points that an advantage of `elo` earns.
pub fn score_from_elo(elo: f64) -> f64 {
    1.0 / (1.0 + (-elo * LN_10 / 400.0).exp())
}

/// The advantage that earns this share of points, unless it is all or none of them.
pub fn elo_from_score(score: f64) -> Option<f64> {
    (0.0 < score && score < 1.0).then(|| 400.0 * (score / (1.0 - score)).log10())
}

/// The share of games that are drawn: at least 0 and less than 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DrawRate(f64);

impl DrawRate {
    /// The highest draw rate that can be assumed.
    const MAX: f64 = 0.9999;

    /// Checks that `share` is from 0 to 0.9999.
    pub fn new(share: f64) -> Result<Self, InvalidValue> {
        require((0.0..=Self::MAX).contains(&share), InvalidValue::DrawRate).map(|()| Self(share))
    }

    /// The draw rate of `games`. If all were drawn, it is as if the next had been decisive.
    pub fn observed(games: Trinomial) -> Self {
        let decisive = (games.wins + games.losses).max(1);
        Self(games.draws as f64 / (games.draws + decisive) as f64)
    }

    /// The rate as a share of 1.
    pub fn share(self) -> f64 {
        self.0
    }

    /// The chance that a decisive game is a win, given an advantage of `elo`.
    pub(crate) fn win_chance(self, elo: f64) -> f64 {
        ((score_from_elo(elo) - self.0 / 2.0) / (1.0 - self.0)).clamp(0.0, 1.0)
    }

    /// The advantage that wins this share of decisive games.
    pub fn elo_of_win_share(self, share: f64) -> Option<f64> {
        elo_from_score(self.0 / 2.0 + (1.0 - self.0) * share)
    }

    /// The greatest advantage that leaves room for this many draws.
    pub(crate) fn elo_limit(self) -> f64 {
        self.elo_of_win_share(1.0).map_or(ELO_LIMIT, |elo| elo.min(ELO_LIMIT))
    }
}

impl FromStr for DrawRate {
    type Err = InvalidValue;

    /// Reads `0.6`, `60%` or `3/5`.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::new(parse_share(text))
    }
}

/// Reads `0.6`, `60%` or `3/5`. Anything else gives NaN, which no range holds.
pub(crate) fn parse_share(text: &str) -> f64 {
    let number = |digits: &str| digits.trim().parse().unwrap_or(f64::NAN);
    let percentage = text.trim().strip_suffix('%').map(|part| (part, "100"));
    let (part, whole) = percentage.or(text.split_once('/')).unwrap_or((text, "1"));
    number(part) / number(whole)
}

/// The figures of a match of fixed length, with 95% intervals. `None` means undefined: there are
/// no games, every result is the same, or a score lies outside the Elo scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The share of points won.
    pub score: Option<f64>,
    /// The difference in logistic Elo.
    pub elo: Option<f64>,
    /// The lower end of its interval.
    pub elo_low: Option<f64>,
    /// The upper end of its interval.
    pub elo_high: Option<f64>,
    /// Half the width of its interval.
    pub elo_error: Option<f64>,
    /// The difference in normalized Elo, which is independent of the draw rate.
    pub nelo: Option<f64>,
    /// Half the width of its interval, as fastchess gives it.
    pub nelo_error: Option<f64>,
    /// The same by the delta method, as fishtest gives it, which is better for lopsided scores.
    pub nelo_error_delta: Option<f64>,
    /// The likelihood of superiority, from the score and its standard error.
    pub los: Option<f64>,
}

impl Estimate {
    pub(crate) fn new(sample: Sample) -> Self {
        let trials = sample.total();
        if trials == 0.0 {
            return Self::default();
        }
        let (mean, variance) = (sample.mean(), sample.central_moment(2));
        let point = Self { score: Some(mean), elo: elo_from_score(mean), ..Self::default() };
        if variance == 0.0 {
            return point;
        }
        let error = (variance / trials).sqrt();
        let elo_low = elo_from_score(mean - Z_95 * error);
        let elo_high = elo_from_score(mean + Z_95 * error);

        let t = (mean - 0.5) / variance.sqrt();
        let skewness = sample.central_moment(3) / variance.powf(1.5);
        let kurtosis = sample.central_moment(4) / variance.powi(2);
        let delta_factor = (1.0 - t * skewness + t * t * (kurtosis - 1.0) / 4.0).max(0.0).sqrt();
        let nelo_error = NELO_SCALE * Z_95 / (sample.games_per_trial() * trials).sqrt();
        Self {
            elo_low,
            elo_high,
            elo_error: elo_low.zip(elo_high).map(|(low, high)| (high - low) / 2.0),
            nelo: Some(NELO_SCALE * t / sample.games_per_trial().sqrt()),
            nelo_error: Some(nelo_error),
            nelo_error_delta: Some(nelo_error * delta_factor),
            los: Some(normal_cdf((mean - 0.5) / error)),
            ..point
        }
    }
}
