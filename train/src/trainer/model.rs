//! The network as the trainer holds it: in strips, so that the work on one stays in the cache.

use plyometer_engine::nnue::marks::MARKS;
use plyometer_engine::nnue::{MAX_WEIGHT, OUTPUT_BUCKETS, Parameters, QA, QB, Width};

pub const LANES: usize = Width::STEP;
pub const BIAS_ROW: usize = Parameters::BIAS_ROW;
pub const FIRST_OUTPUT_ROW: usize = BIAS_ROW + 1;
/// Only the first strip's is used: a number for each output bucket.
pub const OUTPUT_BIAS_ROW: usize = Parameters::ROWS;
pub const FIRST_MARK_ROW: usize = OUTPUT_BIAS_ROW + 1;
pub const ROWS: usize = FIRST_MARK_ROW + MARKS;
/// A mark's weights are stored in bytes.
const MAX_MARK_WEIGHT: f32 = i8::MAX as f32 / QA as f32;

/// A piece of a row that fits the vector registers.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Block<T = f32>(pub [T; LANES]);

impl Block {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (sum, term) in self.0.iter_mut().zip(&other.0) {
            *sum += term;
        }
    }
}

/// The same block of each of the [`ROWS`] rows: real weights, or their gradient.
pub type Strip = [Block];

pub fn zero_strips(width: Width) -> Vec<Box<Strip>> {
    vec![vec![Block::ZERO; ROWS].into(); width.blocks()]
}

pub fn strips_of(parameters: &Parameters) -> Vec<Box<Strip>> {
    let Parameters { width, rows, output_biases } = parameters;
    let mut strips = zero_strips(*width);
    for (index, &block) in rows.as_chunks().0.iter().enumerate() {
        let row = index / width.blocks();
        strips[index % width.blocks()][row + usize::from(row >= OUTPUT_BIAS_ROW)] = Block(block);
    }
    strips[0][OUTPUT_BIAS_ROW].0[..OUTPUT_BUCKETS].copy_from_slice(output_biases);
    strips
}

/// How much of the engine's rounding the weights get. Accumulators always get theirs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Accumulators,
    /// Output weights too, whose coarse steps would hinder early learning.
    Everything,
}

/// A strip of the weights that the forward pass reads. The engine's 16-bit rows halve its work,
/// and the gradient passes straight through their rounding.
pub struct Weights {
    /// All rows, though the outputs' stay at zero.
    pub inputs: Box<[Block<i16>]>,
    /// From [`FIRST_OUTPUT_ROW`] on.
    outputs: [Block; FIRST_MARK_ROW - FIRST_OUTPUT_ROW],
}

impl Weights {
    fn zero() -> Self {
        Self { inputs: vec![Block([0; LANES]); ROWS].into(), outputs: [Block::ZERO; _] }
    }

    #[inline(always)]
    pub fn output(&self, row: usize) -> &Block {
        &self.outputs[row - FIRST_OUTPUT_ROW]
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, real: &Block, rounding: Rounding) {
        /// Adding this leaves the nearest integer in a float's low bits, which vectorises.
        const ROUNDER: f32 = (3 << 22) as f32;
        if is_input(row) {
            let most = if row < FIRST_MARK_ROW { MAX_WEIGHT } else { MAX_MARK_WEIGHT };
            for (weight, real) in self.inputs[row].0.iter_mut().zip(&real.0) {
                let scaled = real.clamp(-most, most) * f32::from(QA);
                *weight = (scaled + ROUNDER).to_bits() as i16;
            }
            return;
        }
        let rounds = rounding == Rounding::Everything && row != OUTPUT_BIAS_ROW;
        self.outputs[row - FIRST_OUTPUT_ROW].0 = real.0.map(|real| {
            let (real, unit) = (real.clamp(-MAX_WEIGHT, MAX_WEIGHT), f32::from(QB));
            if rounds { (real * unit).round() / unit } else { real }
        });
    }

    fn real(&self, row: usize) -> [f32; LANES] {
        if is_input(row) {
            self.inputs[row].0.map(|weight| f32::from(weight) / f32::from(QA))
        } else {
            self.output(row).0
        }
    }
}

#[inline(always)]
pub fn is_input(row: usize) -> bool {
    !(FIRST_OUTPUT_ROW..FIRST_MARK_ROW).contains(&row)
}

pub struct Model {
    width: Width,
    pub strips: Vec<Weights>,
}

impl Model {
    pub fn zero(width: Width) -> Self {
        Self { width, strips: (0..width.blocks()).map(|_| Weights::zero()).collect() }
    }

    pub fn of(parameters: &Parameters, rounding: Rounding) -> Self {
        let mut model = Self::zero(parameters.width);
        for (weights, strip) in model.strips.iter_mut().zip(strips_of(parameters)) {
            strip.iter().enumerate().for_each(|(row, real)| weights.set(row, real, rounding));
        }
        model
    }

    #[inline(always)]
    pub fn output_bias(&self, bucket: usize) -> f32 {
        self.strips[0].output(OUTPUT_BIAS_ROW).0[bucket]
    }

    /// The weights in the engine's layout.
    pub fn parameters(&self) -> Parameters {
        let row = |row: usize| self.strips.iter().flat_map(move |strip| strip.real(row));
        Parameters {
            width: self.width,
            rows: (0..OUTPUT_BIAS_ROW).chain(FIRST_MARK_ROW..ROWS).flat_map(row).collect(),
            output_biases: std::array::from_fn(|bucket| self.output_bias(bucket)),
        }
    }
}
