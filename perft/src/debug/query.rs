//! The questions that a subject is asked.

use plyometer_movegen::{
    FenError, File, Move, MoveKind, Piece, Position, Rank, Role, Square, Variant,
};

use crate::Depth;

const CASTLING_FIELD: usize = 2;
const EN_PASSANT_FIELD: usize = 3;

/// A position as a subject is told it.
///
/// Unlike a [`Position`], it names the square behind every double push, whether or not a pawn can
/// capture there. Deciding that is the subject's job, and a common place for faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    position: Position,
    passed: Option<Square>,
    variant: Variant,
}

impl Setup {
    /// Reads a FEN. One whose castling rights ordinary chess lacks is always Chess960.
    pub fn from_fen(fen: &str, variant: Variant) -> Result<Self, FenError> {
        Ok(Self::new(Position::from_fen(fen, variant)?, fen, variant))
    }

    /// `text` begins with the FEN from which `position` was read.
    pub(super) fn new(position: Position, text: &str, variant: Variant) -> Self {
        let field = |text: &str, index| {
            let mut fields = text.split(|c: char| c.is_whitespace() || c == ';');
            fields.by_ref().filter(|field| !field.is_empty()).nth(index).map(str::to_lowercase)
        };
        let (board, us) = (position.board(), position.turn());
        let is_passed = |square: &Square| {
            let vacated = square.bitboard() | square.offset(us.forward()).bitboard();
            square.rank() == Rank::Sixth.relative_to(us)
                && board.pieces(!us, Role::Pawn).contains(square.offset(-us.forward()))
                && (vacated & board.occupied()).is_empty()
        };
        let passed = field(text, EN_PASSANT_FIELD).and_then(|name| Square::from_name(&name));
        let rights = field(&position.fen(Variant::Standard), CASTLING_FIELD).unwrap_or_default();
        let variant =
            if rights.contains(|c| c != '-' && c <= 'h') { Variant::Chess960 } else { variant };
        Self { position, passed: passed.filter(is_passed), variant }
    }

    /// The position.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The notation for castling.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The position as a FEN.
    pub fn fen(&self) -> String {
        let (fen, passed) = (self.position.fen(self.variant), self.passed.map(|s| s.to_string()));
        let mut fields: Vec<_> = fen.split(' ').collect();
        fields[EN_PASSANT_FIELD] = passed.as_deref().unwrap_or("-");
        fields.join(" ")
    }

    /// The position after a legal move.
    #[must_use]
    pub fn after(&self, mv: Move) -> Self {
        let behind = mv.from().offset(self.position.turn().forward());
        let passed = (mv.kind() == MoveKind::DoublePush).then_some(behind);
        Self { position: self.position.after(mv), passed, variant: self.variant }
    }

    pub(super) fn passed(&self) -> Option<Square> {
        self.passed
    }

    pub(super) fn name(&self, mv: Move) -> String {
        mv.uci(self.variant).to_string()
    }

    /// The position with one piece fewer, if that is a legal one.
    fn without(&self, gone: Square) -> Option<Self> {
        let letter = |square| self.position.piece_at(square).filter(|_| square != gone);
        let row =
            |rank| File::ALL.map(|file| letter(Square::new(file, rank)).map_or('1', Piece::letter));
        let rows: Vec<_> = Rank::ALL.into_iter().rev().map(row).map(String::from_iter).collect();
        let fen = self.fen();
        Self::from_fen(&format!("{} {}", rows.join("/"), fen.split_once(' ')?.1), self.variant).ok()
    }
}

/// A request to divide at some depth, after some moves from a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    start: Setup,
    moves: Vec<Move>,
    depth: Depth,
}

impl Query {
    pub(super) fn new(start: Setup, depth: Depth) -> Self {
        Self { start, moves: Vec::new(), depth }
    }

    /// The position before the moves.
    pub fn start(&self) -> &Setup {
        &self.start
    }

    /// The moves in UCI notation.
    pub fn move_names(&self) -> Vec<String> {
        self.moves.iter().map(|&mv| self.start.name(mv)).collect()
    }

    /// The position after the moves.
    pub fn end(&self) -> Setup {
        self.moves.iter().fold(self.start, |setup, &mv| setup.after(mv))
    }

    /// The plies to count after the moves, at least 1.
    pub fn depth(&self) -> Depth {
        self.depth
    }

    pub(super) fn at(&self, depth: Depth) -> Self {
        Self { depth, ..self.clone() }
    }

    pub(super) fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The query for the subtree below `mv`, unless that is a single leaf.
    pub(super) fn below(&self, mv: Move) -> Option<Self> {
        let depth = Depth::new(self.depth.plies() - 1).ok().filter(|depth| depth.plies() > 0)?;
        Some(Self { start: self.start, moves: [&self.moves[..], &[mv]].concat(), depth })
    }

    /// The same question, with the first `plies` moves folded into the FEN.
    pub(super) fn skipping(&self, plies: usize) -> Self {
        let (folded, moves) = self.moves.split_at(plies);
        let start = folded.iter().fold(self.start, |setup, &mv| setup.after(mv));
        Self { start, moves: moves.to_vec(), depth: self.depth }
    }

    /// The query without the piece that starts on `square`, if its moves stay legal.
    pub(super) fn without(&self, square: Square) -> Option<Self> {
        let start = self.start.without(square)?;
        let play = |position: Position, mv: &Move| {
            position.legal_moves().contains(mv).then(|| position.after(*mv))
        };
        self.moves.iter().try_fold(start.position, play)?;
        Some(Self { start, ..self.clone() })
    }
}
