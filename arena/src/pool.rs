//! Runs numbered jobs on several threads, which share engines and replace those that fail.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, Sender, bounded};
use parking_lot::Mutex;
use regex_lite::Regex;

use crate::launch::{Launched, launch};
use crate::player::Player;
use crate::watchdog::{TICK, Watchdog};
use crate::{EngineConfig, PlayError, Timeouts, Traffic};

const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// Engines that die along with us, as in a shutdown, have not crashed. This is long enough to tell.
const CRASH_DELAY: Duration = Duration::from_millis(50);
const RESTART_ATTEMPTS: usize = 3;
/// Idle engines are kept for their next game, up to this many or two for each board.
const IDLE_ENGINES: usize = 8;
/// A lapse is forgiven in work that is this many times as long, or a long game might never end.
const FORGIVEN_LAPSE: u32 = 200;

/// Is shown each line to or from an engine, with the engine's name and the process's serial number.
pub type Transcript = Arc<dyn Fn(&str, u64, Traffic, &str) + Send + Sync>;

/// News from engines at work.
#[non_exhaustive]
pub enum Update<T> {
    /// The job with this index begins. By then every engine has been started once.
    Started(u64),
    /// A game or a problem is done.
    Finished(T),
    /// An engine's options could not all be set.
    Warning(String),
    /// What an engine replied to its options, or that a job is done again.
    Note(String),
}

/// Which engines a pool runs, and how.
#[derive(Clone, Copy)]
pub(crate) struct Roster<'a> {
    pub engines: &'a [EngineConfig],
    pub chess960: bool,
    pub concurrency: NonZeroUsize,
    pub affinity: &'a [Vec<usize>],
    pub pause: Duration,
    pub timeouts: Timeouts,
    pub kept_lines: &'a [Regex],
    pub transcript: Option<&'a Transcript>,
}

/// How time that we lost bears on a job's result.
pub(crate) enum Timing {
    /// No time was measured.
    Unaffected,
    /// Time was measured.
    Measured,
    /// An engine was blamed for being late.
    Blamed,
}

pub(crate) struct Pool<'a> {
    roster: Roster<'a>,
    /// The longest idle first.
    idle: Mutex<VecDeque<(Seat, Player<'a>)>>,
    launches: AtomicU64,
    closed: Arc<AtomicBool>,
    watchdog: Watchdog,
}

/// A process can take any seat that equals the one that it was started for.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Seat {
    engine: usize,
    /// An index into [`Roster::affinity`].
    processors: Option<usize>,
}

/// One thread's access to the pool.
pub(crate) struct Worker<'p, 'a> {
    pool: &'p Pool<'a>,
    number: usize,
    note: &'p (dyn Fn(String) + Sync),
}

impl<'a> Pool<'a> {
    /// Does `work` for each of the `jobs`, until `stop` is raised or `listen` breaks. Work that is
    /// cancelled returns nothing.
    pub fn run<T: Send, B>(
        roster: Roster<'a>,
        jobs: impl Iterator<Item = u64> + Send,
        work: impl Fn(&Worker<'_, 'a>, u64) -> Result<Option<T>, PlayError> + Sync,
        stop: &AtomicBool,
        mut listen: impl FnMut(Update<T>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        let (idle, closed, watchdog) = (Mutex::default(), Arc::default(), Watchdog::new());
        let pool = Self { roster, idle, launches: 0.into(), closed, watchdog };
        let (sender, updates) = bounded(roster.concurrency.get());
        thread::scope(|scope| {
            let (pool, work) = (&pool, &work);
            let serve = move || {
                if let Err(error) = pool.serve(jobs, work, &sender) {
                    let _ = sender.send(Err(error));
                }
            };
            // Should `listen` panic, the other threads must still end.
            let _closing = Closing(&pool.closed);
            let watch = || {
                while !pool.closed.load(Relaxed) {
                    pool.watchdog.time_lost();
                    thread::sleep(TICK);
                }
            };
            thread::Builder::new().spawn_scoped(scope, watch).map_err(PlayError::Threads)?;
            thread::Builder::new().spawn_scoped(scope, serve).map_err(PlayError::Threads)?;
            let updates = updates;
            loop {
                match updates.recv_timeout(STOP_CHECK_INTERVAL) {
                    _ if stop.load(Relaxed) => return Ok(None),
                    Ok(update) => {
                        if let ControlFlow::Break(value) = listen(update?) {
                            return Ok(Some(value));
                        }
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Ok(None),
                }
            }
        })
    }

    fn serve<T: Send>(
        &self,
        jobs: impl Iterator<Item = u64> + Send,
        work: &(impl Fn(&Worker<'_, 'a>, u64) -> Result<Option<T>, PlayError> + Sync),
        updates: &Sender<Result<Update<T>, PlayError>>,
    ) -> Result<(), PlayError> {
        let tell = |update| drop(updates.send(Ok(update)));
        let note = |text| tell(Update::Note(text));
        let worker = |number| Worker { pool: self, number, note: &note };
        // Every engine is tried before the first job, so that a mistake shows at once.
        for index in 0..self.roster.engines.len() {
            let Launched { engine, warnings, notes } = worker(0).launch(index)?;
            notes.into_iter().for_each(note);
            warnings.into_iter().map(Update::Warning).for_each(tell);
            worker(0).release(index, self.player(index, engine));
        }
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().next().filter(|_| !self.closed.load(Relaxed));
        let run_board = |number| {
            while let Some(job) = next() {
                tell(Update::Started(job));
                let Some(done) = work(&worker(number), job).transpose() else { break };
                let _ = updates.send(done.map(Update::Finished));
                self.rest(self.roster.pause);
            }
        };
        thread::scope(|scope| {
            for number in 0..self.roster.concurrency.get() {
                let board = move || run_board(number);
                if let Err(error) = thread::Builder::new().spawn_scoped(scope, board) {
                    let _ = updates.send(Err(PlayError::Threads(error)));
                    break;
                }
            }
        });
        Ok(())
    }

    fn player(&self, index: usize, engine: crate::Engine) -> Player<'a> {
        let Roster { engines, timeouts, kept_lines, .. } = self.roster;
        Player::new(&engines[index], engine, timeouts.of(&engines[index]), kept_lines)
    }

    fn rest(&self, time: Duration) {
        let began = Instant::now();
        while began.elapsed() < time && !self.closed.load(Relaxed) {
            thread::sleep(time.saturating_sub(began.elapsed()).min(STOP_CHECK_INTERVAL));
        }
    }
}

struct Closing<'a>(&'a AtomicBool);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl<'a> Worker<'_, 'a> {
    /// Repeats `attempt` until it comes to a result that no lapse of ours can have changed.
    pub fn undisturbed<T>(
        &self,
        job: impl Fn() -> String,
        mut attempt: impl FnMut() -> Result<Option<(T, Timing)>, PlayError>,
    ) -> Result<Option<T>, PlayError> {
        loop {
            let (began, lost_before) = (Instant::now(), self.pool.watchdog.time_lost());
            let Some((result, timing)) = attempt()? else { return Ok(None) };
            let lost = self.pool.watchdog.time_lost() - lost_before;
            let forgiven = match timing {
                Timing::Unaffected => Duration::MAX,
                Timing::Measured => began.elapsed() / FORGIVEN_LAPSE,
                Timing::Blamed => Duration::ZERO,
            };
            if lost <= forgiven {
                return Ok(Some(result));
            }
            let seconds = lost.as_secs_f64();
            (self.note)(format!(
                "The run stood still for {seconds:.1} s, so {} starts again",
                job()
            ));
        }
    }

    pub fn delay_crash_report(&self) {
        self.pool.rest(CRASH_DELAY);
    }

    fn seat_of(&self, engine: usize) -> Seat {
        Seat { engine, processors: self.number.checked_rem(self.pool.roster.affinity.len()) }
    }

    /// An idle process of the engine at this index, or else a new one.
    pub fn seat(&self, engine: usize) -> Result<Player<'a>, PlayError> {
        let mut idle = self.pool.idle.lock();
        let place = idle.iter().rposition(|(seat, _)| *seat == self.seat_of(engine));
        if let Some((_, player)) = place.and_then(|place| idle.remove(place)) {
            return Ok(player);
        }
        drop(idle);
        let mut launched = self.launch(engine);
        for _ in 1..RESTART_ATTEMPTS {
            if launched.is_err() && !self.pool.closed.load(Relaxed) {
                launched = self.launch(engine);
            }
        }
        Ok(self.pool.player(engine, launched?.engine))
    }

    pub fn release(&self, engine: usize, player: Player<'a>) {
        if !player.is_reusable {
            return;
        }
        let mut idle = self.pool.idle.lock();
        idle.push_back((self.seat_of(engine), player));
        let room = IDLE_ENGINES.max(2 * self.pool.roster.concurrency.get());
        let surplus = if idle.len() > room { idle.pop_front() } else { None };
        // Quitting takes time, which the other boards need not wait for.
        drop(idle);
        drop(surplus);
    }

    fn launch(&self, engine: usize) -> Result<Launched, PlayError> {
        let Pool { roster, closed, launches, watchdog, .. } = self.pool;
        let config = &roster.engines[engine];
        let processors = self.seat_of(engine).processors.map_or(&[][..], |at| &roster.affinity[at]);
        let timeouts = roster.timeouts.of(config);
        loop {
            let lost_before = watchdog.time_lost();
            let launched = launch(config, roster.chess960, processors, timeouts, |process| {
                let closed = Arc::clone(closed);
                process.cancel_when(move || closed.load(Relaxed));
                if let Some(transcript) = roster.transcript.cloned() {
                    let (name, serial) = (config.name.clone(), launches.fetch_add(1, Relaxed));
                    process.observe(move |traffic, line| transcript(&name, serial, traffic, line));
                }
            });
            if launched.is_ok() || closed.load(Relaxed) || watchdog.time_lost() == lost_before {
                return launched;
            }
        }
    }
}
