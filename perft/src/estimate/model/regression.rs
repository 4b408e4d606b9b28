//! Ridge softmax regression of moves' shares on their table entries, by Newton's method with
//! conjugate gradients.

use std::sync::atomic::{AtomicBool, Ordering};

use super::features::{ENTRIES, ENTRY_SLOTS, TABLES};
use super::terms::TERMS;

/// The conjugate-gradient steps in each Newton step.
const STEPS: [usize; 3] = [5, 10, 10];
/// The most that one Newton step may change the logarithm of a weight.
const LONGEST_STEP: f32 = 2.5;
/// Keeps the ridge from vanishing where the examples happen to fit exactly.
const LEAST_NOISE: f32 = 1e-6;

pub type Entries = [u16; TABLES.len()];

/// One board's moves, each with its entries and a noisy measure of its share of the leaves.
pub struct Example {
    pub moves: Vec<Entries>,
    pub shares: Vec<f32>,
}

type ByEntry = Box<[f32; ENTRY_SLOTS]>;

struct Problem<'a> {
    examples: &'a [Example],
    /// The entries that occur at all.
    used: Vec<usize>,
    /// The shares that the present parameters predict, by example.
    predicted: Vec<Vec<f32>>,
}

/// The parameters that explain the `examples` best while staying near the `prior` ones.
pub fn regress(examples: &[Example], prior: &[f32], stop: &AtomicBool) -> Option<Vec<f32>> {
    let mut problem = Problem::new(examples);
    let mut parameters = prior.to_vec();
    for steps in STEPS {
        problem.predict(&parameters);
        let noise = problem.noise();
        let ridge: Vec<f32> =
            TERMS.spreads.iter().map(|spread| noise / (spread * spread)).collect();
        let mut slope = problem.slope();
        for (index, slope) in slope.iter_mut().enumerate() {
            *slope -= ridge[index] * (parameters[index] - prior[index]);
        }
        let step = problem.solve(slope, &ridge, steps, stop)?;
        let scale = (LONGEST_STEP / problem.largest_change(&step)).min(1.0);
        if step.iter().all(|change| change.is_finite()) {
            add_multiple(&mut parameters, scale, &step);
        }
    }
    Some(parameters)
}

impl<'a> Problem<'a> {
    fn new(examples: &'a [Example]) -> Self {
        let mut is_used = [false; ENTRIES];
        for entries in examples.iter().flat_map(|example| &example.moves) {
            entries.iter().for_each(|&entry| is_used[usize::from(entry)] = true);
        }
        let used = (0..ENTRIES).filter(|&entry| is_used[entry]).collect();
        let predicted = examples.iter().map(|example| example.shares.clone()).collect();
        Self { examples, used, predicted }
    }

    fn predict(&mut self, parameters: &[f32]) {
        let logarithms = self.to_entries(parameters);
        for (example, predicted) in self.examples.iter().zip(&mut self.predicted) {
            for (share, entries) in predicted.iter_mut().zip(&example.moves) {
                *share = gather(&logarithms, entries).clamp(-10.0, 10.0).exp();
            }
            let total: f32 = predicted.iter().sum();
            predicted.iter_mut().for_each(|share| *share /= total);
        }
    }

    /// Each move's entries, measured share and predicted share.
    fn moves(&self) -> impl Iterator<Item = (&Entries, f32, f32)> {
        self.examples.iter().zip(&self.predicted).flat_map(|(example, predicted)| {
            let moves = example.moves.iter().zip(&example.shares).zip(predicted);
            moves.map(|((entries, &measured), &predicted)| (entries, measured, predicted))
        })
    }

    /// The variance of a measured share, for each unit of predicted share.
    fn noise(&self) -> f32 {
        let (sum, count) =
            self.moves().fold((0.0, 0.0), |(sum, count), (_, measured, predicted)| {
                (
                    sum + f64::from((measured - predicted).powi(2) / predicted.max(measured / 4.0)),
                    count + 1.0,
                )
            });
        ((sum / count) as f32).max(LEAST_NOISE)
    }

    /// The gradient of the log-likelihood.
    fn slope(&self) -> Vec<f32> {
        let mut sums = Box::new([0.0; ENTRY_SLOTS]);
        self.moves().for_each(|(entries, measured, predicted)| {
            scatter(&mut sums, entries, measured - predicted)
        });
        self.to_parameters(&sums, |coefficient| coefficient)
    }

    /// The likelihood's curvature times a `direction`.
    fn curve(&self, direction: &[f32]) -> Vec<f32> {
        let (changes, mut sums) = (self.to_entries(direction), Box::new([0.0; ENTRY_SLOTS]));
        let mut by_move = Vec::new();
        for (example, predicted) in self.examples.iter().zip(&self.predicted) {
            by_move.clear();
            by_move.extend(example.moves.iter().map(|entries| gather(&changes, entries)));
            let mean: f32 =
                by_move.iter().zip(predicted).map(|(change, share)| change * share).sum();
            for ((entries, change), share) in example.moves.iter().zip(&by_move).zip(predicted) {
                scatter(&mut sums, entries, share * (change - mean));
            }
        }
        self.to_parameters(&sums, |coefficient| coefficient)
    }

    /// Approaches the Newton step for a `slope`.
    fn solve(
        &self,
        slope: Vec<f32>,
        ridge: &[f32],
        steps: usize,
        stop: &AtomicBool,
    ) -> Option<Vec<f32>> {
        let mut masses = Box::new([0.0; ENTRY_SLOTS]);
        self.moves().for_each(|(entries, _, predicted)| scatter(&mut masses, entries, predicted));
        let mut diagonal = self.to_parameters(&masses, |coefficient| coefficient * coefficient);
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

    fn largest_change(&self, step: &[f32]) -> f32 {
        let changes = self.to_entries(step);
        self.moves().map(|(entries, ..)| gather(&changes, entries).abs()).fold(0.0, f32::max)
    }

    fn to_entries(&self, parameters: &[f32]) -> ByEntry {
        let (terms, mut values) = (&*TERMS, Box::new([0.0; ENTRY_SLOTS]));
        self.used.iter().for_each(|&entry| values[entry] = terms.logarithm(entry, parameters));
        values
    }

    fn to_parameters(&self, values: &ByEntry, power: impl Fn(f32) -> f32) -> Vec<f32> {
        let (terms, mut sums) = (&*TERMS, vec![0.0; TERMS.spreads.len()]);
        for &entry in &self.used {
            for &(parameter, coefficient) in terms.of(entry) {
                sums[usize::from(parameter)] += values[entry] * power(coefficient);
            }
        }
        sums
    }
}

#[inline(always)]
fn gather(values: &ByEntry, entries: &Entries) -> f32 {
    entries.iter().map(|&entry| values[usize::from(entry) % ENTRY_SLOTS]).sum()
}

#[inline(always)]
fn scatter(sums: &mut ByEntry, entries: &Entries, amount: f32) {
    entries.iter().for_each(|&entry| sums[usize::from(entry) % ENTRY_SLOTS] += amount);
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn add_multiple(sums: &mut [f32], factor: f32, amounts: &[f32]) {
    sums.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += factor * amount);
}
