//! Sizes the rounds. Large rounds are the most efficient, small ones give an answer early and lose
//! little to an interruption, so rounds grow.

use std::time::Duration;

use super::tally::Tally;
use super::{Limits, Method, Settings};

/// Each round is about this many times the last, until the largest size is reached.
const GROWTH: u64 = 8;
/// The plies walked in a first round that only measures the speed: some milliseconds.
const PROBE_PLIES: u64 = 1 << 13;
/// The walks of a first round that only measures the variance.
const PROBE_WALKS: u64 = 1 << 14;
/// A run with a known budget starts with at most this many walks.
const FIRST_WALKS: u64 = 1 << 16;
/// The plies walked in the largest round: an eighth of the run so far, but within these bounds.
const LARGEST_PLIES: (u64, u64) = (1 << 27, 1 << 31);
/// A model learns from this many times the square root of the walks that it will guide.
const PRACTICE: u64 = 100;
/// The most plies that a model learns from. More would add little.
const MOST_PRACTICE_PLIES: u64 = 1 << 25;
/// The share of a time limit that is not worth another round.
const TIME_SLACK: f64 = 0.05;
/// How many more samples to take than a precision seems to need, to spare one more round.
const PRECISION_MARGIN: f64 = 1.05;

/// The size of the next round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub walks: u64,
    /// The walks that whatever is prepared for this round can expect to serve.
    pub horizon: u64,
    /// The walks that a model may take to learn from.
    pub practice: u64,
    /// Whether the round should use up the time that is left, and no more.
    pub is_paced: bool,
}

pub struct Schedule {
    limits: Limits,
    depth: u64,
    threads: u64,
    fits_a_model: bool,
}

impl Schedule {
    pub fn new(
        Settings { limits: job, shard, threads, design, .. }: &Settings,
        depth: u32,
    ) -> Self {
        let limits = Limits {
            time: job.time,
            samples: job.samples.map(|samples| shard.share_of(samples)),
            precision: job.precision.map(|precision| precision * f64::from(shard.count()).sqrt()),
        };
        let fits_a_model = design.method == Method::Guided;
        Self { limits, depth: depth.max(1).into(), threads: threads.get() as u64, fits_a_model }
    }

    /// The precision that this shard needs.
    pub fn precision(&self) -> Option<f64> {
        self.limits.precision
    }

    /// The round to follow those that are `done`, if any. `speed` is the walks a second of this
    /// process's last round.
    pub fn next(&self, done: &Tally, speed: Option<f64>) -> Option<Plan> {
        let by_samples = self.limits.samples.map(|samples| samples.saturating_sub(done.samples));
        let by_precision = self.limits.precision.map(|goal| walks_to_reach(goal, done));
        let by_time = self.limits.time.map(|time| self.walks_within(time, done, speed));
        let left = [by_samples, by_precision, by_time].into_iter().flatten().min();
        if done.rounds > 0 && left == Some(0) {
            return None;
        }

        let (least, most) = (LARGEST_PLIES.0 / self.depth, LARGEST_PLIES.1 / self.depth);
        let largest = (done.samples / 8).clamp(least, most);
        let full = left.filter(|&left| left < largest + largest / 2).unwrap_or(largest);
        let first = if left.is_some() { FIRST_WALKS } else { PROBE_WALKS };
        let bound = match (by_time, speed) {
            (Some(_), Some(_)) => done.samples.saturating_mul(4 * GROWTH),
            _ => done.samples.saturating_mul(2 * GROWTH).max(first),
        };
        let mut walks = full;
        while walks > bound.max(GROWTH) {
            walks /= GROWTH;
        }
        let whole_run =
            left.map_or(done.samples.saturating_mul(2), |left| left.saturating_add(done.samples));
        // A paced round may stretch by half, which must not break a limit on samples.
        let has_room = by_samples.is_none_or(|samples| samples / 2 > walks);
        // A model of its own would cost the last small round more than its walks. A precision's
        // needs are not known that early.
        let shares_model = self.fits_a_model && by_precision.is_none() && walks >= full / GROWTH;
        let horizon = if walks == full || shares_model { whole_run.max(walks) } else { walks };
        // Half of a fit runs on one thread, which a time limit must allow for.
        let slowness = if by_time.is_some() { self.threads + 1 } else { 2 };
        let practice = 2 * (horizon / 4).min(PRACTICE * horizon.isqrt()) / slowness;
        Some(Plan {
            walks: walks.max(2),
            horizon,
            practice: practice.min(MOST_PRACTICE_PLIES / self.depth),
            is_paced: speed.is_some() && by_time == Some(walks) && has_room,
        })
    }

    fn walks_within(&self, limit: Duration, done: &Tally, speed: Option<f64>) -> u64 {
        let seconds = limit.saturating_sub(done.time).as_secs_f64();
        match speed {
            _ if done.rounds > 0 && seconds <= TIME_SLACK * limit.as_secs_f64().min(20.0) => 0,
            Some(speed) => (seconds * speed) as u64,
            None => PROBE_PLIES / self.depth,
        }
    }
}

fn walks_to_reach(goal: f64, done: &Tally) -> u64 {
    use super::Warning::{NoLeafFound, NoVariation};
    match done.warning() {
        // Samples that never differ have no precision to improve, so the run must end somewhere.
        Some(NoLeafFound | NoVariation) if done.samples >= 64 * PROBE_WALKS => 0,
        None if done.relative_error() <= goal => 0,
        warning => {
            let shortfall = (done.relative_error() / goal).powi(2) * PRECISION_MARGIN - 1.0;
            // An error bar that is in doubt is believed only when it is well within the goal.
            if warning.is_some()
                && done.relative_error() < goal / 4.0
                && done.samples >= PROBE_WALKS
            {
                return 0;
            }
            let least = if warning.is_some() { done.samples } else { done.samples / 32 };
            ((done.samples as f64 * shortfall) as u64).max(least).max(PROBE_WALKS)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_two_guided_rounds_share_their_steering() {
        for (method, horizon) in [(Method::Guided, 400_000), (Method::Stratified, 50_000)] {
            let limits = Limits { samples: Some(400_000), ..Limits::default() };
            let settings = Settings { design: method.into(), limits, ..Settings::default() };
            let first = Schedule::new(&settings, 15).next(&Tally::default(), None).unwrap();
            assert_eq!((first.walks, first.horizon), (50_000, horizon));
        }
    }
}
