//! Ridge softmax regression of moves' shares on their descriptions, by Newton's method with
//! conjugate gradients.

use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::Move;

use super::features::{ENTRIES, ENTRY_SLOTS, TABLES};
use super::interplay::{CHANGES, SQUARES};
use super::terms::TERMS;

/// The conjugate-gradient steps in each Newton step.
const STEPS: [usize; 3] = [5, 12, 18];
/// The most that one Newton step may change the logarithm of a weight.
const LONGEST_STEP: f32 = 2.5;
/// Keeps the ridge from vanishing where the examples happen to fit exactly.
const LEAST_NOISE: f32 = 1e-6;
/// The examples from which the many parameters of the interplay are worth fitting.
const INTERPLAY_EXAMPLES: usize = 100;
/// How far one of those is expected to lie from its value two plies further down.
const INTERPLAY_SPREAD: f32 = 0.007;

/// A move with its table entries.
pub struct Described {
    pub entries: [u16; TABLES.len()],
    pub mv: Move,
}

/// A board's changes since the root, and its moves with a noisy measure of each one's share.
#[derive(Default)]
pub struct Example {
    pub changes: Vec<u8>,
    pub moves: Vec<Described>,
    pub shares: Vec<f32>,
}

/// Moves the `parameters` to those that explain the `examples` best while staying near.
/// Returns nothing if it is stopped.
pub fn regress(examples: &[Example], parameters: &mut Vec<f32>, stop: &AtomicBool) -> Option<()> {
    if examples.is_empty() {
        return Some(());
    }
    if examples.len() >= INTERPLAY_EXAMPLES {
        parameters.resize(TERMS.spreads.len() + CHANGES * SQUARES, 0.0);
    }
    let (prior, mut spreads) = (parameters.clone(), TERMS.spreads.clone());
    spreads.resize(prior.len(), INTERPLAY_SPREAD);
    let mut problem = Problem::new(examples, prior.len());
    for steps in STEPS {
        problem.predict(parameters);
        let noise = problem.noise();
        let ridge: Vec<f32> = spreads.iter().map(|spread| noise / (spread * spread)).collect();
        let mut slope = problem.slope();
        for (index, slope) in slope.iter_mut().enumerate() {
            *slope -= ridge[index] * (parameters[index] - prior[index]);
        }
        let step = problem.solve(slope, &ridge, steps, stop)?;
        let largest =
            problem.by_move(&step).iter().fold(0.0, |most, change| change.abs().max(most));
        if step.iter().all(|change| change.is_finite()) {
            add_multiple(parameters, (LONGEST_STEP / largest).min(1.0), &step);
        }
    }
    Some(())
}

/// Vectors "by move" run through the moves of all examples.
struct Problem<'a> {
    examples: &'a [Example],
    parameters: usize,
    /// The entries that occur at all.
    used: Vec<usize>,
    measured: Vec<f32>,
    /// The shares that the present parameters predict.
    predicted: Vec<f32>,
}

impl<'a> Problem<'a> {
    fn new(examples: &'a [Example], parameters: usize) -> Self {
        let mut is_used = [false; ENTRIES];
        for described in examples.iter().flat_map(|example| &example.moves) {
            described.entries.iter().for_each(|&entry| is_used[usize::from(entry)] = true);
        }
        let used = (0..ENTRIES).filter(|&entry| is_used[entry]).collect();
        let measured = examples.iter().flat_map(|example| &example.shares).copied().collect();
        Self { examples, parameters, used, measured, predicted: Vec::new() }
    }

    /// Each example with its place in a vector by move.
    fn spans(&self) -> impl Iterator<Item = (&'a Example, std::ops::Range<usize>)> + use<'a> {
        self.examples.iter().scan(0, |end, example| {
            *end += example.moves.len();
            Some((example, *end - example.moves.len()..*end))
        })
    }

    fn predict(&mut self, parameters: &[f32]) {
        self.predicted = self.by_move(parameters);
        for (_, span) in self.spans() {
            let shares = &mut self.predicted[span];
            shares.iter_mut().for_each(|share| *share = share.clamp(-10.0, 10.0).exp());
            let total: f32 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share /= total);
        }
    }

    /// The variance of a measured share, for each unit of predicted share.
    fn noise(&self) -> f32 {
        let misfit = |(&measured, &predicted): (&f32, &f32)| {
            f64::from((measured - predicted).powi(2) / predicted.max(measured / 4.0))
        };
        let sum: f64 = self.measured.iter().zip(&self.predicted).map(misfit).sum();
        (sum as f32 / self.measured.len() as f32).max(LEAST_NOISE)
    }

    /// The gradient of the log-likelihood.
    fn slope(&self) -> Vec<f32> {
        let mut misses = self.measured.clone();
        add_multiple(&mut misses, -1.0, &self.predicted);
        self.by_parameter(&misses, |coefficient| coefficient)
    }

    /// The likelihood's curvature times a `direction`.
    fn curve(&self, direction: &[f32]) -> Vec<f32> {
        let mut changes = self.by_move(direction);
        for (_, span) in self.spans() {
            let (changes, shares) = (&mut changes[span.clone()], &self.predicted[span]);
            let mean = dot(changes, shares);
            changes
                .iter_mut()
                .zip(shares)
                .for_each(|(change, share)| *change = share * (*change - mean));
        }
        self.by_parameter(&changes, |coefficient| coefficient)
    }

    /// Approaches the Newton step for a `slope`.
    fn solve(
        &self,
        slope: Vec<f32>,
        ridge: &[f32],
        steps: usize,
        stop: &AtomicBool,
    ) -> Option<Vec<f32>> {
        let mut diagonal =
            self.by_parameter(&self.predicted, |coefficient| coefficient * coefficient);
        add_multiple(&mut diagonal, 1.0, ridge);

        let (mut residual, mut step) = (slope, vec![0.0; ridge.len()]);
        let (mut direction, mut previous) = (step.clone(), f32::INFINITY);
        for _ in 0..steps {
            if stop.load(Ordering::Relaxed) {
                return None;
            }
            let mut next: Vec<f32> = residual.iter().zip(&diagonal).map(|(r, d)| r / d).collect();
            let size = dot(&next, &residual);
            add_multiple(&mut next, size / previous, &direction);
            (direction, previous) = (next, size);
            let mut curved = self.curve(&direction);
            for ((curved, ridge), direction) in curved.iter_mut().zip(ridge).zip(&direction) {
                *curved += ridge * direction;
            }
            let length = size / dot(&direction, &curved);
            if !length.is_normal() {
                break;
            }
            add_multiple(&mut step, length, &direction);
            add_multiple(&mut residual, -length, &curved);
        }
        Some(step)
    }

    /// The logarithm of each move's weight.
    fn by_move(&self, parameters: &[f32]) -> Vec<f32> {
        let (terms, mut by_entry) = (&*TERMS, Box::new([0.0; ENTRY_SLOTS]));
        self.used.iter().for_each(|&entry| by_entry[entry] = terms.logarithm(entry, parameters));
        let interplay = parameters[terms.spreads.len()..].as_chunks::<SQUARES>().0;
        let mut by_move = Vec::with_capacity(self.measured.len());
        for example in self.examples {
            let mut by_square = [0.0; SQUARES];
            for row in
                example.changes.iter().filter_map(|&change| interplay.get(usize::from(change)))
            {
                add_multiple(&mut by_square, 1.0, row);
            }
            by_move.extend(example.moves.iter().map(|Described { entries, mv }| {
                let tables =
                    entries.iter().map(|&entry| by_entry[usize::from(entry) % ENTRY_SLOTS]);
                tables.sum::<f32>() + by_square[mv.to().index()] - by_square[mv.from().index()]
            }));
        }
        by_move
    }

    /// For each parameter, the sum over the moves of `amounts` times a `power` of its coefficient.
    fn by_parameter(&self, amounts: &[f32], power: impl Fn(f32) -> f32) -> Vec<f32> {
        let (terms, mut by_entry) = (&*TERMS, Box::new([0.0; ENTRY_SLOTS]));
        let mut sums = vec![0.0; self.parameters];
        let interplay = sums[terms.spreads.len()..].as_chunks_mut::<SQUARES>().0;
        for (example, span) in self.spans() {
            let mut by_square = [0.0; SQUARES];
            for (Described { entries, mv }, amount) in example.moves.iter().zip(&amounts[span]) {
                entries
                    .iter()
                    .for_each(|&entry| by_entry[usize::from(entry) % ENTRY_SLOTS] += amount);
                by_square[mv.to().index()] += amount;
                by_square[mv.from().index()] += amount * power(-1.0);
            }
            for &change in &example.changes {
                if let Some(row) = interplay.get_mut(usize::from(change)) {
                    add_multiple(row, 1.0, &by_square);
                }
            }
        }
        for &entry in &self.used {
            for &(parameter, coefficient) in terms.of(entry) {
                sums[usize::from(parameter)] += by_entry[entry] * power(coefficient);
            }
        }
        sums
    }
}

/// Eight running sums, so that the additions need not wait for each other.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((lefts, left), (rights, right)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (left, right) in lefts.iter().zip(rights) {
        (0..8).for_each(|lane| sums[lane] += left[lane] * right[lane]);
    }
    left.iter().zip(right).map(|(left, right)| left * right).chain(sums).sum()
}

pub fn add_multiple(sums: &mut [f32], factor: f32, amounts: &[f32]) {
    sums.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += factor * amount);
}
