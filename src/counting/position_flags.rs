//! The flags that choose a position.

use anyhow::Context;
use plyometer_movegen::{Position, Variant};

#[derive(clap::Args)]
pub struct PositionFlags {
    /// The position to start from [default: the start position]
    #[arg(long)]
    fen: Option<String>,
    /// Moves to play first, such as "e2e4 e7e5"
    #[arg(long, value_name = "MOVES", num_args = 1..)]
    moves: Vec<String>,
    /// Read KQkq as the outermost rooks, and write castling as king takes rook
    #[arg(long)]
    chess960: bool,
}

impl PositionFlags {
    pub fn variant(&self) -> Variant {
        if self.chess960 { Variant::Chess960 } else { Variant::Standard }
    }

    /// The position after the moves.
    pub fn position(&self) -> anyhow::Result<Position> {
        let mut position = match self.fen.as_deref() {
            None | Some("startpos") => Position::start(),
            Some(fen) => Position::from_fen(fen, self.variant()).context("--fen")?,
        };
        let moves = self.moves.iter().flat_map(|moves| moves.split_whitespace());
        for (number, text) in (1..).zip(moves) {
            let parsed = position.board().parse_move(text);
            position.play(parsed.with_context(|| format!("--moves, move {number}"))?);
        }
        Ok(position)
    }
}
