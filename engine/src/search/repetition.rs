//! Positions that recur, or are about to.

use plyometer_movegen::{Move, MoveKind, Position};

use super::mode::Mode;
use super::worker::{StackEntry, Worker};
use crate::depth::Ply;

impl Worker<'_> {
    /// A position that recurs inside the tree can be forced to recur again, so once is enough.
    /// One from the root or before it must already have occurred twice.
    #[inline(always)]
    pub fn is_repetition(&self, ply: Ply) -> bool {
        let StackEntry { key, reversible_plies, .. } = self.stack[ply.index()];
        let (earlier, mut seen_before_root) = (self.game.earlier_keys(), false);
        let mut distance = 4;
        while distance <= usize::from(reversible_plies) {
            let old = match ply.index().checked_sub(distance) {
                Some(index) => self.stack[index].key,
                None => earlier[earlier.len() + ply.index() - distance],
            };
            if old == key {
                if distance < ply.index() || seen_before_root {
                    return true;
                }
                seen_before_root = true;
            }
            distance += 2;
        }
        false
    }

    /// Whether one move returns to a position from inside the tree, which secures a draw.
    #[inline(always)]
    pub fn has_upcoming_repetition(&self, mode: impl Mode, position: &Position, ply: Ply) -> bool {
        let StackEntry { occupied, reversible_plies, .. } = self.stack[ply.index()];
        let mut distance = 3;
        while distance <= usize::from(reversible_plies) && distance < ply.index() {
            let old = &self.stack[ply.index() - distance];
            let (left, entered) = (old.occupied & !occupied, occupied & !old.occupied);
            if !left.more_than_one()
                && let (Some(from), Some(to)) = (entered.first(), left.first())
                && let mv = Move::new(from, to, MoveKind::Normal)
                && position.is_legal(mode.cpu(), mv)
                && position.after(mv).key() == old.key
            {
                return true;
            }
            distance += 2;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Variant;
    use plyometer_movegen::cpu::Portable;
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::search::worker::with_worker;

    #[test]
    fn a_coming_repetition_is_seen_exactly_when_some_move_makes_one() {
        // The pawns hem the pieces in, so that they often retrace their steps.
        let start = Position::from_fen(
            "r3k3/p1p1p1p1/P1P1P1P1/8/8/1p1p1p1p/1P1P1P1P/3K3R w q -",
            Variant::Standard,
        )
        .unwrap();
        let (mut random, mut seen) = (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1), 0);
        with_worker(start, |worker| {
            for _ in 0..500 {
                let (mut position, mut ply, mut keys) = (start, Ply::ROOT, Vec::new());
                while keys.len() < 20
                    && let Some(&mv) = position.legal_moves().choose(&mut random)
                {
                    assert!(worker.play(&mut position, ply, mv).is_ok());
                    ply = ply.next();
                    keys.push(position.key());
                    let returns = |&mv: &Move| keys.contains(&position.after(mv).key());
                    let expected = position.legal_moves().iter().any(returns);
                    assert_eq!(worker.has_upcoming_repetition(Portable, &position, ply), expected);
                    seen += u32::from(expected);
                }
            }
        });
        assert!(seen > 100, "{seen}");
    }
}
