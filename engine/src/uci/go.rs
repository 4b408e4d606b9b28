//! The `go` command: its words, and the limits that they mean.

use std::num::{IntErrorKind, NonZeroU32};
use std::time::Duration;

use plyometer_movegen::Color;
use plyometer_perft::estimate;
use plyometer_timeman::{Budget, Clock};

use super::command::Command;
use super::options::Options;
use super::refusal::Refusal;
use crate::{Depth, Limits};

const KEYWORDS: [&str; 12] = [
    "searchmoves",
    "ponder",
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "mate",
    "movetime",
    "infinite",
];

/// Pondering wins back about this much of the time spent.
const PONDER_BONUS: f64 = 1.25;

#[derive(Debug, Default, PartialEq)]
pub struct Go {
    clocks: [Option<Duration>; 2],
    increments: [Duration; 2],
    moves_to_go: Option<NonZeroU32>,
    depth: Option<Depth>,
    nodes: Option<u64>,
    mate: Option<u32>,
    move_time: Option<Duration>,
    pub infinite: bool,
    pub ponder: bool,
    pub search_moves: Vec<String>,
    /// What could not be understood. The search goes ahead, since a `bestmove` is owed.
    pub complaints: Vec<String>,
}

/// What `go perftmc` asks for.
#[derive(Debug, PartialEq)]
pub struct Sampling {
    pub depth: plyometer_perft::Depth,
    pub limits: estimate::Limits,
    pub seed: Option<u64>,
}

pub fn parse(text: &str) -> Command {
    let mut words = text.split_whitespace().peekable();
    if words.next_if_eq(&"perft").is_some() {
        return match words.next().unwrap_or_default().parse() {
            Ok(depth) => Command::Perft(depth),
            Err(error) => Command::Invalid(Refusal::PerftDepth("perft", error)),
        };
    }
    if words.next_if_eq(&"perftmc").is_some() {
        return parse_sampling(words).map_or_else(Command::Invalid, Command::Estimate);
    }
    let mut go = Go::default();
    while let Some(word) = words.next() {
        let mut argument = || words.next_if(|word| !KEYWORDS.contains(word));
        match word {
            "infinite" => go.infinite = true,
            "ponder" => go.ponder = true,
            "searchmoves" => {
                go.search_moves.extend(std::iter::from_fn(argument).map(str::to_owned))
            }
            _ if KEYWORDS.contains(&word) => match argument().and_then(parse_amount) {
                Some(amount) => go.set(word, amount),
                None => go.complaints.push(format!("go: `{word}` needs a whole number")),
            },
            _ => go.complaints.push(format!("go: unknown word `{word}`")),
        }
    }
    // Some GUIs send every limit, with zero for those that are not in use.
    if go.clocks != [None; 2] || go.move_time.is_some() {
        go.depth.take_if(|depth| *depth == 0);
        go.nodes.take_if(|nodes| *nodes == 0);
    }
    // A mistyped limit must not turn into an endless search.
    if !go.complaints.is_empty() && !go.has_limit() && !go.infinite {
        go.depth = Some(Depth::ONE);
    }
    Command::Go(go)
}

fn parse_sampling<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<Sampling, Refusal> {
    let depth = words
        .next()
        .unwrap_or_default()
        .parse()
        .map_err(|error| Refusal::PerftDepth("perftmc", error))?;
    let mut sampling = Sampling { depth, limits: estimate::Limits::default(), seed: None };
    while let Some(word) = words.next() {
        match (word, words.next().and_then(|text| text.parse().ok())) {
            ("movetime", Some(time)) => sampling.limits.time = Some(Duration::from_millis(time)),
            ("nodes", Some(samples)) => sampling.limits.samples = Some(samples),
            ("seed", Some(seed)) => sampling.seed = Some(seed),
            _ => {
                return Err(Refusal::ExpectedAt(
                    "`movetime T`, `nodes N` or `seed S`",
                    word.into(),
                ));
            }
        }
    }
    Ok(sampling)
}

/// Clocks go negative inside a GUI's margin, which counts as zero.
fn parse_amount(text: &str) -> Option<u64> {
    match text.parse::<i64>() {
        Ok(amount) => Some(amount.max(0).unsigned_abs()),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(i64::MAX.unsigned_abs()),
        Err(error) => (*error.kind() == IntErrorKind::NegOverflow).then_some(0),
    }
}

impl Go {
    fn set(&mut self, keyword: &str, amount: u64) {
        let (time, small) = (Duration::from_millis(amount), amount.min(1 << 20) as u32);
        match keyword {
            "wtime" => self.clocks[Color::White.index()] = Some(time),
            "btime" => self.clocks[Color::Black.index()] = Some(time),
            "winc" => self.increments[Color::White.index()] = time,
            "binc" => self.increments[Color::Black.index()] = time,
            "movestogo" => self.moves_to_go = NonZeroU32::new(small),
            "depth" => self.depth = Some(Depth::new(small as i32)),
            "nodes" => self.nodes = Some(amount),
            "mate" => self.mate = Some(small),
            _ => self.move_time = Some(time),
        }
    }

    fn has_limit_besides_clocks(&self) -> bool {
        self.depth.is_some()
            || self.nodes.is_some()
            || self.mate.is_some()
            || self.move_time.is_some()
    }

    fn has_limit(&self) -> bool {
        self.has_limit_besides_clocks() || self.clocks != [None; 2]
    }

    /// Whether this asks for a move to play, which a book may give, rather than for analysis.
    pub fn is_play(&self, options: &Options) -> bool {
        !self.is_endless()
            && self.search_moves.is_empty()
            && self.mate.is_none()
            && options.multi_pv.get() == 1
    }

    /// Whether only `stop` ends this search.
    pub fn is_endless(&self) -> bool {
        self.infinite || !self.has_limit()
    }

    pub fn limits(&self, mover: Color, options: &Options) -> Limits {
        Limits {
            depth: self.depth,
            nodes: self.nodes,
            mate: self.mate,
            budget: self.budget(mover, options).filter(|_| !self.infinite),
            policy: options.time_policy,
            lines: Some(options.multi_pv),
            strength: options.limit_strength.then_some(options.strength),
            probing: options.probing,
            ..Limits::default()
        }
    }

    fn budget(&self, mover: Color, options: &Options) -> Option<Budget> {
        // With nothing else to go by, the opponent's clock is better than searching for ever.
        let fallback = self.clocks[(!mover).index()].filter(|_| !self.has_limit_besides_clocks());
        let by_clock = self.clocks[mover.index()].or(fallback).map(|remaining| {
            let clock = Clock {
                remaining,
                increment: self.increments[mover.index()],
                moves_to_go: self.moves_to_go,
            };
            let budget = Budget::from_clock(clock, options.move_overhead);
            budget.scaled(options.time_scale * if options.ponder { PONDER_BONUS } else { 1.0 })
        });
        let fixed = self.move_time.map(|time| Budget::fixed(time, options.move_overhead));
        fixed.into_iter().chain(by_clock).min_by_key(Budget::hard_limit)
    }
}
