//! Static evaluation.

mod bare_king;
mod handcrafted;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Changes, Position};

use crate::depth::Ply;
use crate::score::Score;

/// Evaluates the positions along the line being searched. It hears of every move, so that it can
/// work incrementally.
#[derive(Clone, Default)]
pub struct Evaluator {}

impl Evaluator {
    pub fn start_at(&mut self, _root: &Position) {}

    /// The position at `ply` follows from its parent by these changes.
    #[inline(always)]
    pub fn record_move(&mut self, _ply: Ply, _changes: Changes) {}

    /// The position at `ply` follows from its parent by a null move.
    #[inline(always)]
    pub fn record_pass(&mut self, _ply: Ply) {}

    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position, _ply: Ply) -> Score {
        cpu.run(
            #[inline(always)]
            || {
                let units = match bare_king::evaluate(position.board()) {
                    Some(units) => units,
                    None => handcrafted::evaluate(cpu, position.board()),
                };
                Score::estimate(units)
            },
        )
    }
}
