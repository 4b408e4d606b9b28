//! Tests the exponential model.
//!
//! In that model, correct and wrong answers each come at a steady rate for as long as the solver
//! thinks. The test cuts time into periods, and asks if a rate for each period fits much better.

use statrs::function::gamma::gamma_ur;

use super::{Answer, Attempts};
use crate::numeric::weighted_ln;

const MAX_PERIODS: usize = 8;
const ANSWERS_PER_PERIOD: usize = 8;
/// Answers of one kind take part only if there are this many a period.
const KIND_PER_PERIOD: usize = 4;
const SIGNIFICANCE: f64 = 0.01;

/// A likelihood-ratio test of the exponential model.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Goodness {
    /// The statistic, which is chi-squared if the model holds.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub degrees_of_freedom: usize,
    /// The chance of so poor a fit if the model holds.
    pub p_value: f64,
    /// Whether that chance is under 1%.
    pub rejected: bool,
}

impl Attempts {
    /// Tests the model, unless there are too few answers or too few different times.
    pub fn goodness(&self) -> Option<Goodness> {
        let edges = self.period_edges();
        let periods = edges.len() - 1;
        let is_common = |&answer: &Answer| self.count(answer) >= KIND_PER_PERIOD * periods;
        let kinds: Vec<_> =
            [Answer::Correct, Answer::Wrong].into_iter().filter(is_common).collect();
        let degrees_of_freedom = kinds.len() * (periods - 1);
        if degrees_of_freedom == 0 {
            return None;
        }
        let mut statistic = 0.0;
        for period in edges.windows(2) {
            let (start, end) = (period[0], period[1]);
            let thinking: f64 =
                self.sorted.iter().map(|a| a.seconds.clamp(start, end) - start).sum();
            for &kind in &kinds {
                let seen = self.times(kind).filter(|t| (start..end).contains(t)).count() as f64;
                let expected = self.count(kind) as f64 * thinking / self.total_seconds();
                statistic += 2.0 * weighted_ln(seen, seen / expected);
            }
        }
        let p_value =
            gamma_ur(degrees_of_freedom as f64 / 2.0, (statistic / 2.0).clamp(1e-12, 1e12));
        Some(Goodness { statistic, degrees_of_freedom, p_value, rejected: p_value < SIGNIFICANCE })
    }

    /// Periods hold about equally many answers. Edges fall midway between times, so that times
    /// rounded to whole seconds are not mistaken for a poor fit.
    fn period_edges(&self) -> Vec<f64> {
        let answered = self.sorted.iter().filter(|attempt| attempt.answer != Answer::Timeout);
        let times: Vec<f64> = answered.map(|attempt| attempt.seconds).collect();
        let periods = (times.len() / ANSWERS_PER_PERIOD)
            .min(self.count(Answer::Correct) / KIND_PER_PERIOD)
            .min(MAX_PERIODS);
        let inner = (1..periods).filter_map(|period| {
            let last = times[period * times.len() / periods - 1];
            times.get(times.partition_point(|&time| time <= last)).map(|next| (last + next) / 2.0)
        });
        let mut edges: Vec<f64> = [0.0].into_iter().chain(inner).chain([f64::INFINITY]).collect();
        edges.dedup();
        edges
    }
}
