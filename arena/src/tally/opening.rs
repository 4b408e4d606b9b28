//! Hashes by which the two games of an opening find each other.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::pgn::Game;

/// How many plies stand for the opening of a game that marks no move as book.
const TELLING_PLIES: usize = 6;

/// The starting position and the book moves, if there is either.
pub fn book_line(game: &Game) -> Option<u64> {
    let plies = game
        .plies()
        .rposition(|ply| ply.is_book() || ply.comment.contains("End of opening"))
        .map_or(0, |last| last + 1);
    (plies > 0 || game.known("fen").is_some()).then(|| hash(game, plies))
}

/// The first few moves, if the game is that long.
pub fn first_moves(game: &Game) -> Option<u64> {
    (game.plies().len() >= TELLING_PLIES).then(|| hash(game, TELLING_PLIES))
}

pub fn hash(game: &Game, plies: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    let position = game.known("fen").unwrap_or("").split_whitespace().take(4);
    let moves = game.plies().take(plies).map(|ply| ply.text.trim_end_matches(['+', '#', '!', '?']));
    position.chain(moves).for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}
