//! Trains the engine's network on stored games, on the CPU.

mod checkpoint;
mod dataset;
mod factoriser;
mod model;
mod optimiser;
mod target;
mod wdl;

use std::f32::consts::PI;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_engine::nnue::{Network, WdlModel, Width};
use plyometer_movegen::cpu::Path;
use plyometer_movegen::with_cpu;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

pub use self::dataset::Dataset;
use self::model::{Model, Scratch, loss_and_slope};
use self::optimiser::{Optimiser, Step};
pub use self::target::Target;
pub use self::wdl::fit_wdl;
#[allow(deprecated)]
pub use crate::compat::fit_odds;

const BATCH: usize = 8192;
/// The samples that go through one strip of the model before the next.
const GROUP: usize = 128;
const WARM_UP_STEPS: f32 = 50.0;
/// The learning rate falls along a cosine to this share of its peak.
const FINAL_RATE_SHARE: f32 = 0.01;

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
    /// On the held-out games, afterwards.
    pub validation_loss: f64,
}

/// Why training cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// A file of games cannot be used.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// Nothing is left once a game is held out.
    #[error("too few games: at least one to validate on and one to train on are needed")]
    TooFewGames,
    /// The network to start from is wider than the recipe.
    #[error("the network to start from has width {0}, and can only be widened")]
    Narrower(Width),
    /// The named number of the recipe is out of range.
    #[error("the {0} must be from 0 to 1")]
    Range(&'static str),
    /// The threads could not be started.
    #[error("cannot start the threads: {0}")]
    Threads(String),
}

/// One thread's share of a batch.
struct Lane {
    gradient: Model,
    scratch: Scratch,
}

/// A network being trained. The same games, recipe and number of threads give the same network.
pub struct Trainer<'a> {
    dataset: &'a Dataset,
    recipe: Recipe,
    start_checksum: Option<u32>,
    /// One for each strip of the model.
    optimisers: Vec<Optimiser>,
    steps: u64,
    model: Model,
    epochs: Vec<Epoch>,
    lanes: Vec<Lane>,
    pool: ThreadPool,
    path: Path,
}

impl<'a> Trainer<'a> {
    /// Starts from random weights.
    pub fn new(
        dataset: &'a Dataset,
        recipe: Recipe,
        threads: NonZeroUsize,
    ) -> Result<Self, TrainError> {
        ensure_share("learning rate", recipe.learning_rate)?;
        ensure_share("weight decay", recipe.weight_decay)?;
        let (width, mut random) = (recipe.width, Random::seed_from_u64(recipe.seed));
        let threads = threads.get().min(BATCH / GROUP);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let mut trainer = Self {
            dataset,
            recipe,
            start_checksum: None,
            optimisers: (0..width.blocks()).map(|_| Optimiser::random(&mut random)).collect(),
            steps: 0,
            model: Model::zero(width),
            epochs: Vec::new(),
            lanes: (0..threads)
                .map(|_| Lane { gradient: Model::zero(width), scratch: Scratch::default() })
                .collect(),
            pool: pool.map_err(|error| TrainError::Threads(error.to_string()))?,
            path: Path::best(),
        };
        trainer.export();
        Ok(trainer)
    }

    /// Replaces the random weights with those of `network`, as far as it is wide.
    pub fn start_from(&mut self, network: &Network) -> Result<(), TrainError> {
        if network.width() > self.recipe.width {
            return Err(TrainError::Narrower(network.width()));
        }
        let parameters = network.parameters();
        for (optimiser, strip) in self.optimisers.iter_mut().zip(&Model::of(&parameters).strips) {
            *optimiser = Optimiser::standing_for(strip);
        }
        let bytes: Vec<_> =
            parameters.rows.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        self.start_checksum = Some(crc32fast::hash(&bytes));
        self.export();
        Ok(())
    }

    /// The epochs so far.
    pub fn epochs(&self) -> &[Epoch] {
        &self.epochs
    }

    /// Makes one pass over the data, telling `progress` the positions done.
    /// If `stop` cuts it short it gives nothing, and the trainer is not worth saving.
    pub fn run_epoch(
        &mut self,
        stop: &AtomicBool,
        mut progress: impl FnMut(usize),
    ) -> Option<Epoch> {
        let count = self.dataset.training.len();
        let mut order: Vec<u32> = (0..=u32::MAX).take(count).collect();
        order.shuffle(&mut Random::seed_from_u64(
            self.recipe.seed ^ (self.epochs.len() as u64 + 1) << 32,
        ));
        let mut loss = 0.0;
        for (index, batch) in order.chunks(BATCH).enumerate() {
            if stop.load(Ordering::Relaxed) {
                return None;
            }
            loss += self.learn(batch);
            progress(index * BATCH + batch.len());
        }
        let validation = &self.dataset.validation;
        let losses = self.evaluate_held_out().into_iter().zip(validation);
        let held_out: f64 =
            losses.map(|(units, sample)| f64::from(loss_and_slope(units, sample).0)).sum();
        self.epochs.push(Epoch {
            training_loss: loss / count as f64,
            validation_loss: held_out / validation.len() as f64,
        });
        self.epochs.last().copied()
    }

    /// The quantised network, carrying a `wdl` model such as those of [`fit_wdl`].
    pub fn network(&self, wdl: WdlModel) -> Network {
        Network::quantise(&self.model.parameters(), wdl)
    }

    /// Takes one step, and returns the batch's summed loss.
    fn learn(&mut self, batch: &[u32]) -> f64 {
        let Self { dataset, model, lanes, pool, path, .. } = self;
        let shares = batch.par_chunks(batch.len().div_ceil(lanes.len()));
        let work = |(share, Lane { gradient, scratch }): (&[u32], &mut Lane)| -> f64 {
            let samples: Vec<_> =
                share.iter().map(|&index| dataset.training[index as usize]).collect();
            let learn = |group| with_cpu!(*path, cpu => model.learn(cpu, group, scratch, gradient));
            samples.chunks(GROUP).map(learn).sum()
        };
        let losses: Vec<_> = pool.install(|| shares.zip(lanes.par_iter_mut()).map(work).collect());
        self.take_step();
        losses.iter().sum()
    }

    fn take_step(&mut self) {
        let step = Step::new(self.steps + 1, self.learning_rate(), self.recipe.weight_decay);
        self.steps += 1;
        let Self { optimisers, model, lanes, pool, path, .. } = self;
        let mut gradients: Vec<_> = optimisers.iter().map(|_| Vec::new()).collect();
        for lane in lanes {
            for (gradients, strip) in gradients.iter_mut().zip(&mut lane.gradient.strips) {
                gradients.push(&mut **strip);
            }
        }
        let strips = (optimisers, &mut model.strips, gradients).into_par_iter();
        pool.install(|| {
            strips.for_each(|(optimiser, weights, mut gradients)| {
                with_cpu!(*path, cpu => {
                    optimiser.step(cpu, &mut gradients, step);
                    optimiser.export(cpu, weights);
                });
            });
        });
    }

    fn learning_rate(&self) -> f32 {
        let planned =
            self.recipe.epochs as f32 * self.dataset.training.len().div_ceil(BATCH) as f32;
        let done = self.steps as f32;
        let cosine = (1.0 + (PI * (done / planned).min(1.0)).cos()) / 2.0;
        let warmth = ((done + 1.0) / WARM_UP_STEPS.min(planned / 10.0)).min(1.0);
        self.recipe.learning_rate * warmth * (FINAL_RATE_SHARE + (1.0 - FINAL_RATE_SHARE) * cosine)
    }

    fn export(&mut self) {
        for (optimiser, weights) in self.optimisers.iter_mut().zip(&mut self.model.strips) {
            with_cpu!(self.path, cpu => optimiser.export(cpu, weights));
        }
    }

    fn evaluate_held_out(&self) -> Vec<f32> {
        let (model, path, groups) =
            (&self.model, self.path, self.dataset.validation.par_chunks(GROUP));
        let evaluate = |scratch: &mut Scratch, group| with_cpu!(path, cpu => model.evaluate(cpu, group, scratch));
        self.pool.install(|| groups.map_init(Scratch::default, evaluate).flatten_iter().collect())
    }
}

fn ensure_share(name: &'static str, share: f32) -> Result<(), TrainError> {
    if (0.0..=1.0).contains(&share) { Ok(()) } else { Err(TrainError::Range(name)) }
}
