//! Trains the engine's network on stored games, on the CPU.

mod checkpoint;
mod cholesky;
mod curvature;
mod dataset;
mod descent;
mod factoriser;
mod model;
mod optimiser;
mod pass;
mod refinement;
mod repeats;
mod sample;
mod target;
mod trust;
mod wdl;
mod yardstick;

use plyometer_engine::nnue::Width;
use serde::{Deserialize, Serialize};

pub use self::dataset::Dataset;
pub use self::descent::Trainer;
pub use self::target::Target;
pub use self::wdl::fit_wdl;
pub use self::yardstick::{Reading, Yardstick};
#[allow(deprecated)]
pub use crate::compat::fit_odds;

/// The choices that decide what is learned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The hidden values for each side.
    pub width: Width,
    /// The passes over the data.
    pub epochs: u32,
    /// AdamW's peak learning rate.
    pub learning_rate: f32,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// Chooses the first weights and the order of the positions.
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            width: Width::new(256).expect("it is four steps"),
            epochs: 8,
            learning_rate: 0.006,
            weight_decay: 0.3,
            seed: 1,
        }
    }
}

/// The mean losses of one pass over the data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// On the training positions, as they were learned.
    pub training_loss: f64,
    /// On the held-out games afterwards, with the weights rounded as the engine has them.
    pub validation_loss: f64,
}

/// Why training cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// A file of games or a checkpoint cannot be used.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// Nothing is left once a game is held out.
    #[error("too few games: at least one to validate on and one to train on are needed")]
    TooFewGames,
    /// The network to start from is wider than the recipe.
    #[error("the network to start from has width {0}, and can only be widened")]
    Narrower(Width),
    /// The network to refine is not as wide as the recipe.
    #[error("the network to refine has width {0}, and must keep it")]
    OtherWidth(Width),
    /// The named number of the recipe is out of range.
    #[error("the {0} must be from 0 to 1")]
    Range(&'static str),
    /// The system will not give this many megabytes.
    #[error("training needs {0} MB of memory, which the system will not give")]
    Memory(usize),
    /// The threads could not be started.
    #[error("cannot start the threads: {0}")]
    ThreadPool(rayon::ThreadPoolBuildError),
    /// A yardstick has no error bar.
    #[error("too few games: a yardstick needs at least two with a quiet position")]
    TooFewToMeasure,
    /// No longer returned.
    #[doc(hidden)]
    #[deprecated = "`ThreadPool` keeps the cause"]
    #[error("cannot start the threads: {0}")]
    Threads(String),
}

pub(crate) fn ensure_share(name: &'static str, share: f32) -> Result<(), TrainError> {
    if (0.0..=1.0).contains(&share) { Ok(()) } else { Err(TrainError::Range(name)) }
}

/// Asking for all memory at once turns an abort at some later point into an error now.
fn reserve<T>(bytes: usize) -> Result<Vec<T>, TrainError> {
    let mut room = Vec::new();
    room.try_reserve_exact(bytes / size_of::<T>()).map_err(|_| TrainError::Memory(bytes >> 20))?;
    Ok(room)
}
