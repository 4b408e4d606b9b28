//! A line of somebody's output: perhaps a move, and numbers among words.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::spelling::{Notation, Spelling};

/// Colour codes and FENs, whose digits are no counts.
static CLUTTER: LazyLock<Regex> = LazyLock::new(|| {
    let fen = r"(\w+/){7}\w+( [wb]( [\w-]+ [\w-]+( \d+ \d+)?)?)?";
    Regex::new(&format!(r"\x1b\[[\d;]*[A-Za-z]|{fen}")).expect("the pattern is valid")
});

/// The marks that may separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grouping(&'static str);

impl Grouping {
    pub const ALL: [Self; 4] = [Self(",'_’\u{a0}\u{202f}"), Self(""), Self("."), Self(" ")];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// In lower case and the singular, and without digits.
    Word(String),
    /// `None` for a fraction.
    Number(Option<i128>),
}

pub struct Line {
    pub spelling: Option<Spelling>,
    pub tokens: Vec<Token>,
    /// How many of the tokens come before the move.
    leading: usize,
}

impl Line {
    pub fn read(text: &str, notation: Notation, grouping: Grouping) -> Self {
        let text = CLUTTER.replace_all(text, "");
        let (spelling, Range { start, end }) = match Spelling::find(&text, notation) {
            Some((spelling, span)) => (Some(spelling), span),
            None => (None, 0..0),
        };
        let mut tokens = tokenise(&text[..start], grouping);
        let leading = tokens.len();
        tokens.extend(tokenise(&text[end..], grouping));
        Self { spelling, tokens, leading }
    }

    /// The numbers by their places: from 0 after the move, and from -1 down before it.
    pub fn numbers(&self) -> impl Iterator<Item = (isize, Option<i128>)> {
        let (before, after) = self.tokens.split_at(self.leading);
        let before = (1..).map(|place| -place).zip(before.iter().rev().filter_map(Token::number));
        (0..).zip(after.iter().filter_map(Token::number)).chain(before)
    }
}

impl Token {
    pub fn number(&self) -> Option<Option<i128>> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }

    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

fn tokenise(text: &str, grouping: Grouping) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(|c: char| c.is_alphabetic() || c.is_ascii_digit()) {
        let (gap, from) = rest.split_at(start);
        if from.starts_with(|c: char| c.is_ascii_digit()) {
            let (value, after) = number(from, grouping);
            // An overflow leaves a count negative. A dash that touches a word is a separator.
            let is_negative = gap.ends_with('-') && gap.len() > 1 && !gap.ends_with("--");
            tokens.push(Token::Number(value.map(|it| if is_negative { -it } else { it })));
            rest = after;
        } else {
            let (word, after) = split_while(from, char::is_alphanumeric);
            let word = word.replace(char::is_numeric, "");
            tokens.push(Token::Word(word.to_lowercase().trim_end_matches('s').to_owned()));
            rest = after;
        }
    }
    tokens
}

fn number(text: &str, Grouping(marks): Grouping) -> (Option<i128>, &str) {
    let digits = |text| split_while(text, |c| c.is_ascii_digit());
    let (first, mut rest) = digits(text);
    let mut whole = first.to_owned();
    while let Some((group, after)) = rest.strip_prefix(|c| marks.contains(c)).map(digits)
        && group.len() == 3
        && first.len() <= 3
    {
        whole += group;
        rest = after;
    }
    match rest.strip_prefix('.').map(digits) {
        Some((decimals, after)) if !decimals.is_empty() => {
            (whole.parse().ok().filter(|_| decimals.bytes().all(|digit| digit == b'0')), after)
        }
        _ => (whole.parse().ok(), rest),
    }
}

fn split_while(text: &str, fits: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !fits(c)).unwrap_or(text.len()))
}
