//! Adds up rounds. No square of a count is ever formed, since in a deep tree it would overflow.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::round::Finding;
use super::{Distribution, Estimate, Warning};

/// With fewer effective cells than this, the error bar is itself too uncertain to trust.
const TRUSTED_CELLS: f64 = 20.0;
/// Beyond this many degrees of freedom, Student's t is normal to three places.
const NORMAL_FREEDOM: f64 = 5000.0;

/// A result is scaled by a power of ten only beyond this.
const LARGEST_PLAIN_EXPONENT: f64 = 300.0;

/// `value` in units that are ten to these `powers` times as large.
pub fn shifted(value: f64, powers: u32) -> f64 {
    value / ten_to(powers)
}

/// The same on every platform, unlike `powi`.
fn ten_to(power: u32) -> f64 {
    (0..power.min(f64::MAX_10_EXP as u32 + 1)).fold(1.0, |product, _| product * 10.0)
}

/// Sums of powers of the cells' errors, in units of the largest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Errors {
    largest: f64,
    squares: f64,
    fourth_powers: f64,
}

impl Errors {
    fn of(error: f64) -> Self {
        Self { largest: error, squares: 1.0, fourth_powers: 1.0 }
    }

    fn scaled(self, factor: f64) -> Self {
        Self { largest: self.largest * factor, ..self }
    }

    fn join(self, other: Self) -> Self {
        let (large, small) =
            if self.largest < other.largest { (other, self) } else { (self, other) };
        let ratio = if small.largest > 0.0 { (small.largest / large.largest).powi(2) } else { 0.0 };
        Self {
            largest: large.largest,
            squares: large.squares + small.squares * ratio,
            fourth_powers: large.fourth_powers + small.fourth_powers * ratio * ratio,
        }
    }

    fn std_error(self) -> f64 {
        self.largest * self.squares.sqrt()
    }

    /// How many equal errors would carry the variance as evenly as these do.
    fn effective_cells(self) -> f64 {
        if self.largest > 0.0 { self.squares * self.squares / self.fourth_powers } else { 0.0 }
    }
}

/// One round, or the weighted mean of several. A state file has one of these for each round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// Fixed before the round by its planned size. Weights that depend on the outcome, such as
    /// inverse variances, would favour rounds that missed the largest subtrees.
    weight: f64,
    value: f64,
    errors: Errors,
    /// Those two are in units of ten to this.
    #[serde(default, skip_serializing_if = "is_zero")]
    exponent: u32,
    cells: u64,
    pub rounds: u64,
    pub samples: u64,
    pub nodes: u64,
    pub time: Duration,
}

fn is_zero(exponent: &u32) -> bool {
    *exponent == 0
}

impl Tally {
    pub fn of_round(findings: &[Finding], weight: f64) -> Self {
        let exponent = findings.iter().map(|finding| finding.exponent).max().unwrap_or(0);
        let unit = |finding: &Finding| shifted(1.0, exponent - finding.exponent);
        let errors = findings.iter().map(|finding| Errors::of(finding.error() * unit(finding)));
        Self {
            weight,
            value: findings.iter().map(|finding| finding.mean() * unit(finding)).sum(),
            errors: errors.fold(Errors::default(), Errors::join),
            exponent,
            cells: findings.len() as u64,
            rounds: 1,
            samples: findings.iter().map(|finding| finding.walks).sum(),
            nodes: findings.iter().map(|finding| finding.nodes).sum(),
            time: Duration::ZERO,
        }
    }

    pub fn join(self, other: Self) -> Self {
        let (weight, exponent) = (self.weight + other.weight, self.exponent.max(other.exponent));
        let share = if other.weight > 0.0 { other.weight / weight } else { 0.0 };
        let ours = shifted(1.0 - share, exponent - self.exponent);
        let theirs = shifted(share, exponent - other.exponent);
        Self {
            weight,
            value: self.value * ours + other.value * theirs,
            errors: self.errors.scaled(ours).join(other.errors.scaled(theirs)),
            exponent,
            cells: self.cells.saturating_add(other.cells),
            rounds: self.rounds.saturating_add(other.rounds),
            samples: self.samples.saturating_add(other.samples),
            nodes: self.nodes.saturating_add(other.nodes),
            time: self.time.saturating_add(other.time),
        }
    }

    pub fn relative_error(&self) -> f64 {
        self.errors.std_error() / self.value
    }

    pub fn warning(&self) -> Option<Warning> {
        if self.errors.effective_cells() >= TRUSTED_CELLS {
            None
        } else if self.value == 0.0 {
            Some(Warning::NoLeafFound)
        } else if self.cells as f64 <= 8.0 * TRUSTED_CELLS {
            Some(Warning::FewSamples)
        } else if self.errors.largest == 0.0 {
            Some(Warning::NoVariation)
        } else {
            Some(Warning::HeavyTail)
        }
    }

    pub fn estimate(&self) -> Estimate {
        // Satterthwaite's rule. The fourth power of a normal error averages 3 variances squared.
        let freedom = (3.0 * self.errors.effective_cells()).min(self.cells as f64);
        let student = StudentsT::new(0.0, 1.0, freedom.clamp(1.0, NORMAL_FREEDOM));
        let fits = self.value.log10() + f64::from(self.exponent) < LARGEST_PLAIN_EXPONENT;
        let (unit, exponent) = match fits && self.value > 0.0 {
            true => (ten_to(self.exponent), 0),
            false => (1.0, if fits { 0 } else { self.exponent }),
        };
        let (value, std_error) = (self.value * unit, self.errors.std_error() * unit);
        let margin =
            student.map_or(f64::INFINITY, |student| student.inverse_cdf(0.975)) * std_error;
        Estimate {
            value,
            std_error,
            low: (value - margin).max(0.0),
            high: value + margin,
            exponent,
            exact: None,
            samples: self.samples,
            nodes: self.nodes,
            time: self.time,
            warning: self.warning(),
            complete: false,
            missed_precision: None,
            distribution: Distribution::default(),
            divide: Vec::new(),
        }
    }
}

/// The tally of the whole tree and, if it is divided, of each first move.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tallies {
    #[serde(flatten)]
    pub whole: Tally,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Tally>,
}

impl Tallies {
    pub fn join(mut self, other: &Self) -> Self {
        self.moves.resize(self.moves.len().max(other.moves.len()), Tally::default());
        self.moves.iter_mut().zip(&other.moves).for_each(|(sum, tally)| *sum = sum.join(*tally));
        Self { whole: self.whole.join(other.whole), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round(halves: &[[f64; 2]], weight: f64) -> Tally {
        let finding = |&halves| Finding { halves, deviation: 0.0, exponent: 0, walks: 2, nodes: 0 };
        Tally::of_round(&halves.iter().map(finding).collect::<Vec<_>>(), weight)
    }

    #[test]
    fn rounds_join_by_their_weights_even_where_squares_overflow() {
        let unit = 1e200;
        let first = round(&[[10.0 * unit, 4.0 * unit], [unit, 9.0 * unit]], 3.0);
        let second = round(&[[0.0, 40.0 * unit]], 1.0);
        let joined = Tally::default().join(first).join(second).estimate();
        assert!((joined.value / unit - (0.75 * 12.0 + 0.25 * 20.0)).abs() < 1e-12);
        assert!((joined.std_error / unit - f64::hypot(0.75 * 5.0, 0.25 * 20.0)).abs() < 1e-12);
    }

    #[test]
    fn cells_and_rounds_join_across_exponents() {
        let cell =
            |halves, exponent| Finding { halves, deviation: 0.0, exponent, walks: 2, nodes: 0 };
        for (base, unit, exponent) in [(0, 1e200, 0), (300, 1e100, 400)] {
            let cells = [cell([1e200, 7e200], base), cell([2e100, 10e100], base + 100)];
            let second = Tally::of_round(&[cell([20e200; 2], base)], 1.0);
            let joined = second.join(Tally::of_round(&cells, 1.0)).estimate();
            assert_eq!(joined.exponent, exponent);
            assert!((joined.value / unit - 15.0).abs() < 1e-12, "{joined}");
            assert!((joined.std_error / unit - 2.5).abs() < 1e-12, "{joined}");
        }
    }

    #[test]
    fn one_huge_sample_among_many_raises_the_warning() {
        let mut halves = vec![[1.0, 2.0]; 500];
        assert_eq!(round(&halves, 1.0).warning(), None);
        halves[7][0] = 50.0;
        assert_eq!(round(&halves, 1.0).warning(), Some(Warning::HeavyTail));
    }
}
