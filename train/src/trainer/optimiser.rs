//! AdamW over shared parameters, a strip of the model at a time.

use plyometer_engine::nnue::MAX_WEIGHT;
use plyometer_movegen::cpu::Cpu;
use rand::Rng;

use super::factoriser::{
    OUTPUT_PARENTS, PARAMETER_ROWS, caution, for_each_heir, for_each_parent, is_refinement,
    serves_outputs,
};
use super::model::{
    Block, FIRST_OUTPUT_ROW, LANES, OUTPUT_BIAS_ROW, ROWS, Rounding, Strip, Weights,
};

/// How much of each average survives a step.
const MOMENTUM: f32 = 0.9;
const VARIANCE_MEMORY: f32 = 0.999;
/// Also keeps the averages of unused features away from slow subnormal numbers.
const TINY: f32 = 1e-12;
const INITIAL_SPREAD: f32 = 0.05;
/// Under half a step of the rounding, so that a neuron added to a network leaves its output alone.
const ADDED_OUTPUT_SPREAD: f32 = 0.005;

/// A block of parameters, then of their mean and mean squared gradients.
pub type RowState = [[f32; LANES]; 3];

/// How far one step goes.
#[derive(Clone, Copy)]
pub struct Step {
    stride: f32,
    /// The share of each parameter that decays away.
    decay: f32,
}

impl Step {
    /// The step with this `number`, counting from 1.
    pub fn new(number: u64, rate: f32, weight_decay: f32) -> Self {
        let settled = |memory: f32| 1.0 - memory.powf(number as f32);
        let stride = rate * settled(VARIANCE_MEMORY).sqrt() / settled(MOMENTUM);
        Self { stride, decay: rate * weight_decay }
    }
}

/// The parameters behind one strip of the model.
pub struct Optimiser {
    pub rows: Vec<RowState>,
    /// For the shared rows: their gradients during a step, and their weights during an export.
    shared: Vec<Block>,
}

impl Optimiser {
    /// Random weights that are the same in every king bucket and output bucket.
    pub fn random(random: &mut impl Rng) -> Self {
        let mut optimiser = Self::zero();
        let rows = optimiser.rows.iter_mut().enumerate().filter(|(row, _)| !is_refinement(*row));
        for (_, [parameters, ..]) in rows {
            parameters.fill_with(|| random.random_range(-INITIAL_SPREAD..INITIAL_SPREAD));
        }
        optimiser
    }

    /// Parameters that stand for `weights`, with what their rows have in common shared.
    pub fn standing_for(weights: &Strip) -> Self {
        let (mut optimiser, mut children) = (Self::zero(), [0.0_f32; PARAMETER_ROWS]);
        for (row, block) in weights.iter().enumerate() {
            for_each_parent(row, |parent| {
                optimiser.shared[parent - ROWS].add(block);
                children[parent] += 1.0;
            });
        }
        for (row, block) in weights.iter().enumerate() {
            let mut own = *block;
            for_each_heir(row, |parent, share| {
                let sums = optimiser.shared[parent - ROWS].0;
                let mean = sums.map(|sum| share * sum / children[parent]);
                optimiser.rows[parent][0] = mean;
                own.add(&Block(mean.map(|weight| -weight)));
            });
            optimiser.rows[row][0] = own.0;
        }
        optimiser
    }

    /// Like [`standing_for`](Self::standing_for), but a neuron without output weights, which
    /// would stay dead, starts afresh.
    pub fn reviving(weights: &Strip, random: &mut impl Rng) -> Self {
        let (mut optimiser, fresh) = (Self::standing_for(weights), Self::random(random));
        let outputs = &weights[FIRST_OUTPUT_ROW..OUTPUT_BIAS_ROW];
        for lane in (0..LANES).filter(|&lane| outputs.iter().all(|row| row.0[lane] == 0.0)) {
            for (row, (own, fresh)) in optimiser.rows.iter_mut().zip(&fresh.rows).enumerate() {
                match row {
                    OUTPUT_BIAS_ROW => {}
                    _ if OUTPUT_PARENTS.contains(&row) => {
                        own[0][lane] = fresh[0][lane] * ADDED_OUTPUT_SPREAD / INITIAL_SPREAD;
                    }
                    _ => own[0][lane] = fresh[0][lane],
                }
            }
        }
        optimiser
    }

    fn zero() -> Self {
        Self {
            rows: vec![[[0.0; LANES]; 3]; PARAMETER_ROWS],
            shared: vec![Block::ZERO; PARAMETER_ROWS - ROWS],
        }
    }

    /// Moves the parameters against the sum of `gradients`, which it leaves at zero.
    /// Output weights stay once they are rounded: else they would flicker between two steps.
    pub fn step(
        &mut self,
        cpu: impl Cpu,
        gradients: &mut [&mut Strip],
        step: Step,
        rounding: Rounding,
    ) {
        self.shared.fill(Block::ZERO);
        cpu.run_wide(
            #[inline(always)]
            |_| {
                for (row, state) in self.rows.iter_mut().enumerate() {
                    let mut slopes = Block::ZERO;
                    if row < ROWS {
                        for gradient in gradients.iter_mut() {
                            slopes.add(&std::mem::replace(&mut gradient[row], Block::ZERO));
                        }
                    } else {
                        slopes = self.shared[row - ROWS];
                    }
                    for_each_parent(
                        row,
                        #[inline(always)]
                        |parent| self.shared[parent - ROWS].add(&slopes),
                    );
                    if rounding == Rounding::Accumulators || !serves_outputs(row) {
                        adam(state, &slopes, caution(row) * step.stride, 1.0 - step.decay);
                    }
                }
            },
        );
    }

    /// Writes the weights that the parameters stand for into `weights`.
    pub fn export(&mut self, cpu: impl Cpu, weights: &mut Weights, rounding: Rounding) {
        cpu.run_wide(
            #[inline(always)]
            |_| {
                for (row, [parameters, ..]) in self.rows.iter().enumerate().rev() {
                    let mut sum = Block(*parameters);
                    for_each_parent(
                        row,
                        #[inline(always)]
                        |parent| sum.add(&self.shared[parent - ROWS]),
                    );
                    if row >= ROWS {
                        self.shared[row - ROWS] = sum;
                    } else {
                        weights.set(row, &sum, rounding);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn adam([parameters, means, squares]: &mut RowState, slopes: &Block, stride: f32, kept: f32) {
    for lane in 0..LANES {
        let slope = slopes.0[lane] + TINY;
        means[lane] = MOMENTUM * means[lane] + (1.0 - MOMENTUM) * slope;
        squares[lane] = VARIANCE_MEMORY * squares[lane] + (1.0 - VARIANCE_MEMORY) * slope * slope;
        let moved = kept * parameters[lane] - stride * means[lane] / (squares[lane].sqrt() + 1e-4);
        parameters[lane] = moved.clamp(-MAX_WEIGHT, MAX_WEIGHT);
    }
}

#[cfg(test)]
mod tests {
    use plyometer_engine::nnue::{Network, Width};
    use plyometer_movegen::cpu::Portable;
    use rand::SeedableRng;

    use super::super::model::{Model, strips_of};
    use super::*;

    #[test]
    fn parameters_made_from_a_network_give_it_back() {
        let network = Network::built_in();
        let mut model = Model::zero(network.width());
        for (weights, given) in model.strips.iter_mut().zip(strips_of(&network.parameters())) {
            Optimiser::standing_for(&given).export(Portable, weights, Rounding::Everything);
        }
        assert!(Network::quantise(&model.parameters(), network.wdl_model()) == *network);
    }

    #[test]
    fn output_weights_stop_learning_once_they_are_rounded() {
        let given = strips_of(&Network::built_in().parameters());
        let moved_rows = |rounding: Rounding| {
            let mut model = Model::zero(Width::new(LANES).unwrap());
            let mut optimiser = Optimiser::standing_for(&given[0]);
            optimiser.export(Portable, &mut model.strips[0], rounding);
            let before = strips_of(&model.parameters());
            let mut gradient = vec![Block([1.0; LANES]); ROWS];
            optimiser.step(Portable, &mut [&mut gradient], Step::new(1, 0.1, 0.1), rounding);
            optimiser.export(Portable, &mut model.strips[0], rounding);
            let after = strips_of(&model.parameters());
            [0, FIRST_OUTPUT_ROW, OUTPUT_BIAS_ROW].map(|row| before[0][row].0 != after[0][row].0)
        };
        assert_eq!(moved_rows(Rounding::Accumulators), [true, true, true]);
        assert_eq!(moved_rows(Rounding::Everything), [true, false, true]);
    }

    #[test]
    fn a_dead_neuron_gets_new_weights_that_the_engine_does_not_yet_see() {
        let network = Network::built_in();
        let (mut given, mut model) =
            (strips_of(&network.parameters()), Model::zero(network.width()));
        given[0][..OUTPUT_BIAS_ROW].iter_mut().for_each(|row| row.0[5] = 0.0);
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut optimiser, weights) =
            (Optimiser::reviving(&given[0], &mut random), &mut model.strips[0]);
        optimiser.export(Portable, weights, Rounding::Accumulators);
        assert!(weights.inputs.iter().any(|row| row.0[5] != 0));
        assert_ne!(weights.output(FIRST_OUTPUT_ROW).0[5], 0.0);
        optimiser.export(Portable, weights, Rounding::Everything);
        assert!(
            (FIRST_OUTPUT_ROW..OUTPUT_BIAS_ROW).all(|row| weights.output(row).0 == given[0][row].0)
        );
    }
}
