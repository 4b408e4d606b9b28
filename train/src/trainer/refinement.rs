//! Steps along the natural gradient, for a network that knows more than the new games can teach.

use ndarray::Array2;
use plyometer_engine::nnue::QA;
use rand::Rng;

use super::curvature::Curvature;
use super::model::{LANES, Strip, is_input};
use super::optimiser::Optimiser;

/// A batch is this fraction of the old and new positions. K-FAC underrates the curvature some hundred
/// times where all neurons do the same, so much longer steps would overshoot there.
const BATCHES_IN_ALL: u64 = 1024;
/// A step takes far longer than a smaller batch would.
const SMALLEST_BATCH: u64 = 2048;
const LARGEST_BATCH: u64 = 1 << 20;
/// In steps of the rounding.
const DITHER: f32 = 0.49;

pub struct Refinement {
    /// The positions that the network counts for, against the new ones.
    pub worth: u64,
    /// Those and the new ones.
    all: u64,
    curvature: Curvature,
}

impl Refinement {
    pub fn new(worth: u64, positions: usize, curvature: Curvature) -> Self {
        let all = worth.saturating_add(positions as u64).max(BATCHES_IN_ALL * SMALLEST_BATCH);
        Self { worth, all, curvature }
    }

    pub fn batch_size(&self) -> usize {
        (self.all / BATCHES_IN_ALL).min(LARGEST_BATCH) as usize
    }

    /// Moves each strip's parameters against the sum of its `gradients`, which it leaves at zero.
    /// At a `pace` of 1, a new position counts as much as an old one.
    pub fn step(&self, optimisers: &mut [Optimiser], gradients: Vec<Vec<&mut Strip>>, pace: f32) {
        let rows = &self.curvature.rows;
        let mut slopes = Array2::zeros((rows.len(), optimisers.len() * LANES));
        let blocks = slopes.as_slice_mut().expect("it is new").as_chunks_mut::<LANES>().0;
        for (strip, gradients) in gradients.into_iter().enumerate() {
            for gradient in gradients {
                for (sums, &row) in blocks[strip..].iter_mut().step_by(optimisers.len()).zip(rows) {
                    sums.iter_mut().zip(gradient[row].0).for_each(|(sum, term)| *sum += term);
                }
                gradient.iter_mut().for_each(|block| block.0.fill(0.0));
            }
        }
        self.curvature.divide(slopes.view_mut());
        let stride = pace / self.all as f32;
        let blocks = slopes.as_slice().expect("it is as it was made").as_chunks::<LANES>().0;
        for (&row, blocks) in rows.iter().zip(blocks.chunks(optimisers.len())) {
            for (optimiser, slopes) in optimisers.iter_mut().zip(blocks) {
                let [parameters, ..] = &mut optimiser.rows[row];
                parameters.iter_mut().zip(slopes).for_each(|(own, slope)| *own -= stride * slope);
            }
        }
    }
}

/// Scatters stored weights within their rounding. Else no move of under half a step would count.
pub fn dither(weights: &mut Strip, random: &mut impl Rng) {
    let inputs = weights.iter_mut().enumerate().filter(|(row, _)| is_input(*row));
    for weight in inputs.flat_map(|(_, block)| &mut block.0) {
        *weight += random.random_range(-DITHER..DITHER) / f32::from(QA);
    }
}
