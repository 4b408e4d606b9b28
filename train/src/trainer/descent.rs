//! Gradient descent: epochs, batches and the learning rate.

use std::f32::consts::PI;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use plyometer_engine::nnue::{Network, WdlModel};
use plyometer_movegen::cpu::Path;
use plyometer_movegen::with_cpu;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::checkpoint::Progress;
use super::curvature::Curvature;
use super::model::{Model, Rounding, Strip, strips_of, zero_strips};
use super::optimiser::{Optimiser, Step};
use super::pass::{GROUP, Pass};
use super::refinement::{Refinement, dither};
use super::sample::Sample;
use super::{Dataset, Epoch, Recipe, TrainError, ensure_share, reserve};

const BATCH: usize = 8192;
/// With this many positions there are steps to spare, and batches are twice as large.
const MANY_POSITIONS: usize = 1 << 24;
/// A thread with fewer samples of a batch would cost more than it saves.
const SMALLEST_SHARE: usize = 256;
const WARM_UP_STEPS: f32 = 50.0;
/// The learning rate falls along a cosine to this share of its peak.
const FINAL_RATE_SHARE: f32 = 0.01;
/// From this share of the run on, the rest of the network adapts to its rounded output weights.
const ROUNDED_FROM: f32 = 0.5;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);
/// For each strip: the optimiser with a checkpoint's copies of it, and each thread's share.
const STRIP_BYTES: usize = 36 << 20;
const LANE_BYTES: usize = 5 << 20;

/// One thread's share of a batch.
struct Lane {
    gradient: Vec<Box<Strip>>,
    pass: Pass,
}

/// A network being trained. The same games, recipe and number of threads give the same network.
pub struct Trainer<'a> {
    pub(super) dataset: &'a Dataset,
    pub(super) recipe: Recipe,
    pub(super) start_checksum: Option<u32>,
    /// One for each strip of the model.
    pub(super) optimisers: Vec<Optimiser>,
    /// Takes the steps in place of AdamW.
    pub(super) refinement: Option<Refinement>,
    pub(super) progress: Progress,
    /// The dataset's, in one epoch.
    positions: usize,
    window: Vec<Sample>,
    model: Model,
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
        let positions = dataset.training_positions();
        let threads = threads.get().min(Self::batch_size(positions) / SMALLEST_SHARE);
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(TrainError::ThreadPool)?;
        let mut window = reserve(
            dataset.window_capacity() * size_of::<Sample>()
                + width.blocks() * (STRIP_BYTES + threads * LANE_BYTES),
        )?;
        window.shrink_to(dataset.window_capacity());
        let mut trainer = Self {
            dataset,
            recipe,
            start_checksum: None,
            optimisers: (0..width.blocks()).map(|_| Optimiser::random(&mut random)).collect(),
            refinement: None,
            progress: Progress::default(),
            positions,
            window,
            model: Model::zero(width),
            lanes: (0..threads)
                .map(|_| Lane { gradient: zero_strips(width), pass: Pass::default() })
                .collect(),
            pool,
            path: Path::best(),
        };
        trainer.export();
        Ok(trainer)
    }

    pub(crate) fn batch_size(positions: usize) -> usize {
        if positions < MANY_POSITIONS { BATCH } else { 2 * BATCH }
    }

    /// Replaces the random weights with those of `network`. Neurons that it lacks, or that have
    /// died, start afresh without changing its output.
    pub fn start_from(&mut self, network: &Network) -> Result<(), TrainError> {
        if network.width() > self.recipe.width {
            return Err(TrainError::Narrower(network.width()));
        }
        let (parameters, mut random) =
            (network.parameters(), Random::seed_from_u64(self.recipe.seed));
        let strips = strips_of(&parameters).into_iter().chain(zero_strips(self.recipe.width));
        for (optimiser, strip) in self.optimisers.iter_mut().zip(strips) {
            *optimiser = Optimiser::reviving(&strip, &mut random);
        }
        let bytes: Vec<_> =
            parameters.rows.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        self.start_checksum = Some(crc32fast::hash(&bytes));
        self.export();
        Ok(())
    }

    /// Starts from `network` as if it had learned from `worth` positions, and weighs the new ones
    /// against those by K-FAC. The output weights stay, and the recipe's rate and decay are unused.
    pub fn refine(&mut self, network: &Network, worth: u64) -> Result<(), TrainError> {
        if network.width() != self.recipe.width {
            return Err(TrainError::OtherWidth(network.width()));
        }
        self.start_from(network)?;
        let mut random = Random::seed_from_u64(self.recipe.seed);
        for (optimiser, mut strip) in
            self.optimisers.iter_mut().zip(strips_of(&network.parameters()))
        {
            dither(&mut strip, &mut random);
            *optimiser = Optimiser::standing_for(&strip);
        }
        self.export();
        let Self { dataset, window, model, pool, recipe, .. } = self;
        pool.install(|| dataset.fill(&dataset.windows(recipe.seed)[0], window))?;
        let curvature = pool.install(|| Curvature::measure(model, window))?;
        self.refinement = Some(Refinement::new(worth, self.positions, curvature));
        Ok(())
    }

    /// The epochs so far.
    pub fn epochs(&self) -> &[Epoch] {
        &self.progress.epochs
    }

    /// The positions done of an epoch that was cut short.
    pub fn epoch_positions(&self) -> usize {
        self.progress.positions
    }

    /// Makes or finishes one pass over the data, telling `progress` the positions done. If `stop`
    /// cuts it short it gives nothing, and the next call goes on from there. A `checkpoint` is
    /// saved every half minute, and before returning.
    pub fn train_epoch(
        &mut self,
        checkpoint: Option<&std::path::Path>,
        stop: &AtomicBool,
        mut progress: impl FnMut(usize),
    ) -> Result<Option<Epoch>, TrainError> {
        let save = |trainer: &Self| checkpoint.map_or(Ok(()), |path| trainer.save(path));
        let (seed, mut saved) =
            (self.recipe.seed ^ (self.epochs().len() as u64 + 1) << 32, Instant::now());
        for window in self.dataset.windows(seed) {
            if window.positions.end <= self.progress.positions {
                continue;
            }
            self.pool.install(|| self.dataset.fill(&window, &mut self.window))?;
            while self.progress.positions < window.positions.end {
                if stop.load(Ordering::Relaxed) {
                    return Ok(save(self).map(|()| None)?);
                }
                self.learn(self.progress.positions - window.positions.start);
                progress(self.progress.positions);
                if saved.elapsed() >= CHECKPOINT_INTERVAL {
                    save(self)?;
                    saved = Instant::now();
                }
            }
        }
        let training_loss = self.progress.loss / self.positions as f64;
        let epoch = Epoch {
            training_loss,
            validation_loss: self.validation_loss(&self.network(WdlModel::default())),
        };
        self.progress.epochs.push(epoch);
        (self.progress.positions, self.progress.loss) = (0, 0.0);
        save(self)?;
        Ok(Some(epoch))
    }

    /// The quantised network, carrying a `wdl` model such as that of [`fit_wdl`](super::fit_wdl).
    pub fn network(&self, wdl: WdlModel) -> Network {
        Network::quantise(&self.model.parameters(), wdl)
    }

    /// The mean loss of any network on the held-out games.
    pub fn validation_loss(&self, network: &Network) -> f64 {
        let (model, path) = (Model::of(&network.parameters(), Rounding::Everything), self.path);
        let loss = |pass: &mut Pass, group| with_cpu!(path, cpu => pass.loss(cpu, &model, group));
        let groups = self.dataset.validation.par_chunks(GROUP);
        let losses: Vec<_> = self.pool.install(|| groups.map_init(Pass::default, loss).collect());
        losses.iter().sum::<f64>() / self.dataset.validation.len() as f64
    }

    /// Takes one step, on the batch at `start` in the window.
    fn learn(&mut self, start: usize) {
        let Self { window, model, lanes, pool, path, refinement, .. } = self;
        let size =
            refinement.as_ref().map_or(Self::batch_size(self.positions), Refinement::batch_size);
        let batch = &window[start..window.len().min(start + size)];
        let shares = batch.par_chunks(batch.len().div_ceil(lanes.len()));
        let work = |(share, Lane { gradient, pass }): (&[Sample], &mut Lane)| -> f64 {
            let learn = |group| with_cpu!(*path, cpu => pass.learn(cpu, model, group, gradient));
            share.chunks(GROUP).map(learn).sum()
        };
        let losses: Vec<_> = pool.install(|| shares.zip(lanes.par_iter_mut()).map(work).collect());
        self.progress.loss += losses.iter().sum::<f64>();
        self.progress.positions += batch.len();
        self.progress.steps += 1;
        self.take_step();
    }

    fn take_step(&mut self) {
        let step = Step::new(self.progress.steps, self.learning_rate(), self.recipe.weight_decay);
        let (rounding, pace) = (self.rounding(), 2.0 * self.cooling() / self.recipe.epochs as f32);
        let Self { optimisers, model, lanes, pool, path, refinement, .. } = self;
        let mut gradients: Vec<_> = optimisers.iter().map(|_| Vec::new()).collect();
        for lane in lanes {
            for (gradients, strip) in gradients.iter_mut().zip(&mut lane.gradient) {
                gradients.push(&mut **strip);
            }
        }
        if let Some(refinement) = refinement {
            pool.install(|| refinement.step(optimisers, gradients, pace));
            return self.export();
        }
        let strips = (optimisers, &mut model.strips, gradients).into_par_iter();
        pool.install(|| {
            strips.for_each(|(optimiser, weights, mut gradients)| {
                with_cpu!(*path, cpu => {
                    optimiser.step(cpu, &mut gradients, step, rounding);
                    optimiser.export(cpu, weights, rounding);
                });
            });
        });
    }

    fn share_done(&self) -> f32 {
        let done =
            self.epochs().len() as f64 + self.progress.positions as f64 / self.positions as f64;
        (done / f64::from(self.recipe.epochs)).min(1.0) as f32
    }

    /// The share of its peak that a step now has, which is a half on average.
    fn cooling(&self) -> f32 {
        let cosine = (1.0 + (PI * self.share_done()).cos()) / 2.0;
        FINAL_RATE_SHARE + (1.0 - FINAL_RATE_SHARE) * cosine
    }

    fn learning_rate(&self) -> f32 {
        let warmth =
            (self.progress.steps as f32 / WARM_UP_STEPS).max(10.0 * self.share_done()).min(1.0);
        self.recipe.learning_rate * warmth * self.cooling()
    }

    fn rounding(&self) -> Rounding {
        if self.share_done() < ROUNDED_FROM { Rounding::Accumulators } else { Rounding::Everything }
    }

    pub(super) fn export(&mut self) {
        let rounding = self.rounding();
        for (optimiser, weights) in self.optimisers.iter_mut().zip(&mut self.model.strips) {
            with_cpu!(self.path, cpu => optimiser.export(cpu, weights, rounding));
        }
    }
}

#[cfg(test)]
mod tests {
    use plyometer_engine::nnue::Width;
    use plyometer_files::Shard;

    use super::super::Target;
    use super::super::repeats::Endings;
    use super::super::sample::visit_samples;
    use super::*;
    use crate::data::{self, Job, Settings};

    #[test]
    fn windows_hold_each_position_once_and_a_run_resumes_exactly_after_any_batch() {
        let (folder, never) = (tempfile::tempdir().unwrap(), AtomicBool::new(false));
        let games = [1, 2, 3].map(|seed| {
            let (path, settings) = (
                folder.path().join(format!("{seed}.games")),
                Settings { nodes: 1, seed, shard: Shard::WHOLE },
            );
            let job = Job {
                settings,
                games: 300,
                threads: NonZeroUsize::MIN,
                network: Network::built_in(),
            };
            data::generate(&path, job, &never, |_| {}).map(|_| path).unwrap()
        });
        let with_repeats = [0, 1, 0, 2].map(|file| games[file].clone());
        let mut dataset = Dataset::load(&with_repeats, Target::default()).unwrap();
        dataset.window_positions = 10_000;

        let (mut stored, mut seen, mut samples) =
            (Vec::new(), dataset.validation.clone(), Vec::new());
        let mut endings = Endings::default();
        for path in &games {
            let games = data::read_games(path).unwrap().map(Result::unwrap);
            for game in games.filter(|game| !endings.is_repeat(game)) {
                visit_samples(path, &game, dataset.target, |sample| stored.push(sample)).unwrap();
            }
        }
        assert!(dataset.windows(1).len() > 1);
        for window in dataset.windows(1) {
            dataset.fill(&window, &mut samples).unwrap();
            assert!(samples.len() <= dataset.window_capacity());
            seen.extend(&samples);
        }
        for samples in [&mut stored, &mut seen] {
            samples.sort_by_cached_key(|sample| {
                (sample.target.to_bits(), sample.trust, sample.features())
            });
        }
        assert!(stored == seen);

        let recipe = Recipe { width: Width::new(64).unwrap(), epochs: 2, ..Recipe::default() };
        let start = || Trainer::new(&dataset, recipe, NonZeroUsize::MIN).unwrap();
        let (mut whole, state) = (start(), folder.path().join("state"));
        for _ in 0..2 {
            whole.train_epoch(None, &never, |_| {}).unwrap();
        }
        let mut broken = start();
        while broken.epochs().len() < 2 {
            let stop = AtomicBool::new(false);
            broken
                .train_epoch(Some(&state), &stop, |_| stop.store(true, Ordering::Relaxed))
                .unwrap();
            broken = start();
            broken.resume(&state).unwrap();
        }
        assert_eq!(broken.epochs(), whole.epochs());
        assert!(broken.network(WdlModel::default()) == whole.network(WdlModel::default()));
    }
}
