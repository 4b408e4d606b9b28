//! Plays a schedule on several boards at once.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use shakmaty::ByColor;

use crate::pool::{Pool, Roster};
use crate::{
    Adjudication, Ending, EngineConfig, Event, Game, Openings, Pairing, PgnStyle, PlayError,
    Schedule, Timeouts, Transcript, game,
};

/// A match of two engines, or a tournament of more.
#[non_exhaustive]
pub struct Tournament {
    /// The engines.
    #[doc(alias = "engines")]
    pub entrants: Vec<EngineConfig>,
    /// The games to play.
    pub schedule: Schedule,
    /// Where they start, and whether they are of Chess960.
    pub openings: Openings,
    /// When they are ended early.
    pub adjudication: Adjudication,
    /// How they are written down.
    pub style: PgnStyle,
    /// How many are played at once.
    pub concurrency: NonZeroUsize,
    /// The rest that each board takes after a game.
    pub pause: Duration,
    /// How long engines may take off the clock.
    #[doc(alias = "timeouts")]
    pub patience: Timeouts,
    /// Who listens in.
    pub transcript: Option<Transcript>,
}

impl Tournament {
    /// One game at a time, played to the end.
    pub fn new(engines: Vec<EngineConfig>, schedule: Schedule, openings: Openings) -> Self {
        Self {
            entrants: engines,
            schedule,
            openings,
            adjudication: Adjudication::default(),
            style: PgnStyle::default(),
            concurrency: NonZeroUsize::MIN,
            pause: Duration::ZERO,
            patience: Timeouts::default(),
            transcript: None,
        }
    }

    /// The length of the schedule.
    pub fn game_count(&self) -> u64 {
        self.schedule.game_count(self.entrants.len())
    }

    /// Who plays the game at `index`, which must be below [`game_count`](Self::game_count).
    pub fn pairing(&self, index: u64) -> Pairing {
        self.schedule.pairing(self.entrants.len(), index)
    }

    /// How many openings the whole schedule takes.
    pub fn opening_count(&self) -> u64 {
        self.game_count().checked_sub(1).map_or(0, |last| self.pairing(last).opening + 1)
    }

    /// Plays the `games` with these indices, and tells `listen` of each as it ends.
    ///
    /// When `stop` is raised or `listen` breaks, whose value is then returned, the games in
    /// progress are dropped. All engines have ended by the time that this returns.
    pub fn play<B>(
        &self,
        games: impl Iterator<Item = u64> + Send,
        stop: &AtomicBool,
        listen: impl FnMut(Event<Game>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        let roster = Roster {
            engines: &self.entrants,
            chess960: self.openings.mode().is_chess960(),
            concurrency: self.concurrency,
            pause: self.pause,
            timeouts: self.patience,
            kept_lines: &self.style.kept_lines,
            transcript: self.transcript.as_ref(),
        };
        Pool::run(roster, games, |pool, index| self.play_game(pool, index), stop, listen)
    }

    fn play_game(&self, pool: &Pool, index: u64) -> Result<Option<Game>, PlayError> {
        let pairing = self.pairing(index);
        let (mut white, mut black) = (pool.seat(pairing.white)?, pool.seat(pairing.black)?);
        let players = ByColor { white: &mut white, black: &mut black };
        let (opening, mode) = (self.openings.get(pairing.opening), self.openings.mode());
        let Some(game) = game::play(index, players, opening, mode, &self.adjudication) else {
            return Ok(None);
        };
        if game.outcome.ending == Ending::Crash {
            pool.delay_crash_report();
        }
        pool.release(pairing.white, white);
        pool.release(pairing.black, black);
        Ok(Some(game))
    }
}
