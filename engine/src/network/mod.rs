//! The evaluation network, and its file.
//!
//! Each side sees the board as up to 768 features, which sum into its own hidden layer. The two
//! layers, the mover's first, pass through a squared clipped ReLU into one output.

pub(crate) mod accumulators;
mod kernels;
mod odds;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use plyometer_files::{Error, Format};
use plyometer_movegen::{Color, File, Piece, Square};

use self::kernels::Block;
pub use self::odds::{Odds, OddsModel};

/// The inputs of each side's layer.
pub const FEATURES: usize = 2 * 6 * 64;
/// A layer's width is a multiple of this.
pub const WIDTH_STEP: usize = kernels::LANES;
/// The widest layer.
pub const MAX_WIDTH: usize = 2048;
/// The evaluation units in one unit of output.
pub const OUTPUT_SCALE: f32 = 400.0;
/// Larger weights would overflow the integer arithmetic.
pub const MAX_WEIGHT: f32 = 1.98;

const FORMAT: Format = Format { name: "network", version: 1 };
const HIDDEN_ONE: i16 = 255;
const OUTPUT_ONE: i16 = 64;

/// How one side sees the board: from its own back rank, with its king on files a to d.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    side: Color,
    mirror: usize,
}

impl View {
    /// The view of `side`, whose king stands on `king`.
    #[inline(always)]
    pub fn new(side: Color, king: Square) -> Self {
        Self { side, mirror: if king.file() >= File::E { 7 } else { 0 } }
    }

    /// The feature that a piece on a square switches on: 64 for each role, own roles first.
    #[inline(always)]
    pub fn feature(self, piece: Piece, square: Square) -> usize {
        let kind = 6 * usize::from(piece.color() != self.side) + piece.role().index();
        64 * kind + (square.seen_by(self.side).index() ^ self.mirror)
    }
}

/// A network's parameters before quantisation.
#[derive(Clone, Copy, Debug)]
pub struct Parameters<'a> {
    /// A row for each feature, as wide as the layer.
    pub features: &'a [f32],
    /// One row.
    pub biases: &'a [f32],
    /// Two rows, the mover's first.
    pub outputs: &'a [f32],
    /// Added to the output.
    pub output_bias: f32,
}

/// A quantised network.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// The blocks in one row.
    blocks: usize,
    /// The feature rows, the bias row and the two output rows.
    rows: Vec<Block>,
    output_bias: i32,
    odds: OddsModel,
}

impl Network {
    const ROWS: usize = FEATURES + 3;

    /// Rounds `parameters` to integers.
    ///
    /// # Panics
    /// If the width is not allowed, or the slices do not match it.
    pub fn quantise(parameters: Parameters, odds: OddsModel) -> Self {
        let Parameters { features, biases, outputs, output_bias } = parameters;
        let width = biases.len();
        assert!(
            is_allowed(width) && features.len() == FEATURES * width && outputs.len() == 2 * width
        );
        let round = |one: i16| {
            move |weight: &f32| {
                (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * f32::from(one)).round() as i16
            }
        };
        let hidden = features.iter().chain(biases).map(round(HIDDEN_ONE));
        let weights: Vec<_> = hidden.chain(outputs.iter().map(round(OUTPUT_ONE))).collect();
        let output_bias = (output_bias * f32::from(HIDDEN_ONE * OUTPUT_ONE)).round() as i32;
        Self::from_weights(width, &weights, output_bias, odds)
    }

    fn from_weights(width: usize, weights: &[i16], output_bias: i32, odds: OddsModel) -> Self {
        let rows = weights.as_chunks().0.iter().copied().map(Block).collect();
        Self { blocks: width / WIDTH_STEP, rows, output_bias, odds }
    }

    /// The network that the engine was built with.
    ///
    /// # Panics
    /// If it was built with a file that is not a whole network.
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Network>> = LazyLock::new(|| {
            let (bytes, path) =
                (include_bytes!(env!("EMBEDDED_NETWORK")), Path::new("the built-in network"));
            let network = FORMAT
                .unseal(&bytes[..], path)
                .and_then(|payload| Network::from_payload(&payload, path));
            Arc::new(network.unwrap_or_else(|error| panic!("{error}")))
        });
        Arc::clone(&BUILT_IN)
    }

    /// Reads a network file, and refuses a damaged one.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_payload(&FORMAT.read(path)?, path)
    }

    fn from_payload(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        Self::decode(bytes).ok_or_else(|| Error::damaged(path, "the weights do not form a network"))
    }

    /// Writes a network file.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let mut bytes = ((self.blocks * WIDTH_STEP) as u32).to_le_bytes().to_vec();
        bytes.extend(self.output_bias.to_le_bytes());
        bytes.extend(self.odds.0.iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(self.rows.iter().flat_map(|block| block.0).flat_map(i16::to_le_bytes));
        FORMAT.write(path, &bytes)
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (head, weights) = bytes.split_at_checked(24)?;
        let &[width, output_bias, a, b, c, d] = head.as_chunks().0 else { return None };
        let (width, odds) =
            (u32::from_le_bytes(width) as usize, OddsModel([a, b, c, d].map(f32::from_le_bytes)));
        let is_whole =
            is_allowed(width) && weights.len() == 2 * Self::ROWS * width && odds.is_valid();
        let weights: Vec<_> =
            weights.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
        is_whole.then(|| Self::from_weights(width, &weights, i32::from_le_bytes(output_bias), odds))
    }

    /// What this network's scores mean in wins, draws and losses.
    pub fn odds(&self) -> OddsModel {
        self.odds
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[Block] {
        &self.rows[index * self.blocks..][..self.blocks]
    }

    #[inline(always)]
    fn biases(&self) -> &[Block] {
        self.row(FEATURES)
    }

    /// The output for two hidden layers, in evaluation units.
    #[inline(always)]
    fn output(
        &self,
        cpu: impl plyometer_movegen::cpu::Cpu,
        mover: &[Block],
        waiter: &[Block],
    ) -> i32 {
        let sum = kernels::activate(cpu, mover, self.row(FEATURES + 1))
            .wrapping_add(kernels::activate(cpu, waiter, self.row(FEATURES + 2)));
        let output = i64::from(sum) / i64::from(HIDDEN_ONE) + i64::from(self.output_bias);
        (output * OUTPUT_SCALE as i64 / i64::from(HIDDEN_ONE * OUTPUT_ONE)) as i32
    }
}

fn is_allowed(width: usize) -> bool {
    (1..=MAX_WIDTH).contains(&width) && width.is_multiple_of(WIDTH_STEP)
}
