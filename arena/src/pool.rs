//! Runs numbered jobs on several threads, which share engines and replace those that fail.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossbeam_channel::{RecvTimeoutError, Sender, bounded};
use parking_lot::Mutex;
use regex_lite::Regex;

use crate::engine::last_words;
use crate::player::Player;
use crate::{Engine, EngineConfig, Process, StartError, Timeouts, Traffic};

const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// Engines that die along with us, as in a shutdown, have not crashed. This is long enough to tell.
const CRASH_DELAY: Duration = Duration::from_millis(50);
const RESTART_ATTEMPTS: usize = 3;
/// Idle engines are kept for their next game, up to this many or two for each board.
const IDLE_ENGINES: usize = 8;

/// Is shown each line to or from an engine, with the engine's name and the process's serial number.
pub type Transcript = Arc<dyn Fn(&str, u64, Traffic, &str) + Send + Sync>;

/// News from engines at work.
pub enum Event<T> {
    /// A game or a problem is done.
    Finished(T),
    /// An engine's options could not all be set.
    Warning(String),
}

/// Why engines cannot go on.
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

/// Which engines a pool runs, and how.
#[derive(Clone, Copy)]
pub(crate) struct Roster<'a> {
    pub engines: &'a [EngineConfig],
    pub chess960: bool,
    pub concurrency: NonZeroUsize,
    pub pause: Duration,
    pub timeouts: Timeouts,
    pub kept_lines: &'a [Regex],
    pub transcript: Option<&'a Transcript>,
}

pub(crate) struct Pool<'a> {
    roster: Roster<'a>,
    /// By engine, the longest idle first.
    idle: Mutex<VecDeque<(usize, Player<'a>)>>,
    launches: AtomicU64,
    closed: Arc<AtomicBool>,
}

impl<'a> Pool<'a> {
    /// Does `work` for each of the `jobs`, until `stop` is raised or `listen` breaks. Work that is
    /// cancelled returns nothing.
    pub fn run<T: Send, B>(
        roster: Roster<'a>,
        jobs: impl Iterator<Item = u64> + Send,
        work: impl Fn(&Self, u64) -> Result<Option<T>, PlayError> + Sync,
        stop: &AtomicBool,
        mut listen: impl FnMut(Event<T>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        let pool =
            Self { roster, idle: Mutex::default(), launches: 0.into(), closed: Arc::default() };
        let (sender, events) = bounded(roster.concurrency.get());
        thread::scope(|scope| {
            let (pool, work) = (&pool, &work);
            scope.spawn(move || {
                if let Err(error) = pool.serve(jobs, work, &sender) {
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
            pool.closed.store(true, Relaxed);
            drop(events);
            outcome
        })
    }

    /// Tries every engine before the first job, so that a mistake shows at once.
    fn serve<T: Send>(
        &self,
        jobs: impl Iterator<Item = u64> + Send,
        work: &(impl Fn(&Self, u64) -> Result<Option<T>, PlayError> + Sync),
        events: &Sender<Result<Event<T>, PlayError>>,
    ) -> Result<(), PlayError> {
        for engine in 0..self.roster.engines.len() {
            let warn = |warning| drop(events.send(Ok(Event::Warning(warning))));
            self.release(engine, self.launch(engine, warn)?);
        }
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().next().filter(|_| !self.closed.load(Relaxed));
        let run_board = || {
            while let Some(done) = next().and_then(|job| work(self, job).transpose()) {
                let _ = events.send(done.map(Event::Finished));
                self.rest(self.roster.pause);
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.roster.concurrency.get() {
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

    pub fn delay_crash_report(&self) {
        self.rest(CRASH_DELAY);
    }

    /// An idle process of the engine at this index, or else a new one.
    pub fn seat(&self, engine: usize) -> Result<Player<'a>, PlayError> {
        let mut idle = self.idle.lock();
        let place = idle.iter().rposition(|(waiting, _)| *waiting == engine);
        if let Some((_, player)) = place.and_then(|place| idle.remove(place)) {
            return Ok(player);
        }
        drop(idle);
        let mut launched = self.launch(engine, drop);
        for _ in 1..RESTART_ATTEMPTS {
            if launched.is_err() && !self.closed.load(Relaxed) {
                launched = self.launch(engine, drop);
            }
        }
        launched
    }

    pub fn release(&self, engine: usize, player: Player<'a>) {
        if !player.is_reusable {
            return;
        }
        let mut idle = self.idle.lock();
        idle.push_back((engine, player));
        let room = IDLE_ENGINES.max(2 * self.roster.concurrency.get());
        let surplus = if idle.len() > room { idle.pop_front() } else { None };
        // Quitting takes time, which the other boards need not wait for.
        drop(idle);
        drop(surplus);
    }

    fn launch(&self, engine: usize, warn: impl Fn(String)) -> Result<Player<'a>, PlayError> {
        let Roster { engines, chess960, timeouts, kept_lines, .. } = self.roster;
        let config = &engines[engine];
        let unfit = |problem| PlayError::Unfit(config.name.clone(), problem);
        let prepare = |process: &mut Process| self.prepare(config, process);
        let mut engine = Engine::start_with(&config.command, timeouts.startup, prepare)?;

        // Engines clear their table with all their threads, so those are set before its size.
        let mut options: Vec<_> = config.options.iter().collect();
        options.sort_by_key(|(name, _)| !name.eq_ignore_ascii_case("Threads"));
        if config.ponder && engine.set_option("Ponder", "true").is_err() {
            warn(format!("{} has no option `Ponder`, and may not be able to", config.name));
        }
        for (name, value) in options {
            if let Err(error) = engine.set_option(name, value) {
                warn(format!("{} {error}, so it is not set", config.name));
            }
        }
        if chess960 {
            let set = engine.set_option("UCI_Chess960", "true");
            set.map_err(|error| unfit(format!("{error}, so it cannot play Chess960")))?;
        }
        engine.synchronize(timeouts.new_game).map_err(|fault| {
            unfit(format!("{fault} when sent `isready`{}", last_words(&engine.stderr_tail())))
        })?;
        Ok(Player::new(config, engine, timeouts, kept_lines))
    }

    fn prepare(&self, config: &EngineConfig, process: &mut Process) {
        let closed = Arc::clone(&self.closed);
        process.cancel_when(move || closed.load(Relaxed));
        if let Some(transcript) = self.roster.transcript.cloned() {
            let (name, serial) = (config.name.clone(), self.launches.fetch_add(1, Relaxed));
            process.observe(move |traffic, line| transcript(&name, serial, traffic, line));
        }
        // If this fails, so does the handshake.
        let _ = config.init.iter().try_for_each(|line| process.send(line));
    }
}
