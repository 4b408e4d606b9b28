//! Engine matches, match statistics and solve-time curves.
//!
//! - [`arena`] is a UCI client, and plays matches and tournaments with it.
//! - [`solve`] times an engine on a test suite.
//! - [`stats`] draws conclusions from counts, PGN and spreadsheets, and needs no engine.
//!
//! ```
//! use plyometer_bench::stats::{Decision, EloModel, GameResult::*, Score, Sprt};
//!
//! let sprt = Sprt::new(0.0, 20.0, EloModel::Normalized)?;
//! let mut pairs = [(Win, Draw), (Draw, Draw), (Win, Loss), (Draw, Loss), (Win, Win)].iter().cycle();
//! let mut score = Score::default();
//! while sprt.decide(sprt.llr(score)) == Decision::Continue {
//!     let &(first, second) = pairs.next().unwrap();
//!     score.pairs.record(first, second);
//! }
//! assert_eq!(sprt.decide(sprt.llr(score)), Decision::Accept);
//! # Ok::<(), plyometer_bench::stats::InvalidValue>(())
//! ```

pub mod arena;
mod pgn;
pub mod solve;
pub mod stats;
