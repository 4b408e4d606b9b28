//! What an SPRT will do, treating its log-likelihood ratio as Brownian motion that is looked at
//! after each pair of games.

use std::f64::consts::FRAC_PI_2;

use super::{Planner, Yield};
use crate::elo::NELO_SCALE;
use crate::numeric::{bisect, gauss_legendre, panels};
use crate::{Decision, EloModel, Score, Sprt, score_from_elo};

/// A walk with small normal steps ends this many of their deviations beyond a bound, on average.
/// It is −ζ(½)/√(2π), and moving the bounds out by it is Siegmund's correction.
const OVERSHOOT: f64 = 0.5826;

/// Until games show otherwise, one's score is taken to have this variance, as with 60% draws.
const USUAL_VARIANCE: f64 = 0.1;
/// How many games that guess is worth.
const GUESS_WEIGHT: f64 = 10.0;

/// What to expect of an SPRT.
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
        let (t0, t1) = standardised_hypotheses(sprt, deviation);
        let drift = (t1 - t0) * ((score - 0.5) / deviation - (t0 + t1) / 2.0);
        first_passage(sprt, 0.0, drift, (t1 - t0).powi(2))
    }

    /// The mean and standard deviation of one game's score.
    fn game_moments(&self, elo: f64) -> (f64, f64) {
        let limit = self.draw_rate.elo_limit();
        let score = score_from_elo(elo.clamp(-limit, limit));
        (score, (score * (1.0 - score) - self.draw_rate.share() / 4.0).sqrt())
    }
}

impl Sprt {
    /// What to expect of the rest of a test that stands at `score`, unless it is decided. This
    /// averages over the strengths that the games leave open, starting from a Cauchy distribution
    /// that is centred between the hypotheses and has their distance as its scale.
    pub fn outlook(self, score: Score) -> Option<SprtForecast> {
        let (llr, sample) = (self.llr(score), score.sample());
        if self.decide(llr) != Decision::Continue {
            return None;
        }
        let games = sample.total() * sample.games_per_trial();
        let seen =
            if games > 0.0 { sample.central_moment(2) * sample.games_per_trial() } else { 0.0 };
        let variance = (games * seen + GUESS_WEIGHT * USUAL_VARIANCE) / (games + GUESS_WEIGHT);
        let (t0, t1) = standardised_hypotheses(self, variance.sqrt());
        let step = (t1 - t0).powi(2);

        // The tangent of a uniform angle has the Cauchy distribution.
        let ln_likelihood = |lead: f64| lead * (llr - games * step * lead / 2.0);
        let angles = panels((-FRAC_PI_2, FRAC_PI_2), 32, &[]).into_iter().flat_map(gauss_legendre);
        let leads: Vec<_> = angles.map(|(angle, weight)| (angle.tan(), weight)).collect();
        let best = leads.iter().map(|&(lead, _)| ln_likelihood(lead)).fold(f64::MIN, f64::max);
        let (mut total, mut acceptance, mut games_left) = (0.0, 0.0, 0.0);
        for (lead, weight) in leads {
            let mass = weight * (ln_likelihood(lead) - best).exp();
            let forecast = first_passage(self, llr, step * lead, step);
            total += mass;
            acceptance += mass * forecast.acceptance;
            games_left += mass * forecast.games;
        }
        Some(SprtForecast { acceptance: acceptance / total, games: games_left / total })
    }
}

/// How far each hypothesis lies from an even score, in deviations of one game.
fn standardised_hypotheses(sprt: Sprt, deviation: f64) -> (f64, f64) {
    let standardised = |hypothesis: f64| match sprt.model() {
        EloModel::Logistic => (score_from_elo(hypothesis) - 0.5) / deviation,
        EloModel::Normalized => hypothesis / NELO_SCALE,
    };
    (standardised(sprt.hypotheses().0), standardised(sprt.hypotheses().1))
}

/// Where and when a ratio that starts at `llr` ends, given its drift and variance in each game.
fn first_passage(sprt: Sprt, llr: f64, drift: f64, variance: f64) -> SprtForecast {
    let overshoot = OVERSHOOT * (2.0 * variance).sqrt();
    let (lower, upper) = (sprt.bounds().0 - overshoot - llr, sprt.bounds().1 + overshoot - llr);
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
