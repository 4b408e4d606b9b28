//! Runs a job's batches on threads.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;
use plyometer_movegen::cpu;

use super::job::{Counts, Job, Sums};
use super::keys::Keys;
use super::plan::Plan;
use super::state::Ledger;
use super::walk::{Cache, Count, Measure, Table, Walker};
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

        let ledger = Mutex::new(ledger);
        let record = |batch, sums| {
            let mut ledger = ledger.lock();
            ledger.record(batch, sums)?;
            report(&ledger)
        };
        let size = plan.estimated_work() * pending.len() as f64 / plan.batches() as f64;
        let work = Work { pending: &pending, size, settings, stop, record: &record };
        match self.stats {
            true => work.run(|batch, walker| plan.count_stats(batch, walker))?,
            false => work.run(|batch, walker| plan.count_leaves(batch, walker))?,
        }
        ledger.into_inner().into_counts(self)
    }
}

/// The batches that are left to count.
struct Work<'a> {
    pending: &'a [usize],
    /// As [`Plan::estimated_work`].
    size: f64,
    settings: &'a Settings,
    stop: &'a AtomicBool,
    record: &'a (dyn Fn(usize, Sums) -> Result<(), Error> + Sync),
}

impl Work<'_> {
    fn run<M: Measure>(
        &self,
        count: impl Fn(usize, &mut Walker<M>) -> Result<Sums, Error> + Sync,
    ) -> Result<(), Error> {
        let (cache, next) = (self.make_cache()?, AtomicUsize::new(0));
        let count_batches = || {
            let (measure, cache) = (M::new(cpu::Path::best()), cache.as_ref());
            let mut walker = Walker { measure, cache, stop: self.stop };
            while let Some(&batch) = self.pending.get(next.fetch_add(1, Ordering::Relaxed)) {
                let outcome = count(batch, &mut walker).and_then(|sums| (self.record)(batch, sums));
                // The other threads then find no more work.
                outcome.inspect_err(|_| next.store(self.pending.len(), Ordering::Relaxed))?;
            }
            Ok(())
        };
        match self.settings.threads.get().min(self.pending.len()) {
            threads @ 2.. if self.size >= SMALL_WORK => {
                super::thread_pool(threads)?.broadcast(|_| count_batches()).into_iter().collect()
            }
            _ => count_batches(),
        }
    }

    /// A table no larger than the work can use, since fresh memory is slow.
    fn make_cache<C: Count>(&self) -> Result<Option<Cache<C>>, Error> {
        let Settings { hash_megabytes, seed, .. } = *self.settings;
        if self.size < SMALL_WORK || hash_megabytes == 0 {
            return Ok(None);
        }
        let useful =
            (self.size * C::Table::ENTRY_BYTES as f64 / f64::from(1 << 20)).ceil() as usize;
        Ok(Some(Cache { keys: Keys::new(seed), table: C::Table::new(hash_megabytes.min(useful))? }))
    }
}
