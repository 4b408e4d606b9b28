//! Runs a job's batches on threads.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::job::{Counts, Job};
use super::keys::Keys;
use super::plan::Plan;
use super::state::Ledger;
use super::stats_table::StatsTable;
use super::table::PerftTable;
use super::walk::{Cache, Walker};
use super::{Error, Settings};

/// Below this [`Plan::estimated_work`], threads and a table cost more than they save.
const SMALL_WORK: f64 = 5_000.0;

/// How far a [`Job`] has come, earlier runs included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The batches that are done.
    pub finished: usize,
    /// All the batches of this shard.
    pub batches: usize,
    /// The leaves so far.
    pub nodes: u128,
}

impl Job {
    /// Counts, calling `report` at the start and after each batch.
    ///
    /// Finished batches go to the `state` file, if one is given, and those already there are not
    /// counted again. Raising `stop` ends the work within milliseconds.
    pub fn run(
        &self,
        settings: &Settings,
        state: Option<&Path>,
        stop: &AtomicBool,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<Counts, Error> {
        let mut ledger = Ledger::new(self);
        let plan = Plan::new(self, stop)?;
        if let Some(path) = state {
            ledger.keep_in(path, self, settings.seed, plan.batches())?;
        }
        let owned = (0..plan.batches()).filter(|&batch| self.shard.owns(batch as u64));
        let pending: Vec<_> = owned.filter(|batch| !ledger.finished.contains(batch)).collect();
        let batches = pending.len() + ledger.finished.len();
        let report = |ledger: &Ledger| {
            let (finished, nodes) = (ledger.finished.len(), ledger.sums.total()?);
            report(Progress { finished, batches, nodes });
            Ok(())
        };
        report(&ledger)?;

        let work = plan.estimated_work() * pending.len() as f64 / plan.batches() as f64;
        let cache = self.make_cache(settings, work)?;
        let (ledger, next) = (Mutex::new(ledger), AtomicUsize::new(0));
        let count_batches = || {
            let mut walker = Walker::new(&cache, stop);
            while let Some(&batch) = pending.get(next.fetch_add(1, Ordering::Relaxed)) {
                let outcome = plan.count_batch(batch, &mut walker).and_then(|sums| {
                    let mut ledger = ledger.lock();
                    ledger.record(batch, sums)?;
                    report(&ledger)
                });
                // The other threads then find no more work.
                outcome.inspect_err(|_| next.store(pending.len(), Ordering::Relaxed))?;
            }
            Ok(())
        };
        let threads = if work < SMALL_WORK { 1 } else { settings.threads.get().min(pending.len()) };
        on_threads(threads, count_batches)?;
        ledger.into_inner().into_counts(self)
    }

    /// A table no larger than the `work` can use, since fresh memory is slow.
    fn make_cache(&self, settings: &Settings, work: f64) -> Result<Cache, Error> {
        if work < SMALL_WORK || settings.hash_megabytes == 0 {
            return Ok(Cache::None);
        }
        let entry_bytes =
            if self.stats { StatsTable::ENTRY_BYTES } else { PerftTable::ENTRY_BYTES };
        let useful = (work * entry_bytes as f64 / f64::from(1 << 20)).ceil() as usize;
        let (keys, megabytes) = (Keys::new(settings.seed), settings.hash_megabytes.min(useful));
        Ok(match self.stats {
            true => Cache::Stats(keys, StatsTable::new(megabytes)?),
            false => Cache::Leaves(keys, PerftTable::new(megabytes)?),
        })
    }
}

fn on_threads(threads: usize, work: impl Fn() -> Result<(), Error> + Sync) -> Result<(), Error> {
    if threads <= 1 {
        return work();
    }
    super::thread_pool(threads)?.broadcast(|_| work()).into_iter().collect()
}
