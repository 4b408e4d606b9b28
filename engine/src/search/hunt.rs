//! The hunt for mate. Once one side is far ahead, what remains is how soon it mates, and the
//! evaluation cannot tell that. So the pruning that trusts it gives way.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{GenType, Move, MoveList, Position};

use super::mode::Mode;
use super::moves::Candidate;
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

/// Whether the hunter tries a move however late it comes and whatever it sacrifices.
#[inline(always)]
pub fn is_forcing(position: &Position, candidate: Candidate) -> bool {
    candidate.is_noisy || position.after(candidate.mv).is_check()
}

#[inline(always)]
pub fn mating_move(mode: impl Mode, position: &Position) -> Option<Move> {
    mode.cpu().run(
        #[inline(always)]
        || {
            let mut moves = MoveList::new();
            position.for_each_move(
                mode.cpu(),
                GenType::All,
                #[inline(always)]
                |mv| moves.push(mv),
            );
            for mv in moves {
                let is_stuck = position.board().after(mv).count_moves(mode.cpu()) == 0;
                if is_stuck && position.after(mv).is_check() {
                    return Some(mv);
                }
            }
            None
        },
    )
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Variant;
    use plyometer_movegen::cpu::Portable;

    use super::*;

    #[test]
    fn a_discovered_mate_is_found_and_a_stalemate_is_not() {
        let mate = |fen| {
            let position = Position::from_fen(fen, Variant::Standard).unwrap();
            mating_move(Portable, &position).map(|mv| mv.from().to_string())
        };
        assert_eq!(mate("k1B4R/8/1K6/8/8/8/8/8 w - -").as_deref(), Some("c8"));
        assert_eq!(mate("k7/8/8/8/8/8/8/KQ6 w - -"), None);
    }
}
