//! Positions that recur, or are about to.

use plyometer_movegen::{Move, MoveKind, Position};

use super::mode::Mode;
use super::worker::{Frame, Worker};
use crate::depth::Ply;

impl Worker<'_> {
    /// A position that recurs inside the tree can be forced to recur again, so once is enough.
    /// One from the root or before it must already have occurred twice.
    #[inline(always)]
    pub fn is_repetition(&self, ply: Ply) -> bool {
        let Frame { key, reversible_plies, .. } = self.frames[ply.index()];
        let (earlier, mut seen_before_root) = (self.game.earlier_keys(), false);
        let mut distance = 4;
        while distance <= usize::from(reversible_plies) {
            let old = match ply.index().checked_sub(distance) {
                Some(index) => self.frames[index].key,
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
    pub fn can_repeat(&self, mode: impl Mode, position: &Position, ply: Ply) -> bool {
        let Frame { occupied, reversible_plies, .. } = self.frames[ply.index()];
        let mut distance = 3;
        while distance <= usize::from(reversible_plies) && distance < ply.index() {
            let old = &self.frames[ply.index() - distance];
            let (left, entered) = (old.occupied & !occupied, occupied & !old.occupied);
            if !left.has_several()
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
