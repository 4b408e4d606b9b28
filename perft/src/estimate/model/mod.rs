//! Predicts each move's share of the leaves below a board, without making the move.
//!
//! A move's weight is a product of table entries, with a set of tables for each remaining depth.
//! A bad model costs precision, never correctness: walks divide by the probabilities they used.

mod features;
mod fit;
mod regression;
mod survey;
mod terms;

use std::sync::LazyLock;

use plyometer_movegen::Board;
use plyometer_movegen::cpu::Cpu;

use super::choice::{LegalMoves, Scales, UNIT_WEIGHT};
use features::{ENTRY_SLOTS, describe};

/// Tables hold natural logarithms in units of one over this, so that a product is an integer sum.
const LOG_SCALE: f32 = 128.0;
/// Sums wrap round at this, which is far beyond any sensible one.
const LOG_RANGE: usize = 4096;
/// No move is written off, since what looks like mate may not be. Typical weights are near 1.
const WEIGHT_BOUNDS: (f32, f32) = (1.0 / 512.0, 512.0);

/// The weight for each sum of logarithms.
static WEIGHTS: LazyLock<[u32; LOG_RANGE]> = LazyLock::new(|| {
    std::array::from_fn(|sum| {
        let signed = if sum < LOG_RANGE / 2 { sum as f32 } else { sum as f32 - LOG_RANGE as f32 };
        ((signed / LOG_SCALE).exp().clamp(WEIGHT_BOUNDS.0, WEIGHT_BOUNDS.1) * UNIT_WEIGHT) as u32
    })
});

/// A logarithm for every table entry.
type Layer = Box<[i16; ENTRY_SLOTS]>;

pub struct Model {
    /// By the plies that are left, from 2.
    layers: Vec<Layer>,
}

impl Model {
    #[inline(always)]
    pub fn weigh(
        &self,
        cpu: impl Cpu,
        board: &Board,
        plies_left: u32,
        legal: &LegalMoves,
        scales: &mut Scales,
    ) {
        let (layer, weights) = (&*self.layers[plies_left as usize - 2], &*WEIGHTS);
        describe(
            cpu,
            board,
            legal,
            #[inline(always)]
            |entries| add_up(layer, 0, entries),
            #[inline(always)]
            |mv, lifting, entries| {
                scales.add(mv, weights[add_up(layer, lifting, entries) as usize % LOG_RANGE]);
            },
        );
    }
}

#[inline(always)]
fn add_up<const N: usize>(layer: &[i16; ENTRY_SLOTS], mut sum: i16, entries: [usize; N]) -> i16 {
    for entry in entries {
        sum = sum.wrapping_add(layer[entry % ENTRY_SLOTS]);
    }
    sum
}
