//! Static evaluation: the network, except where a bare king is being chased.

mod bare_king;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{DirtyPieces, Position};

pub use self::bare_king::is_sure;
use crate::depth::Ply;
use crate::nnue::Network;
use crate::nnue::accumulators::Accumulators;
use crate::score::Score;

/// Evaluates the positions along the line being searched. It hears of every move, so that it can
/// work incrementally.
#[derive(Clone)]
pub struct Evaluator {
    accumulators: Accumulators,
    /// The largest error added on purpose, to play more weakly.
    noise: i32,
    /// Decides which positions get which error.
    salt: u64,
}

impl Evaluator {
    pub fn new(network: Arc<Network>) -> Self {
        Self { accumulators: Accumulators::new(network), noise: 0, salt: 0 }
    }

    pub fn noise(&self) -> i32 {
        self.noise
    }

    /// The errors are new each time, so that an opponent cannot replay a win.
    pub fn set_noise(&mut self, noise: i32) {
        (self.noise, self.salt) = (noise, RandomState::new().hash_one(()) | 1);
    }

    pub fn start_at(&mut self, root: &Position) {
        self.accumulators.start_at(root);
    }

    /// The position at `ply` follows from its parent by `changes`, or else by a null move.
    #[inline(always)]
    pub fn record(&mut self, ply: Ply, changes: Option<DirtyPieces>) {
        self.accumulators.record(ply, changes);
    }

    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position, ply: Ply) -> Score {
        cpu.run_wide(
            #[inline(always)]
            move |vectors| {
                if let Some(units) = bare_king::evaluate(position.board()) {
                    return Score::estimate(units);
                }
                let luck = i32::from((position.key().0.wrapping_mul(self.salt) >> 48) as i16);
                Score::estimate(
                    self.accumulators.evaluate(cpu, vectors, position, ply)
                        + ((luck * self.noise) >> 15),
                )
            },
        )
    }
}
