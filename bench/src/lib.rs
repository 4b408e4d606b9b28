//! Engine matches, match statistics and solve-time curves.

pub mod arena;
pub mod solve;
pub mod stats;
