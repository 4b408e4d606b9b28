//! The hidden layers along the line being searched. A move is only noted; its rows are added when
//! a position at or below it is evaluated, which many never are.

use std::sync::Arc;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Changes, Color, Position, Role};

use super::kernels::{Block, update};
use super::{Network, View};
use crate::depth::Ply;

#[derive(Clone, Copy)]
struct Step {
    /// What leads here from the ply before. A null move changes nothing.
    changes: Option<Changes>,
    /// By side, whether the layer is up to date.
    is_ready: [bool; 2],
}

#[derive(Clone)]
pub struct Accumulators {
    network: Arc<Network>,
    steps: Box<[Step; Ply::TABLE_LENGTH]>,
    /// By side, a layer for each ply.
    layers: [Vec<Block>; 2],
}

impl Accumulators {
    pub fn new(network: Arc<Network>) -> Self {
        Self {
            steps: Box::new([Step { changes: None, is_ready: [false; 2] }; Ply::TABLE_LENGTH]),
            layers: [(); 2].map(|()| vec![Block::ZERO; network.blocks * Ply::TABLE_LENGTH]),
            network,
        }
    }

    pub fn start_at(&mut self, root: &Position) {
        Color::ALL.into_iter().for_each(|side| self.refresh(root, Ply::ROOT, side));
    }

    /// The position at `ply` follows from its parent by `changes`, or else by a null move.
    #[inline(always)]
    pub fn record(&mut self, ply: Ply, changes: Option<Changes>) {
        self.steps[ply.index()] = Step { changes, is_ready: [false; 2] };
    }

    /// The network's output for `position`, which must be the one recorded at `ply`.
    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position, ply: Ply) -> i32 {
        for side in Color::ALL {
            self.catch_up(position, ply, side);
        }
        let blocks = self.network.blocks;
        let layer = |side: Color| &self.layers[side.index()][ply.index() * blocks..][..blocks];
        self.network.output(cpu, layer(position.turn()), layer(!position.turn()))
    }

    #[inline(always)]
    fn catch_up(&mut self, position: &Position, ply: Ply, side: Color) {
        let view = View::new(side, position.board().king(side));
        let mut ready = ply;
        while !self.steps[ready.index()].is_ready[side.index()] {
            if let Some(Changes { lifted: (piece, from), .. }) = self.steps[ready.index()].changes
                && piece.role() == Role::King
                && piece.color() == side
                && View::new(side, from) != view
            {
                return self.refresh(position, ply, side);
            }
            ready = ready.back(1);
        }
        while ready < ply {
            ready = ready.next();
            self.apply_step(ready, side, view);
        }
    }

    #[inline(always)]
    fn apply_step(&mut self, ply: Ply, side: Color, view: View) {
        let (network, step) = (&*self.network, &mut self.steps[ply.index()]);
        let both = &mut self.layers[side.index()][(ply.index() - 1) * network.blocks..]
            [..2 * network.blocks];
        let (source, target) = both.split_at_mut(network.blocks);
        let row = |(piece, square)| network.row(view.feature(piece, square));
        step.is_ready[side.index()] = true;
        let Some(changes) = step.changes else { return target.copy_from_slice(source) };
        let (placed, lifted) = (row(changes.placed), row(changes.lifted));
        match (changes.also_placed, changes.also_lifted) {
            (_, None) => update(target, source, [placed], [lifted]),
            (None, Some(victim)) => update(target, source, [placed], [lifted, row(victim)]),
            (Some(rook), Some(corner)) => {
                update(target, source, [placed, row(rook)], [lifted, row(corner)])
            }
        }
    }

    #[inline(always)]
    fn refresh(&mut self, position: &Position, ply: Ply, side: Color) {
        let (network, view) = (&*self.network, View::new(side, position.board().king(side)));
        let layer =
            &mut self.layers[side.index()][ply.index() * network.blocks..][..network.blocks];
        for (index, block) in layer.iter_mut().enumerate() {
            let mut sum = network.biases()[index];
            for (piece, square) in position.pieces() {
                sum.add(&network.row(view.feature(piece, square))[index]);
            }
            *block = sum;
        }
        self.steps[ply.index()].is_ready[side.index()] = true;
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Variant;
    use plyometer_movegen::cpu::Portable;
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::network::{FEATURES, OddsModel, Parameters};

    #[test]
    fn lazy_updates_equal_a_fresh_start_however_the_line_wanders() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let weights: Vec<f32> =
            (0..FEATURES * 128).map(|_| random.random_range(-0.2..0.25)).collect();
        let parameters = Parameters {
            features: &weights,
            biases: &weights[..128],
            outputs: &weights[..256],
            output_bias: 0.1,
        };
        let mut lazy =
            Accumulators::new(Arc::new(Network::quantise(parameters, OddsModel::default())));
        let mut fresh = lazy.clone();
        let root =
            Position::from_fen("r3k2r/1P1p4/8/2P5/5p2/8/1p2P3/R2K3R b HAha -", Variant::Chess960)
                .unwrap();
        let mut line = vec![(Ply::ROOT, root)];
        lazy.start_at(&root);
        for _ in 0..30_000 {
            if random.random_ratio(1, 8) {
                line.truncate(random.random_range(1..=line.len()));
            }
            let (ply, mut position) = line[line.len() - 1];
            if !position.is_check() && random.random_ratio(1, 10) {
                position.pass();
                lazy.record(ply.next(), None);
            } else if let Some(&mv) = position.legal_moves().choose(&mut random) {
                lazy.record(ply.next(), Some(position.play(mv)));
            } else {
                continue;
            }
            line.push((ply.next(), position));
            if random.random_ratio(1, 3) {
                fresh.start_at(&position);
                assert_eq!(
                    lazy.evaluate(Portable, &position, ply.next()),
                    fresh.evaluate(Portable, &position, Ply::ROOT)
                );
            }
        }
    }
}
