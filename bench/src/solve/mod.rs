//! Times engines on test suites.
//!
//! ```no_run
//! use std::{num::NonZeroUsize, ops::ControlFlow, path::Path, sync::atomic::AtomicBool};
//! use plyometer_bench::arena::{Entrant, Event, Limits, TimeControl};
//! use plyometer_bench::solve::Suite;
//!
//! let (suite, _skipped) = Suite::read(Path::new("tactics.epd"), false)?;
//! let mut limits = Limits::default();
//! limits.time = TimeControl::per_move("0.5")?;
//! let engine = Entrant::new("Stockfish", "stockfish".parse()?, limits);
//!
//! let all = 0..suite.problems().len();
//! suite.solve(&engine, all, NonZeroUsize::MIN, &AtomicBool::new(false), |event| {
//!     if let Event::Finished(attempt) = event {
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
