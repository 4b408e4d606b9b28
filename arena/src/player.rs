//! An engine in its seat at the board.

use std::time::{Duration, Instant};

use regex_lite::Regex;
use shakmaty::Move;

use crate::clock::Clock;
use crate::search::{BestMove, Info, Search};
use crate::{Engine, EngineConfig, Fault, Timeouts};

/// How long an engine whose flag has fallen may take to obey `stop` and escape a restart.
const LATE_MOVE_TIMEOUT: Duration = Duration::from_secs(1);
/// How often a pondering engine's output is read, lest a full pipe stop it.
const PONDER_READ_INTERVAL: Duration = Duration::from_millis(20);

/// Why an engine produced no move that counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Fault(Fault),
    /// Its move came this much too late, or never.
    Late(Option<Duration>),
    Illegal(String),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) struct Reply {
    pub best: BestMove,
    pub info: Info,
    pub elapsed: Duration,
    /// The last line of output that matched each of [`Player::kept_lines`].
    pub lines: Vec<String>,
}

struct Pondering {
    expected: Move,
    search: Result<Search, Fault>,
}

pub(crate) struct Player<'a> {
    pub config: &'a EngineConfig,
    pub engine: Engine,
    pub timeouts: Timeouts,
    kept_lines: &'a [Regex],
    pondering: Option<Pondering>,
    /// Cleared when the process must not play another game.
    pub is_reusable: bool,
}

impl<'a> Player<'a> {
    pub fn new(
        config: &'a EngineConfig,
        engine: Engine,
        timeouts: Timeouts,
        kept_lines: &'a [Regex],
    ) -> Self {
        Self { config, engine, timeouts, kept_lines, pondering: None, is_reusable: true }
    }

    pub fn new_game(&mut self) -> Result<(), Fault> {
        self.is_reusable &= !self.config.restart;
        self.engine.queue("ucinewgame");
        self.engine.synchronize(self.timeouts.new_game)
    }

    /// Searches with `commands`, unless the engine has been pondering on `last_move` already.
    pub fn think(
        &mut self,
        commands: &str,
        last_move: Option<Move>,
        clock: &Clock,
        opponent: &mut Self,
    ) -> Result<Reply, Failure> {
        let mut search = self.begin(commands, last_move)?;
        let mut lines = vec![None; self.kept_lines.len()];
        let best = loop {
            if let Some(best) = search.best.take() {
                break best;
            }
            let deadline = search.deadline(clock, self.timeouts.answer);
            let pause = opponent.pondering.as_ref().map(|_| Instant::now() + PONDER_READ_INTERVAL);
            match self.engine.read_line(Some(pause.map_or(deadline, |pause| pause.min(deadline)))) {
                Ok(line) => {
                    search.hear(&line)?;
                    for (pattern, last) in self.kept_lines.iter().zip(&mut lines) {
                        if pattern.is_match(&line) {
                            *last = Some(line.clone());
                        }
                    }
                }
                Err(Fault::Timeout) if Instant::now() < deadline => opponent.read_pondering(),
                Err(Fault::Timeout) if clock.allowance().is_some() => {
                    return Err(match search.stop(&mut self.engine, LATE_MOVE_TIMEOUT) {
                        Ok(()) => Failure::Late(Some(deadline.elapsed())),
                        Err(Fault::Cancelled) => Fault::Cancelled.into(),
                        Err(_) => Failure::Late(None),
                    });
                }
                Err(fault) => return Err(fault.into()),
            }
        };
        let (elapsed, lines) = (search.began.elapsed(), lines.into_iter().flatten().collect());
        match clock.allowance().and_then(|allowance| elapsed.checked_sub(allowance)) {
            Some(overrun) => Err(Failure::Late(Some(overrun))),
            None => Ok(Reply { best, info: search.info, elapsed, lines }),
        }
    }

    fn begin(&mut self, commands: &str, last_move: Option<Move>) -> Result<Search, Fault> {
        if let Some(Pondering { expected, search }) = self.pondering.take() {
            let mut search = search?;
            if last_move == Some(expected) && search.best.is_none() {
                search.restart_clock();
                self.engine.send("ponderhit")?;
                return Ok(search);
            }
            search.stop(&mut self.engine, self.timeouts.answer)?;
        }
        Search::start(&mut self.engine, commands)
    }

    /// A failure while pondering comes to light on the engine's next turn.
    pub fn ponder(&mut self, expected: Move, commands: &str) {
        let search = Search::start(&mut self.engine, commands);
        self.pondering = Some(Pondering { expected, search });
    }

    fn read_pondering(&mut self) {
        if let Some(pondering) = &mut self.pondering
            && let Ok(search) = &mut pondering.search
            && let Err(fault) = self.engine.read_waiting(|line| search.hear(line))
        {
            pondering.search = Err(fault);
        }
    }

    pub fn end_game(&mut self) {
        if let Some(Pondering { search, .. }) = self.pondering.take() {
            let stop = |mut search: Search| search.stop(&mut self.engine, self.timeouts.answer);
            self.is_reusable &= search.and_then(stop).is_ok();
        }
    }
}
