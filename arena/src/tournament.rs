//! Plays a schedule on several boards at once.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use shakmaty::ByColor;

use crate::launch::ensure_accepted;
use crate::player::Player;
use crate::pool::{Pool, Roster, Timing, Worker};
use crate::{
    Adjudication, Ending, EngineConfig, Game, Openings, Pairing, PgnStyle, PlayError, Schedule,
    TimeControl, Timeouts, Transcript, Update, game,
};

/// UCI options by name and value.
pub(crate) type Settings = [(String, String)];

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
    /// For each board, the [`processors`](crate::processors) that its engines are pinned to. If
    /// there are fewer entries than boards, they are shared.
    pub affinity: Vec<Vec<usize>>,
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
            affinity: Vec::new(),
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

    /// Whether the book has no new opening left for the game at `index`.
    pub fn is_book_used_up(&self, index: u64) -> bool {
        let opening = self.pairing(index).opening;
        self.openings.count().is_some_and(|count| count == 1 || opening >= count as u64)
    }

    /// Plays the `games` with these indices, and tells `listen` of each as it starts and ends. One
    /// whose clocks ran on while this process was suspended is played again.
    ///
    /// When `stop` is raised or `listen` breaks, whose value is then returned, the games in
    /// progress are dropped. All engines have ended by the time that this returns.
    pub fn run<B>(
        &self,
        games: impl Iterator<Item = u64> + Send,
        stop: &AtomicBool,
        listen: impl FnMut(Update<Game>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        let work = |worker: &Worker, index| self.play_game(worker, index, |_| &[]);
        Pool::run(self.roster(), games, work, stop, listen)
    }

    pub(crate) fn roster(&self) -> Roster<'_> {
        Roster {
            engines: &self.entrants,
            chess960: self.openings.mode().is_chess960(),
            concurrency: self.concurrency,
            affinity: &self.affinity,
            pause: self.pause,
            timeouts: self.patience,
            kept_lines: &self.style.kept_lines,
            transcript: self.transcript.as_ref(),
        }
    }

    /// Each engine first gets the `settings` for its index.
    pub(crate) fn play_game<'a>(
        &self,
        worker: &Worker,
        index: u64,
        settings: impl Fn(usize) -> &'a Settings,
    ) -> Result<Option<Game>, PlayError> {
        let pairing = self.pairing(index);
        let seat = |engine| configured(worker.seat(engine)?, settings(engine));
        let attempt = || {
            let (mut white, mut black) = (seat(pairing.white)?, seat(pairing.black)?);
            let is_timed = [&white, &black]
                .iter()
                .any(|side| side.config.limits.time != TimeControl::Unlimited);
            let players = ByColor { white: &mut white, black: &mut black };
            let (opening, mode) = (self.openings.get(pairing.opening), self.openings.mode());
            let Some(game) = game::play(index, players, opening, mode, &self.adjudication) else {
                return Ok(None);
            };
            if game.outcome.ending == Ending::Crash {
                worker.delay_crash_report();
            }
            worker.release(pairing.white, white);
            worker.release(pairing.black, black);
            let timing = match game.outcome.ending {
                Ending::TimeForfeit | Ending::Stall => Timing::Blamed,
                _ if is_timed => Timing::Measured,
                _ => Timing::Unaffected,
            };
            Ok(Some((game, timing)))
        };
        worker.undisturbed(|| format!("game {}", index + 1), attempt)
    }
}

fn configured<'a>(mut player: Player<'a>, settings: &Settings) -> Result<Player<'a>, PlayError> {
    let name = &player.config.name;
    for (option, value) in settings {
        let set = player.engine.set_option(option, value);
        set.map_err(|cause| PlayError::Setting { engine: name.clone(), cause })?;
    }
    // An engine that fails here fails again as the game begins, and loses it.
    if !settings.is_empty()
        && let Ok(replies) = player.engine.replies(player.timeouts.new_game)
    {
        ensure_accepted(name, &player.engine, &replies)?;
    }
    Ok(player)
}
