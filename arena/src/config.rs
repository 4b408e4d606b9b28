//! How an engine is started, and how long it is waited for.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::{CommandLine, Limits};

/// An engine as it is entered in a match.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EngineConfig {
    /// Its name in results and PGN.
    pub name: String,
    /// How to start it.
    pub command: CommandLine,
    /// Lines that it is sent before `uci`.
    pub init: Vec<String>,
    /// Its UCI options, by name and value.
    pub options: Vec<(String, String)>,
    /// What ends its searches.
    pub limits: Limits,
    /// Whether it thinks on the opponent's time.
    pub ponder: bool,
    /// Whether each game gets a new process.
    pub restart: bool,
    /// Whether its scores are from White's point of view.
    pub white_scores: bool,
    /// A file that its stderr is appended to.
    #[serde(skip)]
    pub stderr: Option<PathBuf>,
    /// The factor on its [`Timeouts`].
    #[serde(skip)]
    pub timeout_scale: f64,
}

impl EngineConfig {
    /// An engine with its own default options.
    pub fn new(name: impl Into<String>, command: CommandLine, limits: Limits) -> Self {
        Self {
            name: name.into(),
            command,
            init: Vec::new(),
            options: Vec::new(),
            limits,
            ponder: false,
            restart: false,
            white_scores: false,
            stderr: None,
            timeout_scale: 1.0,
        }
    }

    /// The value that it is given for an option, whose name may be in any letter case.
    pub fn option(&self, name: &str) -> Option<&str> {
        let given = self.options.iter().rfind(|(given, _)| given.eq_ignore_ascii_case(name));
        given.map(|(_, value)| &**value)
    }
}

/// How long to wait for an engine while no clock is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeouts {
    /// For `uciok`.
    pub startup: Duration,
    /// For `readyok` after options or `ucinewgame`.
    pub new_game: Duration,
    /// For any other answer. A search to a node count or depth gets a millisecond a node on top.
    pub answer: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        let [startup, new_game, answer] = [30, 60, 15].map(Duration::from_secs);
        Self { startup, new_game, answer }
    }
}

impl Timeouts {
    pub(crate) fn of(self, engine: &EngineConfig) -> Self {
        let [startup, new_game, answer] = [self.startup, self.new_game, self.answer].map(|time| {
            Duration::try_from_secs_f64(time.as_secs_f64() * engine.timeout_scale).unwrap_or(time)
        });
        Self { startup, new_game, answer }
    }
}
