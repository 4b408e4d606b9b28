//! The squares where a move of ours may give check, change a pin, or change the opponent's king
//! moves, castling or promotions. Naming too many costs time; naming too few would miscount.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{
    Bitboard, Board, Castle, CheckInfo, Color, Mover, Rank, Role, Square, attacks,
};

/// An *outpost* is a square from which a kind of piece attacks the opponent's king or a square
/// that it might use, or pins a piece to it. Moves both from and to an outpost are hazardous.
pub(super) struct Hazards {
    /// Any move from these squares is hazardous.
    pub(super) departures: Bitboard,
    /// Any move to these is.
    pub(super) arrivals: Bitboard,
    pub(super) pawn_outposts: Bitboard,
    knight_outposts: Bitboard,
    diagonal_outposts: Bitboard,
    straight_outposts: Bitboard,
    king_outposts: Bitboard,
}

impl Hazards {
    #[inline(always)]
    pub(super) fn of(
        cpu: impl Cpu,
        board: &Board,
        us: Color,
        their_check_info: &CheckInfo,
    ) -> Self {
        let (them, king) = (!us, board.king(!us));
        let (theirs, occupied) = (board.side(them), board.occupied());
        let diagonal_shields = cpu.bishop_attacks(king, occupied) & theirs;
        let straight_shields = cpu.rook_attacks(king, occupied) & theirs;
        let promoting = board.pieces(them, Role::Pawn) & Rank::Seventh.relative_to(them).squares();
        let promotions = promoting.shift(them.forward()) | attacks::pawns(them, promoting);
        let mut hazards = Self {
            departures: their_check_info.pins() | promotions,
            arrivals: their_check_info.pins()
                | promotions
                | promoting
                | attacks::king(king) & theirs,
            pawn_outposts: Bitboard::EMPTY,
            knight_outposts: attacks::knight(king),
            diagonal_outposts: cpu.bishop_attacks(king, occupied ^ diagonal_shields),
            straight_outposts: cpu.rook_attacks(king, occupied ^ straight_shields),
            king_outposts: Bitboard::EMPTY,
        };
        hazards.watch_hidden_pins(board, us, king);

        let zone = attacks::king(king) & !theirs | hazards.watch_castling(board, them);
        hazards.pawn_outposts = attacks::pawns(them, zone | king.bitboard());
        for square in zone {
            hazards.watch_square(cpu, board, us, square);
        }
        hazards
    }

    /// The outposts of the piece on `from`, which is no pawn.
    #[inline(always)]
    pub(super) fn outposts(&self, board: &Board, mover: Mover, from: Square) -> Bitboard {
        let (diagonal, straight) = (self.diagonal_outposts, self.straight_outposts);
        match mover {
            Mover::Pawn => self.pawn_outposts,
            Mover::Knight => self.knight_outposts,
            Mover::Diagonal => diagonal | straight.only_if(board.straight_sliders().contains(from)),
            Mover::Straight => straight | diagonal.only_if(board.diagonal_sliders().contains(from)),
            Mover::King => self.king_outposts,
        }
    }

    /// Our pieces that uncover a pin by leaving.
    #[inline(always)]
    fn watch_hidden_pins(&mut self, board: &Board, us: Color, king: Square) {
        for slider in sliders_in_line(board, us, king) {
            let blockers = attacks::between(king, slider) & board.occupied();
            self.departures |= (blockers & board.side(us)).only_if(blockers.count() == 2);
        }
    }

    /// Watches the castling moves that their own men do not block, and returns the king's paths.
    #[inline(always)]
    fn watch_castling(&mut self, board: &Board, them: Color) -> Bitboard {
        let (king, theirs) = (board.king(them), board.side(them));
        let mut paths = Bitboard::EMPTY;
        for rook in board.castling_rooks() & theirs {
            if (attacks::between(king, rook) & theirs).is_empty() {
                let castle = Castle { king, rook };
                self.departures |= castle.clearance();
                self.arrivals |= castle.clearance() | rook.bitboard();
                paths |= castle.king_path();
            }
        }
        paths
    }

    /// Watches every way to start or stop attacking `square`.
    #[inline(always)]
    fn watch_square(&mut self, cpu: impl Cpu, board: &Board, us: Color, square: Square) {
        let occupied = board.occupied();
        self.knight_outposts |= attacks::knight(square);
        self.king_outposts |= attacks::king(square);
        self.diagonal_outposts |= cpu.bishop_attacks(square, occupied);
        self.straight_outposts |= cpu.rook_attacks(square, occupied);
        for slider in sliders_in_line(board, us, square) {
            let line = attacks::between(square, slider);
            let blockers = line & occupied;
            self.arrivals |= line.only_if(blockers.is_empty());
            self.departures |= blockers.only_if(!blockers.more_than_one());
        }
    }
}

/// Our sliders that would attack `square` on an empty board.
#[inline(always)]
fn sliders_in_line(board: &Board, us: Color, square: Square) -> Bitboard {
    board.side(us)
        & (attacks::bishop_rays(square) & board.diagonal_sliders()
            | attacks::rook_rays(square) & board.straight_sliders())
}
