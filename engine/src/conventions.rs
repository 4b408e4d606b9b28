//! What UCI and the command line must agree on.

use std::hash::{BuildHasher, RandomState};

/// The most threads that a user may ask for.
pub const MAX_THREADS: u16 = 1024;

/// A seed for a run that was given none: short enough to type, and exact in any JSON reader.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}
