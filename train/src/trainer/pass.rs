//! The forward and backward passes over a group of samples.

use std::ops::Range;

use plyometer_engine::nnue::marks::Marks;
use plyometer_engine::nnue::{OUTPUT_SCALE, Parameters, QA};
use plyometer_movegen::cpu::{Cpu, prefetch};

use super::model::{BIAS_ROW, Block, LANES, Model, OUTPUT_BIAS_ROW, ROWS, Strip, Weights};
use super::sample::{MOST_PIECES, Sample};
use super::target::points;
use super::trust::Trust;

/// The samples that go through one strip before the next. Their slopes must fit the cache.
pub const GROUP: usize = 2048;
/// The floats of the widest vector.
const VECTOR: usize = 16;
const CACHE_LINE_BYTES: usize = 64;
const ROWS_FETCHED_AHEAD: usize = 12;

/// One sample's progress through a pass.
struct Trace {
    /// Its place in [`Pass::features`].
    features: Range<usize>,
    output_bucket: usize,
    target: f32,
    trust: Trust,
    /// The output, and later the loss's derivative by it.
    signal: f32,
}

/// The loss's derivatives by a block of an accumulator, as pairs of bfloat16.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Slopes([u32; LANES / 2]);

impl Slopes {
    const HIGH: u32 = 0xffff_0000;

    #[inline(always)]
    fn pack(block: &Block) -> Self {
        let (mut words, round) = ([0; LANES / 2], |real: f32| real.to_bits().wrapping_add(0x8000));
        for (lane, word) in words.iter_mut().enumerate() {
            *word = round(block.0[lane]) & Self::HIGH | round(block.0[lane + LANES / 2]) >> 16;
        }
        Self(words)
    }

    #[inline(always)]
    fn add_to(&self, sums: &mut Block) {
        for lane in 0..LANES / 2 {
            sums.0[lane] += f32::from_bits(self.0[lane] & Self::HIGH);
        }
        for lane in 0..LANES / 2 {
            sums.0[lane + LANES / 2] += f32::from_bits(self.0[lane] << 16);
        }
    }
}

/// Memory that a thread reuses from one group to the next.
#[derive(Default)]
pub struct Pass {
    /// By rising number of pieces, so that the processor predicts the length of each loop.
    traces: Vec<Trace>,
    features: Vec<[u16; 2]>,
    /// By strip and sample, each side's clipped accumulator.
    clipped: Vec<[Block<u8>; 2]>,
    /// For the strip at hand, by sample and side.
    slopes: Vec<Slopes>,
    /// For each row in turn, the indices into `slopes` of the accumulators that it is part of.
    users: Vec<u16>,
    /// By row, where its users end.
    user_ends: Vec<u32>,
    /// The rows that have users.
    used: Vec<u16>,
}

impl Pass {
    /// The summed loss of up to a [`GROUP`] of samples.
    pub fn loss(&mut self, cpu: impl Cpu, model: &Model, samples: &[Sample]) -> f64 {
        cpu.run_wide(
            #[inline(always)]
            |_| self.unpack(cpu, model, samples),
        );
        self.index_users();
        self.clipped.resize(model.strips.len() * samples.len(), [Block([0; LANES]); 2]);
        for (weights, clipped) in model.strips.iter().zip(self.clipped.chunks_mut(samples.len())) {
            cpu.run_wide(
                #[inline(always)]
                |_| forward(weights, &self.used, &self.features, &mut self.traces, clipped),
            );
        }
        let judge = |trace: &mut Trace| {
            let expected = points(trace.signal * OUTPUT_SCALE);
            let error = expected - trace.target;
            trace.signal = trace.trust.factor() * 2.0 * error * expected * (1.0 - expected);
            f64::from(error * error)
        };
        self.traces.iter_mut().map(judge).sum()
    }

    /// Returns the [`loss`](Self::loss), and adds each sample's gradient, times its trust, to
    /// `gradient`.
    pub fn learn(
        &mut self,
        cpu: impl Cpu,
        model: &Model,
        samples: &[Sample],
        gradient: &mut [Box<Strip>],
    ) -> f64 {
        let loss = self.loss(cpu, model, samples);
        for trace in &self.traces {
            gradient[0][OUTPUT_BIAS_ROW].0[trace.output_bucket] += trace.signal;
        }
        self.slopes.resize(2 * GROUP, Slopes([0; LANES / 2]));
        let slopes: &mut [_; 2 * GROUP] = self.slopes.first_chunk_mut().expect("it was resized");
        let clipped = self.clipped.chunks(samples.len());
        for ((weights, gradient), clipped) in model.strips.iter().zip(gradient).zip(clipped) {
            cpu.run_wide(
                #[inline(always)]
                |_| backward(weights, &self.traces, clipped, slopes, gradient),
            );
            cpu.run_wide(
                #[inline(always)]
                |_| gather(&self.used, &self.users, &self.user_ends, slopes, gradient),
            );
        }
        loss
    }

    #[inline(always)]
    fn unpack(&mut self, cpu: impl Cpu, model: &Model, samples: &[Sample]) {
        let (mut places, mut order) = ([0; MOST_PIECES + 2], [0; GROUP]);
        for sample in samples {
            places[sample.piece_count() + 1] += 1;
        }
        for count in 1..places.len() {
            places[count] += places[count - 1];
        }
        for (index, sample) in (0..GROUP as u16).zip(samples) {
            let place = &mut places[sample.piece_count()];
            order[*place] = index;
            *place += 1;
        }
        self.traces.clear();
        self.features.clear();
        let mut marks = Marks::NONE;
        for &index in &order[..samples.len()] {
            let (sample, start) = (&samples[usize::from(index)], self.features.len());
            sample.for_each_feature(
                cpu,
                &mut marks,
                #[inline(always)]
                |pair| self.features.push(pair),
            );
            let (features, output_bucket) = (start..self.features.len(), sample.output_bucket());
            let signal = model.output_bias(output_bucket);
            let Sample { target, trust, .. } = *sample;
            self.traces.push(Trace { features, output_bucket, target, trust, signal });
        }
    }

    /// A counting sort, after which each feature's gradient can be summed in registers.
    fn index_users(&mut self) {
        let ends = &mut self.user_ends;
        ends.clear();
        ends.resize(ROWS + 1, 0);
        for &feature in self.features.as_flattened() {
            ends[usize::from(feature) + 1] += 1;
        }
        self.used.resize(ROWS, 0);
        let mut used = 0;
        for row in 0..ROWS {
            self.used[used] = row as u16;
            used += usize::from(ends[row + 1] > 0);
            ends[row + 1] += ends[row];
        }
        self.used.truncate(used);
        self.users.resize(2 * self.features.len(), 0);
        let (ends, users) = (&mut ends[..ROWS], &mut self.users[..]);
        for (sample, trace) in (0..).zip(&self.traces) {
            for pair in &self.features[trace.features.clone()] {
                for side in 0..2 {
                    let end = &mut ends[usize::from(pair[usize::from(side)])];
                    users[*end as usize] = 2 * sample + side;
                    *end += 1;
                }
            }
        }
    }
}

#[inline(always)]
fn forward(
    weights: &Weights,
    used: &[u16],
    features: &[[u16; 2]],
    traces: &mut [Trace],
    clipped: &mut [[Block<u8>; 2]],
) {
    // One sweep fills the cache much sooner than the samples' scattered reads would.
    used.iter().for_each(|&row| fetch(&weights.inputs[usize::from(row)]));
    for (trace, clipped) in traces.iter_mut().zip(clipped) {
        let mut accumulators = [weights.inputs[BIAS_ROW]; 2];
        for pair in &features[trace.features.clone()] {
            for (accumulator, &feature) in accumulators.iter_mut().zip(pair) {
                let row = &weights.inputs[usize::from(feature)];
                for (sum, term) in accumulator.0.iter_mut().zip(&row.0) {
                    *sum = sum.wrapping_add(*term);
                }
            }
        }
        // Separate sums, because the compiler may not reorder one into vectors.
        let mut sums = [0.0; LANES];
        let outputs = Parameters::output_rows(trace.output_bucket);
        for side in 0..2 {
            let (outputs, clipped) = (weights.output(outputs[side]), &mut clipped[side].0);
            for (clipped, value) in clipped.iter_mut().zip(&accumulators[side].0) {
                *clipped = (*value).clamp(0, QA) as u8;
            }
            for lane in 0..LANES {
                let value = f32::from(clipped[lane]);
                sums[lane] += value * value * outputs.0[lane];
            }
        }
        trace.signal += total(sums) / f32::from(QA).powi(2);
    }
}

#[inline(always)]
fn fetch<T>(block: &Block<T>) {
    block.0.iter().step_by(CACHE_LINE_BYTES / size_of::<T>()).for_each(prefetch);
}

#[inline(always)]
fn total(sums: [f32; LANES]) -> f32 {
    let mut vector = [0.0; VECTOR];
    for part in sums.as_chunks::<VECTOR>().0 {
        for lane in 0..VECTOR {
            vector[lane] += part[lane];
        }
    }
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            vector[lane] += vector[lane + half];
        }
    }
    vector[0]
}

/// Finds the `slopes`, and the gradient of all but the features' rows.
#[inline(always)]
fn backward(
    weights: &Weights,
    traces: &[Trace],
    clipped: &[[Block<u8>; 2]],
    slopes: &mut [Slopes],
    gradient: &mut Strip,
) {
    let mut bias_slopes = Block::ZERO;
    for ((trace, clipped), slopes) in traces.iter().zip(clipped).zip(slopes.as_chunks_mut::<2>().0)
    {
        let outputs = Parameters::output_rows(trace.output_bucket);
        for side in 0..2 {
            let (weights, clipped) = (*weights.output(outputs[side]), clipped[side]);
            let (mut weight_slopes, mut own) = (Block::ZERO, Block::ZERO);
            for lane in 0..LANES {
                let value = f32::from(clipped.0[lane]) * f32::from(QA).recip();
                let scaled = trace.signal * value;
                weight_slopes.0[lane] = scaled * value;
                let slope = 2.0 * scaled * weights.0[lane];
                own.0[lane] = if i16::from(clipped.0[lane]) < QA { slope } else { 0.0 };
            }
            gradient[outputs[side]].add(&weight_slopes);
            bias_slopes.add(&own);
            slopes[side] = Slopes::pack(&own);
        }
    }
    gradient[BIAS_ROW].add(&bias_slopes);
}

/// Adds each accumulator's slopes to the gradient of its features.
#[inline(always)]
fn gather(
    used: &[u16],
    users: &[u16],
    ends: &[u32],
    slopes: &[Slopes; 2 * GROUP],
    gradient: &mut Strip,
) {
    let mut start = 0;
    for (index, row) in used.iter().map(|&row| usize::from(row)).enumerate() {
        if let Some(&ahead) = used.get(index + ROWS_FETCHED_AHEAD) {
            fetch(&gradient[usize::from(ahead)]);
        }
        let mut sums = Block::ZERO;
        for &user in &users[std::mem::replace(&mut start, ends[row]) as usize..ends[row] as usize] {
            slopes[usize::from(user) % (2 * GROUP)].add_to(&mut sums);
        }
        gradient[row].add(&sums);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use plyometer_engine::nnue::{Network, WdlModel, Width};
    use plyometer_engine::{Searcher, bench};
    use plyometer_movegen::cpu::{Path, Portable};
    use plyometer_movegen::with_cpu;
    use rand::{Rng, SeedableRng};

    use super::super::model::{FIRST_MARK_ROW, Rounding, strips_of, zero_strips};
    use super::*;

    const WIDTH: usize = 128;

    fn random_network() -> Network {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let parameters = Parameters {
            width: Width::new(WIDTH).unwrap(),
            rows: (0..(ROWS - 1) * WIDTH).map(|_| random.random_range(-0.13..0.14)).collect(),
            output_biases: random.random(),
        };
        Network::quantise(&parameters, WdlModel::default())
    }

    fn samples() -> Vec<Sample> {
        let mut trust = Trust::of_game((0..).map(|ply| ply % 9 * 20).take(256)).into_iter();
        let label = |(index, position): (u8, _)| {
            Sample::new(&position, f32::from(index % 11) / 10.0, trust.next().unwrap())
        };
        (0..).zip(bench::positions()).map(label).collect()
    }

    /// The slow twin: the summed loss, straight from the definition and without rounding.
    fn plain_loss(strips: &[Box<Strip>], samples: &[Sample], factor: fn(Trust) -> f32) -> f64 {
        let weight = |row: usize, at: usize| f64::from(strips[at / LANES][row].0[at % LANES]);
        let loss = |sample: &Sample| {
            let mut output = weight(OUTPUT_BIAS_ROW, sample.output_bucket());
            for (side, row) in
                Parameters::output_rows(sample.output_bucket()).into_iter().enumerate()
            {
                let rows: Vec<_> =
                    sample.features().iter().map(|pair| usize::from(pair[side])).collect();
                for at in 0..WIDTH {
                    let sum: f64 = rows.iter().chain([&BIAS_ROW]).map(|&row| weight(row, at)).sum();
                    output += sum.clamp(0.0, 1.0).powi(2) * weight(row, at);
                }
            }
            let error = 1.0 / (1.0 + (-output).exp()) - f64::from(sample.target);
            f64::from(factor(sample.trust)) * error * error
        };
        samples.iter().map(loss).sum()
    }

    #[test]
    fn every_path_finds_the_plain_loss_and_its_finite_differences() {
        const STEP: f32 = 0.001;
        let (parameters, samples) = (random_network().parameters(), samples());
        let (model, mut strips) =
            (Model::of(&parameters, Rounding::Everything), strips_of(&parameters));
        let used = samples[1].features().into_iter().flatten().map(usize::from);
        let mut expected = Vec::new();
        for row in used.chain(BIAS_ROW..FIRST_MARK_ROW) {
            for (strip, lane) in [(0, samples[1].output_bucket()), (0, 17), (1, 40), (1, 63)] {
                let original = strips[strip][row].0[lane];
                let [above, below] = [STEP, -STEP].map(|step| {
                    strips[strip][row].0[lane] = original + step;
                    plain_loss(&strips, &samples, Trust::factor)
                });
                strips[strip][row].0[lane] = original;
                expected.push((strip, row, lane, (above - below) / f64::from(2.0 * STEP)));
            }
        }
        for path in Path::available() {
            let (mut pass, mut gradient) = (Pass::default(), zero_strips(parameters.width));
            let loss = with_cpu!(path, cpu => pass.learn(cpu, &model, &samples, &mut gradient));
            assert!((loss / plain_loss(&strips, &samples, |_| 1.0) - 1.0).abs() < 1e-5);
            let (mut error, mut size) = (0.0, 0.0);
            for &(strip, row, lane, slope) in &expected {
                error += (slope - f64::from(gradient[strip][row].0[lane])).powi(2);
                size += slope.powi(2);
            }
            assert!(size > 0.01 && error < 1e-4 * size, "{error} against {size}");
        }
    }

    #[test]
    fn the_engine_agrees_with_the_trainer_to_its_last_unit() {
        let network = random_network();
        let model = Model::of(&network.parameters(), Rounding::Everything);
        let mut searcher = Searcher::new(1).unwrap();
        searcher.set_network(Arc::new(network));
        for position in bench::positions() {
            let target = points(searcher.evaluate(&position).units() as f32);
            let sample = Sample::new(&position, target, Trust::USUAL);
            let error = Pass::default().loss(Portable, &model, &[sample]).sqrt();
            assert!(error < f64::from(points(1.1) - 0.5), "{error}");
        }
    }
}
