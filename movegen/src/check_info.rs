//! Checks, pins and attacked squares.

use crate::cpu::Cpu;
use crate::{Bitboard, Board, Color, Role, Square, attacks};

/// The masks that reduce the legality of any move but the king's to a few ANDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CheckInfo {
    /// The pieces that give check.
    pub checkers: Bitboard,
    /// The diagonals from the king to each enemy slider with at most one piece in between, the
    /// slider included. An own piece on one is pinned, and must stay on it.
    pub diagonal_pins: Bitboard,
    /// The same for ranks and files.
    pub straight_pins: Bitboard,
}

impl CheckInfo {
    /// All pin lines.
    #[inline(always)]
    pub fn pins(&self) -> Bitboard {
        self.diagonal_pins | self.straight_pins
    }

    /// The squares where a piece other than the `king` answers any check.
    #[inline(always)]
    pub fn check_mask(&self, king: Square) -> Bitboard {
        match self.checkers.first() {
            None => Bitboard::FULL,
            Some(checker) => (attacks::between(king, checker) | self.checkers)
                .only_if(!self.checkers.more_than_one()),
        }
    }
}

impl Board {
    /// The checks and pins against `color`'s king.
    #[inline(always)]
    pub fn check_info(&self, color: Color) -> CheckInfo {
        let (king, theirs) = (self.king(color), self.side(!color));
        let mut checkers = theirs
            & (attacks::pawn(color, king) & self.role(Role::Pawn)
                | attacks::knight(king) & self.role(Role::Knight));
        let diagonal = attacks::bishop_rays(king) & self.diagonal_sliders() & theirs;
        let straight = attacks::rook_rays(king) & self.straight_sliders() & theirs;
        let mut pins = Bitboard::EMPTY;
        for slider in diagonal | straight {
            let line = attacks::between(king, slider);
            let blockers = line & self.occupied();
            checkers |= slider.bitboard().only_if(blockers.is_empty());
            pins |= (line | slider.bitboard()).only_if(!blockers.more_than_one());
        }
        CheckInfo {
            checkers,
            diagonal_pins: pins & attacks::bishop_rays(king),
            straight_pins: pins & attacks::rook_rays(king),
        }
    }

    /// Whether the side to move is in check.
    #[inline(always)]
    pub fn is_check(&self) -> bool {
        self.check_info(self.turn()).checkers.any()
    }

    /// Both sides' pieces that attack `square`, if only the `occupied` squares blocked sliders.
    #[inline(always)]
    pub fn attackers(&self, cpu: impl Cpu, square: Square, occupied: Bitboard) -> Bitboard {
        attacks::pawn(Color::White, square) & self.pieces(Color::Black, Role::Pawn)
            | attacks::pawn(Color::Black, square) & self.pieces(Color::White, Role::Pawn)
            | attacks::knight(square) & self.role(Role::Knight)
            | attacks::king(square) & self.role(Role::King)
            | cpu.bishop_attacks(square, occupied) & self.diagonal_sliders()
            | cpu.rook_attacks(square, occupied) & self.straight_sliders()
    }

    /// The squares that `color` attacks, seeing through the enemy king, which cannot hide behind
    /// itself.
    #[inline(always)]
    pub fn attacked_by(&self, cpu: impl Cpu, color: Color) -> Bitboard {
        let occupied = self.occupied() ^ self.king(!color).bitboard();
        let mut attacked =
            attacks::pawns(color, self.pieces(color, Role::Pawn)) | attacks::king(self.king(color));
        for knight in self.pieces(color, Role::Knight) {
            attacked |= attacks::knight(knight);
        }
        for slider in self.diagonal_sliders() & self.side(color) {
            attacked |= cpu.bishop_attacks(slider, occupied);
        }
        for slider in self.straight_sliders() & self.side(color) {
            attacked |= cpu.rook_attacks(slider, occupied);
        }
        attacked
    }
}
