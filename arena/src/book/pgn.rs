//! The main lines of a PGN book.

use shakmaty::{CastlingMode, Chess};

use super::{Book, Opening};
use crate::Adjudication;
use crate::notation::{self, NotationError};
use crate::pgn::Game;
use crate::referee::Referee;

impl Book {
    pub(super) fn add_game(&mut self, game: &Game, max_plies: usize, mode: CastlingMode) {
        let is_empty = game.plies().len() == 0 && game.tag("fen").is_none();
        if game.is_cut_off {
            self.skipped.add(game.line, "a `{` or `(` is never closed");
        } else if is_empty && (game.tags.is_empty() || !game.is_over) {
            self.skipped.add(game.line, "there is neither a move nor a FEN tag");
        } else {
            match opening(game, max_plies, self.keeps_game_ends, mode) {
                Ok(opening) => self.add(game.line, Ok(opening), mode),
                Err((line, error)) => self.add(line, Err(error), mode),
            }
        }
    }
}

/// An error comes with its line.
fn opening(
    game: &Game,
    max_plies: usize,
    keeps_game_ends: bool,
    mode: CastlingMode,
) -> Result<Opening, (u64, NotationError)> {
    let start = match game.tag("fen") {
        Some(tag) => {
            notation::read_position(&tag.value, mode).map_err(|error| (tag.line, error))?.0
        }
        None => Chess::default(),
    };
    let rules = Adjudication::default();
    let (mut referee, mut moves) = (Referee::new(start.clone(), &rules), Vec::new());
    for ply in game.plies().take(max_plies) {
        let played = notation::read_move(referee.position(), ply.text);
        let played = played.map_err(|error| (ply.line, error))?;
        referee.play_book_move(played);
        // As in other runners, a move that would end the game is left to the engines.
        if !keeps_game_ends && referee.verdict().is_some() {
            break;
        }
        moves.push(played);
    }
    Ok(Opening { start, moves })
}
