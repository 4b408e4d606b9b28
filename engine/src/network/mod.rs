//! The evaluation network.
//!
//! Each side sees the board as a feature for each piece, and these sum into its own hidden layer.
//! The two layers, the mover's first, pass through a squared clipped ReLU into one output.

pub(crate) mod accumulators;
mod file;
mod kernels;
mod odds;
mod view;
mod width;

use plyometer_movegen::cpu::Vectors;

use self::kernels::Block;
pub use self::odds::{Odds, OddsModel};
pub use self::view::{FEATURES, PIECE_SQUARES, STAGES, View, ZONES, stage};
pub use self::width::{Width, WidthError};

/// The evaluation units in one unit of output.
pub const OUTPUT_SCALE: f32 = 400.0;
/// Larger weights would overflow the integer arithmetic.
pub const MAX_WEIGHT: f32 = 1.98;

const HIDDEN_ONE: i16 = 255;
const OUTPUT_ONE: i16 = 64;
const OUTPUT_BIAS_ONE: f32 = (HIDDEN_ONE * OUTPUT_ONE) as f32;

/// A network's parameters as real numbers.
#[derive(Clone, Debug)]
pub struct Parameters {
    /// The numbers in a row.
    pub width: Width,
    /// [`ROWS`](Self::ROWS) rows: one for each feature, the biases, and two for each stage's output.
    pub rows: Vec<f32>,
    /// Added to each stage's output.
    pub output_biases: [f32; STAGES],
}

impl Parameters {
    /// The row of the hidden layer's biases.
    pub const BIAS_ROW: usize = FEATURES;
    /// The number of rows.
    pub const ROWS: usize = FEATURES + 1 + 2 * STAGES;

    /// The rows of a stage's output weights, the mover's first.
    #[inline(always)]
    pub fn output_rows(stage: usize) -> [usize; 2] {
        [FEATURES + 1 + 2 * stage, FEATURES + 2 + 2 * stage]
    }
}

/// A quantised network.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    width: Width,
    /// In the order of [`Parameters::rows`].
    rows: Vec<Block>,
    output_biases: [i32; STAGES],
    odds: OddsModel,
}

impl Network {
    /// Rounds `parameters` to integers.
    ///
    /// # Panics
    /// If the rows do not match the width.
    pub fn quantise(parameters: &Parameters, odds: OddsModel) -> Self {
        let Parameters { width, rows, output_biases } = parameters;
        assert_eq!(rows.len(), Parameters::ROWS * width.get());
        let round = |(index, weight): (usize, &f32)| {
            (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * unit(index / width.get())).round() as i16
        };
        let weights: Vec<_> = rows.iter().enumerate().map(round).collect();
        let output_biases = output_biases.map(|bias| (bias * OUTPUT_BIAS_ONE).round() as i32);
        Self::from_weights(*width, &weights, output_biases, odds)
    }

    /// The real numbers that the weights stand for.
    pub fn parameters(&self) -> Parameters {
        let real = |(index, weight)| f32::from(weight) / unit(index / self.width.get());
        Parameters {
            width: self.width,
            rows: self.weights().enumerate().map(real).collect(),
            output_biases: self.output_biases.map(|bias| bias as f32 / OUTPUT_BIAS_ONE),
        }
    }

    /// The hidden values for each side.
    pub fn width(&self) -> Width {
        self.width
    }

    /// What this network's scores mean in wins, draws and losses.
    pub fn odds(&self) -> OddsModel {
        self.odds
    }

    fn from_weights(
        width: Width,
        weights: &[i16],
        output_biases: [i32; STAGES],
        odds: OddsModel,
    ) -> Self {
        let rows = weights.as_chunks().0.iter().copied().map(Block).collect();
        Self { width, rows, output_biases, odds }
    }

    fn weights(&self) -> impl Iterator<Item = i16> {
        self.rows.iter().flat_map(|block| block.0)
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[Block] {
        &self.rows[index * self.width.blocks()..][..self.width.blocks()]
    }

    /// The output for two hidden layers, in evaluation units.
    #[inline(always)]
    fn output(&self, vectors: Vectors, stage: usize, mover: &[Block], waiter: &[Block]) -> i32 {
        let [for_mover, for_waiter] = Parameters::output_rows(stage);
        let sum = kernels::activate(vectors, mover, self.row(for_mover))
            .wrapping_add(kernels::activate(vectors, waiter, self.row(for_waiter)));
        let output = i64::from(sum) / i64::from(HIDDEN_ONE) + i64::from(self.output_biases[stage]);
        (output * OUTPUT_SCALE as i64 / OUTPUT_BIAS_ONE as i64) as i32
    }
}

/// The integer that stands for 1 in a row.
fn unit(row: usize) -> f32 {
    f32::from(if row <= Parameters::BIAS_ROW { HIDDEN_ONE } else { OUTPUT_ONE })
}
