//! Least squares on the share of problems solved by each time.

use super::{Answer, Attempts, Curve, Fit, MAX_SECONDS};
use crate::numeric::{Z_95, grid_search};
use crate::{Interval, InvalidValue, require};

/// With fewer correct answers than this, the error of the fit cannot be judged.
const MIN_POINTS_FOR_INTERVALS: usize = 5;

/// Points of a curve: times in seconds, each with the share of all attempts solved by then.
#[derive(Clone, Debug, PartialEq)]
pub struct Shares {
    points: Vec<(f64, f64)>,
}

impl Shares {
    /// Checks that times and shares are in range, and that something was solved at two times.
    pub fn new(mut points: Vec<(f64, f64)>) -> Result<Self, InvalidValue> {
        let in_range =
            |(t, p): &(f64, f64)| (0.0..=MAX_SECONDS).contains(t) && (0.0..=1.0).contains(p);
        require(points.iter().all(in_range), InvalidValue::Shares)?;
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut telling = points.iter().filter(|&&(seconds, share)| seconds > 0.0 && share > 0.0);
        let spans_time = telling.next().zip(telling.next_back()).is_some_and(|(a, b)| a.0 < b.0);
        require(spans_time, InvalidValue::TooFewTimes)?;
        Ok(Self { points })
    }

    /// The points, earliest first.
    pub fn points(&self) -> &[(f64, f64)] {
        &self.points
    }

    /// The sum of the squared distances from the points to `curve`.
    pub fn squared_error(&self, curve: Curve) -> f64 {
        self.points.iter().map(|&(seconds, share)| (share - curve.solved_by(seconds)).powi(2)).sum()
    }

    /// The curve with the least squared error.
    pub fn least_squares(&self) -> Curve {
        let mut times = self.points.iter().map(|&(seconds, _)| seconds).filter(|&t| t > 0.0);
        let (first, last) = times.next().zip(times.next_back()).expect("there are two times");
        let range = ((first / 20.0).ln(), (last * 1e7).ln());
        let steps = (2.0 * (range.1 - range.0)).ceil() as u32;
        let closeness = |ln_b: f64| -self.squared_error(self.best_with(ln_b.exp()));
        self.best_with(grid_search(range, steps, 1e-8, closeness).exp())
    }

    fn best_with(&self, b: f64) -> Curve {
        let (mut products, mut squares) = (0.0, 0.0);
        for &(seconds, share) in &self.points {
            let answered = Curve { a: 1.0, b }.solved_by(seconds);
            products += answered * share;
            squares += answered * answered;
        }
        Curve { a: f64::min(1.0, products / squares), b }
    }
}

impl Attempts {
    /// The time of the i-th correct answer with i over all attempts, up to the time limit.
    pub fn shares(&self) -> Result<Shares, InvalidValue> {
        let limit = self.limit().unwrap_or(f64::INFINITY);
        let times = self.times(Answer::Correct).take_while(|&seconds| seconds <= limit);
        Shares::new(times.zip(1..).map(|(t, i)| (t, f64::from(i) / self.total() as f64)).collect())
    }

    /// The curve closest to [`Self::shares`].
    pub fn least_squares(&self) -> Result<Fit, InvalidValue> {
        let shares = self.shares()?;
        let curve = shares.least_squares();
        if shares.points.len() < MIN_POINTS_FOR_INTERVALS {
            return Ok(curve.into());
        }
        let influences = influences(&shares, curve);
        let total = self.total() as f64;
        let interval = |value: f64, most: f64, effect: fn(&[f64; 2]) -> f64| {
            // Attempts without a correct answer have an influence of zero.
            let sum: f64 = influences.iter().map(effect).sum();
            let squares: f64 = influences.iter().map(|influence| effect(influence).powi(2)).sum();
            let factor = (Z_95 * (squares - sum * sum / total).max(0.0).sqrt() / total).exp();
            let high = (value * factor).min(most);
            factor.is_finite().then_some(Interval { low: value / factor, high })
        };
        let expected_seconds = interval(curve.expected_seconds(), f64::INFINITY, |[a, b]| b - a);
        let longest_b = expected_seconds.map_or(f64::INFINITY, |interval| interval.high);
        let (a, b) =
            (interval(curve.a, 1.0, |[a, _]| *a), interval(curve.b, longest_b, |[_, b]| *b));
        Ok(Fit { curve, a, b, expected_seconds })
    }
}

/// How each correct answer moves ln a and ln b, by lifting every point from its own onwards.
///
/// The points are running totals, so their errors are far from independent, and the textbook
/// intervals of a regression would be much too narrow.
fn influences(shares: &Shares, curve: Curve) -> Vec<[f64; 2]> {
    let slopes = |&(seconds, _): &(f64, f64)| {
        let scaled = seconds / curve.b;
        [curve.solved_by(seconds), -curve.a * scaled * (-scaled).exp()]
    };
    let slopes: Vec<[f64; 2]> = shares.points.iter().map(slopes).collect();
    let product = |i: usize, j: usize| slopes.iter().map(|slope| slope[i] * slope[j]).sum::<f64>();
    let (aa, ab, bb) = (product(0, 0), product(0, 1), product(1, 1));
    let determinant = aa * bb - ab * ab;
    let lifted = slopes.iter().rev().scan([0.0; 2], |sum, slope| {
        *sum = [sum[0] + slope[0], sum[1] + slope[1]];
        Some([(bb * sum[0] - ab * sum[1]) / determinant, (aa * sum[1] - ab * sum[0]) / determinant])
    });
    lifted.collect()
}
