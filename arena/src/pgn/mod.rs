//! Splits PGN into games, without following the moves on a board.
//!
//! General PGN readers pass over a token that they do not know and keep no line numbers, whereas a
//! book must give the right opening or say where it fails.

mod scan;
mod tokens;
pub mod write;

pub use scan::scan;

use plyometer_stats::GameResult;
use tokens::parse_result;

/// Whether a line is one that PGN, and no EPD, can start with.
pub fn begins(text: &str) -> bool {
    text.starts_with(['[', '{']) || text.starts_with("1.") && !text.contains("/8/")
}

pub struct Tag {
    pub line: u64,
    /// In lower case.
    pub name: String,
    pub value: String,
}

/// A word of the main line that stands where a move should.
pub struct Ply<'a> {
    pub line: u64,
    /// Without its number.
    pub text: &'a str,
    /// The comments after it, with a comma between two.
    pub comment: &'a str,
}

impl Ply<'_> {
    pub fn is_book(&self) -> bool {
        self.comment.trim_start().get(..4).is_some_and(|start| start.eq_ignore_ascii_case("book"))
    }
}

/// Where a [`Ply`]'s text lies in its game's. The comments run from its end to the next start.
struct Span {
    line: u64,
    start: usize,
    end: usize,
}

/// A game as it is written. Stray text between games is one too, without tags or a result.
#[derive(Default)]
pub struct Game {
    /// Where it starts.
    pub line: u64,
    pub tags: Vec<Tag>,
    /// Whether a result or `*` follows the moves.
    pub is_over: bool,
    /// White's result by that mark.
    pub marked_result: Option<GameResult>,
    /// Whether it breaks off inside a tag, a comment or a variation, or runs into the next game.
    pub is_cut_off: bool,
    /// All moves and comments in one string, which spares two allocations a ply.
    text: String,
    spans: Vec<Span>,
}

impl Game {
    /// The last tag of this name, which must be given in lower case.
    pub fn tag(&self, name: &str) -> Option<&Tag> {
        self.tags.iter().rfind(|tag| tag.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.tag(name).map(|tag| &*tag.value)
    }

    /// The value of a tag, unless it is one of those that programs write for "unknown" or "none".
    pub fn known(&self, name: &str) -> Option<&str> {
        let is_word_for_none = |value: &str| {
            ["n/a", "none", "null", "unknown"].iter().any(|word| value.eq_ignore_ascii_case(word))
        };
        self.value(name).filter(|value| {
            !value.chars().all(|c| "?-–—*. ".contains(c)) && !is_word_for_none(value)
        })
    }

    /// White's result by the `Result` tag.
    pub fn tagged_result(&self) -> Option<GameResult> {
        parse_result(&self.value("result")?.replace(' ', ""))
    }

    pub fn plies(&self) -> impl DoubleEndedIterator<Item = Ply<'_>> + ExactSizeIterator {
        self.spans.iter().enumerate().map(|(index, &Span { line, start, end })| {
            let next = self.spans.get(index + 1).map_or(self.text.len(), |next| next.start);
            Ply { line, text: &self.text[start..end], comment: &self.text[end..next] }
        })
    }

    /// The comments after the last move, or all of them if there is no move.
    pub fn closing_comment(&self) -> &str {
        &self.text[self.comment_start()..]
    }

    fn comment_start(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }
}
