//! The client's side of UCI: the handshake, options and `isready`.

use std::io;
use std::time::{Duration, Instant};

use crate::option::DeclaredOption;
use crate::process::Setup;
use crate::{CommandLine, Fault, OptionError, Process};

/// Engines that load large networks or clear large tables need this long.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const QUIT_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_DECLARED_OPTIONS: usize = 10_000;
const MAX_REPLIES: usize = 20;
const MAX_REPLY_CHARACTERS: usize = 400;

/// An engine that could not be brought to answer `uci`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The operating system would not run it.
    #[error("cannot start `{command}`: {cause}")]
    Spawn {
        /// The command line.
        command: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// It ran, but never said `uciok`.
    #[error("`{command}` {fault} when sent `uci`{}", last_words(stderr))]
    Handshake {
        /// The command line.
        command: String,
        /// What it did instead.
        fault: Fault,
        /// The end of what it wrote to stderr.
        stderr: String,
    },
}

pub(crate) fn last_words(stderr: &str) -> String {
    if stderr.is_empty() { String::new() } else { format!("; its stderr ends: {stderr}") }
}

/// What a line of output says, fit to be printed.
pub(crate) fn words_of(line: &str) -> String {
    let words = line.strip_prefix("info string").unwrap_or(line).trim();
    format!("{words:.MAX_REPLY_CHARACTERS$}").replace(char::is_control, " ")
}

pub(crate) fn is_error(words: &str) -> bool {
    words.to_lowercase().starts_with("error:")
}

/// A UCI engine in a child process. Dropping it sends `quit`, and kills it if that is not obeyed.
pub struct Engine {
    process: Process,
    name: String,
    options: Vec<DeclaredOption>,
    /// Commands that go out with the next one, in a single write.
    queued: String,
    quit_timeout: Duration,
    /// Its first `info string error:`. Some engines look at an option only when told to search.
    complaint: Option<String>,
}

impl Engine {
    /// Starts `command` and waits up to 30 seconds for it to finish the `uci` handshake.
    pub fn start(command: &CommandLine) -> Result<Self, StartError> {
        Self::start_with(command, DEFAULT_TIMEOUT, |_| {})
    }

    /// As [`start`](Self::start), but lets `prepare` see the process before the handshake, for
    /// example to call [`Process::cancel_when`].
    pub fn start_with(
        command: &CommandLine,
        timeout: Duration,
        prepare: impl FnOnce(&mut Process),
    ) -> Result<Self, StartError> {
        Self::start_as(command, Setup::default(), timeout, prepare)
    }

    pub(crate) fn start_as(
        command: &CommandLine,
        setup: Setup,
        timeout: Duration,
        prepare: impl FnOnce(&mut Process),
    ) -> Result<Self, StartError> {
        let mut process = Process::start_as(command, setup)
            .map_err(|cause| StartError::Spawn { command: command.to_string(), cause })?;
        prepare(&mut process);
        let name = command.program.clone();
        let mut engine = Self {
            process,
            name,
            options: Vec::new(),
            queued: String::new(),
            quit_timeout: QUIT_TIMEOUT,
            complaint: None,
        };
        match engine.handshake(Instant::now() + timeout) {
            Ok(()) => Ok(engine),
            Err(fault) => Err(StartError::Handshake {
                command: command.to_string(),
                fault,
                stderr: engine.process.stderr_tail(),
            }),
        }
    }

    fn handshake(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.send("uci")?;
        while self.options.len() < MAX_DECLARED_OPTIONS {
            match self.read_line(Some(deadline))?.trim() {
                "uciok" => return Ok(()),
                line => match line.strip_prefix("id name ") {
                    Some(name) => name.trim().clone_into(&mut self.name),
                    None => self.options.extend(DeclaredOption::parse(line)),
                },
            }
        }
        Err(Fault::Flood)
    }

    /// The name that the engine gave itself, or else its program's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the engine declared the option, in any letter case.
    pub fn has_option(&self, name: &str) -> bool {
        self.option(name).is_some()
    }

    pub(crate) fn option(&self, name: &str) -> Option<&DeclaredOption> {
        self.options.iter().find(|option| option.name.eq_ignore_ascii_case(name))
    }

    /// Checks a setting against the engine's declarations. It is sent ahead of the next command.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        let option = self.option(name).ok_or_else(|| OptionError::Undeclared(name.to_owned()))?;
        option.command(value)?.inspect(|command| self.queue(command));
        Ok(())
    }

    /// For an engine that has stopped listening: it will be killed without a wait.
    pub(crate) fn give_up(&mut self) {
        self.quit_timeout = Duration::ZERO;
    }

    pub(crate) fn queue(&mut self, command: &str) {
        self.queued.extend([command, "\n"]);
    }

    /// Sends `isready`, and skips all output up to `readyok`.
    pub fn synchronize(&mut self, timeout: Duration) -> Result<(), Fault> {
        self.replies(timeout).map(drop)
    }

    /// Sends `isready`, and returns the first and the last lines that come before `readyok`.
    pub(crate) fn replies(&mut self, timeout: Duration) -> Result<Vec<String>, Fault> {
        self.send("isready")?;
        let (mut replies, deadline) = (Vec::new(), Instant::now() + timeout);
        loop {
            match self.read_line(Some(deadline))?.trim() {
                "readyok" => return Ok(replies),
                "" => {}
                line => replies.push(line.to_owned()),
            }
            if replies.len() > MAX_REPLIES {
                replies.remove(MAX_REPLIES / 2);
            }
        }
    }

    /// See [`Process::send`].
    pub fn send(&mut self, text: &str) -> Result<(), Fault> {
        if self.queued.is_empty() {
            return self.process.send(text);
        }
        self.process.send(&(std::mem::take(&mut self.queued) + text))
    }

    /// See [`Process::read_line`].
    pub fn read_line(&mut self, deadline: Option<Instant>) -> Result<String, Fault> {
        let line = self.process.read_line(deadline)?;
        if self.complaint.is_none() && line.starts_with("info string") {
            self.complaint = Some(words_of(&line)).filter(|words| is_error(words));
        }
        Ok(line)
    }

    /// Shows `hear` some of the lines that are waiting, without waiting for more.
    pub(crate) fn read_waiting(
        &mut self,
        mut hear: impl FnMut(&str) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.process.receive(Duration::ZERO)?;
        loop {
            match self.process.read_line(Some(Instant::now())) {
                Err(Fault::Timeout) => return Ok(()),
                line => hear(&line?)?,
            }
        }
    }

    /// Whatever may explain a failure, to be appended to the sentence that reports it.
    pub(crate) fn last_words(&self) -> String {
        let said = self.complaint.as_ref().map(|words| format!("; it said: {words}"));
        said.unwrap_or_default() + &last_words(&self.stderr_tail())
    }

    /// See [`Process::stderr_tail`].
    pub fn stderr_tail(&self) -> String {
        self.process.stderr_tail()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.process.cancel_when(|| true);
        if self.process.send("stop\nquit").is_ok() {
            self.process.wait(self.quit_timeout);
        }
    }
}
