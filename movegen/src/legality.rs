//! Tests one move from an untrusted source, such as a hash table, without generating any.

use crate::cpu::Cpu;
use crate::{Bitboard, Castle, Move, MoveKind, Position, Rank, Role, attacks};

impl Position {
    /// Whether the generator would produce `mv` here.
    #[inline(always)]
    pub fn is_legal(&self, cpu: impl Cpu, mv: Move) -> bool {
        let (board, check_info, us) = (self.board(), self.check_info(), self.turn());
        let (from, to, occupied) = (mv.from(), mv.to(), board.occupied());
        let role = match self.piece_at(from) {
            Some(piece) if piece.color() == us => piece.role(),
            _ => return false,
        };
        let reach = match (role, mv.kind()) {
            (Role::King, MoveKind::Castle) => {
                return self.can_castle(cpu, Castle { king: from, rook: to });
            }
            (Role::King, MoveKind::Normal) => {
                let attackers = board.attackers(cpu, to, occupied ^ from.bitboard());
                return (attacks::king(from) & !board.side(us)).contains(to)
                    && (attackers & board.side(!us)).is_empty();
            }
            (Role::Pawn, MoveKind::EnPassant) => {
                return board.en_passant() == Some(to)
                    && board.en_passant_capturers(cpu, to).contains(from);
            }
            (Role::Pawn, _) => self.pawn_reach(mv),
            (Role::Knight, MoveKind::Normal) => attacks::knight(from),
            (_, MoveKind::Normal) if (attacks::between(from, to) & occupied).is_empty() => {
                attacks::bishop_rays(from).only_if(role != Role::Rook)
                    | attacks::rook_rays(from).only_if(role != Role::Bishop)
            }
            _ => return false,
        };
        let king = board.king(us);
        let keeps_any_pin = !check_info.pins().contains(from)
            || attacks::between(king, to).contains(from)
            || attacks::between(king, from).contains(to);
        keeps_any_pin && (reach & !board.side(us) & check_info.check_mask(king)).contains(to)
    }

    /// Where the pawn of `mv` could go with a move of that kind, were the king not in danger.
    #[inline(always)]
    fn pawn_reach(&self, mv: Move) -> Bitboard {
        let (us, empty) = (self.turn(), !self.board().occupied());
        let push = mv.from().bitboard().shift(us.forward()) & empty;
        let single = push | attacks::pawn(us, mv.from()) & self.board().side(!us);
        let last_rank = Rank::Eighth.relative_to(us).squares();
        match mv.kind() {
            MoveKind::Normal => single & !last_rank,
            MoveKind::DoublePush => {
                (push & Rank::Third.relative_to(us).squares()).shift(us.forward()) & empty
            }
            kind => (single & last_rank).only_if(kind.promotion().is_some()),
        }
    }

    #[cold]
    fn can_castle(&self, cpu: impl Cpu, castle: Castle) -> bool {
        let (board, us) = (self.board(), self.turn());
        !self.is_check()
            && board.rooks_ready_to_castle(us, self.check_info()).contains(castle.rook)
            && (castle.king_path() & board.attacked_by(cpu, !us)).is_empty()
    }
}
