//! Samples the cells of one round in parallel.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::distribution::Histogram;
use super::random::{Seed, Stream};
use super::walk::{Journey, Party, Route, Walker};

/// The most walks that a cell is planned to have, so that they stay in the processor's cache.
pub const MAX_CELL_WALKS: u64 = 512;
/// How far a round that has a deadline may shrink or stretch its cells.
const PACE_RANGE: (f64, f64) = (1.0 / 16.0, 1.5);

/// A round's plan, which does not change while the round runs.
pub trait Cells: Sync {
    fn count(&self) -> usize;

    /// The walks planned for a cell.
    fn walks(&self, cell: usize) -> u64;

    /// Adds the parties that start in a cell. The mean of their walks, times the factor that is
    /// returned, must be an unbiased estimate of the cell's leaves.
    fn start(
        &self,
        cell: usize,
        walks: [u16; 2],
        stream: &mut Stream,
        parties: &mut Vec<Party>,
    ) -> (Route<'_>, f64);
}

/// What a cell's walks found.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    /// Two independent estimates of the cell's leaves.
    pub halves: [f64; 2],
    /// The standard deviation of the walks, as estimates of the cell's leaves.
    pub deviation: f64,
    /// Those three are in units of ten to this.
    pub exponent: u32,
    pub walks: u64,
    pub nodes: u64,
}

impl Finding {
    pub fn mean(&self) -> f64 {
        (self.halves[0] + self.halves[1]) / 2.0
    }

    /// A number whose square is an unbiased estimate of the variance of the [`mean`](Self::mean).
    pub fn error(&self) -> f64 {
        (self.halves[0] - self.halves[1]).abs() / 2.0
    }
}

/// What may cut a round short.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Abandons the round.
    pub stop: &'a AtomicBool,
    /// Makes the round thin out or thicken its remaining cells, so as to end then.
    pub deadline: Option<Instant>,
}

/// For each of the tree's `parts` its cells' findings, and the sizes of all walks. Returns nothing if
/// the round was stopped.
pub fn sample(
    parts: &[&dyn Cells],
    seed: Seed,
    watch: Watch,
) -> Option<(Vec<Vec<Finding>>, Histogram)> {
    let all = parts.iter().flat_map(|&cells| (0..cells.count()).map(move |cell| (cells, cell)));
    let all = Vec::from_iter(all);
    let planned: u64 = all.iter().map(|&(cells, cell)| cells.walks(cell)).sum();
    let pace = watch.deadline.map(|deadline| Pace::new(deadline, planned));
    let desks: Vec<Mutex<Option<(Walker, Histogram)>>> =
        (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
    let visit = |(number, (cells, cell)): (usize, (&dyn Cells, usize))| {
        if watch.stop.load(Relaxed) {
            return None;
        }
        let mut desk = desks[rayon::current_thread_index().unwrap_or(0)].lock();
        let (walker, histogram) = desk.get_or_insert_with(|| (Walker::new(), Histogram::new()));
        let wanted = cells.walks(cell);
        let walks = pace.as_ref().map_or(wanted, |pace| pace.allow(wanted));
        let halves = [walks / 2, walks - walks / 2].map(|half| half as u16);

        let mut stream = seed.branch(number as u64).stream();
        walker.parties.clear();
        let (route, factor) = cells.start(cell, halves, &mut stream, &mut walker.parties);
        let journey = walker.walk(route, halves, &mut stream, watch.stop)?;

        if journey.is_resampled || journey.exponent > 0 {
            histogram.spoil();
        }
        let to_whole_tree = factor * planned as f64 / wanted as f64;
        for party in &walker.parties {
            histogram.add(party.weight * to_whole_tree, party.walks[0] + party.walks[1]);
        }
        Some(summarise(&walker.parties, halves, factor, journey))
    };
    let findings: Vec<_> = all.into_par_iter().enumerate().map(visit).collect::<Option<_>>()?;
    let mut findings = findings.into_iter();
    let by_part = parts.iter().map(|cells| findings.by_ref().take(cells.count()).collect());
    let histograms = desks.into_iter().filter_map(Mutex::into_inner).map(|desk| desk.1);
    Some((by_part.collect(), histograms.reduce(Histogram::join).unwrap_or_else(Histogram::new)))
}

fn summarise(parties: &[Party], halves: [u16; 2], factor: f64, journey: Journey) -> Finding {
    let sum = |half: usize| -> f64 {
        parties.iter().map(|party| party.weight * f64::from(party.walks[half])).sum()
    };
    let (sums, walks) = ([sum(0), sum(1)], f64::from(halves[0] + halves[1]));
    // Squares are taken in units of the mean, since those of deep counts overflow.
    let mean = ((sums[0] + sums[1]) / walks).max(f64::MIN_POSITIVE);
    let per_mean = 1.0 / mean;
    let square = |party: &Party| {
        (party.weight * per_mean).powi(2) * f64::from(party.walks[0] + party.walks[1])
    };
    let variance = (parties.iter().map(square).sum::<f64>() - walks).max(0.0) / (walks - 1.0);
    Finding {
        halves: [0, 1].map(|half| factor * sums[half] / f64::from(halves[half])),
        deviation: factor * mean * variance.sqrt(),
        walks: walks as u64,
        exponent: journey.exponent,
        nodes: journey.nodes,
    }
}

/// Sizes each cell by the speed so far. That is settled before the cell's walks begin, so it cannot
/// bias them.
struct Pace {
    started: Instant,
    deadline: Instant,
    planned: u64,
    planned_so_far: AtomicU64,
    allowed_so_far: AtomicU64,
}

impl Pace {
    fn new(deadline: Instant, planned: u64) -> Self {
        let (planned_so_far, allowed_so_far) = Default::default();
        Self { started: Instant::now(), deadline, planned, planned_so_far, allowed_so_far }
    }

    fn allow(&self, wanted: u64) -> u64 {
        let (now, so_far) = (Instant::now(), self.planned_so_far.fetch_add(wanted, Relaxed));
        let mut allowed = wanted;
        if so_far > self.planned / 32 {
            let speed =
                self.allowed_so_far.load(Relaxed) as f64 / (now - self.started).as_secs_f64();
            let affordable = speed * self.deadline.saturating_duration_since(now).as_secs_f64();
            let ratio = affordable / (self.planned - so_far) as f64;
            allowed =
                ((wanted as f64 * ratio.clamp(PACE_RANGE.0, PACE_RANGE.1)).round() as u64).max(2);
        }
        self.allowed_so_far.fetch_add(allowed, Relaxed);
        allowed
    }
}

/// Part `index` of `total` when that is cut into `parts` that differ by at most one.
pub fn even_part(total: u64, parts: u64, index: u64) -> u64 {
    total / parts + u64::from(index < total % parts)
}
