//! What an SPRT will do, treating its log-likelihood ratio as Brownian motion that is looked at
//! after each pair of games.

use super::{Planner, Yield};
use crate::elo::NELO_SCALE;
use crate::numeric::bisect;
use crate::{EloModel, Sprt, score_from_elo};

/// A walk with small normal steps ends this many of their deviations beyond a bound, on average.
/// It is −ζ(½)/√(2π), and moving the bounds out by it is Siegmund's correction.
const OVERSHOOT: f64 = 0.5826;

/// What to expect of an SPRT on a patch of known strength.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SprtForecast {
    /// The chance that the patch passes.
    pub acceptance: f64,
    /// The expected number of games.
    pub games: f64,
}

impl Planner {
    /// The yield of `sprt`, whose length is an average.
    pub fn sequential(&self, sprt: Sprt) -> Yield {
        let (low, high) = self.hypotheses_in_elo(sprt);
        // Acceptance turns between the hypotheses, and the length falls off slowly beyond them.
        let offsets = (-3..12).map(|power| (high - low) * 2_f64.powi(power));
        let cuts = offsets.flat_map(|offset| [-offset, offset].map(|x| (low + high) / 2.0 + x));
        self.average(cuts.collect(), |elo| {
            let forecast = self.forecast(sprt, elo);
            (forecast.acceptance, forecast.games * self.decisive_share())
        })
    }

    /// The hypotheses of `sprt` in logistic Elo, at this draw rate.
    pub fn hypotheses_in_elo(&self, sprt: Sprt) -> (f64, f64) {
        let limit = self.draw_rate.elo_limit();
        let convert = |hypothesis: f64| match sprt.model() {
            EloModel::Logistic => hypothesis,
            EloModel::Normalized => bisect(-limit, limit, |elo| {
                let (score, deviation) = self.game_moments(elo);
                NELO_SCALE * (score - 0.5) / deviation <= hypothesis
            }),
        };
        (convert(sprt.hypotheses().0), convert(sprt.hypotheses().1))
    }

    /// How `sprt` treats a patch worth `elo` logistic Elo.
    pub fn forecast(&self, sprt: Sprt, elo: f64) -> SprtForecast {
        let (score, deviation) = self.game_moments(elo);
        // How far each hypothesis lies from an even score, in deviations of one game.
        let standardised = |hypothesis: f64| match sprt.model() {
            EloModel::Logistic => (score_from_elo(hypothesis) - 0.5) / deviation,
            EloModel::Normalized => hypothesis / NELO_SCALE,
        };
        let (t0, t1) = (standardised(sprt.hypotheses().0), standardised(sprt.hypotheses().1));
        let drift = (t1 - t0) * ((score - 0.5) / deviation - (t0 + t1) / 2.0);
        let variance = (t1 - t0).powi(2);

        let overshoot = OVERSHOOT * (2.0 * variance).sqrt();
        let (lower, upper) = (sprt.bounds().0 - overshoot, sprt.bounds().1 + overshoot);
        let pull = 2.0 * drift / variance;
        let (acceptance, games) = if pull.abs() < 1e-6 {
            (lower / (lower - upper), -lower * upper / variance)
        } else {
            let acceptance = match pull > 0.0 {
                true => (pull * lower).exp_m1() / (pull * (lower - upper)).exp_m1(),
                false => 1.0 - (pull * upper).exp_m1() / (pull * (upper - lower)).exp_m1(),
            };
            (acceptance, (acceptance * upper + (1.0 - acceptance) * lower) / drift)
        };
        SprtForecast { acceptance, games: games.max(2.0) }
    }

    /// The mean and standard deviation of one game's score.
    fn game_moments(&self, elo: f64) -> (f64, f64) {
        let limit = self.draw_rate.elo_limit();
        let score = score_from_elo(elo.clamp(-limit, limit));
        (score, (score * (1.0 - score) - self.draw_rate.share() / 4.0).sqrt())
    }
}
