//! Notices that we ourselves stood still: after Ctrl-Z, or on a machine that slept.

use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

/// How often [`Watchdog::time_lost`] must be called.
pub(crate) const TICK: Duration = Duration::from_millis(20);
/// A busy machine delays a thread too, but not by this much.
const LAPSE: Duration = Duration::from_millis(400);

pub(crate) struct Watchdog(Mutex<Ticks>);

struct Ticks {
    /// On some systems only the time of day goes on while the machine sleeps.
    last: (Instant, SystemTime),
    lost: Duration,
}

impl Watchdog {
    pub fn new() -> Self {
        let last = (Instant::now(), SystemTime::now());
        Self(Mutex::new(Ticks { last, lost: Duration::ZERO }))
    }

    /// The sum of all lapses between calls. Whichever thread wakes first finds a lapse, so none can
    /// act on a late answer without knowing of it.
    pub fn time_lost(&self) -> Duration {
        let mut ticks = self.0.lock();
        let now = (Instant::now(), SystemTime::now());
        let gap =
            (now.0 - ticks.last.0).max(now.1.duration_since(ticks.last.1).unwrap_or_default());
        ticks.last = now;
        if gap >= LAPSE {
            ticks.lost += gap;
        }
        ticks.lost
    }
}
