//! Time controls, search limits, and the clock that runs during a game.

use std::fmt;
use std::num::{NonZeroU32, NonZeroU64};
use std::str::FromStr;
use std::time::Duration;

use serde::Serialize;
use shakmaty::{ByColor, Color};

const MAX_SECONDS: f64 = 1e7;
/// An engine that is told to think for a fixed time cannot also answer within it.
const FIXED_TIME_MARGIN: Duration = Duration::from_millis(100);

/// How long an engine may think. As text it is `[MOVES/]TIME[+INCREMENT]` or `inf`, where a time is
/// seconds or `MINUTES:SECONDS`.
///
/// ```
/// let control: plyometer_arena::TimeControl = "40/1:30+0.5".parse()?;
/// assert_eq!(control.to_string(), "40/90+0.5");
/// # Ok::<(), plyometer_arena::TimeError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
pub enum TimeControl {
    /// No limit.
    #[default]
    Unlimited,
    /// The same time for each move.
    PerMove(Duration),
    /// A chess clock.
    Clock {
        /// The moves after which `time` is given again, if any.
        moves: Option<NonZeroU32>,
        /// The time for the game or the period.
        time: Duration,
        /// The time that is added for each move, the first included.
        increment: Duration,
    },
}

/// Text that is no time control.
#[derive(Debug, thiserror::Error)]
#[error(
    "`{0}` is no usable time; write it like 0.5, 10+0.1, 40/60 or 1:30+2, from 0.001 seconds up"
)]
pub struct TimeError(String);

impl TimeControl {
    /// A fixed number of `seconds` for each move.
    pub fn per_move(seconds: &str) -> Result<Self, TimeError> {
        let time = read_time(seconds).filter(|time| !time.is_zero());
        time.map(Self::PerMove).ok_or_else(|| TimeError(seconds.to_owned()))
    }
}

fn read_time(text: &str) -> Option<Duration> {
    let (minutes, seconds) = text.split_once(':').unwrap_or(("0", text));
    let number = |text: &str| text.parse().ok().filter(|n| (0.0..=MAX_SECONDS).contains(n));
    let seconds: f64 = 60.0 * number(minutes)? + number(seconds.trim_end_matches('s'))?;
    Some(Duration::from_millis((seconds * 1000.0).round() as u64))
}

impl FromStr for TimeControl {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        let is_infinite = |text| matches!(text, "inf" | "infinite");
        let read = || {
            let (moves, rest) = text.split_once('/').unwrap_or(("inf", text));
            let moves =
                if is_infinite(moves) { None } else { NonZeroU32::new(moves.parse().ok()?) };
            let (time, increment) = rest.split_once('+').unwrap_or((rest, "0"));
            let (time, increment) = (read_time(time)?, read_time(increment)?);
            (!(time + increment).is_zero()).then_some(Self::Clock { moves, time, increment })
        };
        let control = if is_infinite(text) { Some(Self::Unlimited) } else { read() };
        control.ok_or_else(|| TimeError(text.to_owned()))
    }
}

/// The form of PGN's `TimeControl` tag.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = |time: Duration| time.as_millis() as f64 / 1000.0;
        match *self {
            Self::Unlimited => f.write_str("-"),
            Self::PerMove(time) => write!(f, "{}/move", seconds(time)),
            Self::Clock { moves, time, increment } => {
                moves.iter().try_for_each(|moves| write!(f, "{moves}/"))?;
                write!(f, "{}", seconds(time))?;
                if increment.is_zero() { Ok(()) } else { write!(f, "+{}", seconds(increment)) }
            }
        }
    }
}

impl From<TimeControl> for String {
    fn from(control: TimeControl) -> Self {
        control.to_string()
    }
}

/// Everything that ends a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Limits {
    /// The time.
    pub time: TimeControl,
    /// How far the time may be overstepped: by default 100 ms of a fixed time, and not at all on a
    /// clock.
    pub margin: Option<Duration>,
    /// The nodes for each move.
    pub nodes: Option<NonZeroU64>,
    /// The depth for each move.
    pub depth: Option<NonZeroU32>,
}

impl Limits {
    /// Whether a search under these limits ever ends.
    pub fn is_bounded(&self) -> bool {
        self.time != TimeControl::Unlimited || self.nodes.is_some() || self.depth.is_some()
    }

    /// More time than a working engine needs for the nodes or depth: a millisecond a node, where
    /// each ply doubles the nodes.
    pub(crate) fn generous_time(&self) -> Duration {
        let by_depth = self.depth.map(|depth| 2_u64.saturating_pow(depth.get()));
        let nodes = self.nodes.map(NonZeroU64::get).into_iter().chain(by_depth).min();
        Duration::from_millis(nodes.unwrap_or(u64::MAX)).min(Duration::from_secs_f64(MAX_SECONDS))
    }
}

/// One side's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub limits: Limits,
    pub left: Duration,
    moves_made: u32,
}

impl Clock {
    pub fn new(limits: Limits) -> Self {
        let left = match limits.time {
            TimeControl::Unlimited => Duration::ZERO,
            TimeControl::PerMove(time) => time,
            TimeControl::Clock { time, increment, .. } => time + increment,
        };
        Self { limits, left, moves_made: 0 }
    }

    /// The time after which the next move is too late.
    pub fn allowance(&self) -> Option<Duration> {
        let default_margin = match self.limits.time {
            TimeControl::Unlimited => return None,
            TimeControl::PerMove(_) => FIXED_TIME_MARGIN,
            TimeControl::Clock { .. } => Duration::ZERO,
        };
        Some(self.left + self.limits.margin.unwrap_or(default_margin))
    }

    pub fn spend(&mut self, elapsed: Duration) {
        self.moves_made += 1;
        if let TimeControl::Clock { moves, time, increment } = self.limits.time {
            self.left = self.left.saturating_sub(elapsed) + increment;
            if moves.is_some_and(|moves| self.moves_made % moves == 0) {
                self.left += time;
            }
        }
    }
}

/// What follows `go` when `side` is to move.
pub(crate) fn go_arguments(clocks: &ByColor<Clock>, side: Color) -> String {
    let own = &clocks[side];
    let mut words = Vec::new();
    match own.limits.time {
        TimeControl::Unlimited => {}
        TimeControl::PerMove(time) => words.push(format!("movetime {}", time.as_millis())),
        TimeControl::Clock { moves, .. } => {
            let mut increments = Vec::new();
            for color in Color::ALL {
                if let TimeControl::Clock { increment, .. } = clocks[color].limits.time {
                    // Several engines take a clock of zero for no clock.
                    let left = clocks[color].left.as_millis().max(1);
                    words.push(format!("{}time {left}", color.char()));
                    if !increment.is_zero() {
                        increments.push(format!("{}inc {}", color.char(), increment.as_millis()));
                    }
                }
            }
            words.append(&mut increments);
            words
                .extend(moves.map(|all| format!("movestogo {}", all.get() - own.moves_made % all)));
        }
    }
    words.extend(own.limits.depth.map(|depth| format!("depth {depth}")));
    words.extend(own.limits.nodes.map(|nodes| format!("nodes {nodes}")));
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(time: TimeControl) -> Clock {
        Clock::new(Limits { time, ..Limits::default() })
    }

    #[test]
    fn a_period_is_refilled_and_odds_are_kept_apart() {
        let (white, black) = (clock("2/1".parse().unwrap()), clock("5+0.1".parse().unwrap()));
        let mut clocks = ByColor { white, black };
        let mut commands = Vec::new();
        for _ in 0..3 {
            commands.push(go_arguments(&clocks, Color::White));
            clocks.white.spend(Duration::from_millis(300));
        }
        let expected = [(1000, 2), (700, 1), (1400, 2)]
            .map(|(time, moves)| format!("wtime {time} btime 5100 binc 100 movestogo {moves}"));
        assert_eq!(commands, expected);
    }

    #[test]
    fn only_a_fixed_time_has_a_default_margin() {
        let allowance = |time| clock(time).allowance().map(|time| time.as_millis());
        assert_eq!(allowance(TimeControl::per_move("0.25").unwrap()), Some(350));
        assert_eq!(allowance("0.25".parse().unwrap()), Some(250));
        assert_eq!(allowance("inf".parse().unwrap()), None);
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "0", "-1", "1+", "1+-1", "nan", "1e99", "x/1", "1,5", "hg10", "0.0001"] {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
    }
}
