//! Plays UCI engines against each other, with shakmaty as referee.
//!
//! [`Process`] talks to any program line by line, and [`Engine`] adds UCI on top. A
//! [`Tournament`] plays games, a [`Scoreboard`] counts them and a [`Ledger`] stores them.
//! [`tune`] tunes an engine's options, and [`solve`] times it on a test suite.
//! [`check`] tries its UCI, [`speed`] compares two benches, and [`perft`] asks for a count.
//! [`tally`] and [`usage`] read results and clocks from PGN.
//!
//! ```
//! use std::{ops::ControlFlow, sync::atomic::AtomicBool};
//! use plyometer_arena::*;
//!
//! let mut limits = Limits::default();
//! limits.time = "8+0.08".parse()?;
//! let engines = ["./new", "./old"].map(|path| EngineConfig::new(path, CommandLine::new(path), limits));
//! let (schedule, openings) = (Schedule::pairs(50.try_into()?), Openings::generated(1, 8, false));
//! let tournament = Tournament::new(engines.into(), schedule, openings);
//! assert_eq!((tournament.game_count(), tournament.pairing(1).white), (100, 1));
//!
//! let mut scoreboard = Scoreboard::new(&tournament, true);
//! let played = tournament.run(scoreboard.unplayed(), &AtomicBool::new(false), |update| {
//!     if let Update::Finished(game) = update {
//!         scoreboard.record(game.outcome);
//!     }
//!     ControlFlow::<()>::Continue(())
//! });
//! match played {
//!     Ok(_) => println!("{:?} Elo", scoreboard.total(0).estimate().elo),
//!     Err(error) => assert!(error.to_string().contains("cannot start `./new`")),
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An engine can also be driven by hand:
//!
//! ```no_run
//! use std::time::{Duration, Instant};
//! use plyometer_arena::Engine;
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
pub mod check;
mod clock;
mod command;
mod compat;
mod config;
mod engine;
mod game;
mod launch;
mod ledger;
mod notation;
mod option;
pub mod perft;
mod pgn;
mod player;
mod pool;
mod process;
mod referee;
mod schedule;
mod scoreboard;
mod search;
pub mod solve;
pub mod speed;
mod tablebase;
pub mod tally;
mod tournament;
pub mod tune;
pub mod usage;
mod watchdog;

pub use book::{BookError, Openings, Skipped};
pub use clock::{Limits, TimeControl, TimeError};
pub use command::{CommandError, CommandLine};
pub use compat::*;
pub use config::{EngineConfig, Timeouts};
pub use engine::{Engine, StartError};
pub use game::{Game, Outcome};
pub use launch::PlayError;
pub use ledger::{Ledger, LedgerFiles, OutputFile};
pub use option::OptionError;
pub use pgn::write::{Detail, Notation, PatternError, PgnStyle};
pub use pool::{Transcript, Update};
pub use process::{Fault, Process, Traffic, processors};
pub use referee::{Adjudication, DrawRule, Ending, ResignRule, Winner};
pub use schedule::{OpeningPolicy, Pairing, Schedule};
pub use scoreboard::{Evidence, Scoreboard};
pub use tablebase::TablebaseRule;
pub use tournament::Tournament;
