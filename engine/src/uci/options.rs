//! The options, each declared once with its type, default and effect.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use plyometer_movegen::Variant;
use plyometer_timeman::Policy;

use super::refusal::Refusal;
use crate::compat::TUNABLE_NAMES;
use crate::search::Probing;
use crate::{Depth, MAX_THREADS, Strength, tunables};

/// How GUIs write a string option that has no text.
const EMPTY: &str = "<empty>";
const LONGEST_BOOK: u16 = 255;
const DEFAULT_ELO: u16 = 1500;

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub hash_megabytes: usize,
    pub threads: NonZeroUsize,
    pub multi_pv: NonZeroUsize,
    pub ponder: bool,
    pub move_overhead: Duration,
    pub variant: Variant,
    pub show_wdl: bool,
    pub limit_strength: bool,
    pub strength: Strength,
    pub probing: Probing,
    pub own_book: bool,
    pub book_moves: u16,
    pub best_book_move: bool,
    pub time_policy: Policy,
    pub time_scale: f64,
    pub time_log: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            hash_megabytes: 16,
            threads: NonZeroUsize::MIN,
            multi_pv: NonZeroUsize::MIN,
            ponder: false,
            move_overhead: Duration::from_millis(20),
            variant: Variant::Standard,
            show_wdl: false,
            limit_strength: false,
            strength: Strength::new(DEFAULT_ELO),
            probing: Probing::default(),
            own_book: false,
            book_moves: LONGEST_BOOK,
            best_book_move: false,
            time_policy: Policy::default(),
            time_scale: 1.0,
            time_log: None,
        }
    }
}

/// What the engine must do after an option has been set.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    ClearHash,
    LoadNetwork(Option<PathBuf>),
    OpenTablebases(String),
    OpenBook(Option<PathBuf>),
}

type Setter<T> = Box<dyn Fn(&mut Options, T)>;

enum Kind {
    Spin { default: i64, range: RangeInclusive<i64>, set: Setter<i64> },
    Check { default: bool, set: fn(&mut Options, bool) },
    Text(fn(&mut Options, String) -> Effect),
    Policy,
    ClearHash,
}

pub struct Declaration {
    name: &'static str,
    kind: Kind,
}

fn spin(
    default: i64,
    range: RangeInclusive<i64>,
    set: impl Fn(&mut Options, i64) + 'static,
) -> Kind {
    Kind::Spin { default, range, set: Box::new(set) }
}

fn check(default: bool, set: fn(&mut Options, bool)) -> Kind {
    Kind::Check { default, set }
}

fn positive(value: i64) -> NonZeroUsize {
    NonZeroUsize::new(value as usize).unwrap_or(NonZeroUsize::MIN)
}

fn optional_path(text: String) -> Option<PathBuf> {
    (!text.is_empty()).then(|| text.into())
}

pub fn declarations() -> Vec<Declaration> {
    let default = Options::default();
    let ratings = i64::from(*Strength::RANGE.start())..=i64::from(*Strength::RANGE.end());
    let fixed = [
        (
            "Hash",
            spin(default.hash_megabytes as i64, 1..=1 << 20, |o, size| {
                o.hash_megabytes = size as usize
            }),
        ),
        ("Threads", spin(1, 1..=MAX_THREADS.into(), |o, count| o.threads = positive(count))),
        ("MultiPV", spin(1, 1..=500, |o, count| o.multi_pv = positive(count))),
        ("Ponder", check(false, |o, on| o.ponder = on)),
        (
            "Move Overhead",
            spin(default.move_overhead.as_millis() as i64, 0..=10_000, |o, time| {
                o.move_overhead = Duration::from_millis(time as u64)
            }),
        ),
        ("Clear Hash", Kind::ClearHash),
        (
            "UCI_Chess960",
            check(false, |o, on| {
                o.variant = if on { Variant::Chess960 } else { Variant::Standard }
            }),
        ),
        ("UCI_ShowWDL", check(false, |o, on| o.show_wdl = on)),
        ("UCI_LimitStrength", check(false, |o, on| o.limit_strength = on)),
        (
            "UCI_Elo",
            spin(DEFAULT_ELO.into(), ratings, |o, elo| o.strength = Strength::new(elo as u16)),
        ),
        ("EvalFile", Kind::Text(|_, path| Effect::LoadNetwork(optional_path(path)))),
        ("SyzygyPath", Kind::Text(|_, folders| Effect::OpenTablebases(folders))),
        (
            "SyzygyProbeDepth",
            spin(default.probing.depth.plies().into(), 1..=100, |o, plies| {
                o.probing.depth = Depth::new(plies as i32)
            }),
        ),
        (
            "SyzygyProbeLimit",
            spin(default.probing.most_men as i64, 0..=7, |o, men| {
                o.probing.most_men = men as usize
            }),
        ),
        ("Syzygy50MoveRule", check(true, |o, on| o.probing.fifty_move_rule = on)),
        ("OwnBook", check(false, |o, on| o.own_book = on)),
        ("BookFile", Kind::Text(|_, path| Effect::OpenBook(optional_path(path)))),
        (
            "BookDepth",
            spin(LONGEST_BOOK.into(), 1..=LONGEST_BOOK.into(), |o, moves| {
                o.book_moves = moves as u16
            }),
        ),
        ("BookBestMove", check(false, |o, on| o.best_book_move = on)),
        ("Time Policy", Kind::Policy),
        ("Time Scale", spin(100, 10..=500, |o, percent| o.time_scale = percent as f64 / 100.0)),
        (
            "Time Log",
            Kind::Text(|o, path| {
                o.time_log = optional_path(path);
                Effect::None
            }),
        ),
    ];
    let named = tunables::all().iter().filter(|_| cfg!(feature = "tune")).flat_map(|tunable| {
        let former = TUNABLE_NAMES.iter().filter(|(_, name)| *name == tunable.name);
        former.map(|(name, _)| *name).chain([tunable.name]).map(move |name| (name, tunable))
    });
    let tunable = named.map(|(name, tunable)| {
        let range = i64::from(*tunable.range.start())..=i64::from(*tunable.range.end());
        (name, spin(tunable.default.into(), range, |_, value| tunable.set(value as i32)))
    });
    fixed.into_iter().chain(tunable).map(|(name, kind)| Declaration { name, kind }).collect()
}

impl Options {
    /// What is set but has no effect, which can be told only once all options have come.
    pub fn idle_setting(&self) -> Option<&'static str> {
        let is_idle = !self.limit_strength && self.strength != Strength::new(DEFAULT_ELO);
        is_idle.then_some("UCI_Elo has no effect until UCI_LimitStrength is true")
    }

    /// Names and keywords may be in any letter case. On an error nothing changes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<Effect, Refusal> {
        let found =
            declarations().into_iter().find(|option| option.name.eq_ignore_ascii_case(name));
        let Declaration { name, kind } =
            found.ok_or_else(|| Refusal::UnknownOption(name.into()))?;
        let refuse = |expected: &str| Refusal::OptionValue {
            name,
            expected: expected.into(),
            value: value.into(),
        };
        let keyword = value.to_ascii_lowercase();
        match kind {
            Kind::Spin { range, set, .. } => {
                let number = value.parse().ok().filter(|number| range.contains(number));
                set(
                    self,
                    number.ok_or_else(|| {
                        refuse(&format!("a number from {} to {}", range.start(), range.end()))
                    })?,
                );
            }
            Kind::Check { set, .. } => {
                set(self, keyword.parse().map_err(|_| refuse("true or false"))?)
            }
            Kind::Text(set) => {
                return Ok(set(
                    self,
                    if value == EMPTY { String::new() } else { value.to_owned() },
                ));
            }
            Kind::Policy => {
                let policy = Policy::ALL.iter().find(|policy| policy.name() == keyword);
                self.time_policy =
                    *policy.ok_or_else(|| refuse(&format!("one of {}", policy_names(", "))))?;
            }
            Kind::ClearHash => return Ok(Effect::ClearHash),
        }
        Ok(Effect::None)
    }
}

fn policy_names(separator: &str) -> String {
    Policy::ALL.iter().map(|policy| policy.name()).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "option name {} type ", self.name)?;
        match &self.kind {
            Kind::Spin { default, range, .. } => {
                write!(f, "spin default {default} min {} max {}", range.start(), range.end())
            }
            Kind::Check { default, .. } => write!(f, "check default {default}"),
            Kind::Text(_) => write!(f, "string default {EMPTY}"),
            Kind::Policy => write!(
                f,
                "combo default {} var {}",
                Policy::default().name(),
                policy_names(" var ")
            ),
            Kind::ClearHash => write!(f, "button"),
        }
    }
}
