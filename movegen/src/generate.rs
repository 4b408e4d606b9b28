//! Legal move generation, a set of moves at a time.

use arrayvec::ArrayVec;

use crate::cpu::{Cpu, Portable};
use crate::{
    Bitboard, Black, Board, Castle, CheckInfo, Color, Move, MoveKind, Mover, Rank, Role, Side,
    Square, White, attacks,
};

/// A bound on the legal moves of any board, however absurd its material. N pieces have at most
/// 27 N moves, and the other 64 - N squares are reached in at most 16 ways each, plus promotions.
pub const MAX_MOVES: usize = 704;

/// Moves in a list that needs no allocation.
pub type MoveList = ArrayVec<Move, MAX_MOVES>;

/// Which of the legal moves to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenType {
    /// Every move.
    All,
    /// Captures and promotions to a queen.
    Noisy,
    /// The rest.
    Quiet,
}

/// Receives legal moves in sets, to count, list or play them. Sets may be empty.
pub trait MoveSets {
    /// The piece on `from`, which is no pawn, can move to each of `targets`. A queen comes twice.
    fn piece_moves(&mut self, mover: Mover, from: Square, targets: Bitboard);

    /// A pawn can make a move of this `kind` to each of `targets`, from the square whose index is
    /// less by `step`.
    fn pawn_moves(&mut self, kind: MoveKind, step: i8, targets: Bitboard);

    /// A castling move or an en-passant capture is legal.
    fn special_move(&mut self, mover: Mover, mv: Move);
}

struct Counter(u32);

impl MoveSets for Counter {
    #[inline(always)]
    fn piece_moves(&mut self, _: Mover, _: Square, targets: Bitboard) {
        self.0 += targets.count();
    }

    #[inline(always)]
    fn pawn_moves(&mut self, _: MoveKind, _: i8, targets: Bitboard) {
        self.0 += targets.count();
    }

    #[inline(always)]
    fn special_move(&mut self, _: Mover, _: Move) {
        self.0 += 1;
    }
}

struct EachMove<F>(F);

impl<F: FnMut(Move)> MoveSets for EachMove<F> {
    #[inline(always)]
    fn piece_moves(&mut self, _: Mover, from: Square, targets: Bitboard) {
        for to in targets {
            self.0(Move::new(from, to, MoveKind::Normal));
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, kind: MoveKind, step: i8, targets: Bitboard) {
        for to in targets {
            self.0(Move::new(to.offset(-step), to, kind));
        }
    }

    #[inline(always)]
    fn special_move(&mut self, _: Mover, mv: Move) {
        self.0(mv);
    }
}

impl Board {
    /// The legal moves, for code that is not hot enough to need a [`Cpu`].
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.for_each_move(Portable, GenType::All, |mv| moves.push(mv));
        moves
    }

    /// Calls `visit` with each selected legal move.
    #[inline(always)]
    pub fn for_each_move(&self, cpu: impl Cpu, gen_type: GenType, visit: impl FnMut(Move)) {
        self.for_each_move_given(cpu, &self.check_info(self.turn()), gen_type, visit);
    }

    #[inline(always)]
    pub(crate) fn for_each_move_given(
        &self,
        cpu: impl Cpu,
        check_info: &CheckInfo,
        gen_type: GenType,
        visit: impl FnMut(Move),
    ) {
        match self.turn() {
            Color::White => self.generate::<White>(cpu, check_info, gen_type, &mut EachMove(visit)),
            Color::Black => self.generate::<Black>(cpu, check_info, gen_type, &mut EachMove(visit)),
        }
    }

    /// Counts the legal moves without listing them.
    #[inline(always)]
    pub fn count_moves(&self, cpu: impl Cpu) -> u32 {
        match self.turn() {
            Color::White => self.count_moves_as::<White>(cpu),
            Color::Black => self.count_moves_as::<Black>(cpu),
        }
    }

    /// [`count_moves`](Self::count_moves) for a caller that knows the side to move.
    #[inline(always)]
    pub fn count_moves_as<S: Side>(&self, cpu: impl Cpu) -> u32 {
        let mut counter = Counter(0);
        self.generate::<S>(cpu, &self.check_info(S::COLOR), GenType::All, &mut counter);
        counter.0
    }

    /// Hands the selected legal moves to `sets`. `S` is the side to move and `check_info` its king's.
    #[inline(always)]
    pub fn generate<S: Side>(
        &self,
        cpu: impl Cpu,
        check_info: &CheckInfo,
        gen_type: GenType,
        sets: &mut impl MoveSets,
    ) {
        let us = S::COLOR;
        debug_assert_eq!(self.turn(), us);
        let wanted = match gen_type {
            GenType::All => !self.side(us),
            GenType::Noisy => self.side(!us),
            GenType::Quiet => !self.occupied(),
        };
        let check_mask = check_info.check_mask(self.king(us));
        self.generate_pawn_moves(us, check_info, check_mask, gen_type, sets);
        if gen_type != GenType::Quiet
            && let Some(target) = self.en_passant()
        {
            for from in self.en_passant_capturers(cpu, target) {
                sets.special_move(Mover::Pawn, Move::new(from, target, MoveKind::EnPassant));
            }
        }
        self.generate_piece_moves(cpu, us, check_info, wanted & check_mask, sets);
        let may_castle = gen_type != GenType::Noisy && check_info.checkers.is_empty();
        self.generate_king_moves(cpu, us, check_info, wanted, may_castle, sets);
    }

    #[inline(always)]
    fn generate_pawn_moves(
        &self,
        us: Color,
        check_info: &CheckInfo,
        check_mask: Bitboard,
        gen_type: GenType,
        sets: &mut impl MoveSets,
    ) {
        let (pawns, forward, empty) = (self.pieces(us, Role::Pawn), us.forward(), !self.occupied());
        let free = pawns & !check_info.pins();
        let on_own_file = check_info.straight_pins & self.king(us).file().squares();
        let advanced = (free | pawns & on_own_file).shift(forward) & empty;
        let doubles = (advanced & Rank::Third.relative_to(us).squares()).shift(forward) & empty;
        let pushes = advanced & check_mask;

        let victims = (self.side(!us) & check_mask).only_if(gen_type != GenType::Quiet);
        let (pinned, pins) = (pawns & check_info.diagonal_pins, check_info.diagonal_pins);
        let west =
            (attacks::pawns_west(us, free) | attacks::pawns_west(us, pinned) & pins) & victims;
        let east =
            (attacks::pawns_east(us, free) | attacks::pawns_east(us, pinned) & pins) & victims;

        let last_rank = Rank::Eighth.relative_to(us).squares();
        if gen_type != GenType::Quiet {
            sets.pawn_moves(MoveKind::Normal, forward - 1, west & !last_rank);
            sets.pawn_moves(MoveKind::Normal, forward + 1, east & !last_rank);
        }
        if gen_type != GenType::Noisy {
            sets.pawn_moves(MoveKind::Normal, forward, pushes & !last_rank);
            sets.pawn_moves(MoveKind::DoublePush, 2 * forward, doubles & check_mask);
        }
        if ((pushes | west | east) & last_rank).any() {
            use MoveKind::{BishopPromotion, KnightPromotion, QueenPromotion, RookPromotion};
            for kind in [QueenPromotion, KnightPromotion, RookPromotion, BishopPromotion] {
                let unwanted = if kind == QueenPromotion { GenType::Quiet } else { GenType::Noisy };
                let pushes = pushes.only_if(gen_type != unwanted);
                for (step, targets) in [(forward - 1, west), (forward, pushes), (forward + 1, east)]
                {
                    sets.pawn_moves(kind, step, targets & last_rank);
                }
            }
        }
    }

    #[inline(always)]
    fn generate_piece_moves(
        &self,
        cpu: impl Cpu,
        us: Color,
        check_info: &CheckInfo,
        allowed: Bitboard,
        sets: &mut impl MoveSets,
    ) {
        let (ours, occupied) = (self.side(us), self.occupied());
        let free = ours & !check_info.pins();
        for from in free & self.role(Role::Knight) {
            sets.piece_moves(Mover::Knight, from, attacks::knight(from) & allowed);
        }
        for from in free & self.diagonal_sliders() {
            sets.piece_moves(Mover::Diagonal, from, cpu.bishop_attacks(from, occupied) & allowed);
        }
        for from in free & self.straight_sliders() {
            sets.piece_moves(Mover::Straight, from, cpu.rook_attacks(from, occupied) & allowed);
        }
        // No slide along one pin line can reach another, so one mask serves for all of a kind.
        for from in ours & self.diagonal_sliders() & check_info.diagonal_pins {
            let targets = cpu.bishop_attacks(from, occupied) & check_info.diagonal_pins;
            sets.piece_moves(Mover::Diagonal, from, targets & allowed);
        }
        for from in ours & self.straight_sliders() & check_info.straight_pins {
            let targets = cpu.rook_attacks(from, occupied) & check_info.straight_pins;
            sets.piece_moves(Mover::Straight, from, targets & allowed);
        }
    }

    #[inline(always)]
    fn generate_king_moves(
        &self,
        cpu: impl Cpu,
        us: Color,
        check_info: &CheckInfo,
        wanted: Bitboard,
        may_castle: bool,
        sets: &mut impl MoveSets,
    ) {
        let king = self.king(us);
        let steps = attacks::king(king) & wanted;
        let rooks =
            if may_castle { self.rooks_ready_to_castle(us, check_info) } else { Bitboard::EMPTY };
        if (steps | rooks).is_empty() {
            return;
        }
        let attacked = self.attacked_by(cpu, !us);
        sets.piece_moves(Mover::King, king, steps & !attacked);
        for rook in rooks {
            if (Castle { king, rook }.king_path() & attacked).is_empty() {
                sets.special_move(Mover::King, Move::new(king, rook, MoveKind::Castle));
            }
        }
    }

    /// The rooks that `us` can castle with, unless the king or its path is attacked.
    #[inline(always)]
    pub(crate) fn rooks_ready_to_castle(&self, us: Color, check_info: &CheckInfo) -> Bitboard {
        let (king, occupied) = (self.king(us), self.occupied());
        // In Chess960 the rook may be all that shields the king's target from along the rank.
        let candidates = self.castling_rooks() & self.side(us) & !check_info.straight_pins;
        let mut ready = Bitboard::EMPTY;
        for rook in candidates {
            // Most rights fail this first test, which is cheaper than the second.
            if (attacks::between(king, rook) & occupied).is_empty()
                && (Castle { king, rook }.clearance() & occupied).is_empty()
            {
                ready |= rook.bitboard();
            }
        }
        ready
    }
}
