//! Plays UCI engines against each other, with shakmaty as referee.
//!
//! [`Process`] talks to any program line by line, and [`Engine`] adds UCI on top. A
//! [`Tournament`] plays games, a [`Scoreboard`] counts them and a [`Ledger`] stores them.
//!
//! ```no_run
//! use std::time::{Duration, Instant};
//! use plyometer_bench::arena::Engine;
//!
//! let mut engine = Engine::start(&"stockfish".parse()?)?;
//! engine.send("position startpos")?;
//! engine.send("go depth 5")?;
//! let deadline = Instant::now() + Duration::from_secs(10);
//! while !engine.read_line(Some(deadline))?.starts_with("bestmove") {}
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod book;
pub(crate) mod clock;
mod command;
pub(crate) mod engine;
mod game;
mod ledger;
pub(crate) mod notation;
mod pgn;
pub(crate) mod player;
pub(crate) mod pool;
mod process;
mod referee;
mod schedule;
mod scoreboard;
pub(crate) mod search;
mod tournament;

pub use book::{BookError, Openings, Skipped};
pub use clock::{Limits, TimeControl, TimeError};
pub use command::{CommandError, CommandLine};
pub use engine::{Engine, OptionError, StartError};
pub use game::{Game, Outcome};
pub use ledger::{Ledger, LedgerFiles, OutputFile};
pub use pgn::{Detail, Notation, PatternError, PgnStyle};
pub use player::{Entrant, Patience};
pub use pool::{Event, PlayError, Transcript};
pub use process::{Fault, Process, Traffic};
pub use referee::{Adjudication, DrawRule, Ending, ResignRule, TablebaseRule, Winner};
pub use schedule::{Fixture, OpeningPolicy, Schedule};
pub use scoreboard::Scoreboard;
pub use tournament::Tournament;
