//! Where the clock goes, from Plyometer's time logs or from any engine's PGN.
//!
//! ```
//! use plyometer_arena::usage::Usage;
//!
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, r#"[White "a"] [Black "b"] [TimeControl "10+1"]
//!     1. e4 {+0.30/9 4.0s} e5 {-0.20/9 9.5s} *"#)?;
//! let mut usage = Usage::default();
//! usage.read(file.path())?;
//! assert_eq!(usage.players["a"].total().seconds, 4.0);
//! assert_eq!((usage.moves(), usage.closest_calls[0].seconds_left), (2, 0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod control;
mod games;
mod log;
mod notes;
mod replay;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use plyometer_files::TextLines;

pub use self::games::{CloseCall, PlayerUse, Spending};
pub use self::log::PolicyUse;
use plyometer_stats::ReadError;

/// Why times in a PGN file are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Doubt {
    /// The moves took more time than the clock had.
    Overspent,
    /// The clock gained more time than the control gives.
    ClockRose,
    /// The control is for each move, so its readings do not add up as a clock's do.
    NoClock,
    /// The game's text breaks off.
    CutOff,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Overspent => "the moves take more time than the TimeControl tag gives",
            Self::ClockRose => "a clock gains more time than the TimeControl tag gives",
            Self::NoClock => "the readings are of a control for each move",
            Self::CutOff => "the text is cut off",
        })
    }
}

/// The games that raised one [`Doubt`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doubted {
    /// How many there were.
    pub games: u64,
    /// The file of the first.
    pub path: PathBuf,
    /// The line on which the first starts.
    pub line: u64,
}

/// The use of time in any number of files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Usage {
    /// From time logs, by the policy's name.
    pub policies: BTreeMap<&'static str, PolicyUse>,
    /// From PGN, by the player's name.
    pub players: BTreeMap<String, PlayerUse>,
    /// From PGN, the lowest that a clock fell in each of the tightest games, lowest first.
    pub closest_calls: Vec<CloseCall>,
    /// From PGN, the games with times that cannot be true, which count in no figure.
    pub doubts: BTreeMap<Doubt, Doubted>,
}

impl Usage {
    /// Adds a time log or a PGN file. A file without a timed move is an error.
    pub fn read(&mut self, path: &Path) -> Result<(), ReadError> {
        // A pipe can be read only once, so the line that tells the two kinds apart is put back.
        let mut rest = TextLines::open(path)?;
        let first = rest.find(|line| line.as_ref().map_or(true, |line| line.content().is_some()));
        let is_log = matches!(&first, Some(Ok(line)) if line.text.trim_start().starts_with("{\""));
        let (before, lines) = (self.findings(), first.into_iter().chain(rest));
        if is_log {
            self.read_log(path, lines)?
        } else {
            self.read_games(path, lines)?
        }
        if self.findings() == before {
            return Err(ReadError::content(
                path,
                None,
                "neither a time log nor PGN with move times",
            ));
        }
        Ok(())
    }

    fn findings(&self) -> u64 {
        self.moves() + self.doubts.values().map(|doubted| doubted.games).sum::<u64>()
    }

    /// The timed moves that were read.
    pub fn moves(&self) -> u64 {
        let logged: u64 = self.policies.values().map(|policy| policy.moves).sum();
        logged + self.players.values().map(|player| player.total().moves).sum::<u64>()
    }

    /// The share of logged time that was thrown away, if any time was logged.
    pub fn wasted_share(&self) -> Option<f64> {
        let total = |part: fn(&PolicyUse) -> f64| self.policies.values().map(part).sum::<f64>();
        Some(total(|policy| policy.wasted) / total(|policy| policy.seconds))
            .filter(|share| share.is_finite())
    }
}
