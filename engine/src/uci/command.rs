//! From a line of text to a command.

use super::go::{self, Go, Sampling};
use super::refusal::Refusal;
use crate::{Depth, bench};

#[derive(Debug, PartialEq)]
pub enum Command {
    Uci,
    IsReady,
    NewGame,
    SetOption {
        name: String,
        value: String,
    },
    /// Even an unreadable `position` must displace the previous one.
    Position(Result<Setup, Refusal>),
    Go(Go),
    Perft(plyometer_perft::Depth),
    Estimate(Sampling),
    Bench(Depth),
    Stop,
    PonderHit,
    Quit,
    Display,
    Eval,
    Help,
    Invalid(Refusal),
}

#[derive(Debug, PartialEq)]
pub struct Setup {
    /// `None` is the start position.
    pub fen: Option<String>,
    pub moves: Vec<String>,
    /// Words among the moves that are none.
    pub unknown: Vec<String>,
}

impl Command {
    /// As the protocol asks, unknown words before a command are passed over.
    /// Blank lines, comments and commands that need no action give nothing.
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() || line.starts_with('#') {
            return None;
        }
        let mut rest = line;
        while !rest.is_empty() {
            let word;
            (word, rest) = first_word(rest);
            return Some(match word {
                "uci" => Self::Uci,
                "isready" => Self::IsReady,
                "ucinewgame" => Self::NewGame,
                "setoption" => parse_option(rest),
                "position" => Self::Position(parse_position(rest)),
                "go" => go::parse(rest),
                "bench" => parse_bench(rest),
                "stop" => Self::Stop,
                "ponderhit" => Self::PonderHit,
                "quit" => Self::Quit,
                "d" => Self::Display,
                "eval" => Self::Eval,
                "help" => Self::Help,
                "debug" | "register" => return None,
                _ => continue,
            });
        }
        Some(Self::Invalid(Refusal::UnknownCommand(first_word(line).0.into())))
    }

    /// What becomes of a line that begins with `start` and is too long to read.
    pub fn overlong(start: &str) -> Self {
        match first_word(start.trim_start()).0 {
            "position" => Self::Position(Err(Refusal::LongLine)),
            _ => Self::Invalid(Refusal::LongLine),
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The value keeps its inner spaces, since it may be a path.
fn parse_option(text: &str) -> Command {
    let ("name", mut rest) = first_word(text) else {
        return Command::Invalid(Refusal::Expected("`setoption name NAME value VALUE`"));
    };
    let mut name = Vec::new();
    while !rest.is_empty() {
        let word;
        (word, rest) = first_word(rest);
        if word == "value" {
            break;
        }
        name.push(word);
    }
    Command::SetOption { name: name.join(" "), value: rest.to_owned() }
}

/// As the protocol asks, unknown words are passed over, unless they may be mistyped moves.
fn parse_position(text: &str) -> Result<Setup, Refusal> {
    let is_unknown = |word: &&str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    let mut words = text.split_whitespace().skip_while(|word| !["startpos", "fen"].contains(word));
    let head: Vec<_> = words.by_ref().take_while(|&word| word != "moves").collect();
    let fen = match head[..] {
        ["startpos", ref rest @ ..] => match rest.iter().copied().find(|word| !is_unknown(word)) {
            Some(extra) => return Err(Refusal::ExpectedAt("`moves`", extra.into())),
            None => None,
        },
        ["fen", ref fields @ ..] => {
            // The castling rights are the last field that can look like a word.
            let (first, rest) = fields.split_at(fields.len().min(3));
            let rest = rest.iter().filter(|word| !is_unknown(word));
            Some(first.iter().chain(rest).copied().collect::<Vec<_>>().join(" "))
        }
        _ => return Err(Refusal::Expected("`startpos` or `fen`")),
    };
    let (unknown, moves) =
        words.map(str::to_owned).partition(|word| is_unknown(&&**word) && !word.starts_with("OO"));
    Ok(Setup { fen, moves, unknown })
}

fn parse_bench(text: &str) -> Command {
    match text.parse() {
        _ if text.is_empty() => Command::Bench(bench::DEPTH),
        Ok(plies @ 1..) => Command::Bench(Depth::new(plies)),
        _ => Command::Invalid(Refusal::ExpectedAt("a depth for `bench`", text.into())),
    }
}
