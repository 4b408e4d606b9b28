//! Self-play data and the network trainer.

pub mod data;
