//! The loss's curvature by the accumulators' weights, as K-FAC has it: a factor for the rows that
//! go together, times one for the neurons that do.
//!
//! A gradient divided by it moves a network equally far towards the new games in every direction.
//! AdamW forgets what it knew in the steep directions before it has learned much in the flat ones.

use std::cmp::Reverse;

use ndarray::{Array2, ArrayViewMut2};
use plyometer_engine::nnue::marks::Marks;
use plyometer_engine::nnue::{Parameters, QA};
use plyometer_movegen::cpu::Portable;

use super::cholesky::Cholesky;
use super::factoriser::{covariance, family};
use super::model::{BIAS_ROW, LANES, Model, ROWS};
use super::sample::Sample;
use super::{TrainError, reserve};

/// The samples that the factor for rows is measured on, and that for neurons.
const ROW_SAMPLES: usize = 1 << 19;
const NEURON_SAMPLES: usize = 1 << 15;
/// A row that fewer of those accumulators have is left as it is.
const FEWEST_USERS: usize = 16;
/// A row that is in this share of accumulators learns about as much from its family as from its
/// own games.
const ROW_DAMPING: f32 = 0.0003;
/// As a share of the mean curvature. A dead neuron has none.
const NEURON_DAMPING: f32 = 0.01;
/// Importance is summed in whole numbers of these parts, as floats would lose the small terms.
const IMPORTANCE_PARTS: f32 = 4096.0;

pub struct Curvature {
    /// The rows that it covers, the commonest first.
    pub rows: Vec<usize>,
    by_rows: Cholesky,
    by_neurons: Cholesky,
}

impl Curvature {
    /// That of an average sample. The `samples` must be in random order.
    pub fn measure(model: &Model, samples: &[Sample]) -> Result<Self, TrainError> {
        let first = |count: usize| &samples[..samples.len().min(count)];
        let rows = common_rows(first(ROW_SAMPLES));
        let mut together = rows_together(&rows, first(ROW_SAMPLES))?;
        add_prior(&rows, &mut together);
        let by_neurons = Cholesky::new(neurons_together(model, first(NEURON_SAMPLES)));
        Ok(Self { rows, by_rows: Cholesky::new(together), by_neurons })
    }

    /// Turns a `gradient` for each of the [`rows`](Self::rows) into the natural gradient.
    pub fn divide(&self, mut gradient: ArrayViewMut2<f32>) {
        self.by_rows.solve(gradient.view_mut());
        self.by_neurons.solve(gradient.reversed_axes());
    }
}

/// The curvature of a sample's loss by the network's output.
fn importance(sample: &Sample) -> f32 {
    2.0 * sample.trust.factor() * (sample.target * (1.0 - sample.target)).powi(2)
}

/// Calls `visit` with each accumulator's sample, side and rows.
fn for_each_accumulator(samples: &[Sample], mut visit: impl FnMut(&Sample, usize, &[usize])) {
    let (mut marks, mut sides) = (Marks::NONE, [Vec::new(), Vec::new()]);
    for sample in samples {
        sides.iter_mut().for_each(|rows| rows.push(BIAS_ROW));
        sample.for_each_feature(Portable, &mut marks, |pair| {
            (0..2).for_each(|side| sides[side].push(pair[side].into()));
        });
        for (side, rows) in sides.iter_mut().enumerate() {
            visit(sample, side, rows);
            rows.clear();
        }
    }
}

fn common_rows(samples: &[Sample]) -> Vec<usize> {
    let mut users = vec![0; ROWS];
    for_each_accumulator(samples, |_, _, rows| rows.iter().for_each(|&row| users[row] += 1));
    let is_common = |&row: &usize| users[row] >= FEWEST_USERS || row == BIAS_ROW;
    let mut rows: Vec<_> = (0..ROWS).filter(is_common).collect();
    rows.sort_by_key(|&row| Reverse(users[row]));
    rows
}

/// In the upper triangle, the share of the importance that is in accumulators with both rows.
fn rows_together(rows: &[usize], samples: &[Sample]) -> Result<Array2<f32>, TrainError> {
    let (size, mut places) = (rows.len(), vec![None; ROWS]);
    rows.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
    let (mut sums, mut total, mut own) = (reserve(size * size * size_of::<u32>())?, 0, Vec::new());
    sums.resize(size * size, 0_u32);
    for_each_accumulator(samples, |sample, _, rows| {
        let parts = (importance(sample) * IMPORTANCE_PARTS) as u32 + 1;
        total += parts;
        own.clear();
        own.extend(rows.iter().filter_map(|&row| places[row]));
        own.sort_unstable();
        for (index, &place) in own.iter().enumerate() {
            let line = &mut sums[place * size..][..size];
            own[index..].iter().for_each(|&other| line[other] += parts);
        }
    });
    let shares = sums.into_iter().map(|sum| sum as f32 / total as f32).collect();
    Ok(Array2::from_shape_vec((size, size), shares).expect("it is square"))
}

/// Makes it dear to move a row, and less so along with its family.
fn add_prior(rows: &[usize], together: &mut Array2<f32>) {
    let mut places: Vec<_> = (0..rows.len()).collect();
    places.sort_by_key(|&place| family(rows[place]));
    for kin in places.chunk_by(|&one, &other| family(rows[one]) == family(rows[other])) {
        let shared = |(one, other): (usize, usize)| covariance(rows[kin[one]], rows[kin[other]]);
        let mut precision = Array2::eye(kin.len()) * ROW_DAMPING;
        Cholesky::new(Array2::from_shape_fn(precision.dim(), shared)).solve(precision.view_mut());
        for ((one, other), term) in precision.indexed_iter() {
            together[[kin[one], kin[other]]] += term;
        }
    }
}

/// The mean product of the output's slopes by two neurons, times the importance.
fn neurons_together(model: &Model, samples: &[Sample]) -> Array2<f32> {
    let (width, mut slopes) = (model.strips.len() * LANES, Vec::new());
    for_each_accumulator(samples, |sample, side, rows| {
        let scale = (importance(sample) / samples.len() as f32).sqrt();
        for strip in &model.strips {
            let outputs = strip.output(Parameters::output_rows(sample.output_bucket())[side]);
            slopes.extend((0..LANES).map(|lane| {
                let sum: i32 = rows.iter().map(|&row| i32::from(strip.inputs[row].0[lane])).sum();
                let value = sum as f32 / f32::from(QA);
                if (0.0..1.0).contains(&value) {
                    scale * 2.0 * value * outputs.0[lane]
                } else {
                    0.0
                }
            }));
        }
    });
    let slopes = Array2::from_shape_vec((2 * samples.len(), width), slopes).expect("it is full");
    let mut together = slopes.t().dot(&slopes);
    let damping = (NEURON_DAMPING * together.diag().sum() / width as f32).max(f32::EPSILON);
    together.diag_mut().mapv_inplace(|own| own + damping);
    together
}

#[cfg(test)]
mod tests {
    use plyometer_engine::bench;

    use super::super::model::FIRST_MARK_ROW;
    use super::super::trust::Trust;
    use super::*;

    #[test]
    fn rows_go_together_as_often_as_a_plain_count_says() {
        let samples: Vec<_> =
            bench::positions().iter().map(|at| Sample::new(at, 0.5, Trust::USUAL)).collect();
        let (rows, mut accumulators) = (common_rows(&samples), Vec::new());
        for (sample, side) in samples.iter().flat_map(|sample| [(sample, 0), (sample, 1)]) {
            let own = sample.features().into_iter().map(|pair| usize::from(pair[side]));
            accumulators.push(Vec::from_iter(own.chain([BIAS_ROW])));
        }
        assert!(rows.len() > 2 && rows[0] == BIAS_ROW);
        for ((one, other), share) in rows_together(&rows, &samples).unwrap().indexed_iter() {
            let has_both = |own: &&Vec<_>| own.contains(&rows[one]) && own.contains(&rows[other]);
            let plain = accumulators.iter().filter(has_both).count() as f32;
            assert!(one > other || (share * accumulators.len() as f32 - plain).abs() < 0.001);
        }
    }

    #[test]
    fn a_row_that_no_game_has_follows_its_family_alone() {
        // A mark, its neighbour, a far square of their plane, and another plane.
        let rows = [0, 1, 63, 64].map(|mark| FIRST_MARK_ROW + mark);
        let (mut together, mut pull) = (Array2::zeros((4, 4)), Array2::zeros((4, 1)));
        (together[[0, 0]], pull[[0, 0]]) = (1.0, 1.0);
        add_prior(&rows, &mut together);
        Cholesky::new(together).solve(pull.view_mut());
        for (&row, moved) in rows.iter().zip(&pull) {
            let share = covariance(row, rows[0]) / covariance(rows[0], rows[0]);
            assert!((moved - share).abs() < 0.001, "{pull}");
        }
        assert!(pull[[1, 0]] > pull[[2, 0]] && pull[[2, 0]] > 0.1 && pull[[3, 0]] == 0.0);
    }
}
