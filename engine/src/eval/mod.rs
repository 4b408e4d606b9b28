//! Static evaluation.

mod bare_king;
mod handcrafted;

use std::sync::Arc;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Changes, Position};

use crate::depth::Ply;
use crate::network::Network;
use crate::network::accumulators::Accumulators;
use crate::score::Score;

/// Evaluates the positions along the line being searched. It hears of every move, so that it can
/// work incrementally.
#[derive(Clone)]
pub struct Evaluator {
    accumulators: Option<Accumulators>,
    /// The largest error added on purpose, to play more weakly.
    pub noise: i32,
}

impl Evaluator {
    pub fn new(network: Option<Arc<Network>>) -> Self {
        Self { accumulators: network.map(Accumulators::new), noise: 0 }
    }

    pub fn start_at(&mut self, root: &Position) {
        if let Some(accumulators) = &mut self.accumulators {
            accumulators.start_at(root);
        }
    }

    /// The position at `ply` follows from its parent by `changes`, or else by a null move.
    #[inline(always)]
    pub fn record(&mut self, ply: Ply, changes: Option<Changes>) {
        if let Some(accumulators) = &mut self.accumulators {
            accumulators.record(ply, changes);
        }
    }

    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position, ply: Ply) -> Score {
        cpu.run(
            #[inline(always)]
            move || {
                if let Some(units) = bare_king::evaluate(position.board()) {
                    return Score::estimate(units);
                }
                let units = match &mut self.accumulators {
                    Some(accumulators) => accumulators.evaluate(cpu, position, ply),
                    None => handcrafted::evaluate(cpu, position.board()),
                };
                let luck = i32::from((position.key().0 >> 24) as i16);
                Score::estimate(units + ((luck * self.noise) >> 15))
            },
        )
    }
}
