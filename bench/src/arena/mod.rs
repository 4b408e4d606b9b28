//! Plays UCI engines against each other, with shakmaty as referee.
//!
//! [`Process`] talks to any program line by line, and [`Engine`] adds UCI on top.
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

mod command;
mod engine;
mod process;

pub use command::{CommandError, CommandLine};
pub use engine::{Engine, OptionError, StartError};
pub use process::{Fault, Process, Traffic};
