//! Follows the clocks through games in PGN.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use super::{Usage, notes};
use crate::arena::TimeControl;
use crate::stats::ReadError;
use crate::stats::pgn::scan::{Comments, RawGame, scan};

const CLOSEST_CALLS: usize = 10;

/// The time for some moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Spending {
    /// The moves.
    pub moves: u64,
    /// Their total time.
    pub seconds: f64,
}

/// The lowest that a player's clock fell in one game.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CloseCall {
    /// Whose clock it was.
    pub player: String,
    /// The game's file.
    #[serde(serialize_with = "lossily")]
    pub file: PathBuf,
    /// The line on which the game starts.
    pub line: u64,
    /// The move at whose end the clock was lowest.
    pub move_number: u32,
    /// The time left then, before any was added.
    pub seconds_left: f64,
}

fn lossily<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// A clock as far as a game's tags and comments tell it.
#[derive(Default)]
struct Clock {
    /// Unknown until a tag or a comment gives it.
    left: Option<f64>,
    increment: f64,
    refill: Option<(NonZeroU32, f64)>,
    moves: u32,
}

impl Clock {
    fn new(control: Option<&str>) -> Self {
        let Some(Ok(TimeControl::Clock { moves, time, increment })) = control.map(str::parse)
        else {
            return Self::default();
        };
        let (time, increment) = (time.as_secs_f64(), increment.as_secs_f64());
        Self { left: Some(time), increment, refill: moves.map(|moves| (moves, time)), moves: 0 }
    }

    /// Plays a move, and returns what it took and what it left, where those can be known.
    fn play(&mut self, times: notes::Times) -> (Option<f64>, Option<f64>) {
        self.moves += 1;
        let refill = self
            .refill
            .filter(|&(period, _)| self.moves % period == 0)
            .map_or(0.0, |(_, time)| time);
        let by_readings = self
            .left
            .zip(times.left)
            .map(|(before, after)| before + self.increment + refill - after);
        let spent = times.spent.or(by_readings.map(|seconds| seconds.max(0.0)));
        let lowest = self.left.zip(spent).map(|(before, spent)| before - spent);
        // Book moves take no time and earn no increment.
        let earned = if spent.is_some() { self.increment } else { 0.0 };
        self.left = times.left.or(lowest.or(self.left).map(|left| left + earned + refill));
        (spent, lowest)
    }
}

impl Usage {
    pub(super) fn read_games(&mut self, path: &Path) -> Result<(), ReadError> {
        scan(path, Comments::All, |game| {
            (0..2).for_each(|side| self.follow(path, &game, side));
            Ok(())
        })
    }

    fn follow(&mut self, path: &Path, game: &RawGame, side: usize) {
        let player = [&game.white, &game.black][side].as_deref().unwrap_or("?");
        let mut clock = Clock::new(game.time_controls[side].as_deref());
        let mut closest: Option<(f64, u32)> = None;
        let plies =
            (game.first_ply..).zip(&game.comments).filter(|(ply, _)| *ply as usize % 2 == side);
        for (ply, comment) in plies {
            let (move_number, (Some(seconds), lowest)) =
                (ply / 2 + 1, clock.play(notes::read(comment)))
            else {
                continue;
            };
            let spending =
                self.players.entry(player.to_owned()).or_default().entry(move_number).or_default();
            *spending = Spending { moves: spending.moves + 1, seconds: spending.seconds + seconds };
            if let Some(left) = lowest.filter(|&left| closest.is_none_or(|(least, _)| left < least))
            {
                closest = Some((left, move_number));
            }
        }
        if let Some((seconds_left, move_number)) = closest {
            let call = CloseCall {
                player: player.to_owned(),
                file: path.to_owned(),
                line: game.line,
                move_number,
                seconds_left,
            };
            let place =
                self.closest_calls.partition_point(|other| other.seconds_left <= seconds_left);
            self.closest_calls.insert(place, call);
            self.closest_calls.truncate(CLOSEST_CALLS);
        }
    }
}
