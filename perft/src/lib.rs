//! Exact and Monte Carlo perft: the number of ways to play a given number of plies.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use plyometer_movegen::Board;
//! use plyometer_perft::Depth;
//! use plyometer_perft::exact::{Settings, count};
//!
//! let stop = AtomicBool::new(false);
//! assert_eq!(count(&Board::start(), Depth::new(4)?, &Settings::default(), &stop)?, 197_281);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compat;
pub mod debug;
mod depth;
pub mod distinct;
pub mod estimate;
pub mod exact;
mod frontier;

pub use depth::{Depth, DepthError};
pub use frontier::Frontier;
