//! Plays a run's missing games on several threads, and appends each as it ends.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use plyometer_engine::network::Network;
use plyometer_engine::{ResourceError, STACK_BYTES, Searcher};

use super::file::{Settings, Store, Tally};
use super::selfplay::play_game;

/// The table is cleared for every game, and should stay in the processor's cache.
const NODES_PER_TABLE_MEGABYTE: u64 = 4000;
const LARGEST_TABLE_MEGABYTES: u64 = 64;

/// Games to generate.
#[derive(Clone, Debug)]
pub struct Job {
    /// What decides the games.
    pub settings: Settings,
    /// The games of the whole run, over all shards.
    pub games: u64,
    /// The games to play at once, which does not change them.
    pub threads: NonZeroUsize,
    /// The network that plays. A file may hold the games of several.
    pub network: Arc<Network>,
}

/// Why generation failed. Finished games are in the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// The file cannot be used.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// There is no memory for a search.
    #[error(transparent)]
    Search(#[from] ResourceError),
    /// A thread could not be started.
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}

/// Adds the job's missing games to the file at `path`, until they are done or `stop` is raised.
/// Tells `progress` and returns what the file holds.
pub fn generate(
    path: &Path,
    job: Job,
    stop: &AtomicBool,
    mut progress: impl FnMut(Tally),
) -> Result<Tally, GenerateError> {
    let Settings { nodes, seed, shard } = job.settings;
    let mut store = Store::open(path, job.settings)?;
    let (done, next) = (&store.numbers.clone(), &AtomicU64::new(0));
    progress(store.tally);
    thread::scope(|scope| {
        let (sender, finished) = crossbeam_channel::bounded(job.threads.get());
        for _ in 0..job.threads.get() {
            let megabytes = (nodes / NODES_PER_TABLE_MEGABYTE).clamp(1, LARGEST_TABLE_MEGABYTES);
            let (mut searcher, sender) = (Searcher::new(megabytes as usize)?, sender.clone());
            searcher.set_network(Arc::clone(&job.network));
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                let _ = numbers
                    .take_while(|&number| number < job.games && !stop.load(Relaxed))
                    .filter(|number| shard.owns(*number) && !done.contains(number))
                    .try_for_each(|number| {
                        sender.send(play_game(&mut searcher, nodes, seed, number))
                    });
            })?;
        }
        drop(sender);
        for game in finished {
            store.add(&game)?;
            progress(store.tally);
        }
        Ok::<_, GenerateError>(())
    })?;
    Ok(store.close()?)
}
