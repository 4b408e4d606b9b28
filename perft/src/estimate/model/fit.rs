//! Fits the model to one root, by temporal differences.
//!
//! Each step of a walk is an example: the prediction for a move should equal the sum of those for
//! the replies, corrected by how the rest of the walk went. Walks are resampled as a run's are, so
//! they come to visit the boards that have the most leaves below them.

use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::cpu::Path;
use plyometer_movegen::with_cpu;
use rayon::prelude::*;

use super::Model;
use super::learner::Learner;
use super::scout::Scout;
use crate::estimate::Job;
use crate::estimate::random::Seed;

/// Scouts' walks and learning take turns at least this often, if there are walks enough.
const LESSONS: u64 = 128;
/// The walks of a scout, and the most scouts that go out at once.
const SCOUT_WALKS: (u64, u64) = (32, 192);
const MOST_SCOUTS: u64 = 8;
/// An example costs less to learn from than to find, so it is used this often.
const EPOCHS: u32 = 2;

impl Model {
    /// A model of the `job`'s tree but for its last `tail` plies, fitted to as many `walks`. Adds
    /// the move generations to `nodes`. Returns nothing if it is stopped.
    pub fn fit(
        job: &Job,
        tail: u32,
        walks: u64,
        seed: Seed,
        nodes: &mut u64,
        stop: &AtomicBool,
    ) -> Option<Self> {
        let (depth, mut stream) = (job.depth.plies(), seed.stream());
        let mut learner = Learner::new(&job.board, depth, &mut stream);
        let each = (walks / LESSONS).clamp(SCOUT_WALKS.0, SCOUT_WALKS.1);
        let scouts = (walks / LESSONS / each).clamp(1, MOST_SCOUTS);
        let lessons = walks / (each * scouts);
        for lesson in 0..lessons {
            if stop.load(Ordering::Relaxed) {
                return None;
            }
            let model = with_cpu!(Path::best(), cpu => learner.model(cpu));
            let explore = |index| {
                let scout = Scout::new(&model, seed.branch(1 + lesson * scouts + index).stream());
                scout.explore(&job.board, depth, tail, each as u16)
            };
            let found: Vec<_> = (0..scouts).into_par_iter().map(explore).collect();
            *nodes += found.iter().map(|(_, nodes)| nodes).sum::<u64>();
            let mut examples = Vec::from_iter(found.into_iter().flat_map(|(examples, _)| examples));
            for _ in 0..EPOCHS {
                stream.shuffle(&mut examples);
                let pace = 1.0 - lesson as f32 / lessons as f32;
                with_cpu!(Path::best(), cpu => learner.learn(cpu, &examples, pace));
            }
        }
        Some(with_cpu!(Path::best(), cpu => learner.model(cpu)))
    }
}
