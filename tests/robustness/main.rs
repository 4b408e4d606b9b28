//! Bad input, sudden death and full disks. docs/testing.md tells how to run the long versions.

// The caps on memory, time and file size are Linux's.
#![cfg(target_os = "linux")]

mod confined;
mod crashes;
mod endings;
mod fuzz;
mod limits;
mod outputs;
mod stored;
#[path = "../support/mod.rs"]
mod support;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// The number in an environment variable.
fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a whole number"))
}

/// A stream of its own for each `purpose`.
fn seeded(purpose: &str) -> Random {
    let mix = |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(u64::from(byte));
    Random::seed_from_u64(purpose.bytes().fold(setting("SEED").unwrap_or(1), mix))
}
