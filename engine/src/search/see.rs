//! Static exchange evaluation (SEE): the material that a move wins once all recaptures are played out.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Move, MoveKind, Position, Role};

use crate::tunables as tuned;

#[inline(always)]
pub fn value(role: Role) -> i32 {
    [
        tuned::see_pawn(),
        tuned::see_knight(),
        tuned::see_bishop(),
        tuned::see_rook(),
        tuned::see_queen(),
        0,
    ][role.index()]
}

/// The material that `mv` wins before any reply.
#[inline(always)]
pub fn immediate_gain(position: &Position, mv: Move) -> i32 {
    position.victim(mv).map_or(0, value)
        + mv.promotion().map_or(0, |role| value(role) - value(Role::Pawn))
}

/// Whether `mv` wins at least `threshold`, if each side recaptures with its least piece for as
/// long as that pays. Pins are ignored.
#[inline(always)]
pub fn see_ge(cpu: impl Cpu, position: &Position, mv: Move, threshold: i32) -> bool {
    if mv.kind() == MoveKind::Castle {
        return threshold <= 0;
    }
    // How far the mover is above the threshold if the exchange ends here.
    let mut surplus = immediate_gain(position, mv) - threshold;
    let mut exposed = value(mv.promotion().unwrap_or(position.mover(mv).role()));
    if surplus < 0 || surplus >= exposed {
        return surplus >= 0;
    }
    let (board, square, us) = (position.board(), mv.to(), position.turn());
    let mut occupied = board.occupied() ^ mv.from().bitboard();
    if mv.kind() == MoveKind::EnPassant {
        occupied ^= square.offset(-us.forward()).bitboard();
    }
    let mut attackers = board.attackers(cpu, square, occupied) & occupied;
    // The side to capture is always the one that would be dissatisfied if it did not.
    let mut side = !us;
    loop {
        let own = attackers & board.side(side);
        if own.is_empty() {
            return side != us;
        }
        let mut least = Role::King;
        for role in [Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn] {
            least = if (own & board.role(role)).any() { role } else { least };
        }
        if least == Role::King && (attackers & board.side(!side)).any() {
            return side != us;
        }
        surplus += if side == us { exposed } else { -exposed };
        exposed = value(least);
        // Stop once even losing the capturer would leave its side satisfied.
        if if side == us { surplus >= exposed } else { surplus + exposed < 0 } {
            return side == us;
        }
        let capturers = own & board.role(least);
        occupied.0 ^= capturers.0 & capturers.0.wrapping_neg();
        attackers |= cpu.bishop_attacks(square, occupied) & board.diagonal_sliders()
            | cpu.rook_attacks(square, occupied) & board.straight_sliders();
        attackers &= occupied;
        side = !side;
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::Portable;
    use plyometer_movegen::{Bitboard, Color, Square};

    use super::*;
    use crate::bench;

    /// The slow twin: what `side` can win by capturing a piece worth `prize` on `square`.
    fn best_recapture(
        position: &Position,
        square: Square,
        occupied: Bitboard,
        side: Color,
        prize: i32,
    ) -> i32 {
        let board = position.board();
        let attackers = board.attackers(Portable, square, occupied) & occupied;
        let least = |role| Some((role, (attackers & board.pieces(side, role)).first()?));
        match Role::ALL.into_iter().find_map(least) {
            None => 0,
            Some((Role::King, _)) if (attackers & board.side(!side)).any() => 0,
            Some((role, from)) => {
                let reply = best_recapture(
                    position,
                    square,
                    occupied ^ from.bitboard(),
                    !side,
                    value(role),
                );
                (prize - reply).max(0)
            }
        }
    }

    #[test]
    fn thresholds_agree_with_playing_the_exchange_out() {
        let roots = bench::positions();
        let children =
            roots.iter().flat_map(|root| root.legal_moves().into_iter().map(|mv| root.after(mv)));
        for position in children {
            for mv in position.legal_moves().into_iter().filter(|mv| mv.kind() == MoveKind::Normal)
            {
                let occupied = position.board().occupied() ^ mv.from().bitboard();
                let prize = value(position.mover(mv).role());
                let gain = immediate_gain(&position, mv)
                    - best_recapture(&position, mv.to(), occupied, !position.turn(), prize);
                assert!(see_ge(Portable, &position, mv, gain), "{mv:?}\n{position}");
                assert!(!see_ge(Portable, &position, mv, gain + 1), "{mv:?}\n{position}");
            }
        }
    }
}
