//! FEN, with X-FEN and Shredder-FEN castling rights.

use std::fmt::Write;

use crate::{Board, Castle, Color, File, Piece, Position, Rank, Role, Square, Variant, attacks};

/// Why a FEN was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FenError {
    /// The text is blank.
    #[error("the FEN is empty")]
    Empty,
    /// The board has this many ranks.
    #[error("the board has {0} ranks, not 8")]
    RankCount(usize),
    /// This rank is too long or too short.
    #[error("rank {} does not have 8 squares", .0.digit())]
    RankLength(Rank),
    /// The board holds this character.
    #[error("`{0}` is not a piece")]
    Piece(char),
    /// A later field is unreadable.
    #[error("`{text}` is not {expected}")]
    Field {
        /// The field as given.
        text: String,
        /// What belongs there.
        expected: &'static str,
    },
    /// A side has this many kings.
    #[error("{:?} has {}", .0, if *.1 == 0 { "no king" } else { "more than one king" })]
    Kings(Color, usize),
    /// A pawn stands on the first or last rank.
    #[error("a pawn stands on {0}, on a back rank")]
    BackRankPawn(Square),
    /// The side that has just moved is in check.
    #[error("{0:?} is in check, but it is not {0:?}'s turn")]
    WaitingSideInCheck(Color),
}

fn bad_field(text: &str, expected: &'static str) -> FenError {
    FenError::Field { text: text.to_owned(), expected }
}

impl Position {
    /// Reads a FEN. Missing fields default to `w - - 0 1`. Castling rights and an en-passant
    /// square that cannot be used are dropped. Any amount of material is accepted.
    pub fn from_fen(fen: &str, variant: Variant) -> Result<Self, FenError> {
        let mut fields = fen.split_whitespace();
        let pieces = read_pieces(fields.next().ok_or(FenError::Empty)?)?;
        let turn = match fields.next().unwrap_or("w") {
            "w" | "W" => Color::White,
            "b" | "B" => Color::Black,
            other => return Err(bad_field(other, "a side to move (w or b)")),
        };
        let mut board = checked_board(&pieces, turn)?;
        read_castling(&mut board, fields.next().unwrap_or("-"), variant)?;
        read_en_passant(&mut board, fields.next().unwrap_or("-"))?;
        let halfmove_clock = read_counter(fields.next(), "a halfmove clock")?;
        let fullmove_number = read_counter(fields.next(), "a move number")?.max(1);
        match fields.next() {
            None => Ok(Self::new(board, halfmove_clock, fullmove_number)),
            Some(extra) => Err(bad_field(extra, "part of a FEN, which has six fields")),
        }
    }

    /// The position as a FEN. Chess960 rights are written as files (Shredder-FEN), and so is any
    /// right that ordinary chess lacks.
    pub fn fen(&self, variant: Variant) -> String {
        let ranks: Vec<_> = Rank::ALL.iter().rev().map(|&rank| self.rank_text(rank)).collect();
        let turn = if self.turn() == Color::White { 'w' } else { 'b' };
        let rights = castling_text(self.board(), variant);
        let en_passant = self.board().en_passant().map_or("-".into(), |square| square.to_string());
        let (clock, number) = (self.halfmove_clock(), self.fullmove_number());
        format!("{} {turn} {rights} {en_passant} {clock} {number}", ranks.join("/"))
    }

    fn rank_text(&self, rank: Rank) -> String {
        let squares = File::ALL.map(|file| self.piece_at(Square::new(file, rank)));
        let mut text = String::new();
        for run in squares.chunk_by(|left, right| left.is_none() && right.is_none()) {
            match run[0] {
                Some(piece) => text.push(piece.letter()),
                None => write!(text, "{}", run.len()).expect("a string takes any text"),
            }
        }
        text
    }
}

fn read_pieces(text: &str) -> Result<Vec<(Square, Piece)>, FenError> {
    let rows = text.strip_suffix('/').unwrap_or(text).split('/');
    if rows.clone().count() != 8 {
        return Err(FenError::RankCount(rows.count()));
    }
    let mut pieces = Vec::new();
    for (row, rank) in rows.zip(Rank::ALL.into_iter().rev()) {
        let mut width = 0;
        for letter in row.chars() {
            if let '1'..='8' = letter {
                width += letter as usize - '0' as usize;
                continue;
            }
            let piece = Piece::from_letter(letter).ok_or(FenError::Piece(letter))?;
            let file = *File::ALL.get(width).ok_or(FenError::RankLength(rank))?;
            pieces.push((Square::new(file, rank), piece));
            width += 1;
        }
        if width != 8 {
            return Err(FenError::RankLength(rank));
        }
    }
    Ok(pieces)
}

fn checked_board(pieces: &[(Square, Piece)], turn: Color) -> Result<Board, FenError> {
    for color in Color::ALL {
        let kings = pieces.iter().filter(|(_, piece)| *piece == Piece::new(color, Role::King));
        match kings.count() {
            1 => {}
            count => return Err(FenError::Kings(color, count)),
        }
    }
    let board = Board::from_pieces(pieces.iter().copied(), turn);
    let back_ranks = Rank::First.squares() | Rank::Eighth.squares();
    if let Some(square) = (board.role(Role::Pawn) & back_ranks).first() {
        return Err(FenError::BackRankPawn(square));
    }
    let kings_touch = attacks::king(board.king(turn)).contains(board.king(!turn));
    if kings_touch || board.check_info(!turn).checkers.any() {
        return Err(FenError::WaitingSideInCheck(!turn));
    }
    Ok(board)
}

fn read_castling(board: &mut Board, text: &str, variant: Variant) -> Result<(), FenError> {
    for letter in text.chars().filter(|&letter| letter != '-') {
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        let (king, back_rank) = (board.king(color), Rank::First.relative_to(color));
        let rooks = board.pieces(color, Role::Rook) & back_rank.squares();
        let mut castles = rooks.into_iter().map(|rook| Castle { king, rook });
        let is_allowed = |castle: &Castle| variant == Variant::Chess960 || castle.is_standard();
        let castle = match letter.to_ascii_lowercase() {
            'k' => castles.last().filter(|castle| castle.is_short() && is_allowed(castle)),
            'q' => castles.next().filter(|castle| !castle.is_short() && is_allowed(castle)),
            other => {
                let file =
                    File::from_letter(other).ok_or_else(|| bad_field(text, "castling rights"))?;
                castles.find(|castle| castle.rook.file() == file)
            }
        };
        if let Some(castle) = castle.filter(|_| king.rank() == back_rank) {
            let mut granted = (board.castling_rooks() & board.side(color)).into_iter();
            if !granted.any(|rook| Castle { king, rook }.is_short() == castle.is_short()) {
                board.allow_castling(castle.rook);
            }
        }
    }
    Ok(())
}

fn read_en_passant(board: &mut Board, text: &str) -> Result<(), FenError> {
    if text == "-" {
        return Ok(());
    }
    let square = Square::from_name(&text.to_ascii_lowercase())
        .ok_or_else(|| bad_field(text, "an en-passant square"))?;
    let (us, forward) = (board.turn(), board.turn().forward());
    let vacated = square.bitboard() | square.offset(forward).bitboard();
    if square.rank() == Rank::Sixth.relative_to(us)
        && board.pieces(!us, Role::Pawn).contains(square.offset(-forward))
        && (vacated & board.occupied()).is_empty()
    {
        board.offer_en_passant(square);
    }
    Ok(())
}

fn read_counter(text: Option<&str>, expected: &'static str) -> Result<u16, FenError> {
    match text {
        None | Some("-") => Ok(0),
        Some(text) => text.parse().map_err(|_| bad_field(text, expected)),
    }
}

fn castling_text(board: &Board, variant: Variant) -> String {
    let mut text = String::new();
    for color in Color::ALL {
        let rooks: Vec<_> = (board.castling_rooks() & board.side(color)).into_iter().collect();
        for &rook in rooks.iter().rev() {
            let castle = Castle { king: board.king(color), rook };
            let letter = match (variant, castle.is_standard(), castle.is_short()) {
                (Variant::Standard, true, true) => 'k',
                (Variant::Standard, true, false) => 'q',
                _ => rook.file().letter(),
            };
            text.push(if color == Color::White { letter.to_ascii_uppercase() } else { letter });
        }
    }
    if text.is_empty() { "-".into() } else { text }
}
