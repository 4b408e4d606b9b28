//! One side's clock, as far as a game's tags and comments tell it.

use super::Doubt;
use super::control::{self, Period};
use super::notes::{self, Times};
use crate::pgn::{Game, Ply};

/// Many programs write whole seconds, so a time or a reading may be off by this much.
const ROUNDING: f64 = 1.0;
/// Others write two digits.
const RELATIVE_ROUNDING: f64 = 0.05;

/// How the program that ran a game kept its clocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeper {
    /// An increment comes before the first move, and book moves do not count towards a period.
    Fastchess,
    /// The clock starts after the first move. A mate earns no increment, and nor does any move of
    /// a player who has gone berserk and begun with half the time.
    Lichess,
    /// Each timed move earns an increment, as in Cute Chess and over the board.
    Usual,
}

impl Keeper {
    /// Nothing but the defaults of the `Event` and `Site` tags name the program.
    pub fn of(game: &Game) -> Self {
        let [event, site] = ["event", "site"]
            .map(|tag| game.value(tag).unwrap_or("").to_ascii_lowercase().replace('-', ""));
        if event.contains("plyometer") || event.contains("fastchess") {
            Self::Fastchess
        } else if site.contains("lichess.org") && !site.contains("/broadcast/") {
            Self::Lichess
        } else {
            Self::Usual
        }
    }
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
    /// How far `left` may be off through rounding.
    slack: f64,
    /// Whether a move since the last reading took an unknown time.
    is_stale: bool,
    has_moved: bool,
    period: Period,
    moves_in_period: u32,
    /// The periods to come. The last one repeats.
    later: std::vec::IntoIter<Period>,
}

impl Clock {
    pub fn new(control: Option<&str>, keeper: Keeper) -> Self {
        let mut later = control.map(control::periods).unwrap_or_default().into_iter();
        let first = later.next();
        let left = first.map(|Period { seconds, increment, .. }| match keeper {
            Keeper::Fastchess => seconds + increment,
            Keeper::Lichess | Keeper::Usual => seconds,
        });
        let period = first.unwrap_or_default();
        Self {
            keeper,
            left,
            slack: ROUNDING,
            is_stale: false,
            has_moved: false,
            period,
            moves_in_period: 0,
            later,
        }
    }

    pub fn knows_control(&self) -> bool {
        self.period != Period::default()
    }

    /// Plays a move. A book move, which has no times, is not charged and earns no increment.
    pub fn play(&mut self, ply: &Ply) -> Result<Option<Charge>, Doubt> {
        let times = notes::read(ply.comment);
        if times == Times::default() {
            self.is_stale |= !ply.is_book();
            if self.keeper != Keeper::Fastchess {
                let refill = self.count_move();
                self.left = self.left.map(|left| left + refill);
            }
            return Ok(None);
        }
        // A server's daily games show anything but the time that is left.
        if times.spent.is_none() && self.period.moves.is_some_and(|moves| moves.get() == 1) {
            return Err(Doubt::NoClock);
        }
        let is_first = !std::mem::replace(&mut self.has_moved, true) && !self.is_stale;
        if let Times { spent: None, left: Some(left) } = times
            && is_first
            && (self.keeper == Keeper::Lichess || self.left == Some(left))
        {
            if self.keeper == Keeper::Lichess && left < 0.75 * self.period.seconds {
                self.period.increment = 0.0;
            }
            self.left = Some(left);
            self.count_move();
            return Ok(Some(Charge { spent: 0.0, lowest: None }));
        }
        let ends_game = self.keeper == Keeper::Lichess && ply.text.ends_with('#');
        let added = if ends_game { 0.0 } else { self.period.increment } + self.count_move();
        self.charge(times, added)
    }

    fn charge(&mut self, times: Times, added: f64) -> Result<Option<Charge>, Doubt> {
        let before = self.left.filter(|_| times.spent.is_some() || !self.is_stale);
        let spent =
            times.spent.or(before.zip(times.left).map(|(before, after)| before + added - after));
        let lowest = before.zip(spent).map(|(before, spent)| before - spent);
        let rounding = |spent: f64| {
            if spent.fract() == 0.0 { ROUNDING / 2.0 } else { RELATIVE_ROUNDING * spent }
        };
        let slack = self.slack + times.spent.map_or(0.0, rounding);
        self.left = times.left.or(lowest.map(|left| left + added));
        (self.slack, self.is_stale) =
            if times.left.is_some() { (ROUNDING, false) } else { (slack, self.is_stale) };
        match (spent, lowest) {
            (Some(spent), _) if spent < -ROUNDING => Err(Doubt::ClockRose),
            (_, Some(lowest)) if lowest < -slack => Err(Doubt::Overspent),
            _ => Ok(spent.map(|spent| Charge {
                spent: spent.max(0.0),
                lowest: lowest.map(|left| left.max(0.0)),
            })),
        }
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

    /// Each timed move's cost and what it leaves. A bare number stands for a reading.
    fn replay(
        control: &str,
        keeper: Keeper,
        comments: &str,
    ) -> Result<Vec<(f64, Option<f64>)>, Doubt> {
        let mut clock = Clock::new(Some(control), keeper);
        let charges = comments.split(' ').filter_map(|word| {
            let (text, word) = word.strip_suffix('#').map_or(("e4", word), |word| ("e4#", word));
            let comment =
                if word.parse::<f64>().is_ok() { &format!("[%clk {word}]") } else { word };
            clock.play(&Ply { line: 1, text, comment }).transpose()
        });
        charges.map(|charge| charge.map(|charge| (charge.spent, charge.lowest))).collect()
    }

    fn lows(control: &str, keeper: Keeper, comments: &str) -> Vec<f64> {
        replay(control, keeper, comments).unwrap().iter().filter_map(|charge| charge.1).collect()
    }

    fn costs(control: &str, keeper: Keeper, comments: &str) -> Result<Vec<f64>, Doubt> {
        Ok(replay(control, keeper, comments)?.iter().map(|charge| charge.0).collect())
    }

    #[test]
    fn runners_differ_in_the_first_increment_and_in_book_moves() {
        assert_eq!(lows("2/10+1", Keeper::Usual, "book 4s 4s 4s"), [6.0, 13.0, 10.0]);
        assert_eq!(lows("2/10+1", Keeper::Fastchess, "book 4s 4s 4s"), [7.0, 4.0, 11.0]);
    }

    #[test]
    fn a_colon_separates_periods() {
        assert_eq!(lows("2/100:30+1", Keeper::Usual, "40s 50s 5s 5s"), [60., 10., 35., 31.]);
    }

    #[test]
    fn servers_differ_in_which_moves_earn_an_increment() {
        assert_eq!(costs("180+2", Keeper::Usual, "181 180"), Ok(vec![1.0, 3.0]));
        assert_eq!(costs("180+2", Keeper::Usual, "180 181"), Ok(vec![0.0, 1.0]));
        assert_eq!(costs("180+2", Keeper::Lichess, "180 181 180#"), Ok(vec![0.0, 1.0, 1.0]));
        assert_eq!(costs("180+2", Keeper::Lichess, "90 89 85"), Ok(vec![0.0, 1.0, 4.0]));
    }

    #[test]
    fn a_move_without_a_reading_is_not_charged_to_the_next() {
        assert_eq!(costs("60", Keeper::Usual, "58 ? 40 37"), Ok(vec![2.0, 3.0]));
    }

    #[test]
    fn what_cannot_be_true_is_told_from_rounding() {
        assert_eq!(lows("3", Keeper::Usual, "1s 1s 1s 1s"), [2.0, 1.0, 0.0, 0.0]);
        assert_eq!(costs("120+1", Keeper::Usual, "4000s"), Err(Doubt::Overspent));
        assert_eq!(costs("?", Keeper::Usual, "60 65"), Err(Doubt::ClockRose));
        assert_eq!(costs("1/86400", Keeper::Usual, "5"), Err(Doubt::NoClock));
    }
}
