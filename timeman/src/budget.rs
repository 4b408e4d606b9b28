//! From the state of the clock to the time for one move.

use std::num::NonZeroU32;
use std::time::Duration;

use crate::tuned::{self, percent};

/// The moves whose overhead is held in reserve, so that a very long game can still be finished.
const OVERHEAD_HORIZON: u32 = 30;
/// Once only that reserve is left, a move gets one part in this many.
const SMALLEST_SHARE: u32 = 300;
/// A distant control is planned as if it were this near, since early moves matter more.
const LONGEST_PERIOD: u32 = 32;
/// The most of the clock that one move may take just before it is refilled.
const LARGEST_LAST_BITE: f64 = 0.75;
/// From this many moves before a control, a falling score earns less extra time.
const CONTROL_NEAR: u32 = 5;

/// The mover's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    /// The time left.
    pub remaining: Duration,
    /// The time added after each move.
    pub increment: Duration,
    /// The moves until the clock is refilled, this one included.
    pub moves_to_go: Option<NonZeroU32>,
}

/// What one move should cost, and what it must not exceed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    target: Duration,
    hard_limit: Duration,
    /// The targets that a falling score may add.
    pub(crate) extension: f64,
    /// Time saved on a fixed move time is lost, so all of it is used.
    pub(crate) is_fixed: bool,
}

impl Budget {
    /// The budget under a running clock. `overhead` is the time lost on each move outside the search.
    pub fn from_clock(clock: Clock, overhead: Duration) -> Self {
        let moves_to_go = clock.moves_to_go.map(NonZeroU32::get);
        let moves =
            moves_to_go.map_or(tuned::tm_horizon() as u32, |moves| moves.min(LONGEST_PERIOD) + 1);
        let usable = clock.remaining.saturating_sub(overhead);
        let later_moves = if moves_to_go.is_some() { moves - 1 } else { OVERHEAD_HORIZON };
        let reserve = overhead.saturating_sub(clock.increment).saturating_mul(later_moves);
        let share = (usable.saturating_sub(reserve) / moves).max(usable / SMALLEST_SHARE);
        let target =
            share.saturating_add(clock.increment.mul_f64(percent(tuned::tm_increment_percent())));

        let bite = if moves_to_go == Some(1) {
            LARGEST_LAST_BITE
        } else {
            percent(tuned::tm_largest_bite_percent())
        };
        let hard_limit =
            target.saturating_mul(tuned::tm_hard_limit_targets() as u32).min(usable.mul_f64(bite));
        let distance = moves_to_go.map_or(CONTROL_NEAR, |moves| moves.min(CONTROL_NEAR));
        let extension = f64::from(distance) / f64::from(CONTROL_NEAR);
        Self { target: target.min(hard_limit), hard_limit, extension, is_fixed: false }
    }

    /// The budget for a fixed time per move. The overhead takes at most half of it.
    pub fn fixed(move_time: Duration, overhead: Duration) -> Self {
        let limit = move_time - overhead.min(move_time / 2);
        Self { target: limit, hard_limit: limit, extension: 0.0, is_fixed: true }
    }

    /// The same budget with the target multiplied by `factor`, up to the hard limit.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        let target = Duration::try_from_secs_f64(self.target.as_secs_f64() * factor);
        Self { target: target.map_or(self.hard_limit, |time| time.min(self.hard_limit)), ..self }
    }

    /// What a typical move should cost.
    pub fn target(&self) -> Duration {
        self.target
    }

    /// When the search must be aborted, whatever it is doing.
    pub fn hard_limit(&self) -> Duration {
        self.hard_limit
    }
}
