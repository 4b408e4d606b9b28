//! Will this engine survive a tournament?
//!
//! Each probe is a few short exchanges of the kinds that have broken other engines. One that goes
//! wrong is tried again on a fresh engine, and cut down to the shortest transcript that shows it.

mod game;
mod inspect;
mod probes;
mod session;
mod shrink;

use std::io;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use probes::{Probe, Requirement};
use session::{Problem, Session, Step, Trouble};

use crate::{CommandLine, OptionError};

/// How to check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// UCI options to set first.
    pub options: Vec<(String, String)>,
    /// How long an answer may be overdue before the engine is taken to hang.
    pub timeout: Duration,
    /// How far an engine may overstep its clock.
    pub margin: Duration,
    /// The [`names`] of the probes to run, or none for all.
    pub only: Vec<String>,
}

impl Default for Settings {
    /// Two seconds for an answer, and OpenBench's margin of 250 ms.
    fn default() -> Self {
        let (timeout, margin) = (Duration::from_secs(2), Duration::from_millis(250));
        Self { options: Vec::new(), timeout, margin, only: Vec::new() }
    }
}

/// Why the check ended without a verdict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// The operating system would not run the engine.
    #[error("cannot start `{0}`: {1}")]
    Spawn(String, io::Error),
    /// The engine's declarations rule out one of the settings.
    #[error("`{0}` {1}")]
    Option(String, OptionError),
    /// The engine refused one of the settings, in these words.
    #[error("`{0}` refuses its options: {1}")]
    Refused(String, String),
    /// The stop flag was raised.
    #[error("the check was stopped")]
    Stopped,
}

/// What came of one probe.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The probe.
    pub name: &'static str,
    /// How it went.
    pub verdict: Verdict,
}

/// How a probe went.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Nothing went wrong.
    Passed,
    /// The engine broke the protocol or the rules in a way that clients meet.
    Failed(Complaint),
    /// The protocol leaves this optional, or the machine's load may explain it.
    Noted(Complaint),
    /// It could not be tried, for this reason.
    Skipped(String),
}

/// What went wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Complaint {
    /// What the engine did.
    pub problem: String,
    /// What a GUI or runner would do.
    pub consequence: &'static str,
    /// From the engine's start: `> ` marks its input, `< ` its output and brackets the rest.
    pub transcript: Vec<String>,
}

/// The probes, in the order that they run.
pub fn names() -> impl Iterator<Item = &'static str> {
    probes::ALL.iter().map(|probe| probe.name)
}

/// Puts the engine through the probes, and shows `report` each finding as it is made.
pub fn check(
    command: &CommandLine,
    settings: &Settings,
    stop: &'static AtomicBool,
    mut report: impl FnMut(Finding),
) -> Result<(), CheckError> {
    let subject = Subject { command, settings, stop };
    let mut examiner = Examiner { subject, session: None, greeting: Vec::new(), unmet: Vec::new() };
    let is_chosen =
        |it: &&Probe| settings.only.is_empty() || settings.only.iter().any(|name| name == it.name);
    for probe in probes::ALL.iter().filter(|it| is_chosen(it) || it.name == probes::HANDSHAKE) {
        let verdict = examiner.examine(probe)?;
        let is_lacking =
            probe.requirement == Requirement::Optional && matches!(verdict, Verdict::Noted(_));
        if is_lacking || matches!(verdict, Verdict::Failed(_)) {
            examiner.unmet.push(probe.name);
        }
        report(Finding { name: probe.name, verdict });
    }
    Ok(())
}

/// The engine, and how it is run.
#[derive(Clone, Copy)]
struct Subject<'a> {
    command: &'a CommandLine,
    settings: &'a Settings,
    stop: &'static AtomicBool,
}

/// Steps that begin in a new game and leave the engine idle.
type Exchange = Vec<Step>;

struct Examiner<'a> {
    subject: Subject<'a>,
    /// Starting an engine can be slow, so one serves for as long as all goes well. With it are the
    /// exchanges that it has been through.
    session: Option<(Session<'a>, Vec<Exchange>)>,
    greeting: Vec<String>,
    /// The probes whose fault is certain.
    unmet: Vec<&'static str>,
}

impl Examiner<'_> {
    fn examine(&mut self, probe: &Probe) -> Result<Verdict, CheckError> {
        if let Some(name) = probe.needs.iter().find(|name| self.unmet.contains(name)) {
            return Ok(Verdict::Skipped(format!("`{name}` did not pass")));
        }
        if let Some(name) =
            probe.option.filter(|name| inspect::declared(&self.greeting, name).is_none())
        {
            return Ok(Verdict::Skipped(format!("there is no option `{name}`")));
        }
        for exchange in (probe.exchanges)(&self.greeting) {
            let Some((trouble, history)) = self.attempt(&exchange)? else { continue };
            let (trouble, is_certain) = match trouble.problem {
                Problem::Inconclusive(reason) => return Ok(Verdict::Skipped(reason.to_owned())),
                // There is nothing to cut, and a wait for `uciok` is long.
                _ if exchange.iter().all(|step| matches!(step, Step::Inspect(_))) => {
                    (trouble, true)
                }
                _ => match shrink::reproduce(self.subject, &trouble, &history, exchange)? {
                    Some(shortest) => {
                        let is_excused =
                            matches!(shortest.problem, Problem::Late { is_excused: true, .. });
                        (shortest, !is_excused)
                    }
                    None if matches!(trouble.problem, Problem::Late { .. }) => continue,
                    None => trouble.unrepeated(),
                },
            };
            let Trouble { problem, transcript } = trouble;
            let complaint = Complaint {
                problem: problem.to_string(),
                consequence: probe.consequence,
                transcript,
            };
            let is_failure = is_certain && probe.requirement == Requirement::Required;
            return Ok(if is_failure {
                Verdict::Failed(complaint)
            } else {
                Verdict::Noted(complaint)
            });
        }
        Ok(Verdict::Passed)
    }

    /// What went wrong, and what the engine had been through before.
    fn attempt(
        &mut self,
        exchange: &Exchange,
    ) -> Result<Option<(Trouble, Vec<Exchange>)>, CheckError> {
        let (mut session, mut history) = match self.session.take() {
            Some(running) => running,
            None => match Session::start(self.subject)? {
                Ok(session) => (session, Vec::new()),
                Err(trouble) => return Ok(Some((trouble, Vec::new()))),
            },
        };
        self.greeting.clone_from(&session.evidence.greeting);
        if let Some(trouble) = session.play(exchange)? {
            return Ok(Some((trouble, history)));
        }
        if !matches!(exchange.last(), Some(Step::AwaitExit)) {
            history.push(exchange.clone());
            self.session = Some((session, history));
        }
        Ok(None)
    }
}
