//! Exact and Monte Carlo perft.

pub mod estimate;
pub mod exact;
