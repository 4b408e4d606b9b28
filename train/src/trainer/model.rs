//! The network in floating point: its output, its loss and the loss's gradient.

use plyometer_engine::nnue::{OUTPUT_SCALE, Parameters, Width};
use plyometer_movegen::cpu::Cpu;

use super::dataset::{Features, Sample};
use super::target::points;

const BIAS_ROW: usize = Parameters::BIAS_ROW;
/// Only the first strip's is used: a number for each output bucket.
const OUTPUT_BIAS_ROW: usize = Parameters::ROWS;
pub const ROWS: usize = Parameters::ROWS + 1;
const SUMS: usize = 16;

/// A piece of a row that fits the vector registers.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Block(pub [f32; Width::STEP]);

impl Block {
    pub const ZERO: Self = Self([0.0; Width::STEP]);

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (sum, term) in self.0.iter_mut().zip(&other.0) {
            *sum += term;
        }
    }
}

/// [`ROWS`] blocks: the same piece of every row.
pub type Strip = [Block];

/// A number for each parameter: weights, or their gradient. It is stored as strips one block wide,
/// so that the work on a strip stays in the cache.
#[derive(Clone)]
pub struct Model {
    width: Width,
    pub strips: Vec<Box<Strip>>,
}

/// One sample's progress through a pass.
struct Trace {
    features: Features,
    /// The output, and later the loss's derivative by it.
    signal: f32,
}

/// Memory that a thread reuses from one group of samples to the next.
#[derive(Default)]
pub struct Scratch {
    traces: Vec<Trace>,
    /// By strip and sample, each side's clipped hidden values.
    hidden: Vec<[Block; 2]>,
}

impl Model {
    pub fn zero(width: Width) -> Self {
        Self { width, strips: vec![vec![Block::ZERO; ROWS].into(); width.blocks()] }
    }

    pub fn of(parameters: &Parameters) -> Self {
        let Parameters { width, rows, output_biases } = parameters;
        let mut model = Self::zero(*width);
        for (index, &block) in rows.as_chunks().0.iter().enumerate() {
            model.strips[index % width.blocks()][index / width.blocks()] = Block(block);
        }
        model.strips[0][OUTPUT_BIAS_ROW].0[..output_biases.len()].copy_from_slice(output_biases);
        model
    }

    /// The weights in the engine's layout.
    pub fn parameters(&self) -> Parameters {
        let row = |row: usize| self.strips.iter().flat_map(move |strip| strip[row].0);
        Parameters {
            width: self.width,
            rows: (0..Parameters::ROWS).flat_map(row).collect(),
            output_biases: std::array::from_fn(|output_bucket| {
                self.strips[0][OUTPUT_BIAS_ROW].0[output_bucket]
            }),
        }
    }

    /// The outputs for `samples`, in evaluation units.
    pub fn evaluate(&self, cpu: impl Cpu, samples: &[Sample], scratch: &mut Scratch) -> Vec<f32> {
        cpu.run_wide(
            #[inline(always)]
            |_| self.forward(samples, scratch),
        );
        scratch.traces.iter().map(|trace| trace.signal * OUTPUT_SCALE).collect()
    }

    /// Returns the summed loss of `samples`, and adds its gradient to `gradient`.
    pub fn learn(
        &self,
        cpu: impl Cpu,
        samples: &[Sample],
        scratch: &mut Scratch,
        gradient: &mut Self,
    ) -> f64 {
        cpu.run_wide(
            #[inline(always)]
            |_| {
                self.forward(samples, scratch);
                let mut total = 0.0;
                for (trace, sample) in scratch.traces.iter_mut().zip(samples) {
                    let (loss, slope) = loss_and_slope(trace.signal * OUTPUT_SCALE, sample);
                    total += f64::from(loss);
                    trace.signal = slope;
                    gradient.strips[0][OUTPUT_BIAS_ROW].0[trace.features.output_bucket] += slope;
                }
                self.backward(scratch, gradient);
                total
            },
        )
    }

    #[inline(always)]
    fn forward(&self, samples: &[Sample], scratch: &mut Scratch) {
        scratch.traces.clear();
        for sample in samples {
            let features = sample.features();
            let signal = self.strips[0][OUTPUT_BIAS_ROW].0[features.output_bucket];
            scratch.traces.push(Trace { features, signal });
        }
        scratch.hidden.resize(self.strips.len() * samples.len(), [Block::ZERO; 2]);
        for (strip, hidden) in self.strips.iter().zip(scratch.hidden.chunks_mut(samples.len())) {
            for (trace, hidden) in scratch.traces.iter_mut().zip(hidden) {
                // Separate sums, because the compiler may not reorder one into vectors.
                let mut sums = [0.0; SUMS];
                let outputs = Parameters::output_rows(trace.features.output_bucket);
                for (side, hidden) in hidden.iter_mut().enumerate() {
                    let mut accumulator = strip[BIAS_ROW];
                    for &feature in trace.features.of_side(side) {
                        accumulator.add(&strip[usize::from(feature)]);
                    }
                    for (clipped, value) in hidden.0.iter_mut().zip(&accumulator.0) {
                        *clipped = value.clamp(0.0, 1.0);
                    }
                    let weights = strip[outputs[side]].0.as_chunks::<SUMS>().0;
                    for (values, weights) in hidden.0.as_chunks::<SUMS>().0.iter().zip(weights) {
                        for lane in 0..SUMS {
                            sums[lane] += values[lane] * values[lane] * weights[lane];
                        }
                    }
                }
                trace.signal += sums.iter().sum::<f32>();
            }
        }
    }

    #[inline(always)]
    fn backward(&self, scratch: &Scratch, gradient: &mut Self) {
        let hidden = scratch.hidden.chunks(scratch.traces.len());
        for ((strip, gradient), hidden) in self.strips.iter().zip(&mut gradient.strips).zip(hidden)
        {
            for (trace, hidden) in scratch.traces.iter().zip(hidden) {
                let outputs = Parameters::output_rows(trace.features.output_bucket);
                for (side, hidden) in hidden.iter().enumerate() {
                    let (weights, mut slopes) = (&strip[outputs[side]].0, Block::ZERO);
                    let weight_slopes = &mut gradient[outputs[side]].0;
                    for (lane, &value) in hidden.0.iter().enumerate() {
                        let scaled = trace.signal * value;
                        weight_slopes[lane] += scaled * value;
                        let slope = 2.0 * scaled * weights[lane];
                        slopes.0[lane] = if value < 1.0 { slope } else { 0.0 };
                    }
                    gradient[BIAS_ROW].add(&slopes);
                    for &feature in trace.features.of_side(side) {
                        gradient[usize::from(feature)].add(&slopes);
                    }
                }
            }
        }
    }
}

/// The squared error in expected points of an evaluation of `units`, and its derivative by the
/// network's output.
#[inline(always)]
pub fn loss_and_slope(units: f32, sample: &Sample) -> (f32, f32) {
    let expected = points(units);
    let error = expected - sample.target;
    (error * error, 2.0 * error * expected * (1.0 - expected))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use plyometer_engine::nnue::{Network, WdlModel};
    use plyometer_engine::{Searcher, bench};
    use plyometer_movegen::cpu::{Path, Portable};
    use plyometer_movegen::with_cpu;
    use rand::{Rng, SeedableRng};

    use super::*;

    fn random_model() -> Model {
        let (mut random, mut model) = (
            rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1),
            Model::zero(Width::new(128).unwrap()),
        );
        let weights = model.strips.iter_mut().flatten().flat_map(|block| &mut block.0);
        weights.for_each(|weight| *weight = random.random_range(-0.18..0.2));
        model
    }

    fn samples() -> Vec<Sample> {
        let label =
            |(index, position): (u8, _)| Sample::new(&position, f32::from(index % 11) / 10.0);
        (0..).zip(bench::positions()).map(label).collect()
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        const STEP: f32 = 0.002;
        let (mut model, samples, scratch) = (random_model(), samples(), &mut Scratch::default());
        let mut gradient = Model::zero(model.width);
        with_cpu!(Path::best(), cpu => model.learn(cpu, &samples, scratch, &mut gradient));

        let features = samples[1].features();
        let used = features.of_side(1).iter().map(|&feature| usize::from(feature));
        let (mut error, mut size) = (0.0, 0.0);
        for row in used.chain(BIAS_ROW..ROWS) {
            for (strip, lane) in [(0, features.output_bucket), (0, 17), (1, 40), (1, 63)] {
                let original = model.strips[strip][row].0[lane];
                let [above, below, _] = [STEP, -STEP, 0.0].map(|step| {
                    model.strips[strip][row].0[lane] = original + step;
                    let outputs =
                        model.evaluate(Portable, &samples, scratch).into_iter().zip(&samples);
                    outputs
                        .map(|(units, sample)| f64::from(loss_and_slope(units, sample).0))
                        .sum::<f64>()
                });
                let numeric = (above - below) / f64::from(2.0 * STEP);
                error += (numeric - f64::from(gradient.strips[strip][row].0[lane])).powi(2);
                size += numeric.powi(2);
            }
        }
        assert!(size > 0.01 && error < 1e-4 * size, "{error} against {size}");
    }

    #[test]
    fn the_quantised_engine_agrees_with_the_trainer() {
        let model = random_model();
        let network = Network::quantise(&model.parameters(), WdlModel::default());
        let mut searcher = Searcher::new(1).unwrap();
        searcher.set_network(Arc::new(network));
        let outputs = model.evaluate(Portable, &samples(), &mut Scratch::default());
        assert!(outputs.iter().any(|units| units.abs() > 200.0));
        for (position, units) in bench::positions().iter().zip(outputs) {
            let difference = searcher.evaluate(position).units() as f32 - units;
            assert!(difference.abs() < 30.0, "{difference} at {units}");
        }
    }
}
