//! AdamW over factored weights.
//!
//! A feature's weight is the sum of its own parameter and of three that it shares: one for the
//! piece, one for the piece on that rank and one for the piece on that file. Rare features thus
//! learn from their neighbours, and the engine only ever sees the sums.

use plyometer_engine::network::{FEATURES, MAX_WEIGHT, WIDTH_STEP};
use plyometer_movegen::cpu::Cpu;
use rand::Rng;

use super::model::{Block, Model, ROWS};

const KINDS: usize = FEATURES / 64;
const SHARED_PER_KIND: usize = 1 + 8 + 8;
const PARAMETER_ROWS: usize = ROWS + KINDS * SHARED_PER_KIND;
/// How much of each average survives a step.
const MOMENTUM: f32 = 0.9;
const VARIANCE_MEMORY: f32 = 0.999;
/// Also keeps the averages of unused features away from slow subnormal numbers.
const TINY: f32 = 1e-12;
const INITIAL_SPREAD: f32 = 0.05;

pub struct Optimiser {
    /// By strip and row: a block of parameters, then of their mean and mean squared gradients.
    pub state: Vec<[[f32; WIDTH_STEP]; 3]>,
    pub steps: u64,
}

fn shared_rows(feature: usize) -> [usize; 3] {
    let first = ROWS + feature / 64 * SHARED_PER_KIND;
    [first, first + 1 + feature / 8 % 8, first + 9 + feature % 8]
}

impl Optimiser {
    pub fn new(width: usize, random: &mut impl Rng) -> Self {
        let mut state = vec![[[0.0; WIDTH_STEP]; 3]; width / WIDTH_STEP * PARAMETER_ROWS];
        let parameters = state.iter_mut().flat_map(|[parameters, ..]| parameters);
        parameters.for_each(|parameter| {
            *parameter = random.random_range(-INITIAL_SPREAD..INITIAL_SPREAD)
        });
        Self { state, steps: 0 }
    }

    /// Moves the parameters against the sum of `gradients`, which it leaves at zero.
    pub fn step(&mut self, cpu: impl Cpu, gradients: &mut [&mut Model], rate: f32, decay: f32) {
        self.steps += 1;
        let settled = |memory: f32| 1.0 - memory.powf(self.steps as f32);
        let stride = rate * settled(VARIANCE_MEMORY).sqrt() / settled(MOMENTUM);
        cpu.run(
            #[inline(always)]
            || {
                for (strip, state) in self.state.chunks_mut(PARAMETER_ROWS).enumerate() {
                    let mut shared = [Block::ZERO; PARAMETER_ROWS - ROWS];
                    for (row, state) in state.iter_mut().enumerate() {
                        let mut slopes = Block::ZERO;
                        if row < ROWS {
                            for gradient in gradients.iter_mut() {
                                slopes.add(&std::mem::replace(
                                    &mut gradient.strips[strip][row],
                                    Block::ZERO,
                                ));
                            }
                        } else {
                            slopes = shared[row - ROWS];
                        }
                        if row < FEATURES {
                            for shared_row in shared_rows(row) {
                                shared[shared_row - ROWS].add(&slopes);
                            }
                        }
                        adam(state, &slopes, stride, 1.0 - rate * decay);
                    }
                }
            },
        );
    }

    /// Writes the weights that the parameters stand for into `model`.
    pub fn export(&self, cpu: impl Cpu, model: &mut Model) {
        cpu.run(
            #[inline(always)]
            || {
                for (state, strip) in self.state.chunks(PARAMETER_ROWS).zip(&mut model.strips) {
                    for (row, block) in strip.iter_mut().enumerate() {
                        let mut sum = Block(state[row][0]);
                        if row < FEATURES {
                            for shared_row in shared_rows(row) {
                                sum.add(&Block(state[shared_row][0]));
                            }
                        }
                        for (weight, sum) in block.0.iter_mut().zip(&sum.0) {
                            *weight = sum.clamp(-MAX_WEIGHT, MAX_WEIGHT);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn adam(
    [parameters, means, squares]: &mut [[f32; WIDTH_STEP]; 3],
    slopes: &Block,
    stride: f32,
    kept: f32,
) {
    for lane in 0..WIDTH_STEP {
        let slope = slopes.0[lane] + TINY;
        means[lane] = MOMENTUM * means[lane] + (1.0 - MOMENTUM) * slope;
        squares[lane] = VARIANCE_MEMORY * squares[lane] + (1.0 - VARIANCE_MEMORY) * slope * slope;
        let moved = kept * parameters[lane] - stride * means[lane] / (squares[lane].sqrt() + 1e-4);
        parameters[lane] = moved.clamp(-MAX_WEIGHT, MAX_WEIGHT);
    }
}
