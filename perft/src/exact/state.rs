//! State files: a journal of finished batches, which resumes a count and merges with other shards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use plyometer_files::{Error as FileError, Format, Journal, Records, Shard, ensure_all_shards};
use plyometer_movegen::{Position, Variant};
use serde::{Deserialize, Serialize};

use super::Error;
use super::job::{Counts, Job, Sums};
use crate::Depth;

const FORMAT: Format = Format { name: "perft", version: 1 };

#[derive(Serialize, Deserialize)]
struct Header {
    fen: String,
    chess960: bool,
    depth: Depth,
    stats: bool,
    shard: Shard,
    /// Resuming with other keys would pass for an independent check without being one.
    seed: u64,
    /// Of all shards together.
    batches: usize,
}

#[derive(Serialize, Deserialize)]
struct Record {
    batch: usize,
    /// Since the record before, or the start of the run.
    microseconds: u64,
    sums: Sums,
}

/// The finished batches of a job, kept in memory and, if asked, in a file.
pub(super) struct Ledger {
    pub(super) finished: BTreeSet<usize>,
    pub(super) sums: Sums,
    time: Duration,
    last_record: Instant,
    journal: Option<Journal>,
}

impl Ledger {
    pub(super) fn new(job: &Job) -> Self {
        Self {
            finished: BTreeSet::new(),
            sums: Sums::zero(job, job.first_moves().len()),
            time: Duration::ZERO,
            last_record: Instant::now(),
            journal: None,
        }
    }

    /// Takes over the batches in the state file at `path`, and adds later ones to it.
    pub(super) fn keep_in(
        &mut self,
        path: &Path,
        job: &Job,
        seed: u64,
        batches: usize,
    ) -> Result<(), Error> {
        let Job { board, variant, depth, stats, shard } = *job;
        let (fen, chess960) = (Position::from(board).fen(variant), variant == Variant::Chess960);
        let header = Header { fen, chess960, depth, stats, shard, seed, batches };
        let (journal, records) = Journal::open(path, FORMAT, &header)?;
        self.replay(path, &header, records)?;
        self.journal = Some(journal);
        Ok(())
    }

    pub(super) fn record(&mut self, batch: usize, sums: Sums) -> Result<(), Error> {
        let microseconds = self.last_record.elapsed().as_micros() as u64;
        self.last_record += Duration::from_micros(microseconds);
        let record = Record { batch, microseconds, sums };
        if let Some(journal) = &mut self.journal {
            journal.append_json(&record)?;
        }
        self.add(&record)
    }

    pub(super) fn into_counts(self, job: &Job) -> Result<Counts, Error> {
        if let Some(journal) = &self.journal {
            journal.sync()?;
        }
        self.sums.into_counts(job, self.time)
    }

    fn add(&mut self, record: &Record) -> Result<(), Error> {
        self.finished.insert(record.batch);
        self.time = self.time.saturating_add(Duration::from_micros(record.microseconds));
        self.sums.add(&record.sums)
    }

    fn replay(&mut self, path: &Path, header: &Header, records: Records) -> Result<(), Error> {
        for record in records.json() {
            let record: Record = record?;
            let batch = record.batch;
            let belongs = batch < header.batches && header.shard.owns(batch as u64);
            if !belongs || self.finished.contains(&batch) || !record.sums.has_shape_of(&self.sums) {
                return Err(FileError::damaged(path, format!("batch {batch} does not fit")).into());
            }
            self.add(&record)?;
        }
        Ok(())
    }
}

/// Adds up the state files of all shards of one count, and returns that count with its result.
pub fn merge(files: &[PathBuf]) -> Result<(Job, Counts), Error> {
    let read_header = |path: &PathBuf| Ok(Journal::read::<Header>(path, FORMAT)?.0);
    let headers = files.iter().map(read_header).collect::<Result<Vec<_>, Error>>()?;
    for (path, header) in files.iter().zip(&headers) {
        let (first, second) = (headers[0].describe_count(), header.describe_count());
        if first != second {
            let (first, second) = ((files[0].clone(), first), (path.clone(), second));
            return Err(Error::OtherCount { first, second });
        }
    }
    ensure_all_shards(files.iter().zip(&headers).map(|(path, header)| (&**path, header.shard)))?;

    let job = headers[0].whole_job(&files[0])?;
    let mut ledger = Ledger::new(&job);
    for (path, header) in files.iter().zip(&headers) {
        let before = ledger.finished.len();
        ledger.replay(path, header, Journal::read::<Header>(path, FORMAT)?.1)?;
        let (shard, finished) = (header.shard, ledger.finished.len() - before);
        let batches = shard.share_of(header.batches as u64) as usize;
        if finished < batches {
            return Err(Error::Unfinished { path: path.clone(), shard, finished, batches });
        }
    }
    let counts = ledger.into_counts(&job)?;
    Ok((job, counts))
}

impl Header {
    fn whole_job(&self, path: &Path) -> Result<Job, FileError> {
        let variant = if self.chess960 { Variant::Chess960 } else { Variant::Standard };
        let position =
            Position::from_fen(&self.fen, variant).map_err(|e| FileError::damaged(path, e))?;
        Ok(Job { variant, stats: self.stats, ..Job::new(*position.board(), self.depth) })
    }

    /// Everything that the shards of one count have in common.
    fn describe_count(&self) -> String {
        let Self { fen, depth, batches, .. } = self;
        let variant = if self.chess960 { " in Chess960" } else { "" };
        let stats = if self.stats { " with statistics" } else { "" };
        format!("depth {depth} of `{fen}`{variant}{stats}, in {batches} batches")
    }
}
