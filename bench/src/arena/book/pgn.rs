//! The main lines of a PGN book. General PGN readers pass over a token that they do not know and
//! keep no line numbers, whereas a book must give the right opening or say where it fails.

use plyometer_files::Line;
use shakmaty::{CastlingMode, Chess, Position};

use super::{Book, Opening};
use crate::arena::notation::{self, NotationError};

/// Whether a line is one that PGN, and no EPD, can start with.
pub fn begins(text: &str) -> bool {
    text.starts_with(['[', '{']) || text.starts_with("1.") && !text.contains("/8/")
}

struct Game {
    /// Where the game begins, or where it went wrong.
    line: u64,
    opening: Result<Opening, NotationError>,
    position: Chess,
    has_movetext: bool,
}

pub struct Games {
    max_plies: usize,
    mode: CastlingMode,
    game: Option<Game>,
    in_comment: bool,
    variation_depth: u64,
}

impl Games {
    pub fn new(max_plies: usize, mode: CastlingMode) -> Self {
        Self { max_plies, mode, game: None, in_comment: false, variation_depth: 0 }
    }

    pub fn feed(&mut self, line: &Line, book: &mut Book) {
        if self.in_comment && line.text.starts_with("[Event \"") {
            self.end_game(book);
        }
        let mut rest = if self.in_comment { &line.text } else { line.content().unwrap_or("") };
        while let Some(first) = rest.chars().next() {
            let after = &rest[first.len_utf8()..];
            rest = match first {
                _ if self.in_comment => {
                    self.in_comment = first != '}';
                    after
                }
                ';' => "",
                '[' => self.read_tag(after, line.number, book),
                '{' | '(' | ')' => {
                    self.in_comment = first == '{';
                    self.variation_depth += u64::from(first == '(');
                    self.variation_depth -= u64::from(first == ')').min(self.variation_depth);
                    after
                }
                _ if first.is_whitespace() => after,
                _ => {
                    let end = after.find(|c: char| c.is_whitespace() || "{();[$*".contains(c));
                    let (word, after) =
                        rest.split_at(first.len_utf8() + end.unwrap_or(after.len()));
                    if self.variation_depth == 0 {
                        self.read_word(word, line.number, book);
                    }
                    after
                }
            };
        }
    }

    pub fn finish(mut self, book: &mut Book) {
        self.end_game(book);
    }

    fn game(&mut self, line: u64) -> &mut Game {
        self.game.get_or_insert_with(|| Game {
            line,
            opening: Ok(Opening::default()),
            position: Chess::default(),
            has_movetext: false,
        })
    }

    /// Returns what follows the tag.
    fn read_tag<'a>(&mut self, text: &'a str, line: u64, book: &mut Book) -> &'a str {
        let (tag, rest) = text.split_once("\"]").unwrap_or((text, ""));
        let (name, value) = tag.split_once(['"', '“']).unwrap_or((tag, ""));
        let (name, value) = (name.trim().to_ascii_lowercase(), value.trim_end_matches([']', '”']));
        // A game may be a FEN tag alone, and then nothing but the next one's tags ends it.
        let is_set_up = |game: &Game| !notation::is_start(&game.position) || game.opening.is_err();
        let repeats = |game: &Game| is_set_up(game) && (name == "fen" || name == "event");
        if self.game.as_ref().is_some_and(|game| game.has_movetext || repeats(game)) {
            self.end_game(book);
        }
        let mode = self.mode;
        let game = self.game(line);
        if name == "fen" {
            game.line = line;
            game.opening = notation::read_position(value, mode).map(|(start, _)| {
                game.position = start.clone();
                Opening { start, moves: Vec::new() }
            });
        }
        rest
    }

    fn read_word(&mut self, word: &str, line: u64, book: &mut Book) {
        let word = word.replace(['–', '—'], "-");
        if matches!(&*word, "*" | "1-0" | "0-1" | "1/2-1/2" | "1/2" | "½-½") {
            return self.end_game(book);
        }
        let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let text = if unnumbered.starts_with('-') { &word } else { unnumbered };
        let text = text.trim_start_matches(['.', '…']);
        // `--` is a null move, which is no decoration.
        let is_decoration = text != "--" && !text.contains(char::is_alphanumeric);
        if is_decoration || text.starts_with('$') || text == "e.p." {
            return;
        }
        let max_plies = self.max_plies;
        let game = self.game(line);
        game.has_movetext = true;
        if let Ok(opening) = &mut game.opening
            && opening.moves.len() < max_plies
        {
            match notation::read_move(&game.position, text) {
                Ok(played) => {
                    game.position.play_unchecked(played);
                    opening.moves.push(played);
                }
                Err(error) => (game.line, game.opening) = (line, Err(error)),
            }
        }
    }

    fn end_game(&mut self, book: &mut Book) {
        let is_open = self.in_comment || self.variation_depth > 0;
        (self.in_comment, self.variation_depth) = (false, 0);
        match self.game.take() {
            Some(game) if is_open => book.skipped.add(game.line, "a `{` or `(` is never closed"),
            Some(game) => book.add(game.line, game.opening, self.mode),
            None => {}
        }
    }
}
