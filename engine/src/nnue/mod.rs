//! The NNUE: an efficiently updatable neural network that evaluates positions.
//!
//! Each side sees the board as a feature for each piece and each mark, and these sum into its own
//! accumulator. Both pass through SCReLU (a squared clipped ReLU) into one output, the side to move
//! (stm) before the other (nstm).

pub(crate) mod accumulators;
mod file;
mod kernels;
#[doc(hidden)]
pub mod marks;
mod perspective;
mod wdl;
mod width;

use plyometer_movegen::cpu::Vectors;

use self::kernels::{Accumulator, Block, LANES, PackedBlock};
use self::marks::MARKS;
pub use self::perspective::{
    FEATURES, KING_BUCKETS, OUTPUT_BUCKETS, PIECE_SQUARES, Perspective, output_bucket,
};
pub use self::wdl::{Wdl, WdlModel};
pub use self::width::{Width, WidthError};

/// The evaluation units in one unit of output.
pub const OUTPUT_SCALE: f32 = 400.0;
/// Larger weights would overflow the integer arithmetic.
pub const MAX_WEIGHT: f32 = 1.98;

/// The quantisation of accumulators: the integer that stands for 1.
pub const QA: i16 = 255;
/// The quantisation of output weights.
pub const QB: i16 = 64;
/// The quantisation: the integers that stand for 1 in an accumulator, and in an output weight.
const QAB: f32 = (QA * QB) as f32;

/// A network's parameters as real numbers.
#[derive(Clone, Debug)]
pub struct Parameters {
    /// The numbers in a row.
    pub width: Width,
    /// [`ROWS`](Self::ROWS) rows: one for each feature, the biases, and two for each output bucket.
    /// A network with marks has more after those: one for each mark.
    pub rows: Vec<f32>,
    /// Added to each output bucket.
    pub output_biases: [f32; OUTPUT_BUCKETS],
}

impl Parameters {
    /// The row of the accumulator's biases.
    pub const BIAS_ROW: usize = FEATURES;
    /// The number of rows, less those of marks.
    pub const ROWS: usize = FEATURES + 1 + 2 * OUTPUT_BUCKETS;

    /// The rows of an output bucket's output weights, the mover's first.
    #[inline(always)]
    pub fn output_rows(output_bucket: usize) -> [usize; 2] {
        [FEATURES + 1 + 2 * output_bucket, FEATURES + 2 + 2 * output_bucket]
    }
}

/// A quantised network.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    width: Width,
    /// In the order of [`Parameters::rows`].
    rows: Vec<Block>,
    /// A row for each mark and one of zeros, or nothing if the network knows no marks.
    marks: Vec<PackedBlock>,
    output_biases: [i32; OUTPUT_BUCKETS],
    wdl: WdlModel,
}

impl Network {
    /// Rounds `parameters` to integers.
    ///
    /// # Panics
    /// If the rows do not match the width.
    pub fn quantise(parameters: &Parameters, wdl: WdlModel) -> Self {
        let Parameters { width, rows, output_biases } = parameters;
        let (rows, marks) = rows.split_at(Parameters::ROWS * width.get());
        assert!(marks.is_empty() || marks.len() == MARKS * width.get());
        let round = |(index, weight): (usize, &f32)| {
            (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * unit(index / width.get())).round() as i16
        };
        let weights: Vec<_> = rows.iter().enumerate().map(round).collect();
        let marks: Vec<_> =
            marks.iter().map(|weight| (weight * f32::from(QA)).round() as i8).collect();
        let output_biases = output_biases.map(|bias| (bias * QAB).round() as i32);
        Self::from_weights(*width, &weights, &marks, output_biases, wdl)
    }

    /// The real numbers that the weights stand for.
    pub fn parameters(&self) -> Parameters {
        let real = |(index, weight)| f32::from(weight) / unit(index / self.width.get());
        let marks = self.mark_weights().map(|weight| f32::from(weight) / f32::from(QA));
        Parameters {
            width: self.width,
            rows: self.weights().enumerate().map(real).chain(marks).collect(),
            output_biases: self.output_biases.map(|bias| bias as f32 / QAB),
        }
    }

    /// The hidden values for each side.
    pub fn width(&self) -> Width {
        self.width
    }

    /// Whether it has learned any marks. If not, the engine does not look for them.
    #[inline(always)]
    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    /// What this network's scores mean in wins, draws and losses.
    pub fn wdl_model(&self) -> WdlModel {
        self.wdl
    }

    fn from_weights(
        width: Width,
        weights: &[i16],
        mark_weights: &[i8],
        output_biases: [i32; OUTPUT_BUCKETS],
        wdl: WdlModel,
    ) -> Self {
        let rows = weights.as_chunks().0.iter().copied().map(Block).collect();
        let mut marks = Vec::new();
        if mark_weights.iter().any(|&weight| weight != 0) {
            let zeros = std::iter::repeat_n(&[0; LANES], width.blocks());
            marks.extend(mark_weights.as_chunks().0.iter().chain(zeros).map(PackedBlock::new));
        }
        Self { width, rows, marks, output_biases, wdl }
    }

    fn mark_weights(&self) -> impl Iterator<Item = i8> {
        self.marks.iter().take(MARKS * self.width.blocks()).flat_map(PackedBlock::weights)
    }

    fn weights(&self) -> impl Iterator<Item = i16> {
        self.rows.iter().flat_map(|block| block.0)
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[Block] {
        &self.rows[index * self.width.blocks()..][..self.width.blocks()]
    }

    /// The output for two accumulators, in evaluation units.
    #[inline(always)]
    fn output(
        &self,
        vectors: Vectors,
        output_bucket: usize,
        stm: Accumulator,
        nstm: Accumulator,
    ) -> i32 {
        let [for_stm, for_nstm] = Parameters::output_rows(output_bucket);
        let sum = kernels::screlu_dot(vectors, stm, self.row(for_stm))
            .wrapping_add(kernels::screlu_dot(vectors, nstm, self.row(for_nstm)));
        let output = i64::from(sum) / i64::from(QA) + i64::from(self.output_biases[output_bucket]);
        (output * OUTPUT_SCALE as i64 / QAB as i64) as i32
    }
}

/// The integer that stands for 1 in a row.
fn unit(row: usize) -> f32 {
    f32::from(if row <= Parameters::BIAS_ROW { QA } else { QB })
}
