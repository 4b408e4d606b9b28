//! Times engines on test suites.
//!
//! ```
//! use plyometer_arena::solve::Suite;
//!
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm a1a8; id \"back rank\";\nnonsense")?;
//! let (suite, skipped) = Suite::read(file.path(), false)?;
//! assert_eq!((&*suite.problems()[0].goal(), skipped.count), ("bm Ra8#", 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With an engine to try it:
//!
//! ```no_run
//! use std::{num::NonZeroUsize, ops::ControlFlow, path::Path, sync::atomic::AtomicBool};
//! use plyometer_arena::{EngineConfig, Limits, TimeControl, Update};
//! use plyometer_arena::solve::Suite;
//!
//! let (suite, _skipped) = Suite::read(Path::new("tactics.epd"), false)?;
//! let mut limits = Limits::default();
//! limits.time = TimeControl::per_move("0.5")?;
//! let engine = EngineConfig::new("Stockfish", "stockfish".parse()?, limits);
//!
//! let all = 0..suite.problems().len();
//! suite.run(&engine, all, NonZeroUsize::MIN, &AtomicBool::new(false), |update| {
//!     if let Update::Finished(attempt) = update {
//!         println!("{:?} after {} s", attempt.result, attempt.seconds);
//!     }
//!     ControlFlow::<()>::Continue(())
//! })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attempt;
mod problem;
mod suite;
mod worksheet;

pub use attempt::Attempt;
pub use problem::Problem;
pub use suite::{Suite, SuiteError};
pub use worksheet::Worksheet;
