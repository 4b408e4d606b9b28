//! Censored maximum likelihood: a timeout says only that the answer would have taken longer.

use super::{Answer, Attempts, Curve, Fit};
use crate::Interval;
use crate::numeric::{
    SIGNIFICANT, Z_95, bisect, ln_normal_cdf, ln_normal_density, nelder_mead, normal_cdf,
};

/// The spread of the logarithm of time is kept within these, for data that cannot settle it.
const SIGMAS: (f64, f64) = (0.01, 30.0);

/// A solver whose answer times are log-normal, as when problems differ widely in difficulty.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct LogNormal {
    /// The accuracy.
    pub a: f64,
    /// The median seconds to an answer.
    pub median: f64,
    /// The standard deviation of the natural logarithm of the time.
    pub sigma: f64,
    /// By how much this beats the exponential curve on Akaike's criterion. Over 10 is decisive.
    pub aic_advantage: f64,
}

impl LogNormal {
    /// The chance of a correct first answer within `seconds`.
    pub fn solved_by(self, seconds: f64) -> f64 {
        self.a * normal_cdf((seconds / self.median).ln() / self.sigma)
    }
}

impl Attempts {
    /// The likeliest curve: a is correct answers over answers, and b all time over answers.
    pub fn maximum_likelihood(&self) -> Fit {
        let (correct, answers) = (self.count(Answer::Correct) as f64, self.answers() as f64);
        let seconds = self.total_seconds();
        Fit {
            curve: Curve { a: correct / answers, b: seconds / answers },
            a: Some(wilson_interval(correct, answers)),
            b: Some(mean_time_interval(seconds, answers)),
            expected_seconds: Some(mean_time_interval(seconds, correct)),
        }
    }

    /// The likeliest log-normal curve, unless there are too few different times to fit one.
    pub fn log_normal(&self) -> Option<LogNormal> {
        let answered = self.sorted.iter().filter(|attempt| attempt.answer != Answer::Timeout);
        let mut times: Vec<f64> = answered.map(|a| a.seconds).filter(|&t| t > 0.0).collect();
        times.dedup();
        let (&[resolution, _, _, ..], Some(middle)) = (&times[..], times.get(times.len() / 2))
        else {
            return None;
        };
        let sigma_of = |ln_sigma: f64| ln_sigma.exp().clamp(SIGMAS.0, SIGMAS.1);
        let ([centre, ln_sigma], fit) =
            nelder_mead([middle.ln(), 0.0], [1.0, 0.5], |[centre, ln_sigma]| {
                let sigma = sigma_of(ln_sigma);
                let z = |seconds: f64| (seconds.ln() - centre) / sigma;
                let ln_density = |seconds| ln_normal_density(z(seconds)) - (sigma * seconds).ln();
                self.log_likelihood(ln_normal_cdf(z(resolution)), ln_density, |t| {
                    ln_normal_cdf(-z(t))
                })
            });
        let Curve { a, b } = self.maximum_likelihood().curve;
        let instant = (-(-resolution / b).exp_m1()).ln();
        let exponential_fit = self.log_likelihood(instant, |t| -t / b - b.ln(), |t| -t / b);
        let aic_advantage = 2.0 * (fit - exponential_fit - 1.0);
        Some(LogNormal { a, median: centre.exp(), sigma: sigma_of(ln_sigma), aic_advantage })
    }

    /// An answer at time zero came too fast to measure, and counts as `ln_instant`.
    fn log_likelihood(
        &self,
        ln_instant: f64,
        ln_density: impl Fn(f64) -> f64,
        ln_survival: impl Fn(f64) -> f64,
    ) -> f64 {
        let terms = self.sorted.iter().map(|attempt| match (attempt.answer, attempt.seconds) {
            (Answer::Timeout, seconds) => ln_survival(seconds),
            (_, 0.0) => ln_instant,
            (_, seconds) => ln_density(seconds),
        });
        terms.sum()
    }
}

fn wilson_interval(successes: f64, trials: f64) -> Interval {
    let padding = Z_95 * Z_95;
    let centre = (successes + padding / 2.0) / (trials + padding);
    let spread = successes * (trials - successes) / trials + padding / 4.0;
    let half = Z_95 * spread.sqrt() / (trials + padding);
    Interval { low: centre - half, high: if successes < trials { centre + half } else { 1.0 } }
}

/// The mean times between events that are not significantly less likely than the best.
fn mean_time_interval(seconds: f64, events: f64) -> Interval {
    let is_plausible = |factor: f64| events * (factor - 1.0 - factor.ln()) < SIGNIFICANT;
    let mean_at = |end| seconds / events / bisect(1.0, end, is_plausible);
    Interval { low: mean_at(100.0), high: mean_at(0.0) }
}
