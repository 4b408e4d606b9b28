//! Plyometer's search, evaluation and UCI layer.
//!
//! ```
//! use plyometer_engine::{Depth, Game, Limits, Searcher, Signals};
//! use plyometer_movegen::{Position, Variant};
//!
//! let position = Position::from_fen("6k1/5ppp/8/8/8/8/8/R3K3 w - -", Variant::Standard)?;
//! let mut searcher = Searcher::new(1)?;
//! let limits = Limits::to_depth(Depth::new(4));
//! let result = searcher.search(&Game::new(position), &limits, &Signals::default(), &mut |_| {});
//!
//! let best = result.best.expect("there are legal moves");
//! assert_eq!(best.moves[0].uci(Variant::Standard).to_string(), "a1a8");
//! assert_eq!(best.score.mate_in_moves(), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bench;
mod book;
mod compat;
mod conventions;
mod depth;
mod eval;
mod game;
mod interop;
pub mod nnue;
#[doc(hidden)]
pub mod policy;
mod score;
mod search;
pub mod tunables;
pub mod uci;

#[allow(deprecated)]
pub use compat::{Conclusion, Effort, Line, network};
pub use conventions::{MAX_THREADS, fresh_seed};
pub use depth::Depth;
pub use game::Game;
pub use score::{Bound, Score};
pub use search::{
    Event, Limits, PvLine, ResourceError, STACK_BYTES, SearchResult, SearchStats, Searcher,
    Signals, Strength, Study, Tablebases, Technique, Techniques,
};
