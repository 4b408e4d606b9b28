//! Predicts each move's share of the leaves below a board, without making the move.
//!
//! A move's weight is a product of table entries, with a set of tables for each remaining depth.
//! A bad model costs precision, never correctness: walks divide by the probabilities they used.

mod features;
mod fit;
mod interplay;
mod regression;
mod survey;
mod terms;

use std::sync::LazyLock;

use plyometer_movegen::Board;
use plyometer_movegen::cpu::Cpu;

use super::choice::{LegalMoves, Scales, UNIT_WEIGHT};
use features::{ENTRIES, ENTRY_SLOTS, describe};
use interplay::{SQUARES, for_each_change};
use terms::TERMS;

/// Tables hold natural logarithms in units of one over this, so that a product is an integer sum.
const LOG_SCALE: f32 = 256.0;
/// Sums wrap round at this, which is far beyond any sensible one.
const LOG_RANGE: usize = 8192;
/// No move is written off, since what looks like mate may not be. Typical weights are near 1.
const WEIGHT_BOUNDS: (f32, f32) = (1.0 / 512.0, 512.0);

/// The weight for each sum of logarithms.
static WEIGHTS: LazyLock<[u32; LOG_RANGE]> = LazyLock::new(|| {
    std::array::from_fn(|sum| {
        let signed = if sum < LOG_RANGE / 2 { sum as f32 } else { sum as f32 - LOG_RANGE as f32 };
        ((signed / LOG_SCALE).exp().clamp(WEIGHT_BOUNDS.0, WEIGHT_BOUNDS.1) * UNIT_WEIGHT) as u32
    })
});

/// The logarithms for one remaining depth.
struct Layer {
    by_entry: Box<[i16; ENTRY_SLOTS]>,
    /// A row for each change, or none where there were too few examples to learn from.
    interplay: Vec<[i16; SQUARES]>,
}

impl Layer {
    /// `parameters` are those of the [`TERMS`], then any of the interplay.
    fn new(parameters: &[f32]) -> Self {
        let round = |logarithm: f32| (logarithm * LOG_SCALE + 0.5f32.copysign(logarithm)) as i16;
        let (terms, mut by_entry) = (&*TERMS, Box::new([0; ENTRY_SLOTS]));
        for (entry, logarithm) in by_entry[..ENTRIES].iter_mut().enumerate() {
            *logarithm = round(terms.logarithm(entry, parameters));
        }
        let rows = parameters[terms.spreads.len()..].as_chunks::<SQUARES>().0;
        Self { by_entry, interplay: rows.iter().map(|row| row.map(round)).collect() }
    }
}

pub struct Model {
    root: Board,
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
        let (layer, weights) = (&self.layers[plies_left as usize - 2], &*WEIGHTS);
        let mut by_square = [0i16; SQUARES];
        if let Some(rows) = layer.interplay.as_array::<{ interplay::CHANGES }>() {
            for_each_change(
                &self.root,
                board,
                #[inline(always)]
                |change| {
                    for (sum, &addend) in by_square.iter_mut().zip(&rows[change]) {
                        *sum = sum.wrapping_add(addend);
                    }
                },
            );
        }
        let by_entry = &*layer.by_entry;
        describe(
            cpu,
            board,
            legal,
            #[inline(always)]
            |from, entries| add_up(by_entry, by_square[from.index()].wrapping_neg(), entries),
            #[inline(always)]
            |mv, lifting: i16, entries| {
                let sum =
                    add_up(by_entry, lifting.wrapping_add(by_square[mv.to().index()]), entries);
                scales.add(mv, weights[sum as usize % LOG_RANGE]);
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
