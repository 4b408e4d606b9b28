//! Plays UCI engines against each other, with shakmaty as referee.
//!
//! [`Process`] talks to any program line by line, and [`Engine`] adds UCI on top. A
//! [`Tournament`] plays games, a [`Scoreboard`] counts them and a [`Ledger`] stores them.
//!
//! ```
//! use std::{ops::ControlFlow, sync::atomic::AtomicBool};
//! use plyometer_bench::arena::*;
//!
//! let mut limits = Limits::default();
//! limits.time = "8+0.08".parse()?;
//! let entrants = ["./new", "./old"].map(|path| Entrant::new(path, CommandLine::new(path), limits));
//! let (schedule, openings) = (Schedule::pairs(50.try_into()?), Openings::generated(1, 8, false));
//! let tournament = Tournament::new(entrants.into(), schedule, openings);
//! assert_eq!((tournament.game_count(), tournament.fixture(1).white), (100, 1));
//!
//! let mut scoreboard = Scoreboard::new(&tournament, true);
//! let played = tournament.play(scoreboard.unplayed(), &AtomicBool::new(false), |event| {
//!     if let Event::Finished(game) = event {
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
