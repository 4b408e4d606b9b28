//! Decides where one game ends and the next begins.

use std::path::Path;
use std::{io, mem};

use plyometer_files::{Error, Line};

use super::tokens::{self, UNIQUE_TAGS, Word};
use super::{Game, Span, Tag};

/// What a runner appends to a file, even one that a crash left in mid-line.
const GAME_START: &str = "[Event \"";
const MAX_PLIES: usize = 100_000;
const MAX_TAGS: usize = 10_000;
const MAX_GAME_BYTES: usize = 16 << 20;
/// Once a move has this much comment, the rest is dropped.
const MAX_COMMENT_BYTES: usize = 4096;

#[derive(Default)]
struct Scanner {
    game: Game,
    tag_bytes: usize,
    in_comment: bool,
    variation_depth: u64,
    finished: Vec<Game>,
}

/// Hands each game in these `lines` of the file at `path` to `deliver`, in order.
pub fn scan<E: From<Error>>(
    path: &Path,
    lines: impl Iterator<Item = Result<Line, Error>>,
    mut deliver: impl FnMut(Game) -> Result<(), E>,
) -> Result<(), E> {
    let mut scanner = Scanner::default();
    for line in lines {
        scanner.read_line(&line?);
        scanner.finished.drain(..).try_for_each(&mut deliver)?;
        if scanner.is_overfull() {
            let cause = format!(
                "line {}: a game may have at most 100,000 plies, 10,000 tags and 16 MiB",
                scanner.game.line
            );
            return Err(Error::new(path, io::Error::other(cause)).into());
        }
    }
    scanner.end_game();
    scanner.finished.into_iter().try_for_each(deliver)
}

impl Scanner {
    fn is_overfull(&self) -> bool {
        let Game { spans, tags, text, .. } = &self.game;
        spans.len() > MAX_PLIES
            || tags.len() > MAX_TAGS
            || text.len() + self.tag_bytes > MAX_GAME_BYTES
    }

    fn has_begun(&self) -> bool {
        self.game.line > 0
    }

    fn begin(&mut self, line: u64) {
        if !self.has_begun() {
            self.game.line = line;
        }
    }

    fn end_game(&mut self) {
        let is_cut_off =
            mem::take(&mut self.in_comment) | (mem::take(&mut self.variation_depth) > 0);
        let has_begun = self.has_begun();
        let game = mem::take(&mut self.game);
        let is_cut_off = is_cut_off || game.is_cut_off;
        self.finished.extend(has_begun.then_some(Game { is_cut_off, ..game }));
        self.tag_bytes = 0;
    }

    fn read_line(&mut self, line: &Line) {
        let mut rest = if self.in_comment { &line.text } else { line.content().unwrap_or("") };
        while !rest.is_empty() {
            rest = match self.in_comment {
                true => self.read_comment(rest),
                false => self.read_token(rest, line.number),
            }
            .trim_start();
        }
    }

    fn read_comment<'a>(&mut self, text: &'a str) -> &'a str {
        let (comment, rest) = text.split_once('}').map_or((text, None), |(a, b)| (a, Some(b)));
        // A game cut off inside a comment must not swallow the next. A comment that only quotes a
        // tag has words before it and closes on its line.
        if let Some(start) = comment.find(GAME_START)
            && (rest.is_none()
                || comment[start..].contains('{')
                || comment.trim_start_matches('\u{feff}').starts_with(GAME_START))
        {
            self.end_game();
            return &text[start..];
        }
        self.in_comment = rest.is_none();
        self.keep_comment(" ", comment);
        rest.unwrap_or("")
    }

    fn keep_comment(&mut self, separator: &str, text: &str) {
        let kept = self.game.closing_comment().len();
        if self.variation_depth == 0 && kept < MAX_COMMENT_BYTES {
            self.game.text.extend([if kept == 0 { "" } else { separator }, text]);
        }
    }

    /// Returns what follows the token.
    fn read_token<'a>(&mut self, text: &'a str, line: u64) -> &'a str {
        match text.as_bytes()[0] {
            b';' => return "",
            b'{' => {
                self.in_comment = true;
                self.keep_comment(",", "");
            }
            b'(' => self.variation_depth += 1,
            b')' => self.variation_depth = self.variation_depth.saturating_sub(1),
            b'[' => {
                let (tag, rest) = tokens::split_tag(&text[1..]);
                if let Some(start) = text[1..text.len() - rest.len()].find(GAME_START) {
                    self.game.is_cut_off = !self.game.is_over;
                    self.end_game();
                    return &text[1 + start..];
                }
                tag.into_iter().for_each(|(name, value)| self.add_tag(Tag { line, name, value }));
                return rest;
            }
            _ => {
                let (word, rest) = tokens::split_word(text);
                if self.variation_depth == 0 {
                    self.add_word(tokens::classify(word), line);
                }
                return rest;
            }
        }
        &text[1..]
    }

    fn add_tag(&mut self, tag: Tag) {
        // A game may have tags alone, and then nothing but the next one's tags ends it.
        let is_repeat = UNIQUE_TAGS.contains(&&*tag.name) && self.game.tag(&tag.name).is_some();
        let is_past_tags =
            self.game.is_over || !self.game.spans.is_empty() || self.variation_depth > 0;
        let last_move = self.game.spans.last();
        self.game.is_cut_off |=
            !self.game.is_over && last_move.is_some_and(|span| span.line == tag.line);
        if is_repeat || is_past_tags || !self.has_begun() {
            self.end_game();
        }
        self.begin(tag.line);
        self.tag_bytes += tag.name.len() + tag.value.len();
        self.game.tags.push(tag);
    }

    fn add_word(&mut self, word: Word, line: u64) {
        if self.game.is_over && word != Word::Decoration {
            self.end_game();
        }
        match word {
            Word::Move(text) => {
                self.begin(line);
                let start = self.game.text.len();
                self.game.text.push_str(text);
                self.game.spans.push(Span { line, start, end: self.game.text.len() });
            }
            Word::End(result) => {
                self.begin(line);
                (self.game.is_over, self.game.marked_result) = (true, result);
            }
            Word::Decoration => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn games(text: &str) -> Result<Vec<Game>, Error> {
        let line = |(text, number): (&str, u64)| Ok(Line { number, text: text.to_owned() });
        let mut games = Vec::new();
        scan(Path::new("test.pgn"), text.lines().zip(1..).map(line), |game| {
            games.push(game);
            Ok::<_, Error>(())
        })?;
        Ok(games)
    }

    #[test]
    fn comments_stay_with_their_moves() {
        let games = games("{intro} 1. e4 {a\nb} (1. d4 {no}) {c} $1 e5* {d}").unwrap();
        let plies: Vec<_> = games[0].plies().map(|ply| (ply.line, ply.text, ply.comment)).collect();
        assert_eq!(plies, [(1, "e4", "a b, c"), (2, "e5", "d")]);
    }

    #[test]
    fn games_of_tags_alone_are_kept_apart() {
        let games = games("[FEN \"a\"]\n[FEN \"b\"]\n[Event \"?\"]\n1. e4\n[FEN \"c\"]").unwrap();
        let found: Vec<_> = games.iter().map(|game| (game.line, game.plies().len())).collect();
        assert_eq!(found, [(1, 0), (2, 1), (5, 0)]);
    }

    #[test]
    fn an_endless_game_is_refused() {
        let error = games(&"Nf3 Nf6 Ng1 Ng8\n".repeat(25_001)).err().unwrap().to_string();
        assert!(error.contains("line 1: a game may have at most"), "{error}");
    }

    #[test]
    fn nothing_hides_the_game_that_follows_it() {
        let pieces: Vec<_> =
            "[|]|{|}|(|)|\"|“|”|;|\n| |\u{a0}|\\|White|FEN|e4|1.|…|1-0|½|*|$|–|%|é"
                .split('|')
                .collect();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..5000 {
            let length = random.random_range(0..30);
            let junk: String = (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
            let text = format!("[Event \"a\"] {junk}\n[Event \"b\"]\n1. d4 0-1");
            let last = games(&text).unwrap().pop().unwrap();
            let moves: Vec<_> = last.plies().map(|ply| ply.text).collect();
            assert_eq!((last.value("event"), moves), (Some("b"), vec!["d4"]), "{junk:?}");
        }
    }
}
