//! Elo, likelihood of superiority, sequential tests and test planning.
