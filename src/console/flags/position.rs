//! The flags that choose a position.

use anyhow::Context;
use plyometer_movegen::{Position, Variant};
use plyometer_perft::debug::Setup;

#[derive(clap::Args)]
pub struct PositionFlags {
    /// The position to start from [default: the start position]
    #[arg(long)]
    pub fen: Option<String>,
    /// Moves to play first, such as "e2e4 e7e5"
    #[arg(long, value_name = "MOVES", num_args = 1..)]
    pub moves: Vec<String>,
    /// Read KQkq as the outermost rooks, and write castling as king takes rook
    #[arg(long)]
    pub chess960: bool,
}

impl PositionFlags {
    pub fn variant(&self) -> Variant {
        if self.chess960 { Variant::Chess960 } else { Variant::Standard }
    }

    /// The position after the moves.
    pub fn position(&self) -> anyhow::Result<Position> {
        Ok(self.setup()?.map_or_else(Position::start, |setup| *setup.position()))
    }

    /// The same as another engine is told it, unless the flags choose no position.
    pub fn setup(&self) -> anyhow::Result<Option<Setup>> {
        let start = Position::start().fen(Variant::Standard);
        let fen = match self.fen.as_deref().map(str::trim) {
            None if self.moves.is_empty() => return Ok(None),
            None | Some("startpos") => &start,
            Some(fen) => fen.trim_end_matches(';'),
        };
        let mut setup = Setup::from_fen(fen, self.variant()).context("the FEN is refused")?;
        let moves = self.moves.iter().flat_map(|moves| moves.split_whitespace());
        for (number, text) in (1..).zip(moves) {
            let parsed = setup.position().board().parse_move(text);
            setup = setup.after(parsed.with_context(|| format!("move {number} of the list"))?);
        }
        Ok(Some(setup))
    }
}
