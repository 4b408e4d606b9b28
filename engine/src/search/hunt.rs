//! The hunt for mate. Once one side is far ahead, what remains is how soon it mates, and the
//! evaluation cannot tell that. So the pruning that trusts it gives way.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Board, GenType, Move, MoveKind, MoveList, attacks};

use super::moves::Candidate;
use super::node::Node;
use crate::score::{Score, Window};
use crate::tunables as tuned;

/// The lead from which a side hunts.
#[derive(Clone, Copy)]
pub struct Hunt(Score);

impl Hunt {
    pub const OFF: Self = Self(Score::INFINITE);

    pub fn on() -> Self {
        Self(Score::estimate(tuned::hunt_lead()))
    }

    /// Whether the mover is already sure of a won game, and only a better win matters.
    #[inline(always)]
    pub fn is_hunting(self, window: Window) -> bool {
        window.alpha > self.0
    }

    #[inline(always)]
    pub fn is_hunted(self, window: Window) -> bool {
        self.is_hunting(-window)
    }
}

/// The hunter skips late moves, but tries forcing ones whatever they sacrifice.
#[inline(always)]
pub fn skips(node: &Node, candidate: Candidate) -> bool {
    let depth = node.query.depth.plies();
    candidate.number >= 2 + depth * depth / 2
        && !candidate.is_noisy
        && !node.position.after(candidate.mv).is_check()
}

#[inline(always)]
pub fn mating_move(cpu: impl Cpu, board: &Board) -> Option<Move> {
    cpu.run(
        #[inline(always)]
        || {
            let (us, mut moves) = (board.turn(), MoveList::new());
            let (king, occupied) = (board.king(!us), board.occupied());
            let lines = cpu.bishop_attacks(king, occupied) | cpu.rook_attacks(king, occupied);
            // Only these can check directly or by discovery.
            let targets = lines | attacks::knight(king);
            board.for_each_move(
                cpu,
                GenType::All,
                #[inline(always)]
                |mv| {
                    if targets.contains(mv.to())
                        | lines.contains(mv.from())
                        | (mv.kind() != MoveKind::Normal)
                    {
                        moves.push(mv);
                    }
                },
            );
            for mv in moves {
                let after = board.after(mv);
                let checks = (after.attackers(cpu, king, after.occupied()) & after.side(us)).any();
                if checks && after.count_moves(cpu) == 0 {
                    return Some(mv);
                }
            }
            None
        },
    )
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::Portable;
    use plyometer_movegen::{Position, Variant};

    use super::*;

    #[test]
    fn a_discovered_mate_is_found_and_a_stalemate_is_not() {
        let mate = |fen| {
            let position = Position::from_fen(fen, Variant::Standard).unwrap();
            mating_move(Portable, position.board()).map(|mv| mv.from().to_string())
        };
        assert_eq!(mate("k1B4R/8/1K6/8/8/8/8/8 w - -").as_deref(), Some("c8"));
        assert_eq!(mate("k7/8/8/8/8/8/8/KQ6 w - -"), None);
    }
}
