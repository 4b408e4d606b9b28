//! Which of two programs runs its `bench` faster, with an interval that noise cannot fool.
//!
//! The programs take turns on one core in the order A B, B A, so that drift and whatever one run
//! leaves for the next fall on both alike. Each pair gives one ratio.

mod bench;
mod output;
mod ratio;

use std::io;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use bench::{Bench, Run};
pub use ratio::Ratio;

use crate::engine::last_words;
use crate::{CommandLine, Fault};

/// The fewest pairs that give an interval.
const MIN_PAIRS: usize = 2;
/// With fewer pairs, an interval that looks narrow is too often narrow by luck.
const MIN_PAIRS_FOR_PRECISION: usize = 20;

/// How to compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// No pair of runs begins that would end after this time, beyond the first two.
    pub time: Duration,
    /// The half-width of the interval that is narrow enough, as a fraction of the ratio.
    pub precision: f64,
    /// The longest that one bench may take.
    pub timeout: Duration,
    /// The processor to pin both programs to.
    pub processor: Option<usize>,
}

impl Default for Settings {
    /// Two minutes or half a percent, ten minutes a bench, and no pinning.
    fn default() -> Self {
        let (time, timeout) = (Duration::from_secs(120), Duration::from_secs(600));
        Self { time, precision: 0.005, timeout, processor: None }
    }
}

/// Why there is no comparison.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpeedError {
    /// The operating system would not run a program.
    #[error("cannot start `{0}`: {1}")]
    Spawn(CommandLine, io::Error),
    /// A bench crashed, hung or flooded. The text is the end of its stderr.
    #[error("`{}` {}{}", .0, .1, last_words(.2))]
    Fault(CommandLine, Fault, String),
    /// A program gave no node count. The text is the end of its output.
    #[error("`{}` prints no node count such as `123 nodes 456 nps`{}", .0, ending(.1))]
    NoCount(CommandLine, String),
    /// The stop flag was raised before there was an interval.
    #[error("stopped before two pairs of runs were done")]
    Stopped,
}

fn ending(output: &str) -> String {
    if output.is_empty() { String::new() } else { format!("; its output ends: {output}") }
}

/// What a speed is measured against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    /// The programs' own figures.
    Reported,
    /// Those figures, divided by the share of the core that each run was given.
    Processor,
}

/// What one of the programs did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Side {
    /// The nodes of its first run.
    pub nodes: u64,
    /// Whether every run searched that many.
    pub is_repeatable: bool,
    /// Its median nodes a second.
    pub nps: f64,
}

/// How the comparison stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// A's speed over B's.
    pub ratio: Ratio,
    /// The clock with the less noise, which the ratio and the speeds are by.
    pub clock: Clock,
    /// A and B.
    pub sides: [Side; 2],
    /// The pairs of runs.
    pub pairs: usize,
    /// Whether the interval is as narrow as was asked.
    pub is_precise: bool,
    /// Whether it ended at its precision or its time, rather than being stopped.
    pub complete: bool,
}

impl Comparison {
    /// Whether every run of both programs searched the same number of nodes.
    pub fn same_nodes(&self) -> bool {
        let [a, b] = self.sides;
        a.is_repeatable && b.is_repeatable && a.nodes == b.nodes
    }

    fn of(pairs: &[[Run; 2]], precision: f64) -> Self {
        let by = |clock| {
            let logs = pairs.iter().map(|[a, b]| Some([a.nps(clock)?.ln(), b.nps(clock)?.ln()]));
            let logs: Vec<_> = logs.collect::<Option<_>>()?;
            // Judged by the sums: to choose the narrower interval would make it too narrow.
            let step = |it: &[[f64; 2]]| (it[0][0] + it[0][1] - it[1][0] - it[1][1]).abs();
            let noise: f64 = logs.windows(2).map(step).sum();
            Some((Ratio::of_logs(logs.iter().map(|[a, b]| a - b).collect()), noise))
        };
        let (reported, reported_noise) = by(Clock::Reported).expect("every run has a speed");
        let (ratio, clock) = match by(Clock::Processor) {
            // A program that waits has a true slowness, which the processor's clock misses.
            Some((ratio, noise)) if noise < reported_noise && ratio.meets(&reported) => {
                (ratio, Clock::Processor)
            }
            _ => (reported, Clock::Reported),
        };
        let sides = [0, 1].map(|side| {
            let runs = pairs.iter().map(|pair| &pair[side]);
            let mut speeds: Vec<_> = runs.clone().filter_map(|run| run.nps(clock)).collect();
            speeds.sort_by(f64::total_cmp);
            let (nodes, nps) = (pairs[0][side].nodes, speeds[speeds.len() / 2]);
            Side { nodes, is_repeatable: runs.clone().all(|run| run.nodes == nodes), nps }
        });
        let is_precise = ratio.half_width() <= precision;
        Self { ratio, clock, sides, pairs: pairs.len(), is_precise, complete: false }
    }

    fn is_settled(&self) -> bool {
        self.is_precise && self.pairs >= MIN_PAIRS_FOR_PRECISION
    }
}

/// Compares the speeds of two `programs`, and shows `report` how it stands after every second pair.
///
/// A command gets the argument `bench` unless it has it. A program that ignores that is sent the
/// word on its input. Raising `stop` returns what the finished pairs show.
pub fn compare(
    programs: [&CommandLine; 2],
    settings: &Settings,
    stop: &'static AtomicBool,
    mut report: impl FnMut(&Comparison),
) -> Result<Comparison, SpeedError> {
    let began = Instant::now();
    let benches = [
        Bench::warm_up(programs[0], settings, stop)?,
        Bench::warm_up(programs[1], settings, stop)?,
    ];
    let mut pairs = Vec::new();
    loop {
        let block_began = Instant::now();
        let block = || {
            let [a, b] = &benches;
            let (first_a, first_b, second_b, second_a) = (a.run()?, b.run()?, b.run()?, a.run()?);
            Ok([[first_a, first_b], [second_a, second_b]])
        };
        match block() {
            Ok(block) => pairs.extend(block),
            Err(SpeedError::Stopped) if pairs.len() >= MIN_PAIRS => {
                return Ok(Comparison::of(&pairs, settings.precision));
            }
            Err(error) => return Err(error),
        }
        let comparison = Comparison::of(&pairs, settings.precision);
        if comparison.is_settled() || began.elapsed() + block_began.elapsed() > settings.time {
            return Ok(Comparison { complete: true, ..comparison });
        }
        report(&comparison);
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// A machine whose speed wanders, whose core is shared in bursts, and that now and then stalls.
    fn simulate(seed: u64, truth: f64, most_pairs: usize) -> Comparison {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut drift, mut rivals, mut pairs) = (0.0, 0.0, Vec::new());
        let mut run = |speed: f64| {
            let mut noise =
                |size: f64| size * (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f64>();
            drift = 0.95 * drift + noise(0.005);
            let (own, timing) = (noise(0.01), noise(0.005));
            if random.random_bool(0.2) {
                rivals = random.random_range(0.0..3.0);
            }
            let stall = if random.random_bool(0.03) { 0.5 } else { 1.0 };
            let share = 1.0 / (1.0 + rivals);
            let reported = speed * (drift + own).exp() * stall * share;
            Run { nodes: 1, reported, core_share: Some(share * timing.exp()) }
        };
        loop {
            let [a, b, second_b, second_a] = [truth, 1.0, 1.0, truth].map(&mut run);
            pairs.extend([[a, b], [second_a, second_b]]);
            let comparison = Comparison::of(&pairs, Settings::default().precision);
            if comparison.is_settled() || pairs.len() >= most_pairs {
                return comparison;
            }
        }
    }

    #[test]
    fn the_interval_holds_the_truth_in_95_runs_of_100_however_it_ends() {
        for most_pairs in [4, 10, 100] {
            let holds = |seed: &u64| {
                let Ratio { low, high, .. } = simulate(*seed, 1.02, most_pairs).ratio;
                (low..=high).contains(&1.02)
            };
            let held = (0..1000).filter(holds).count();
            assert!((925..=980).contains(&held), "{held} of 1000 with {most_pairs} pairs");
        }
    }

    #[test]
    fn two_percent_shows_through_a_shared_core() {
        let found = (0..100).map(|seed| simulate(seed, 1.02, 100));
        assert!(
            found.filter(|it| it.ratio.low > 1.0 && it.clock == Clock::Processor).count() >= 90
        );
    }

    #[test]
    fn time_spent_waiting_is_not_explained_away() {
        let pair = |index: u32| {
            let noise = 1.0 + f64::from(index % 3) / 100.0;
            [0.5 * noise, 1.0].map(|share| Run {
                nodes: 1,
                reported: share,
                core_share: Some(share),
            })
        };
        let found = Comparison::of(&(0..10).map(pair).collect::<Vec<_>>(), 0.01);
        assert!(found.clock == Clock::Reported && found.ratio.high < 0.52, "{found:?}");
    }
}
