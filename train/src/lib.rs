//! Self-play data, the network trainer, and the loop that [`learn`]s with both.
//!
//! ```
//! use std::num::NonZeroUsize;
//! use std::sync::atomic::AtomicBool;
//!
//! use plyometer_engine::nnue::Network;
//! use plyometer_files::Shard;
//! use plyometer_train::data::{self, Job, Settings};
//! use plyometer_train::trainer::{Dataset, Recipe, Target, Trainer, fit_wdl};
//!
//! let folder = tempfile::tempdir()?;
//! let (games, stop) = (folder.path().join("tiny.games"), AtomicBool::new(false));
//! let settings = Settings { nodes: 50, seed: 1, shard: Shard::WHOLE };
//! let job = Job { settings, games: 3, threads: NonZeroUsize::MIN, network: Network::built_in() };
//! data::generate(&games, job, &stop, |_| {})?;
//!
//! let files = [games];
//! let dataset = Dataset::load(&files, Target::default())?;
//! let mut trainer = Trainer::new(&dataset, Recipe::default(), NonZeroUsize::MIN)?;
//! trainer.train_epoch(None, &stop, |_| {})?;
//! trainer.network(fit_wdl(&files)?).write(&folder.path().join("tiny.network"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compat;
pub mod data;
pub mod learn;
#[doc(hidden)]
pub mod policy;
pub mod trainer;
