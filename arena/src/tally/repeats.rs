//! Notices games that have been seen before, which are no new evidence.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use plyometer_stats::GameResult;

use crate::pgn::Game;

/// No game is shorter than the fool's mate. Fewer plies only stand in for moves that were not kept.
const SHORTEST_GAME: usize = 4;

#[derive(Default)]
pub struct Repeats {
    games: HashSet<u64>,
    files: Vec<(u64, PathBuf)>,
    is_file_a_copy: bool,
}

impl Repeats {
    /// Every game of a copy is a repeat, even one without moves.
    pub fn begin_file(&mut self, path: &Path) {
        let size = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let mut alike = self.files.iter().filter(|(earlier, _)| Some(*earlier) == size);
        self.is_file_a_copy = alike.any(|(_, earlier)| are_equal(earlier, path).unwrap_or(false));
        self.files.extend(size.map(|size| (size, path.to_owned())));
    }

    /// Whether an earlier game had these players, this start, these moves and this result.
    pub fn is_repeat(&mut self, game: &Game, result: GameResult) -> bool {
        let mut hasher = DefaultHasher::new();
        let shortest = if game.known("fen").is_some() { 1 } else { SHORTEST_GAME };
        if game.plies().len() < shortest {
            // Without its moves a game is known only by when it was played.
            let Some(began) = game.known("gamestarttime") else { return self.is_file_a_copy };
            (began, game.value("round")).hash(&mut hasher);
        }
        (game.value("white"), game.value("black"), result).hash(&mut hasher);
        hasher.write_u64(super::opening::hash(game, usize::MAX));
        !self.games.insert(hasher.finish()) || self.is_file_a_copy
    }
}

/// Compares two files of one size.
fn are_equal(first: &Path, second: &Path) -> io::Result<bool> {
    let [mut first, mut second] = [File::open(first)?, File::open(second)?].map(BufReader::new);
    loop {
        let (a, b) = (first.fill_buf()?, second.fill_buf()?);
        let length = a.len().min(b.len());
        if length == 0 || a[..length] != b[..length] {
            return Ok(length == 0);
        }
        first.consume(length);
        second.consume(length);
    }
}
