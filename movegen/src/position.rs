//! A board with what a search keeps beside it.

use std::{array, fmt};

use crate::cpu::Cpu;
use crate::{
    Bitboard, Board, Castle, CheckInfo, Color, File, GenType, Key, Move, MoveKind, MoveList, Piece,
    Rank, Role, Square, Variant,
};

const DARK_SQUARES: Bitboard = Bitboard(0xaa55_aa55_aa55_aa55);

/// The pieces that a move lifts and puts down, for evaluations that update incrementally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DirtyPieces {
    /// The moving piece where it stood.
    pub lifted: (Piece, Square),
    /// The moving piece, or what it promotes to, where it lands.
    pub placed: (Piece, Square),
    /// The captured piece or the castling rook, where it stood.
    pub also_lifted: Option<(Piece, Square)>,
    /// The castling rook where it lands.
    pub also_placed: Option<(Piece, Square)>,
}

/// A [`Board`] with its hash key, move counters, checks and pins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    board: Board,
    squares: [Option<Piece>; 64],
    check_info: CheckInfo,
    key: Key,
    halfmove_clock: u16,
    fullmove_number: u16,
}

impl Position {
    /// The start of an ordinary game.
    pub fn start() -> Self {
        let fen = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
        Self::from_fen(fen, Variant::Standard).expect("the start position is legal")
    }

    pub(crate) fn new(board: Board, halfmove_clock: u16, fullmove_number: u16) -> Self {
        Self {
            board,
            squares: array::from_fn(|index| board.piece_at(Square::from_index(index))),
            check_info: board.check_info(board.turn()),
            key: Key::of(&board),
            halfmove_clock,
            fullmove_number,
        }
    }

    /// The pieces and rights.
    #[inline(always)]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The side to move.
    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.board.turn()
    }

    /// The piece on `square`.
    #[inline(always)]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.squares[square.index()]
    }

    /// Every piece with its square, from a1 to h8.
    #[inline(always)]
    pub fn pieces(&self) -> impl Iterator<Item = (Piece, Square)> {
        self.board
            .occupied()
            .into_iter()
            .filter_map(|square| Some((self.piece_at(square)?, square)))
    }

    /// The checks and pins against the side to move.
    #[inline(always)]
    pub fn check_info(&self) -> &CheckInfo {
        &self.check_info
    }

    /// Whether the side to move is in check.
    #[inline(always)]
    pub fn is_check(&self) -> bool {
        self.check_info.checkers.any()
    }

    /// The hash key.
    #[inline(always)]
    pub fn key(&self) -> Key {
        self.key
    }

    /// The plies since the last capture or pawn move.
    #[inline(always)]
    pub fn halfmove_clock(&self) -> u16 {
        self.halfmove_clock
    }

    /// The number of the move being played, counting from 1.
    pub fn fullmove_number(&self) -> u16 {
        self.fullmove_number
    }

    /// The legal moves, for code that is not hot enough to need a [`Cpu`].
    pub fn legal_moves(&self) -> MoveList {
        self.board.legal_moves()
    }

    /// Calls `visit` with each selected legal move.
    #[inline(always)]
    pub fn for_each_move(&self, cpu: impl Cpu, gen_type: GenType, visit: impl FnMut(Move)) {
        self.board.for_each_move_given(cpu, &self.check_info, gen_type, visit);
    }

    /// The piece that a legal move moves.
    #[inline(always)]
    pub fn mover(&self, mv: Move) -> Piece {
        self.piece_at(mv.from()).expect("a legal move starts at a piece")
    }

    /// What a legal move captures.
    #[inline(always)]
    pub fn victim(&self, mv: Move) -> Option<Role> {
        match mv.kind() {
            MoveKind::EnPassant => Some(Role::Pawn),
            MoveKind::Castle => None,
            _ => self.piece_at(mv.to()).map(Piece::role),
        }
    }

    /// Whether a legal move belongs to [`GenType::Noisy`].
    #[inline(always)]
    pub fn is_noisy(&self, mv: Move) -> bool {
        self.board.side(!self.turn()).contains(mv.to())
            | matches!(mv.kind(), MoveKind::EnPassant | MoveKind::QueenPromotion)
    }

    /// Whether no series of moves can mate: a lone minor piece, or only bishops of one colour.
    #[inline(always)]
    pub fn has_insufficient_material(&self) -> bool {
        let board = &self.board;
        if (board.role(Role::Pawn) | board.straight_sliders()).any() {
            return false;
        }
        let (knights, bishops) = (board.role(Role::Knight), board.diagonal_sliders());
        let bishops_match =
            (bishops & DARK_SQUARES).is_empty() || (bishops & !DARK_SQUARES).is_empty();
        !(knights | bishops).more_than_one() || knights.is_empty() && bishops_match
    }

    /// The pieces that a legal move lifts and puts down.
    #[inline(always)]
    pub fn dirty_pieces(&self, mv: Move) -> DirtyPieces {
        let (from, to, us, piece) = (mv.from(), mv.to(), self.turn(), self.mover(mv));
        let mut changes = DirtyPieces {
            lifted: (piece, from),
            placed: (piece, to),
            also_lifted: self.piece_at(to).map(|standing| (standing, to)),
            also_placed: None,
        };
        match mv.kind() {
            MoveKind::Normal | MoveKind::DoublePush => {}
            MoveKind::Castle => {
                let castle = Castle { king: from, rook: to };
                changes.placed.1 = castle.king_target();
                changes.also_placed = Some((Piece::new(us, Role::Rook), castle.rook_target()));
            }
            MoveKind::EnPassant => {
                changes.also_lifted = Some((Piece::new(!us, Role::Pawn), to.offset(-us.forward())));
            }
            kind => changes.placed.0 = Piece::new(us, kind.promotion().unwrap_or(Role::Pawn)),
        }
        changes
    }

    /// The position after a legal move.
    #[inline(always)]
    #[must_use]
    pub fn after(&self, mv: Move) -> Self {
        let mut next = *self;
        next.play(mv);
        next
    }

    /// The key after a legal move, unless it promotes or touches castling or en passant. It is
    /// cheap, for fetching a table's entry ahead of time.
    #[inline(always)]
    pub fn likely_key_after(&self, mv: Move) -> Key {
        let piece = self.mover(mv);
        let victim = self.piece_at(mv.to()).map_or(Key(0), |victim| Key::piece(victim, mv.to()));
        self.key
            ^ Key::BLACK_TO_MOVE
            ^ Key::piece(piece, mv.from())
            ^ Key::piece(piece, mv.to())
            ^ victim
    }

    /// Plays a legal move, and returns what it changed.
    #[inline(always)]
    pub fn play(&mut self, mv: Move) -> DirtyPieces {
        let changes = self.dirty_pieces(mv);
        self.set(changes.lifted, None);
        if let Some(lifted) = changes.also_lifted {
            self.set(lifted, None);
        }
        self.set(changes.placed, Some(changes.placed.0));
        if let Some(placed) = changes.also_placed {
            self.set(placed, Some(placed.0));
        }
        let captures = changes.also_lifted.is_some() && changes.also_placed.is_none();
        let resets_clock = captures | (changes.lifted.0.role() == Role::Pawn);
        self.halfmove_clock = if resets_clock { 0 } else { self.halfmove_clock.saturating_add(1) };
        self.hand_over(self.board.after(mv));
        changes
    }

    /// Makes a null move: passes the turn, which the side to move may not do in check.
    #[inline(always)]
    pub fn make_null_move(&mut self) {
        debug_assert!(!self.is_check());
        self.hand_over(self.board.after_null_move());
    }

    #[inline(always)]
    fn set(&mut self, (piece, square): (Piece, Square), contents: Option<Piece>) {
        self.squares[square.index()] = contents;
        self.key ^= Key::piece(piece, square);
    }

    #[inline(always)]
    fn hand_over(&mut self, board: Board) {
        self.key ^= Key::BLACK_TO_MOVE
            ^ Key::castling(self.board.castling_rooks() ^ board.castling_rooks())
            ^ Key::en_passant(self.board.en_passant())
            ^ Key::en_passant(board.en_passant());
        self.fullmove_number = self.fullmove_number.saturating_add(self.turn().index() as u16);
        self.check_info = board.check_info(board.turn());
        self.board = board;
    }
}

impl From<Board> for Position {
    /// The position with fresh move counters.
    fn from(board: Board) -> Self {
        Self::new(board, 0, 1)
    }
}

impl fmt::Display for Position {
    /// Draws the board from White's side.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rank in Rank::ALL.into_iter().rev() {
            write!(f, "{} ", rank.digit())?;
            for file in File::ALL {
                write!(
                    f,
                    " {}",
                    self.piece_at(Square::new(file, rank)).map_or('.', Piece::letter)
                )?;
            }
            writeln!(f)?;
        }
        write!(f, "   a b c d e f g h")
    }
}
