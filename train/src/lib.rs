//! Self-play data and the network trainer.
