//! Moves as UCI writes them.

use std::fmt;

use crate::{Board, Castle, Move, MoveKind, Square};

/// The conventions by which castling is read and written. The rules are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Variant {
    /// `KQkq` needs the king and rook on their usual squares, and castling is `e1g1`.
    #[default]
    Standard,
    /// `KQkq` means the outermost rooks, and the king takes its rook: `e1h1`.
    Chess960,
}

/// Text that names no legal move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The text is not in UCI notation.
    #[error("`{0}` is not a move such as e2e4 or e7e8q")]
    Unreadable(String),
    /// The move cannot be played here.
    #[error("the move {0} is illegal")]
    Illegal(String),
}

impl Move {
    /// The move in UCI notation. Castling that ordinary chess lacks is always king takes rook.
    pub fn uci(self, variant: Variant) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            write!(f, "{}{}", self.from(), self.written_target(variant))?;
            self.promotion().map_or(Ok(()), |role| write!(f, "{}", role.letter()))
        })
    }

    fn written_target(self, variant: Variant) -> Square {
        let castle = Castle { king: self.from(), rook: self.to() };
        if self.kind() == MoveKind::Castle && variant == Variant::Standard && castle.is_standard() {
            castle.king_target()
        } else {
            self.to()
        }
    }
}

impl Board {
    /// The legal move with this UCI notation, in either [`Variant`]'s way of castling.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let lower = text.to_ascii_lowercase();
        let read = || {
            let (from, to) =
                (Square::from_name(lower.get(..2)?)?, Square::from_name(lower.get(2..4)?)?);
            let suffix = &lower[4..];
            matches!(suffix, "" | "n" | "b" | "r" | "q").then(|| (from, to, suffix.chars().next()))
        };
        let (from, to, promotion) = read().ok_or_else(|| MoveError::Unreadable(text.to_owned()))?;
        let is_named = |mv: &Move| {
            mv.from() == from
                && (mv.to() == to || mv.written_target(Variant::Standard) == to)
                && mv.promotion().map(|role| role.letter()) == promotion
        };
        self.legal_moves().into_iter().find(is_named).ok_or(MoveError::Illegal(lower))
    }
}
