//! Picks out of PGN the little that statistics need, without following the moves on a board.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;
use std::path::Path;

use plyometer_files::{Line, TextLines};

use crate::stats::{GameResult, ReadError};

/// How many plies stand for the opening of a game that marks no move as book.
const TELLING_PLIES: u32 = 6;
const MAX_BOOK_PLIES: u32 = 120;
const MAX_COMMENT_BYTES: usize = 4096;

/// Which of a game's comments to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    Last,
    All,
}

/// One game's tags and results, as written.
#[derive(Default)]
pub struct RawGame {
    pub line: u64,
    pub white: Option<String>,
    pub black: Option<String>,
    pub round: Option<String>,
    pub termination: Option<String>,
    /// White's result by the `Result` tag, and by the mark after the moves.
    pub tagged_result: Option<GameResult>,
    pub marked_result: Option<GameResult>,
    /// The comment after the last move.
    pub last_comment: String,
    /// A hash of the starting position and the book moves, if there is either.
    pub book: Option<u64>,
    /// A hash of the first few moves.
    pub first_moves: Option<u64>,
    /// White's and Black's, as written.
    pub time_controls: [Option<String>; 2],
    /// The plies before the first move, counting from the start of a whole game.
    pub first_ply: u32,
    /// With [`Comments::All`], what follows each move of the main line.
    pub comments: Vec<String>,
    has_tags: bool,
    has_moves: bool,
    is_over: bool,
    plies: u32,
    moves: DefaultHasher,
}

impl RawGame {
    fn slot(&mut self, tag: &str) -> Option<&mut Option<String>> {
        match tag {
            "white" => Some(&mut self.white),
            "black" => Some(&mut self.black),
            "round" => Some(&mut self.round),
            "termination" => Some(&mut self.termination),
            _ => None,
        }
    }

    fn add_tag(&mut self, tag: &str, value: String) {
        self.has_tags = true;
        if let Some(slot) = self.slot(tag) {
            *slot = Some(value);
        } else if tag == "result" {
            self.tagged_result = parse_result(&value.replace(' ', ""));
        } else if let Some(side) = tag.strip_suffix("timecontrol") {
            for (control, name) in self.time_controls.iter_mut().zip(["white", "black"]) {
                if side == name || side.is_empty() && control.is_none() {
                    *control = Some(value.clone());
                }
            }
        } else if tag == "fen" {
            let field = |index| value.split_whitespace().nth(index);
            let move_number: u16 = field(5).and_then(|number| number.parse().ok()).unwrap_or(1);
            self.first_ply =
                2 * u32::from(move_number.saturating_sub(1)) + u32::from(field(1) == Some("b"));
            value.split_whitespace().take(4).for_each(|field| field.hash(&mut self.moves));
            self.book = Some(self.moves.finish());
        }
    }

    fn add_word(&mut self, word: &str) {
        self.has_moves = true;
        if word.starts_with(['0', '1', '½', '*']) && (word == "*" || parse_result(word).is_some())
        {
            (self.marked_result, self.is_over) = (parse_result(word), true);
            return;
        }
        self.last_comment.clear();
        if self.plies < MAX_BOOK_PLIES {
            let played = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            if played.starts_with(|c: char| c.is_ascii_alphabetic()) {
                played.hash(&mut self.moves);
                self.plies += 1;
                if self.plies == TELLING_PLIES {
                    self.first_moves = Some(self.moves.finish());
                }
            }
        }
    }

    fn close_comment(&mut self) {
        let start = self.last_comment.trim_start().get(..4);
        if start.is_some_and(|start| start.eq_ignore_ascii_case("book")) {
            self.book = Some(self.moves.finish());
        }
    }
}

fn is_move(word: &str) -> bool {
    let unnumbered = word.rsplit_once('.').map_or(word, |(_, rest)| rest);
    unnumbered.starts_with(|c: char| c.is_ascii_alphabetic())
        || unnumbered.starts_with("0-0")
        || unnumbered == "--"
}

fn parse_result(text: &str) -> Option<GameResult> {
    match text.split_once(['-', '–', '—', '−', ':']).unwrap_or((text, text)) {
        ("1", "0") => Some(GameResult::Win),
        ("0", "1") => Some(GameResult::Loss),
        ("1/2", "1/2") | ("½", "½") | ("0.5", "0.5") => Some(GameResult::Draw),
        _ => None,
    }
}

/// Splits `[Name "value"] rest` into the name in lower case, the value and the rest.
fn parse_tag(text: &str) -> Option<(String, String, &str)> {
    let (name, quoted) = text.strip_prefix('[')?.split_once(['"', '“', '[', ']'])?;
    let name = name.trim();
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return None;
    }
    // Some programs leave quotation marks unescaped, so only one before the bracket closes.
    quoted.match_indices(['"', '”']).find_map(|(end, mark)| {
        let rest = quoted[end + mark.len()..].trim_start().strip_prefix(']')?;
        let value = quoted[..end].trim().replace("\\\"", "\"").replace("\\\\", "\\");
        Some((name.to_ascii_lowercase(), value, rest))
    })
}

struct Scanner<F> {
    game: RawGame,
    in_comment: bool,
    variation_depth: u32,
    comments: Comments,
    deliver: F,
}

/// Hands each game of the file to `deliver`, in order.
pub fn scan(
    path: &Path,
    comments: Comments,
    deliver: impl FnMut(RawGame) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let game = RawGame::default();
    let mut scanner = Scanner { game, in_comment: false, variation_depth: 0, comments, deliver };
    for line in TextLines::open(path)? {
        scanner.read_line(&line?)?;
    }
    scanner.next_game(0)
}

impl<F: FnMut(RawGame) -> Result<(), ReadError>> Scanner<F> {
    fn next_game(&mut self, line: u64) -> Result<(), ReadError> {
        (self.in_comment, self.variation_depth) = (false, 0);
        let game = mem::replace(&mut self.game, RawGame { line, ..RawGame::default() });
        // Stray text between games is no game.
        if game.has_tags || game.is_over { (self.deliver)(game) } else { Ok(()) }
    }

    fn read_line(&mut self, line: &Line) -> Result<(), ReadError> {
        let mut text = line.text.trim_start_matches('\u{feff}');
        if text.starts_with("[Event \"") {
            // A game cut off inside a comment must not swallow the next.
            self.in_comment = false;
        } else if !self.in_comment && line.content().is_none() {
            return Ok(());
        }
        while !text.is_empty() {
            text = if self.in_comment { self.read_comment(text) } else { self.read(text, line)? };
        }
        Ok(())
    }

    fn read_comment<'a>(&mut self, text: &'a str) -> &'a str {
        let end = text.bytes().position(|byte| byte == b'}');
        if self.game.last_comment.len() < MAX_COMMENT_BYTES {
            self.game.last_comment.push(' ');
            self.game.last_comment.push_str(&text[..end.unwrap_or(text.len())]);
        }
        let Some(end) = end else { return "" };
        self.in_comment = false;
        self.game.close_comment();
        if let Some(comment) = self.game.comments.last_mut()
            && self.variation_depth == 0
            && comment.len() < MAX_COMMENT_BYTES
        {
            comment.push_str(&self.game.last_comment);
        }
        &text[end + 1..]
    }

    /// Reads one token, and returns what follows it.
    fn read<'a>(&mut self, text: &'a str, line: &Line) -> Result<&'a str, ReadError> {
        match text.as_bytes()[0] {
            b' ' | b'\t' => {}
            b';' => return Ok(""),
            b'{' => {
                self.in_comment = true;
                self.game.last_comment.clear();
            }
            b'(' => self.variation_depth = self.variation_depth.saturating_add(1),
            b')' => self.variation_depth = self.variation_depth.saturating_sub(1),
            b'[' => return self.read_tag(text, line.number),
            _ => {
                let ends_word =
                    |byte| matches!(byte, b' ' | b'\t' | b';' | b'{' | b'(' | b')' | b'[');
                let (word, rest) =
                    text.split_at(text.bytes().position(ends_word).unwrap_or(text.len()));
                if self.game.is_over {
                    self.next_game(line.number)?;
                }
                if self.variation_depth == 0 {
                    self.game.add_word(word);
                    if self.comments == Comments::All && is_move(word) {
                        self.game.comments.push(String::new());
                    }
                }
                return Ok(rest);
            }
        }
        Ok(&text[1..])
    }

    fn read_tag<'a>(&mut self, text: &'a str, line: u64) -> Result<&'a str, ReadError> {
        let Some((tag, value, rest)) = parse_tag(text) else { return Ok("") };
        let is_repeat = self.game.slot(&tag).is_some_and(|slot| slot.is_some())
            || (tag == "event" && self.game.white.is_some() && self.game.tagged_result.is_some());
        if self.game.has_moves || !self.game.has_tags || is_repeat {
            self.next_game(line)?;
        }
        self.game.add_tag(&tag, value);
        Ok(rest)
    }
}
