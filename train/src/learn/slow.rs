//! The second stage of refining: a few slower games mend what the pool's fast ones misjudge.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use plyometer_engine::nnue::Network;
use plyometer_files::Shard;

use super::history::History;
use super::{LearnError, Phase, Plan, Settings, Watch};
use crate::data::{self, Job};
use crate::trainer::{Dataset, Recipe, Target, TrainError, Trainer};

/// The file in the folder, which every round learns again.
pub const NAME: &str = "round-slow.games";
pub const NODES: u64 = 500;
/// What the network counts for against these games. They so weigh over twice as much as fast ones.
const WORTH: u64 = 150_000_000;
const LOOKAHEAD: f32 = 0.8;

/// Lets `network` play until the file has `wanted` positions, and returns how many it has.
pub fn play(
    folder: &Path,
    settings: &Settings,
    history: &mut History,
    network: &Arc<Network>,
    wanted: u64,
    watch: &mut Watch,
) -> Result<u64, LearnError> {
    // The rounds' seeds differ from the folder's own.
    let (path, own) = (
        folder.join(NAME),
        data::Settings { nodes: NODES, seed: history.seed, shard: Shard::WHOLE },
    );
    if data::read_settings(&path).is_ok_and(|found| found != own) {
        return Err(LearnError::Stray(path));
    }
    let (threads, enough) = (settings.threads, AtomicBool::new(false));
    let job = Job { settings: own, games: u64::MAX, threads, network: Arc::clone(network) };
    let tally = data::generate(&path, job, &enough, |tally| {
        (watch.progress)(Phase::Generating, tally.positions.min(wanted), wanted);
        history.tick();
        enough.store(tally.positions >= wanted || watch.is_over(), Relaxed);
    })?;
    Ok(tally.positions)
}

/// Refines `network` on the slower games, if the plan has enough of them. It is too short to need a
/// checkpoint, and gives nothing if the run is stopped.
pub fn mend(
    folder: &Path,
    settings: &Settings,
    plan: &Plan,
    network: Network,
    watch: &mut Watch,
) -> Result<Option<Network>, LearnError> {
    let (path, target) = (folder.join(NAME), Target { lookahead: LOOKAHEAD, ..plan.target });
    if plan.slow_positions == 0 || !path.exists() {
        return Ok(Some(network));
    }
    let dataset = match Dataset::load(&[path], target) {
        Err(TrainError::TooFewGames) => return Ok(Some(network)),
        dataset => dataset?,
    };
    let recipe = Recipe { epochs: 1, ..plan.recipe };
    let mut trainer = Trainer::new(&dataset, recipe, settings.threads)?;
    trainer.refine(&network, WORTH)?;
    let positions = dataset.training_positions() as u64;
    let report = |done| (watch.progress)(Phase::Training, done as u64, positions);
    let epoch = trainer.train_epoch(None, watch.stop, report)?;
    Ok(epoch.map(|_| trainer.network(network.wdl_model())))
}
