//! The client's side of UCI: the handshake, options and `isready`.

use std::io;
use std::time::{Duration, Instant};

use crate::{CommandLine, Fault, Process};

/// Engines that load large networks or clear large tables need this long.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const QUIT_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_DECLARED_OPTIONS: usize = 10_000;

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

/// An option as an engine declares it.
struct DeclaredOption {
    name: String,
    kind: OptionKind,
}

enum OptionKind {
    Button,
    Check,
    Spin { min: f64, max: f64 },
    Text,
}

/// A setting that an engine's declarations rule out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// The engine has no option of that name.
    #[error("has no option `{0}`")]
    Undeclared(String),
    /// The option does not take that value.
    #[error("needs {expected} for `{name}`, not `{value}`")]
    BadValue {
        /// The option.
        name: String,
        /// The refused value.
        value: String,
        /// What the option takes.
        expected: String,
    },
}

impl DeclaredOption {
    fn parse(line: &str) -> Option<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let ["option", "name", rest @ ..] = &words[..] else { return None };
        // A name may itself contain the word `type`.
        let kinds = ["check", "spin", "combo", "button", "string"];
        let at = rest.windows(2).position(|pair| pair[0] == "type" && kinds.contains(&pair[1]));
        let (name, details) = rest.split_at(at.or(rest.iter().position(|&word| word == "type"))?);
        let number = |key| details.windows(2).find(|pair| pair[0] == key)?[1].parse().ok();
        let kind = match details.get(1) {
            Some(&"button") => OptionKind::Button,
            Some(&"check") => OptionKind::Check,
            Some(&"spin") => OptionKind::Spin {
                min: number("min").unwrap_or(f64::NEG_INFINITY),
                max: number("max").unwrap_or(f64::INFINITY),
            },
            _ => OptionKind::Text,
        };
        Some(Self { name: name.join(" "), kind })
    }

    /// The `setoption` command that gives the option this `value`.
    fn command(&self, value: &str) -> Result<String, OptionError> {
        let Self { name, kind } = self;
        let refuse = |expected: String| {
            Err(OptionError::BadValue { name: name.clone(), value: value.to_owned(), expected })
        };
        let lowercase = value.to_ascii_lowercase();
        match *kind {
            _ if value.contains(['\n', '\r']) => refuse("a single line".to_owned()),
            OptionKind::Button => Ok(format!("setoption name {name}")),
            OptionKind::Check if lowercase == "true" || lowercase == "false" => {
                Ok(format!("setoption name {name} value {lowercase}"))
            }
            OptionKind::Check => refuse("true or false".to_owned()),
            OptionKind::Spin { min, max }
                if !value.parse().is_ok_and(|number| (min..=max).contains(&number)) =>
            {
                refuse(format!("a number from {min} to {max}"))
            }
            _ => Ok(format!("setoption name {name} value {value}")),
        }
    }
}

/// A UCI engine in a child process. Dropping it sends `quit`, and kills it if that is not obeyed.
pub struct Engine {
    process: Process,
    name: String,
    options: Vec<DeclaredOption>,
    /// Commands that go out with the next one, in a single write.
    queued: String,
    quit_timeout: Duration,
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
        let mut process = Process::start(command)
            .map_err(|cause| StartError::Spawn { command: command.to_string(), cause })?;
        prepare(&mut process);
        let name = command.program.clone();
        let mut engine = Self {
            process,
            name,
            options: Vec::new(),
            queued: String::new(),
            quit_timeout: QUIT_TIMEOUT,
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

    fn option(&self, name: &str) -> Option<&DeclaredOption> {
        self.options.iter().find(|option| option.name.eq_ignore_ascii_case(name))
    }

    /// Checks a setting against the engine's declarations. It is sent ahead of the next command.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        let option = self.option(name).ok_or_else(|| OptionError::Undeclared(name.to_owned()))?;
        self.queue(&option.command(value)?);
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
        self.send("isready")?;
        let deadline = Instant::now() + timeout;
        while self.read_line(Some(deadline))?.trim() != "readyok" {}
        Ok(())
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
        self.process.read_line(deadline)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn set(declaration: &str, value: &str) -> Result<String, String> {
        let option = DeclaredOption::parse(declaration).unwrap();
        option.command(value).map_err(|error| error.to_string())
    }

    #[test]
    fn settings_are_checked_against_declarations() {
        let hash = "option name Hash type spin default 16 min 1 max 1024";
        assert_eq!(set(hash, "64").unwrap(), "setoption name Hash value 64");
        assert_eq!(
            set(hash, "0").unwrap_err(),
            "needs a number from 1 to 1024 for `Hash`, not `0`"
        );
        let check = "option  name Net type big type check default false";
        assert_eq!(set(check, "True").unwrap(), "setoption name Net type big value true");
        assert!(set(check, "yes").is_err());
        assert_eq!(set("option name Clear type button", "").unwrap(), "setoption name Clear");
        assert!(set("option name Path type string default", "a\nquit").is_err());
    }
}
