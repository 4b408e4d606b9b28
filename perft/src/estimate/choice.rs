//! How a walk chooses among the legal moves.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Move, Mover, Role, attacks};

use super::legal::LegalMoves;
use super::model::Model;
use super::settings::Design;
use super::weighed::Scales;

/// The weight of an ordinary move.
const UNIT_WEIGHT: f32 = 4096.0;

/// The rule that gives each move its probability. No move's is zero, or the estimate were biased.
pub enum Policy {
    Uniform,
    Classes(ClassWeights),
    Fitted(Box<Model>),
}

impl Policy {
    /// The policy of a method that fits no model.
    pub fn of(design: &Design) -> Self {
        match (design.check_weight, design.capture_weight) {
            (None, None) => Self::Uniform,
            (check, capture) => {
                Self::Classes(ClassWeights::new(check.unwrap_or(1.0), capture.unwrap_or(1.0)))
            }
        }
    }

    /// The move generations that a position costs. Weighing its moves counts as one more.
    pub fn generations(&self) -> u64 {
        if matches!(self, Self::Uniform) { 1 } else { 2 }
    }
}

/// A position's moves, laid along [0, 1) with lengths equal to their probabilities.
pub trait Choices {
    /// The move at `point`.
    fn at(&self, point: f64) -> Choice;
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub mv: Move,
    /// One over its probability.
    pub odds: f64,
    /// The logarithm of the leaves that a model expects below it, but for a constant of its ply.
    pub prospect: f32,
}

/// The weight of a move, by whether it checks directly and by whether it captures.
pub struct ClassWeights([[u32; 2]; 2]);

impl ClassWeights {
    fn new(check: f32, capture: f32) -> Self {
        let weight = |factor: f32| (factor * UNIT_WEIGHT).clamp(1.0, 512.0 * UNIT_WEIGHT) as u32;
        Self([[1.0, capture], [check, check * capture]].map(|row| row.map(weight)))
    }

    #[inline(always)]
    pub fn weigh(&self, cpu: impl Cpu, board: &Board, legal: &LegalMoves, scales: &mut Scales) {
        let (them, occupied) = (!board.turn(), board.occupied());
        let king = board.king(them);
        let diagonal = cpu.bishop_attacks(king, occupied);
        let straight = cpu.rook_attacks(king, occupied);
        for set in legal.sets() {
            let checks = match set.mover {
                Mover::Pawn => attacks::pawn(them, king),
                Mover::Knight => attacks::knight(king),
                Mover::King => Bitboard::EMPTY,
                _ if board.role(Role::Queen).contains(set.piece()) => diagonal | straight,
                Mover::Diagonal => diagonal,
                Mover::Straight => straight,
            };
            for to in set.targets {
                let class =
                    [checks, board.side(them)].map(|squares| usize::from(squares.contains(to)));
                scales.add(set.move_to(to), self.0[class[0]][class[1]]);
            }
        }
    }
}
