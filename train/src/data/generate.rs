//! Plays a run's missing games on several threads, and appends each as it ends.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{iter, thread};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use plyometer_engine::nnue::Network;
use plyometer_engine::{ResourceError, STACK_BYTES, Searcher, Signals};

use super::file::{Settings, Store, Tally};
use super::record::GameRecord;
use super::selfplay::play_game;

/// The table is cleared for every game, and should stay in the processor's cache.
const NODES_PER_TABLE_MEGABYTE: u64 = 4000;
const LARGEST_TABLE_MEGABYTES: u64 = 64;
const STOP_POLL: Duration = Duration::from_millis(50);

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
/// The games in progress are then dropped. Tells `progress` and returns what the file holds.
pub fn generate(
    path: &Path,
    job: Job,
    stop: &AtomicBool,
    mut progress: impl FnMut(Tally),
) -> Result<Tally, GenerateError> {
    let Settings { nodes, seed, shard } = job.settings;
    let mut store = Store::open(path, job.settings)?;
    progress(store.tally);
    let done = store.numbers.clone();
    let missing = (0..job.games).filter(|number| shard.owns(*number) && !done.contains(number));
    let threads = missing.clone().take(job.threads.get()).count();
    let (missing, abandon) = (Mutex::new(missing), Signals::default());
    let play = |mut searcher: Searcher, sender: Sender<GameRecord>| {
        let next = || missing.lock().ok()?.next();
        while let Some(number) = next() {
            let game = play_game(&mut searcher, &abandon, nodes, seed, number);
            if sender.send(game).is_err() {
                return;
            }
        }
    };
    thread::scope(|scope| {
        let (sender, finished) = crossbeam_channel::bounded(threads);
        let start = |sender| {
            let megabytes = (nodes / NODES_PER_TABLE_MEGABYTE).clamp(1, LARGEST_TABLE_MEGABYTES);
            let mut searcher = Searcher::new(megabytes as usize)?;
            searcher.set_network(Arc::clone(&job.network));
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || play(searcher, sender))?;
            Ok::<_, GenerateError>(())
        };
        let outcome = iter::repeat_n(sender, threads)
            .try_for_each(start)
            .and_then(|()| Ok(collect(&finished, &mut store, stop, progress)?));
        // This spoils the games in progress, but nothing more is stored.
        abandon.stop();
        outcome
    })?;
    Ok(store.close()?)
}

/// Stores games as they come, until no more will or `stop` is raised.
fn collect(
    finished: &Receiver<GameRecord>,
    store: &mut Store,
    stop: &AtomicBool,
    mut progress: impl FnMut(Tally),
) -> Result<(), plyometer_files::Error> {
    while !stop.load(Relaxed) {
        match finished.recv_timeout(STOP_POLL) {
            Ok(game) => {
                store.add(&game)?;
                progress(store.tally);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}
