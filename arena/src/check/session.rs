//! One run of the engine: plays steps, keeps the transcript, and notices what breaks the protocol.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use shakmaty::{CastlingMode, Chess};

use super::game::Game;
use super::{CheckError, Subject, inspect};
use crate::engine::last_words;
use crate::notation::{excerpt, read_engine_move};
use crate::{Fault, OptionError, Process};

/// fastchess and python-chess wait this long for `uciok`.
const START_TIMEOUT: Duration = Duration::from_secs(10);
/// An exchange lasts a fraction of a second.
const FLOOD_LINES: usize = 100_000;
const FLOOD_BYTES: usize = 32 << 20;
const LOAD_SAMPLE: Duration = Duration::from_millis(150);
/// A longer gap between two looks at the clock means that something else ran.
const PREEMPTION: Duration = Duration::from_micros(200);
const MAX_SHOWN_CHARS: usize = 300;

#[derive(Clone, Debug)]
pub(super) enum Step {
    Send(String),
    Position(Game),
    /// Starts a search whose move must be legal.
    Go(&'static str),
    /// Starts a search whose move a client would throw away.
    GoAnyhow(&'static str),
    /// Waits for every `bestmove` that is due.
    Await,
    /// The same, on a clock that has this many milliseconds left.
    AwaitWithin(u64),
    /// The same, where slowness is no fault but leaves nothing to judge.
    AwaitIfQuick,
    /// Listens for this many milliseconds.
    Pause(u64),
    /// The same, and the search must still be going on.
    Hold(u64),
    /// Sends `isready`, and waits for `readyok`.
    Ready,
    CloseInput,
    AwaitExit,
    Inspect(inspect::Inspection),
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("no `{awaited}` came within {:.1} s", waited.as_secs_f64())]
    Silent { awaited: &'static str, waited: Duration },
    #[error("the engine {}{}", .0, last_words(.1))]
    Died(Fault, String),
    #[error(
        "`bestmove` came after {} ms, with {allowed} ms to spend{}",
        took.as_millis(),
        if *is_excused { ", which the machine's load may explain" } else { "" }
    )]
    Late { took: Duration, allowed: u64, is_excused: bool },
    #[error("a `bestmove` came that no `go` had asked for")]
    Unasked,
    #[error("`bestmove` came before the search was told to end")]
    Early,
    #[error("`{0}` is not a legal move in UCI notation")]
    Illegal(String),
    #[error("the engine was still running after {:.1} s", .0.as_secs_f64())]
    Lingers(Duration),
    /// Something wrong in what it said, with the lines that show it.
    #[error("{0}")]
    Said(String, Vec<String>),
    #[error("{0}")]
    Inconclusive(&'static str),
}

pub(super) struct Trouble {
    pub problem: Problem,
    pub transcript: Vec<String>,
}

impl Trouble {
    /// With whether the engine is to blame even so. A busy machine can explain a silence.
    pub fn unrepeated(mut self) -> (Self, bool) {
        self.transcript.push("(this did not happen again when it was repeated)".to_owned());
        let is_certain = !matches!(self.problem, Problem::Silent { .. } | Problem::Lingers(_));
        (self, is_certain)
    }
}

/// What the engine said before `uciok`, and in the finished searches of this exchange.
#[derive(Default)]
pub(super) struct Evidence {
    pub greeting: Vec<String>,
    pub searches: Vec<Search>,
}

pub(super) struct Search {
    /// The game's positions, which are none if the move is not judged.
    pub positions: Vec<Chess>,
    pub mode: CastlingMode,
    pub infos: Vec<String>,
    pub bestmove: String,
}

enum Entry {
    Sent(String),
    Received(String),
    Remark(String),
}

pub(super) struct Session<'a> {
    subject: Subject<'a>,
    process: Process,
    pub evidence: Evidence,
    game: Option<Game>,
    /// The searches that have given no `bestmove` yet.
    pending: VecDeque<Search>,
    last_sent: Instant,
    transcript: Vec<Entry>,
    bytes: usize,
}

impl<'a> Session<'a> {
    pub fn start(subject: Subject<'a>) -> Result<Result<Self, Trouble>, CheckError> {
        let Subject { command, settings, stop } = subject;
        let mut process =
            Process::start(command).map_err(|it| CheckError::Spawn(command.to_string(), it))?;
        process.cancel_when(|| stop.load(Ordering::Relaxed));
        let mut session = Self {
            subject,
            process,
            evidence: Evidence::default(),
            game: None,
            pending: VecDeque::new(),
            last_sent: Instant::now(),
            transcript: Vec::new(),
            bytes: 0,
        };
        if let Err(problem) = session.ask("uci", "uciok", session.start_timeout()) {
            return session.trouble(problem).map(Err);
        }
        let received =
            |entry: &Entry| if let Entry::Received(it) = entry { Some(it.clone()) } else { None };
        session.evidence.greeting = session.transcript.iter().filter_map(received).collect();
        let mut commands = Vec::new();
        for (name, value) in &settings.options {
            let declared = inspect::declared(&session.evidence.greeting, name);
            let set = declared.ok_or_else(|| OptionError::Undeclared(name.clone()));
            let set = set.and_then(|option| option.command(value));
            commands.extend(set.map_err(|error| CheckError::Option(command.to_string(), error))?);
        }
        let ready = commands.iter().try_for_each(|command| session.send(command));
        match ready.and_then(|()| session.ask("isready", "readyok", session.start_timeout())) {
            Ok(()) => {
                let replies = session
                    .transcript
                    .iter()
                    .filter_map(received)
                    .skip(session.evidence.greeting.len());
                let mut refusals = replies
                    .filter(|line| !commands.is_empty() && line.starts_with("info string error:"));
                refusals
                    .next()
                    .map_or(Ok(()), |line| Err(CheckError::Refused(command.to_string(), line)))?;
                Ok(Ok(session))
            }
            Err(problem) => session.trouble(problem).map(Err),
        }
    }

    /// Plays the steps, as a new game if they search.
    pub fn play(&mut self, steps: &[Step]) -> Result<Option<Trouble>, CheckError> {
        let mut play = || {
            if steps.iter().any(|step| matches!(step, Step::Go(_) | Step::GoAnyhow(_))) {
                self.send("ucinewgame")?;
                self.ask("isready", "readyok", self.start_timeout())?;
            }
            steps.iter().try_for_each(|step| self.take(step))?;
            // This brings out a second `bestmove`, or a crash just after the first.
            let has_talked = steps.iter().any(|step| !matches!(step, Step::Inspect(_)));
            let is_over = matches!(steps.last(), Some(Step::AwaitExit | Step::Ready));
            if has_talked && !is_over { self.take(&Step::Ready) } else { Ok(()) }
        };
        if let Err(problem) = play() {
            return self.trouble(problem).map(Some);
        }
        self.transcript.retain(|entry| entry.is_shown(&[]));
        (self.evidence.searches, self.bytes) = (Vec::new(), 0);
        Ok(None)
    }

    fn take(&mut self, step: &Step) -> Result<(), Problem> {
        let (timeout, margin) = (self.subject.settings.timeout, self.subject.settings.margin);
        match *step {
            Step::Send(ref text) => self.send(text),
            Step::Position(ref game) => {
                self.game = Some(game.clone());
                self.send(&game.command())
            }
            Step::Go(command) | Step::GoAnyhow(command) => {
                let game = self.game.as_ref().filter(|_| matches!(step, Step::Go(_)));
                let (positions, mode) = game
                    .map_or((Vec::new(), CastlingMode::Standard), |it| (it.positions(), it.mode));
                self.pending.push_back(Search {
                    positions,
                    mode,
                    infos: Vec::new(),
                    bestmove: String::new(),
                });
                self.send(command)
            }
            Step::Await => self.await_moves(timeout),
            Step::AwaitWithin(allowed) => {
                let limit = Duration::from_millis(allowed) + margin;
                self.await_moves(limit + timeout)?;
                judge_time(self.last_sent.elapsed(), allowed, margin)
            }
            Step::AwaitIfQuick => self.await_moves(timeout).map_err(|problem| match problem {
                Problem::Silent { .. } => Problem::Inconclusive("the search takes too long"),
                problem => problem,
            }),
            Step::Pause(milliseconds) | Step::Hold(milliseconds) => {
                let deadline = Instant::now() + Duration::from_millis(milliseconds);
                while self.hear(deadline)?.is_some() {
                    if matches!(step, Step::Hold(_)) && self.pending.is_empty() {
                        return Err(Problem::Early);
                    }
                }
                self.transcript.push(Entry::Remark(format!("{milliseconds} ms pass")));
                Ok(())
            }
            Step::Ready => self.ask("isready", "readyok", timeout),
            Step::CloseInput => {
                self.process.close_input();
                self.transcript.push(Entry::Remark("its input ends".to_owned()));
                Ok(())
            }
            Step::AwaitExit => self.await_exit(timeout),
            Step::Inspect(inspect) => inspect(&self.evidence),
        }
    }

    fn start_timeout(&self) -> Duration {
        self.subject.settings.timeout.max(START_TIMEOUT)
    }

    fn send(&mut self, text: &str) -> Result<(), Problem> {
        self.transcript.push(Entry::Sent(text.to_owned()));
        let sent = self.process.send(text);
        self.last_sent = Instant::now();
        sent.map_err(|fault| self.died(fault))
    }

    fn ask(
        &mut self,
        command: &str,
        awaited: &'static str,
        waited: Duration,
    ) -> Result<(), Problem> {
        self.send(command)?;
        let deadline = self.last_sent + waited;
        while self.hear(deadline)?.ok_or(Problem::Silent { awaited, waited })? != awaited {}
        Ok(())
    }

    fn await_moves(&mut self, waited: Duration) -> Result<(), Problem> {
        while !self.pending.is_empty() {
            self.hear(self.last_sent + waited)?
                .ok_or(Problem::Silent { awaited: "bestmove", waited })?;
        }
        Ok(())
    }

    /// What it says on its way out is not judged, and an endless loop may well print.
    fn await_exit(&mut self, timeout: Duration) -> Result<(), Problem> {
        let deadline = Instant::now() + timeout;
        loop {
            match self.process.read_line(Some(deadline)) {
                Ok(_) | Err(Fault::Exited(None)) => {}
                Err(Fault::Exited(_)) => return Ok(()),
                Err(Fault::Timeout | Fault::Flood) => return Err(Problem::Lingers(timeout)),
                Err(fault) => return Err(self.died(fault)),
            }
        }
    }

    /// The next line, unless the deadline comes first.
    fn hear(&mut self, deadline: Instant) -> Result<Option<String>, Problem> {
        let line = match self.process.read_line(Some(deadline)) {
            Ok(line) => line.trim().to_owned(),
            Err(Fault::Timeout) => return Ok(None),
            Err(fault) => return Err(self.died(fault)),
        };
        self.bytes += line.len();
        if self.bytes > FLOOD_BYTES || self.transcript.len() > FLOOD_LINES {
            return Err(self.died(Fault::Flood));
        }
        self.transcript.push(Entry::Received(line.clone()));
        let mut words = line.split_whitespace();
        match (words.next(), self.pending.front_mut()) {
            (Some("info"), Some(search)) => search.infos.push(line.clone()),
            (Some("bestmove"), _) => {
                let search = self.pending.pop_front().ok_or(Problem::Unasked)?;
                let played = words.next().unwrap_or_default();
                let is_illegal = |root| read_engine_move(root, played, search.mode).is_none();
                if search.positions.last().is_some_and(is_illegal) {
                    return Err(Problem::Illegal(excerpt(played)));
                }
                self.evidence.searches.push(Search { bestmove: line.clone(), ..search });
            }
            _ => {}
        }
        Ok(Some(line))
    }

    fn died(&self, fault: Fault) -> Problem {
        Problem::Died(fault, printable(self.process.stderr_tail().trim_end_matches('.')))
    }

    fn trouble(&self, problem: Problem) -> Result<Trouble, CheckError> {
        let culprits = match &problem {
            Problem::Died(Fault::Cancelled, _) => return Err(CheckError::Stopped),
            Problem::Said(_, lines) => &lines[..],
            _ => &[],
        };
        let shown = self.transcript.iter().filter(|entry| entry.is_shown(culprits));
        let mut transcript: Vec<_> = shown
            .map(|entry| match entry {
                Entry::Sent(line) => format!("> {line}"),
                Entry::Received(line) => format!("< {}", printable(line)),
                Entry::Remark(remark) => format!("({remark})"),
            })
            .collect();
        transcript.dedup_by(|later, earlier| {
            later == earlier && later.starts_with("< ") && !later.starts_with("< bestmove")
        });
        Ok(Trouble { problem, transcript })
    }
}

impl Entry {
    /// Of the engine's lines, only its answers and those at fault matter.
    fn is_shown(&self, culprits: &[String]) -> bool {
        let Self::Received(line) = self else { return true };
        line == "uciok"
            || line == "readyok"
            || line.starts_with("bestmove")
            || culprits.contains(line)
    }
}

/// An engine looks at its clock only every so many nodes, which takes longer on a busy machine.
fn judge_time(took: Duration, allowed: u64, margin: Duration) -> Result<(), Problem> {
    let overrun = took.saturating_sub(Duration::from_millis(allowed));
    if overrun <= margin {
        return Ok(());
    }
    let is_excused = overrun.mul_f64(free_share_of_a_core()) <= margin;
    Err(Problem::Late { took, allowed, is_excused })
}

/// Spins for a moment, and sees how much of it was taken away.
fn free_share_of_a_core() -> f64 {
    let began = Instant::now();
    let (mut last, mut own) = (began, Duration::ZERO);
    while last - began < LOAD_SAMPLE {
        let step = last.elapsed();
        last += step;
        own += if step < PREEMPTION { step } else { Duration::ZERO };
    }
    own.div_duration_f64(last - began)
}

fn printable(text: &str) -> String {
    text.chars().take(MAX_SHOWN_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
