//! Piece placement and making moves.

mod packed;

pub use packed::PackedBoard;

use crate::cpu::{Cpu, Portable};
use crate::{
    Bitboard, Black, Castle, Color, Move, MoveKind, Piece, Position, Rank, Role, Side, Square,
    White, attacks,
};

/// How a piece moves, which is all that making its move needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    /// A pawn.
    Pawn,
    /// A knight.
    Knight,
    /// A bishop, or a queen moving like one.
    Diagonal,
    /// A rook, or a queen moving like one.
    Straight,
    /// A king.
    King,
}

/// Everything that decides which moves are legal, in 64 bytes.
///
/// Each side has one king, and the waiting side is not in check. Equal boards have equal move
/// trees: an en-passant square is held only while the capture is legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Board {
    pawns: Bitboard,
    knights: Bitboard,
    diagonal: Bitboard,
    straight: Bitboard,
    colors: [Bitboard; 2],
    castling_rooks: Bitboard,
    kings: [Square; 2],
    en_passant: Option<Square>,
    turn: Color,
}

impl Board {
    /// The start of an ordinary game.
    pub fn start() -> Self {
        *Position::start().board()
    }

    /// A board without rights. The caller checks that it keeps the type's promises.
    pub(crate) fn from_pieces(pieces: impl Iterator<Item = (Square, Piece)>, turn: Color) -> Self {
        let mut board = Self {
            pawns: Bitboard::EMPTY,
            knights: Bitboard::EMPTY,
            diagonal: Bitboard::EMPTY,
            straight: Bitboard::EMPTY,
            colors: [Bitboard::EMPTY; 2],
            castling_rooks: Bitboard::EMPTY,
            kings: [Square::from_index(0); 2],
            en_passant: None,
            turn,
        };
        pieces.for_each(|(square, piece)| board.put(piece.color(), piece.role(), square));
        board
    }

    pub(crate) fn allow_castling(&mut self, rook: Square) {
        self.castling_rooks |= rook.bitboard();
    }

    /// Records that a pawn has just passed `square`, if it can be captured there.
    #[cold]
    pub(crate) fn offer_en_passant(&mut self, square: Square) {
        self.en_passant = self.en_passant_capturers(Portable, square).any().then_some(square);
    }

    /// The side to move.
    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The squares of `color`'s pieces.
    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.colors[color.index()]
    }

    /// The squares of all pieces.
    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.colors[0] | self.colors[1]
    }

    /// The squares of both sides' pieces of one role.
    #[inline(always)]
    pub fn role(&self, role: Role) -> Bitboard {
        match role {
            Role::Pawn => self.pawns,
            Role::Knight => self.knights,
            Role::Bishop => self.diagonal & !self.straight,
            Role::Rook => self.straight & !self.diagonal,
            Role::Queen => self.diagonal & self.straight,
            Role::King => self.kings[0].bitboard() | self.kings[1].bitboard(),
        }
    }

    /// The squares of `color`'s pieces of one role.
    #[inline(always)]
    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.side(color) & self.role(role)
    }

    /// The squares of both sides' bishops and queens.
    #[inline(always)]
    pub fn diagonal_sliders(&self) -> Bitboard {
        self.diagonal
    }

    /// The squares of both sides' rooks and queens.
    #[inline(always)]
    pub fn straight_sliders(&self) -> Bitboard {
        self.straight
    }

    /// The square of `color`'s king.
    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        self.kings[color.index()]
    }

    /// The squares of both sides' rooks that keep the right to castle.
    #[inline(always)]
    pub fn castling_rooks(&self) -> Bitboard {
        self.castling_rooks
    }

    /// The square that a pawn can legally reach by capturing en passant.
    #[inline(always)]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// The piece on `square`. [`Position::piece_at`] is faster.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = Color::ALL.into_iter().find(|&color| self.side(color).contains(square))?;
        let role = Role::ALL.into_iter().find(|&role| self.role(role).contains(square))?;
        Some(Piece::new(color, role))
    }

    /// The board after a legal move.
    #[inline(always)]
    #[must_use]
    pub fn after(&self, mv: Move) -> Self {
        let (from, to, us) = (mv.from(), mv.to(), self.turn);
        if mv.kind() != MoveKind::Normal {
            let mover = if mv.kind() == MoveKind::Castle { Mover::King } else { Mover::Pawn };
            return match us {
                Color::White => self.after_as::<White>(mover, mv),
                Color::Black => self.after_as::<Black>(mover, mv),
            };
        }
        // Which piece moves is hard to predict, so every set is updated without a branch.
        let both = from.bitboard() | to.bitboard();
        let carry = |set: Bitboard| set & !both | to.bitboard().only_if(set.contains(from));
        let king_moves = self.king(us) == from;
        Self {
            pawns: carry(self.pawns),
            knights: carry(self.knights),
            diagonal: carry(self.diagonal),
            straight: carry(self.straight),
            colors: [carry(self.colors[0]), carry(self.colors[1])],
            castling_rooks: self.castling_rooks & !(both | self.side(us).only_if(king_moves)),
            kings: self.kings.map(|king| if king == from { to } else { king }),
            en_passant: None,
            turn: !us,
        }
    }

    /// [`after`](Self::after) for a caller that knows the side to move and the kind of piece.
    /// With those and the move's kind constant, it compiles to a few instructions.
    #[inline(always)]
    #[must_use]
    pub fn after_as<S: Side>(&self, mover: Mover, mv: Move) -> Self {
        let (from, to, us) = (mv.from(), mv.to(), S::COLOR);
        let mut next = Self { en_passant: None, turn: !us, ..*self };
        if mv.kind() == MoveKind::Castle {
            let castle = Castle { king: from, rook: to };
            next.castling_rooks &= !self.side(us);
            next.clear(us, from.bitboard() | to.bitboard());
            next.put(us, Role::King, castle.king_target());
            next.put(us, Role::Rook, castle.rook_target());
            return next;
        }
        let both = from.bitboard() | to.bitboard();
        next.clear(!us, to.bitboard());
        next.colors[us.index()] ^= both;
        match mover {
            Mover::Pawn => next.finish_pawn_move(us, mv),
            Mover::Knight => next.knights ^= both,
            Mover::Diagonal => {
                next.diagonal ^= both;
                next.straight ^= both.only_if(self.straight.contains(from));
            }
            Mover::Straight => {
                next.straight ^= both;
                next.diagonal ^= both.only_if(self.diagonal.contains(from));
                next.castling_rooks &= !both;
            }
            Mover::King => {
                next.kings[us.index()] = to;
                next.castling_rooks &= !self.side(us);
            }
        }
        next
    }

    /// The board after a null move, which may not be made in check.
    #[inline(always)]
    #[must_use]
    pub fn after_null_move(&self) -> Self {
        Self { en_passant: None, turn: !self.turn, ..*self }
    }

    #[inline(always)]
    fn finish_pawn_move(&mut self, us: Color, mv: Move) {
        self.pawns ^= mv.from().bitboard();
        self.put(us, mv.promotion().unwrap_or(Role::Pawn), mv.to());
        let behind = mv.to().offset(-us.forward());
        match mv.kind() {
            MoveKind::EnPassant => self.clear(!us, behind.bitboard()),
            MoveKind::DoublePush
                if (attacks::pawn(us, behind) & self.pieces(!us, Role::Pawn)).any() =>
            {
                // Working on a copy lets `self` stay in registers on the common path.
                let mut offered = *self;
                offered.offer_en_passant(behind);
                self.en_passant = offered.en_passant;
            }
            _ => {}
        }
    }

    /// Removes `color`'s pieces from `squares`, which hold none of the opponent's.
    #[inline(always)]
    fn clear(&mut self, color: Color, squares: Bitboard) {
        self.pawns &= !squares;
        self.knights &= !squares;
        self.diagonal &= !squares;
        self.straight &= !squares;
        self.castling_rooks &= !squares;
        self.colors[color.index()] &= !squares;
    }

    #[inline(always)]
    fn put(&mut self, color: Color, role: Role, square: Square) {
        let bit = square.bitboard();
        self.colors[color.index()] |= bit;
        self.pawns |= bit.only_if(role == Role::Pawn);
        self.knights |= bit.only_if(role == Role::Knight);
        self.diagonal |= bit.only_if(matches!(role, Role::Bishop | Role::Queen));
        self.straight |= bit.only_if(matches!(role, Role::Rook | Role::Queen));
        if role == Role::King {
            self.kings[color.index()] = square;
        }
    }

    /// The pawns that can legally capture en passant on `target`. Two pawns leave their squares
    /// at once, which pin masks cannot describe, so the capture is tried out.
    #[inline(always)]
    pub(crate) fn en_passant_capturers(&self, cpu: impl Cpu, target: Square) -> Bitboard {
        let us = self.turn;
        debug_assert_eq!(target.rank(), Rank::Sixth.relative_to(us));
        let victim = target.offset(-us.forward()).bitboard();
        let mut capturers = Bitboard::EMPTY;
        for from in attacks::pawn(!us, target) & self.pieces(us, Role::Pawn) {
            let occupied = self.occupied() ^ from.bitboard() ^ victim | target.bitboard();
            let checkers = self.attackers(cpu, self.king(us), occupied) & self.side(!us) & !victim;
            capturers |= from.bitboard().only_if(checkers.is_empty());
        }
        capturers
    }
}
