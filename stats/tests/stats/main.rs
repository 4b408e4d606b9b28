//! The statistics, against known figures and against simulations of known truth.
//!
//! With `--nocapture` the simulations print what they measured.

mod figures;
mod history;
mod posterior;
mod ratings;
mod simulated_matches;
mod solve_times;

use std::f64::consts::TAU;

use plyometer_stats::Trinomial;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tempfile::NamedTempFile;

type Random = Xoshiro256PlusPlus;

fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

fn standard_normal(random: &mut Random) -> f64 {
    (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt() * (TAU * random.random::<f64>()).cos()
}

fn games(wins: u64, losses: u64, draws: u64) -> Trinomial {
    Trinomial { wins, losses, draws }
}

fn file_with(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// The share of `runs` trials that succeed.
fn frequency(runs: u32, mut trial: impl FnMut() -> bool) -> f64 {
    (0..runs).filter(|_| trial()).count() as f64 / f64::from(runs)
}

#[track_caller]
fn assert_near(found: impl Into<Option<f64>>, expected: f64, tolerance: f64) {
    let found = found.into().expect("the figure is defined");
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
