//! Learns the prior from past tests.
//!
//! The measured Elo of a test is the patch's worth plus noise, so the results are more spread out
//! than the patches. This finds the prior that makes the results likeliest with that noise added.

use std::f64::consts::{LN_2, LN_10};
use std::path::Path;

use crate::numeric::{
    SIGNIFICANT, Z_95, bisect, grid_search, ln_normal_cdf, ln_normal_density, nelder_mead,
};
use crate::sheet::{self, Column, numbers};
use crate::{
    Imported, Interval, InvalidValue, ReadError, SkewNormal, Trinomial, elo_from_score, require,
};

const COLUMNS: [Column; 3] = [
    &["wins", "win", "won", "w"],
    &["losses", "loss", "lost", "l"],
    &["draws", "draw", "drawn", "d"],
];
const MIN_TESTS: usize = 5;
/// Noisy results cannot tell any greater skew from this one.
const MAX_SKEW: f64 = 10.0;

/// Reads a CSV file with the columns `wins`, `losses` and `draws`, a test a row.
pub fn read_history(path: &Path) -> Result<Imported<Trinomial>, ReadError> {
    let Imported { rows, skipped_lines } = sheet::read(path, &[COLUMNS])?.content;
    let read_row = |row: &sheet::Row<3>| {
        let count = |column: usize| {
            let (name, cell) = (COLUMNS[column][0], &row.cells[column]);
            numbers::count(cell).filter(|&count| count <= Trinomial::MAX_COUNT).ok_or_else(|| {
                let cause = format!("{name} is {cell:?}, not a whole number from 0 to a billion");
                ReadError::content(path, Some(row.line), cause)
            })
        };
        Ok(Trinomial { wins: count(0)?, losses: count(1)?, draws: count(2)? })
    };
    let rows = rows.iter().map(read_row).collect::<Result<_, ReadError>>()?;
    Ok(Imported { rows, skipped_lines })
}

/// A test's Elo, and the variance of its noise.
struct Measurement {
    elo: f64,
    variance: f64,
}

impl Measurement {
    /// Half a win and half a loss are added, so that even a whitewash has a finite Elo and error.
    fn new(games: Trinomial) -> Option<Self> {
        let total = games.total() as f64 + 1.0;
        let drawn = games.draws as f64 / total;
        let score = (games.wins as f64 + 0.5) / total + drawn / 2.0;
        let elo_per_score = 400.0 / LN_10 / (score * (1.0 - score));
        let variance = (score * (1.0 - score) - drawn / 4.0) / total * elo_per_score.powi(2);
        elo_from_score(score).filter(|_| games.total() > 0).map(|elo| Self { elo, variance })
    }
}

/// The prior that best explains an author's past tests.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FittedPrior {
    /// The number of tests that had any games.
    pub tests: usize,
    /// The best normal prior.
    pub normal: SkewNormal,
    /// The interval of its mean.
    pub mean: Interval,
    /// The interval of its standard deviation.
    pub deviation: Interval,
    /// The best skew-normal prior, if it explains the tests significantly better.
    pub skewed: Option<SkewNormal>,
    /// The standard deviation of the measured Elo, noise included.
    pub measured_deviation: f64,
}

impl FittedPrior {
    /// Fits at least five tests. Parameters are rounded to two decimals.
    pub fn new(history: &[Trinomial]) -> Result<Self, InvalidValue> {
        let tests: Vec<_> = history.iter().copied().filter_map(Measurement::new).collect();
        require(tests.len() >= MIN_TESTS, InvalidValue::TooFewTests)?;

        let ln_scales = (SkewNormal::MIN_SCALE.ln(), SkewNormal::MAX_SCALE.ln());
        let fit_of_scale = |ln_scale: f64| {
            let scale = ln_scale.exp();
            log_likelihood(&tests, weighted_mean(&tests, scale).0, scale, 0.0)
        };
        let ln_scale = grid_search(ln_scales, 24, 1e-4, fit_of_scale);
        let (scale, best) = (ln_scale.exp(), fit_of_scale(ln_scale));
        let (mean, mean_error) = weighted_mean(&tests, scale);
        let reach = |end| bisect(ln_scale, end, |x| fit_of_scale(x) > best - SIGNIFICANT).exp();

        let (skewed, skewed_fit) = best_skewed(&tests, mean, scale);
        let count = tests.len() as f64;
        let average = tests.iter().map(|test| test.elo).sum::<f64>() / count;
        let squares = tests.iter().map(|test| (test.elo - average).powi(2)).sum::<f64>();
        Ok(Self {
            tests: tests.len(),
            normal: rounded([mean, scale, 0.0])?,
            mean: Interval { low: mean - Z_95 * mean_error, high: mean + Z_95 * mean_error },
            deviation: Interval { low: reach(ln_scales.0), high: reach(ln_scales.1) },
            skewed: rounded(skewed).ok().filter(|_| skewed_fit > best + SIGNIFICANT),
            measured_deviation: (squares / (count - 1.0)).sqrt(),
        })
    }

    /// The prior to plan with: the skewed one if there is evidence for it.
    pub fn prior(&self) -> SkewNormal {
        self.skewed.unwrap_or(self.normal)
    }
}

fn rounded(parameters: [f64; 3]) -> Result<SkewNormal, InvalidValue> {
    // Adding zero turns -0 into 0.
    let [location, scale, skew] = parameters.map(|x| (x * 100.0).round() / 100.0 + 0.0);
    SkewNormal::new(location, scale, skew)
}

/// The likeliest mean of a normal prior with this deviation, and its standard error.
fn weighted_mean(tests: &[Measurement], deviation: f64) -> (f64, f64) {
    let weight = |test: &Measurement| 1.0 / (test.variance + deviation * deviation);
    let total: f64 = tests.iter().map(weight).sum();
    (tests.iter().map(|test| weight(test) * test.elo).sum::<f64>() / total, total.powf(-0.5))
}

/// A skew-normal variable plus normal noise is skew-normal again, wider and less skewed.
fn log_likelihood(tests: &[Measurement], location: f64, scale: f64, skew: f64) -> f64 {
    let of_test = |test: &Measurement| {
        let width = (scale * scale + test.variance).sqrt();
        let z = (test.elo - location) / width;
        let lean = skew * scale / (scale * scale + (1.0 + skew * skew) * test.variance).sqrt();
        ln_normal_density(z) + LN_2 + ln_normal_cdf(lean * z) - width.ln()
    };
    tests.iter().map(of_test).sum()
}

/// Searches by mean and deviation, which hardly move with the skew, unlike location and scale.
fn best_skewed(tests: &[Measurement], mean: f64, deviation: f64) -> ([f64; 3], f64) {
    let parameters = |[mean, ln_deviation, skew]: [f64; 3]| {
        let skew = skew.clamp(-MAX_SKEW, MAX_SKEW);
        let shift = SkewNormal::standard_mean(skew);
        let scale = ln_deviation.exp() / (1.0 - shift * shift).sqrt();
        [mean - scale * shift, scale, skew]
    };
    let [left, right] = [-2.0, 2.0].map(|skew| {
        nelder_mead([mean, deviation.ln(), skew], [0.2 * deviation, 0.2, 0.5 * skew], |point| {
            let [location, scale, skew] = parameters(point);
            log_likelihood(tests, location, scale, skew)
        })
    });
    let (point, fit) = if left.1 >= right.1 { left } else { right };
    (parameters(point), fit)
}
