//! The distribution of results that best explains a sample, given the difference in strength.

use crate::counts::Sample;
use crate::elo::NELO_SCALE;
use crate::{EloModel, score_from_elo};

/// Stands in for a count of zero, so that every difference in strength stays possible.
const EMPTY_CELL: f64 = 0.001;
const MAX_ROUNDS: u32 = 100;
const SETTLED: f64 = 1e-9;

/// The log-likelihood of `sample` under its likeliest distribution at `elo`, less its maximum.
pub fn profile_log_likelihood(sample: Sample, model: EloModel, elo: f64) -> f64 {
    let counts = sample.reweighted(|_, count| count.max(EMPTY_CELL));
    let total = counts.total();
    let observed = counts.reweighted(|_, count| count / total);
    let likeliest = match model {
        EloModel::Logistic => {
            let expected = score_from_elo(elo);
            constrain(&observed, |score| score - expected)
        }
        EloModel::Normalized => with_normalized_elo(&observed, elo),
    };
    let cells = observed.cells().zip(likeliest.cells());
    total * cells.map(|((_, seen), (_, chance))| seen * (chance / seen).ln()).sum::<f64>()
}

/// The constraint depends on the distribution's own deviation, so this iterates to a fixed point.
fn with_normalized_elo(observed: &Sample, elo: f64) -> Sample {
    let t = elo * observed.games_per_trial().sqrt() / NELO_SCALE;
    let mut current = observed.reweighted(|_, _| 1.0);
    for _ in 0..MAX_ROUNDS {
        let (mean, deviation) = (current.mean(), current.central_moment(2).sqrt());
        let next = constrain(observed, |score| {
            score - 0.5 - t * (deviation + (score - mean).powi(2) / deviation) / 2.0
        });
        let settled = next.cells().zip(current.cells()).all(|(a, b)| (a.1 - b.1).abs() < SETTLED);
        current = next;
        if settled {
            break;
        }
    }
    current
}

/// The likeliest distribution under which `excess` of the score averages zero.
fn constrain(observed: &Sample, excess: impl Fn(f64) -> f64) -> Sample {
    let excesses = observed.reweighted(|score, _| excess(score));
    let (least, most) = excesses
        .cells()
        .fold((0.0, 0.0), |(least, most), (_, excess)| (excess.min(least), excess.max(most)));
    // The balance falls steadily between two poles. Newton's steps are kept inside a bracket.
    let (mut low, mut high) = (-1.0 / most, -1.0 / least);
    let mut multiplier = 0.0;
    for _ in 0..200 {
        let (mut balance, mut steepness) = (0.0, 0.0);
        for ((_, frequency), (_, excess)) in observed.cells().zip(excesses.cells()) {
            let term = excess / (1.0 + multiplier * excess);
            balance += frequency * term;
            steepness += frequency * term * term;
        }
        if balance > 0.0 {
            low = multiplier
        } else {
            high = multiplier
        }
        let newton = multiplier + balance / steepness;
        let next = if low < newton && newton < high { newton } else { (low + high) / 2.0 };
        if balance.abs() < 1e-16 || newton == multiplier || next == low || next == high {
            break;
        }
        multiplier = next;
    }
    observed.reweighted(|score, frequency| frequency / (1.0 + multiplier * excess(score)))
}
