//! The learning loop: grow a pool of games, train on it, and let the winner play on.

mod gate;
mod history;
mod learner;
mod pool;
mod schedule;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use plyometer_engine::ResourceError;
use plyometer_engine::nnue::Width;
use plyometer_files::Error;

pub use self::history::{CoreSeconds, Plan, Round};
pub use self::learner::Learner;
use crate::data::GenerateError;
use crate::trainer::TrainError;

/// How to learn. All but the seed may change from one run to the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The threads of every phase.
    pub threads: NonZeroUsize,
    /// Decides openings and the order of training. The default is the folder's, or a fresh one.
    pub seed: Option<u64>,
    /// Overrides the soft node limit that suits the best network's games.
    pub nodes: Option<u64>,
    /// The positions of the first round.
    pub first_pool: u64,
    /// The most that the games may take.
    pub disk_bytes: u64,
    /// Overrides the width that suits the pool. It cannot be less than the best network's.
    pub width: Option<Width>,
    /// Overrides the epochs that suit the pool.
    pub epochs: Option<u32>,
    /// See [`Target::result_weight`](crate::trainer::Target::result_weight).
    pub result_weight: f32,
    /// The games of the match that a new network must win.
    pub gate_games: u64,
    /// The best network's nodes a move in that match.
    pub gate_nodes: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: NonZeroUsize::MIN,
            seed: None,
            nodes: None,
            first_pool: 2_000_000,
            disk_bytes: 20_000_000_000,
            width: None,
            epochs: None,
            result_weight: 0.0,
            gate_games: 1000,
            gate_nodes: 2000,
        }
    }
}

/// The part of a round that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Counted in positions.
    Generating,
    /// Counted in positions, over all epochs.
    Training,
    /// Counted in games.
    Testing,
}

/// Why learning cannot go on. What was done is in the folder.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LearnError {
    /// A file of the folder cannot be used.
    #[error(transparent)]
    File(#[from] Error),
    /// The folder's learning did not come from the network that was given.
    #[error("{} builds on another network; leave that one out to go on, or choose another folder", .0.display())]
    OtherStart(PathBuf),
    /// A file that the folder's rounds did not make has the name of one that they do.
    #[error("{} was not made by this folder's rounds; rename it, or choose another folder", .0.display())]
    Stray(PathBuf),
    /// Games cannot be generated.
    #[error(transparent)]
    Generate(#[from] GenerateError),
    /// The network cannot be trained.
    #[error(transparent)]
    Train(#[from] TrainError),
    /// The match cannot be played.
    #[error(transparent)]
    Search(#[from] ResourceError),
}

/// What ends a run, and who hears how it goes.
pub struct Watch<'a> {
    /// Ends the run when raised.
    pub stop: &'a AtomicBool,
    /// When the run ends. The last round is timed to finish before then.
    pub deadline: Option<Instant>,
    /// Hears the phase, its units done and their total.
    pub progress: &'a mut dyn FnMut(Phase, u64, u64),
}

impl Watch<'_> {
    fn is_over(&self) -> bool {
        self.stop.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
