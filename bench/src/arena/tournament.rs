//! Plays a schedule on several boards at once.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossbeam_channel::{RecvTimeoutError, Sender, bounded};
use parking_lot::Mutex;
use shakmaty::ByColor;

use super::engine::last_words;
use super::player::Player;
use super::{
    Adjudication, Ending, Engine, Entrant, Fault, Fixture, Game, Openings, Patience, PgnStyle,
    Process, Schedule, StartError, Traffic, game,
};

const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// Engines that die along with us, as in a shutdown, have not crashed. This is long enough to tell.
const CRASH_DELAY: Duration = Duration::from_millis(50);
const RESTART_ATTEMPTS: usize = 3;
/// Idle engines are kept for their next game, up to this many or two for each board.
const IDLE_ENGINES: usize = 8;

/// Is shown each line to or from an engine, with the engine's name and the process's serial number.
pub type Transcript = Arc<dyn Fn(&str, u64, Traffic, &str) + Send + Sync>;

/// A match of two engines, or a tournament of more.
#[non_exhaustive]
pub struct Tournament {
    /// The engines.
    pub entrants: Vec<Entrant>,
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
    pub patience: Patience,
    /// Who listens in.
    pub transcript: Option<Transcript>,
}

/// News from a running tournament.
#[non_exhaustive]
pub enum Event {
    /// A game is over.
    Finished(Box<Game>),
    /// An engine's options could not all be set.
    Warning(String),
}

/// Why a tournament cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlayError {
    /// An engine does not start.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The named engine starts, but cannot play.
    #[error("{0} {1}")]
    Unfit(String, String),
    /// The operating system has no more threads.
    #[error("cannot start a thread for each board: {0}")]
    Threads(io::Error),
}

impl Tournament {
    /// One game at a time, played to the end.
    pub fn new(entrants: Vec<Entrant>, schedule: Schedule, openings: Openings) -> Self {
        Self {
            entrants,
            schedule,
            openings,
            adjudication: Adjudication::default(),
            style: PgnStyle::default(),
            concurrency: NonZeroUsize::MIN,
            pause: Duration::ZERO,
            patience: Patience::default(),
            transcript: None,
        }
    }

    /// The length of the schedule.
    pub fn game_count(&self) -> u64 {
        self.schedule.game_count(self.entrants.len())
    }

    /// Who plays the game at `index`, which must be below [`game_count`](Self::game_count).
    pub fn fixture(&self, index: u64) -> Fixture {
        self.schedule.fixture(self.entrants.len(), index)
    }

    /// How many openings the whole schedule takes.
    pub fn opening_count(&self) -> u64 {
        self.game_count().checked_sub(1).map_or(0, |last| self.fixture(last).opening + 1)
    }

    /// Plays the `games` with these indices, and tells `listen` of each as it ends.
    ///
    /// When `stop` is raised or `listen` breaks, whose value is then returned, the games in
    /// progress are dropped. All engines have ended by the time that this returns.
    pub fn play<B>(
        &self,
        games: impl Iterator<Item = u64> + Send,
        stop: &AtomicBool,
        mut listen: impl FnMut(Event) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        let hall = Hall::new(self);
        let games = Mutex::new(games);
        let (sender, events) = bounded(self.concurrency.get());
        thread::scope(|scope| {
            let (hall, games) = (&hall, &games);
            scope.spawn(move || {
                if let Err(error) = hall.open(games, &sender) {
                    let _ = sender.send(Err(error));
                }
            });
            let outcome = loop {
                match events.recv_timeout(STOP_CHECK_INTERVAL) {
                    _ if stop.load(Relaxed) => break Ok(None),
                    Ok(Ok(event)) => {
                        if let ControlFlow::Break(value) = listen(event) {
                            break Ok(Some(value));
                        }
                    }
                    Ok(Err(error)) => break Err(error),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break Ok(None),
                }
            };
            hall.closed.store(true, Relaxed);
            drop(events);
            outcome
        })
    }
}

type Events = Sender<Result<Event, PlayError>>;

/// What the boards share.
struct Hall<'a> {
    tournament: &'a Tournament,
    /// By entrant, the longest idle first.
    idle: Mutex<VecDeque<(usize, Player<'a>)>>,
    launches: AtomicU64,
    closed: Arc<AtomicBool>,
}

impl<'a> Hall<'a> {
    fn new(tournament: &'a Tournament) -> Self {
        Self { tournament, idle: Mutex::default(), launches: 0.into(), closed: Arc::default() }
    }

    /// Tries every engine before the first game, so that a mistake shows at once.
    fn open(
        &self,
        games: &Mutex<impl Iterator<Item = u64> + Send>,
        events: &Events,
    ) -> Result<(), PlayError> {
        for entrant in 0..self.tournament.entrants.len() {
            let warn = |warning| drop(events.send(Ok(Event::Warning(warning))));
            self.release(entrant, self.launch(entrant, warn)?);
        }
        let run_board = || {
            let next = || games.lock().next().filter(|_| !self.closed.load(Relaxed));
            while let Some(game) = next().and_then(|index| self.play(index).transpose()) {
                let _ = events.send(game.map(|game| Event::Finished(Box::new(game))));
                self.rest(self.tournament.pause);
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.tournament.concurrency.get() {
                if let Err(error) = thread::Builder::new().spawn_scoped(scope, run_board) {
                    let _ = events.send(Err(PlayError::Threads(error)));
                    break;
                }
            }
        });
        Ok(())
    }

    fn rest(&self, time: Duration) {
        let began = Instant::now();
        while began.elapsed() < time && !self.closed.load(Relaxed) {
            thread::sleep(time.saturating_sub(began.elapsed()).min(STOP_CHECK_INTERVAL));
        }
    }

    fn play(&self, index: u64) -> Result<Option<Game>, PlayError> {
        let Tournament { openings, adjudication, .. } = self.tournament;
        let fixture = self.tournament.fixture(index);
        let (mut white, mut black) = (self.seat(fixture.white)?, self.seat(fixture.black)?);
        let players = ByColor { white: &mut white, black: &mut black };
        let opening = openings.get(fixture.opening);
        let Some(game) = game::play(index, players, opening, openings.mode(), adjudication) else {
            return Ok(None);
        };
        if game.outcome.ending == Ending::Crash {
            self.rest(CRASH_DELAY);
        }
        for (entrant, player) in [(fixture.white, white), (fixture.black, black)] {
            if player.is_sound && !player.entrant.restart {
                self.release(entrant, player);
            }
        }
        Ok(Some(game))
    }

    fn seat(&self, entrant: usize) -> Result<Player<'a>, PlayError> {
        let mut idle = self.idle.lock();
        let place = idle.iter().rposition(|(waiting, _)| *waiting == entrant);
        if let Some((_, player)) = place.and_then(|place| idle.remove(place)) {
            return Ok(player);
        }
        drop(idle);
        let mut launched = self.launch(entrant, drop);
        for _ in 1..RESTART_ATTEMPTS {
            if launched.is_err() && !self.closed.load(Relaxed) {
                launched = self.launch(entrant, drop);
            }
        }
        launched
    }

    fn release(&self, entrant: usize, player: Player<'a>) {
        let mut idle = self.idle.lock();
        idle.push_back((entrant, player));
        let room = IDLE_ENGINES.max(2 * self.tournament.concurrency.get());
        let surplus = if idle.len() > room { idle.pop_front() } else { None };
        // Quitting takes time, which the other boards need not wait for.
        drop(idle);
        drop(surplus);
    }

    fn launch(&self, entrant: usize, warn: impl Fn(String)) -> Result<Player<'a>, PlayError> {
        let Tournament { entrants, openings, patience, style, .. } = self.tournament;
        let entrant = &entrants[entrant];
        let unfit = |problem| PlayError::Unfit(entrant.name.clone(), problem);
        let prepare = |process: &mut Process| self.prepare(entrant, process);
        let mut engine = Engine::start_with(&entrant.command, patience.startup, prepare)?;

        // Engines clear their table with all their threads, so those are set before its size.
        let mut options: Vec<_> = entrant.options.iter().collect();
        options.sort_by_key(|(name, _)| !name.eq_ignore_ascii_case("Threads"));
        if entrant.ponder && engine.set_option("Ponder", "true").is_err() {
            warn(format!("{} has no option `Ponder`, and may not be able to", entrant.name));
        }
        for (name, value) in options {
            if let Err(error) = engine.set_option(name, value) {
                warn(format!("{} {error}, so it is not set", entrant.name));
            }
        }
        if openings.mode().is_chess960() {
            let set = engine.set_option("UCI_Chess960", "true");
            set.map_err(|error| unfit(format!("{error}, so it cannot play Chess960")))?;
        }
        engine.synchronize(patience.new_game).map_err(|fault: Fault| {
            unfit(format!("{fault} when sent `isready`{}", last_words(&engine.stderr_tail())))
        })?;
        Ok(Player::new(entrant, engine, *patience, &style.kept_lines))
    }

    fn prepare(&self, entrant: &Entrant, process: &mut Process) {
        let closed = Arc::clone(&self.closed);
        process.cancel_when(move || closed.load(Relaxed));
        if let Some(transcript) = self.tournament.transcript.clone() {
            let (name, serial) = (entrant.name.clone(), self.launches.fetch_add(1, Relaxed));
            process.observe(move |traffic, line| transcript(&name, serial, traffic, line));
        }
        // If this fails, so does the handshake.
        let _ = entrant.init.iter().try_for_each(|line| process.send(line));
    }
}
