//! Totals of Plyometer's time logs.

use std::collections::BTreeMap;
use std::path::Path;

use plyometer_files::{Error, Line};
use plyometer_timeman::{Record, Stop};

use super::Usage;
use plyometer_stats::ReadError;

/// A prediction is judged only if it rests on this much work. Choosing by time instead would pick
/// out the tiny iterations in which the engine happened to be kept waiting.
const FEWEST_NODES: u64 = 1000;
/// Enough for a plot and a median, in bounded memory.
const KEPT_ITERATIONS: usize = 2000;
const MOST_TARGETS: f64 = 5.0;

/// What one time policy did. Times are totals, in seconds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PolicyUse {
    /// The moves.
    pub moves: u64,
    /// The time that they were meant to take.
    pub target: f64,
    /// The time that they took.
    pub seconds: f64,
    /// The time in root moves whose search was aborted.
    pub wasted: f64,
    /// The mean estimate of the branching factor.
    pub branching_factor: f64,
    /// The moves that ended for each reason.
    pub stops: BTreeMap<Stop, u64>,
    /// The moves that took each number of tenths of their target, up to five targets.
    pub tenths_of_target: BTreeMap<u32, u64>,
    /// The predicted and the real time of an even sample of iterations.
    pub predictions: Vec<(f64, f64)>,
    iterations: u64,
    halvings: u32,
}

impl PolicyUse {
    /// The factor by which half of the predictions missed, either way.
    pub fn median_miss(&self) -> Option<f64> {
        let mut misses: Vec<_> = self
            .predictions
            .iter()
            .map(|(predicted, real)| (real / predicted).ln().abs())
            .collect();
        misses.sort_by(f64::total_cmp);
        misses.get(misses.len() / 2).map(|miss| miss.exp())
    }

    fn add(&mut self, record: &Record) {
        self.moves += 1;
        self.target += record.target;
        self.seconds += record.seconds;
        self.wasted += record.wasted;
        self.branching_factor +=
            (record.branching_factor - self.branching_factor) / self.moves as f64;
        *self.stops.entry(record.stop).or_default() += 1;
        let tenths = 10.0 * (record.seconds / record.target).min(MOST_TARGETS);
        *self.tenths_of_target.entry(tenths.round() as u32).or_default() += 1;
        for (last, iteration) in record.iterations.iter().zip(record.iterations.iter().skip(1)) {
            if let Some(predicted) = iteration.predicted
                && last.nodes >= FEWEST_NODES
            {
                self.sample((predicted, iteration.seconds));
            }
        }
    }

    fn sample(&mut self, times: (f64, f64)) {
        if self.iterations.trailing_zeros() >= self.halvings {
            self.predictions.push(times);
        }
        self.iterations += 1;
        if self.predictions.len() > KEPT_ITERATIONS {
            self.predictions = self.predictions.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
    }
}

impl Usage {
    pub(super) fn read_log(
        &mut self,
        path: &Path,
        lines: impl Iterator<Item = Result<Line, Error>>,
    ) -> Result<(), ReadError> {
        for line in lines {
            let line = line?;
            let Some(text) = line.content() else { continue };
            let record: Record = serde_json::from_str(text).map_err(|error| {
                ReadError::content(path, Some(line.number), format!("not a time record ({error})"))
            })?;
            self.policies.entry(record.policy.name()).or_default().add(&record);
        }
        Ok(())
    }
}
