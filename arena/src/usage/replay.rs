//! One side's clock, as far as a game's tags and comments tell it.

use std::num::NonZeroU32;

use super::notes::Times;
use crate::TimeControl;

/// How the program that ran a game kept its clocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeper {
    /// An increment comes before the first move, and book moves do not count towards a period.
    Fastchess,
    /// The opposite in both, as in Cute Chess and over the board.
    Usual,
}

impl Keeper {
    /// Nothing but the `Event` tag's default names the program.
    pub fn of_event(event: &str) -> Self {
        let event = event.to_ascii_lowercase().replace('-', "");
        let is_like_fastchess = event.contains("plyometer") || event.contains("fastchess");
        if is_like_fastchess { Self::Fastchess } else { Self::Usual }
    }
}

#[derive(Clone, Copy, Default)]
struct Period {
    moves: Option<NonZeroU32>,
    seconds: f64,
    increment: f64,
}

/// In PGN a colon separates periods, as in `40/5400+30:1800+30`.
fn read_periods(control: &str) -> Option<Vec<Period>> {
    let read = |text: &str| match text.trim().parse() {
        Ok(TimeControl::Clock { moves, time, increment }) => {
            Some(Period { moves, seconds: time.as_secs_f64(), increment: increment.as_secs_f64() })
        }
        _ => None,
    };
    control.split(':').map(read).collect()
}

/// What one move took, in seconds.
pub struct Charge {
    pub spent: f64,
    /// The time left at its end, before any was added, if that can be known.
    pub lowest: Option<f64>,
}

pub struct Clock {
    keeper: Keeper,
    /// Unknown until a tag or a comment gives it.
    left: Option<f64>,
    period: Period,
    moves_in_period: u32,
    /// The periods to come. The last one repeats.
    later: std::vec::IntoIter<Period>,
}

impl Clock {
    pub fn new(control: Option<&str>, keeper: Keeper) -> Self {
        let mut later = control.and_then(read_periods).unwrap_or_default().into_iter();
        let first = later.next();
        let left = first.map(|Period { seconds, increment, .. }| match keeper {
            Keeper::Fastchess => seconds + increment,
            Keeper::Usual => seconds,
        });
        Self { keeper, left, period: first.unwrap_or_default(), moves_in_period: 0, later }
    }

    /// Plays a move. A book move, which has no times, is not charged and earns no increment.
    pub fn play(&mut self, times: Times) -> Option<Charge> {
        if times == Times::default() && self.keeper == Keeper::Fastchess {
            return None;
        }
        let increment = self.period.increment;
        let refill = self.count_move();
        let readings = self.left.zip(times.left);
        let by_readings = readings.map(|(before, after)| before + increment + refill - after);
        let spent = times.spent.or(by_readings.map(|seconds| seconds.max(0.0)));
        let lowest = self.left.zip(spent).map(|(before, spent)| before - spent);
        let earned = if spent.is_some() { increment } else { 0.0 };
        self.left = times.left.or(lowest.or(self.left).map(|left| left + earned + refill));
        Some(Charge { spent: spent?, lowest })
    }

    /// Returns the time that a new period brings.
    fn count_move(&mut self) -> f64 {
        self.moves_in_period += 1;
        if self.period.moves.is_none_or(|moves| self.moves_in_period < moves.get()) {
            return 0.0;
        }
        (self.period, self.moves_in_period) = (self.later.next().unwrap_or(self.period), 0);
        self.period.seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each timed move leaves. A time of zero stands for a book move.
    fn lows(control: &str, keeper: Keeper, seconds: &[f64]) -> Vec<f64> {
        let mut clock = Clock::new(Some(control), keeper);
        let times = |&spent: &f64| Times { spent: (spent > 0.0).then_some(spent), left: None };
        seconds.iter().filter_map(|spent| clock.play(times(spent))?.lowest).collect()
    }

    #[test]
    fn runners_differ_in_the_first_increment_and_in_book_moves() {
        let seconds = [0.0, 4.0, 4.0, 4.0];
        assert_eq!(lows("2/10+1", Keeper::Usual, &seconds), [6.0, 13.0, 10.0]);
        assert_eq!(lows("2/10+1", Keeper::Fastchess, &seconds), [7.0, 4.0, 11.0]);
    }

    #[test]
    fn a_colon_separates_periods() {
        assert_eq!(
            lows("2/100:30+1", Keeper::Usual, &[40.0, 50.0, 5.0, 5.0]),
            [60., 10., 35., 31.]
        );
    }
}
