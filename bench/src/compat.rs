//! The paths that this crate once offered.

pub use plyometer_arena as arena;
pub use plyometer_arena::solve;

/// Now `plyometer-stats`, except for what reads PGN, which is in `plyometer-arena`.
pub mod stats {
    pub use plyometer_arena::{tally as pgn, usage as clock};
    pub use plyometer_stats::*;
}
