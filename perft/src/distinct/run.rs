//! Sizes the passes, and makes them one after another.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use rayon::ThreadPool;

use super::pass::Gathering;
use super::set::{Entry, Set};
use super::span::Span;
use super::state::{Header, Ledger, Pass};
use super::store::{Chunk, Store};
use super::{Counts, Job, Progress};
use crate::exact::{Error, Settings, thread_pool};

/// A ply may outgrow the last by this many times as much as that outgrew the one before.
const GROWTH_MARGIN: f64 = 1.1;

impl Job {
    /// Counts, calling `report` often. The set takes at most the `settings`' memory, and 1 MB if
    /// that is 0. All plies but the last wait on the disk, at 40 bytes a board.
    ///
    /// With a `state` file, they are kept beside it, and finished passes are not made again.
    /// Raising `stop` ends the work within moments.
    pub fn run(
        &self,
        settings: &Settings,
        state: Option<&Path>,
        stop: &AtomicBool,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<Counts, Error> {
        let header = Header::of(self);
        let mut run = Run {
            job: self,
            ledger: Ledger::open(&header, state)?,
            store: Store::new(&header, state)?,
            threads: thread_pool(settings.threads.get())?,
            most_megabytes: settings.hash_megabytes.max(1),
            stop,
            report,
        };
        loop {
            run.forget_spent_ply()?;
            match run.ledger.next() {
                Some((ply, left)) => run.make_pass(ply, left)?,
                None => return Ok(run.ledger.counts()),
            }
        }
    }
}

struct Run<'a> {
    job: &'a Job,
    ledger: Ledger<'a>,
    store: Store<'a>,
    threads: ThreadPool,
    most_megabytes: usize,
    stop: &'a AtomicBool,
    report: &'a (dyn Fn(Progress) + Sync),
}

impl Run<'_> {
    /// Counts as much of what is `left` of a `ply` as the memory holds.
    fn make_pass(&mut self, ply: u32, left: Span) -> Result<(), Error> {
        let mut expected = self.expected_boards(ply, left).max(1.0);
        let (span, set) = loop {
            let room = self.most_megabytes as f64 * Set::BOARDS_PER_MEGABYTE;
            let span = left.first_part(left.width() as f64 * room / expected);
            // Fresh memory is slow, but a second try is slower.
            let useful = (1.5 * expected / Set::BOARDS_PER_MEGABYTE).ceil() as usize;
            let set = Set::new(self.most_megabytes.min(useful))?;
            if self.gather(ply, span, &set)? {
                break (span, set);
            }
            expected = 2.0 * expected.max(set.len() as f64 * left.share() / span.share());
        };
        if ply < self.job.depth.plies() {
            self.store.write((ply, self.ledger.passes(ply).len()), set.entries())?;
        }
        let add =
            |sum: u128, Entry { paths, .. }| (paths < u64::MAX).then(|| sum + u128::from(paths));
        let paths = set.entries().try_fold(0, add);
        Ok(self.ledger.record(Pass { end: span.end, boards: set.len(), paths })?)
    }

    fn expected_boards(&self, ply: u32, left: Span) -> f64 {
        let (boards, done) =
            (|ply| self.ledger.boards(ply) as f64, self.ledger.share_before(left.start));
        if done > 0.0 {
            return boards(ply) * (1.0 - done) / done;
        }
        let growth = boards(ply - 1) / boards(ply.saturating_sub(2)).max(1.0);
        boards(ply - 1) * growth * GROWTH_MARGIN * left.share()
    }

    fn gather(&self, ply: u32, span: Span, set: &Set) -> Result<bool, Error> {
        let root = &self.job.board;
        let turn = if ply % 2 == 1 { root.turn() } else { !root.turn() };
        let gathering = Gathering { turn, span, set, stop: self.stop };
        if ply == 1 {
            let root = Chunk::of([Entry { board: root.pack(), paths: 1 }].into_iter());
            return gathering.run(&self.threads, [Ok(root)].into_iter());
        }
        let [before, after] = [span.start, span.end].map(|place| self.ledger.share_before(place));
        let (all, mut read) = (self.ledger.boards(ply - 1) as f64, 0);
        let parents = self.store.read(ply - 1, self.ledger.passes(ply - 1)).inspect(|chunk| {
            (self.report)(Progress { ply, share: before + (after - before) * read as f64 / all });
            read += chunk.as_ref().map_or(0, Chunk::len);
        });
        gathering.run(&self.threads, parents)
    }

    /// Deletes the boards whose children have all been found.
    fn forget_spent_ply(&self) -> Result<(), Error> {
        let in_hand = self.ledger.next().map_or(self.job.depth.plies() + 1, |(ply, _)| ply);
        if let Some(ply @ 1..) = in_hand.checked_sub(2) {
            (0..self.ledger.passes(ply).len())
                .try_for_each(|index| self.store.remove(ply, index))?;
        }
        Ok(())
    }
}
