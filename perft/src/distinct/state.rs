//! State files: a journal of finished passes, which resumes a count and merges with other shards.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use plyometer_files::{
    Error as FileError, Format, Journal, Records, Shard, ensure_all_shards, ensure_same_settings,
};
use plyometer_movegen::{Position, Variant};
use serde::{Deserialize, Serialize};

use super::span::Span;
use super::{Counts, Job};
use crate::Depth;
use crate::exact::Error;

const FORMAT: Format = Format { name: "distinct", version: 1 };

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    fen: String,
    chess960: bool,
    depth: Depth,
    shard: Shard,
}

impl Header {
    pub fn of(&Job { board, variant, depth, shard }: &Job) -> Self {
        let (fen, chess960) = (Position::from(board).fen(variant), variant == Variant::Chess960);
        Self { fen, chess960, depth, shard }
    }

    /// The places to count in a `ply`.
    fn span(&self, ply: u32) -> Span {
        Span::of(if ply == self.depth.plies() { self.shard } else { Shard::WHOLE })
    }
}

/// What a pass found, from where the last one ended.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pass {
    pub end: u64,
    pub boards: u64,
    /// To all of them, unless one has too many.
    pub paths: Option<u128>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    pass: Pass,
    /// Since the record before, or the start of the run.
    microseconds: u64,
}

/// The finished passes of a job, kept in memory and, if asked, in a file.
pub struct Ledger<'a> {
    header: &'a Header,
    /// For each finished ply from the first, and then for the one in hand.
    plies: Vec<Vec<Pass>>,
    time: Duration,
    last_record: Instant,
    journal: Option<Journal>,
}

impl<'a> Ledger<'a> {
    pub fn open(header: &'a Header, state: Option<&Path>) -> Result<Self, FileError> {
        let (plies, last_record) = (vec![Vec::new()], Instant::now());
        let mut ledger = Self { header, plies, time: Duration::ZERO, last_record, journal: None };
        if let Some(path) = state {
            let (journal, records) = Journal::open(path, FORMAT, header)?;
            ledger.replay(path, records)?;
            ledger.journal = Some(journal);
        }
        Ok(ledger)
    }

    /// The ply in hand and what is left of it, unless the job is done.
    pub fn next(&self) -> Option<(u32, Span)> {
        let ply = self.plies.len() as u32;
        let whole = self.header.span(ply);
        let start = self.passes(ply).last().map_or(whole.start, |pass| pass.end);
        (ply <= self.header.depth.plies()).then_some((ply, Span { start, ..whole }))
    }

    /// The share of the ply in hand that comes before `place`.
    pub fn share_before(&self, place: u64) -> f64 {
        let whole = self.header.span(self.plies.len() as u32);
        (place - whole.start) as f64 / whole.width() as f64
    }

    pub fn passes(&self, ply: u32) -> &[Pass] {
        &self.plies[ply as usize - 1]
    }

    /// The boards that have been found in a `ply`. Ply 0 is the root.
    pub fn boards(&self, ply: u32) -> u64 {
        let add = |sum: u64, pass: &Pass| sum.saturating_add(pass.boards);
        if ply == 0 { 1 } else { self.passes(ply).iter().fold(0, add) }
    }

    pub fn record(&mut self, pass: Pass) -> Result<(), FileError> {
        let microseconds = self.last_record.elapsed().as_micros() as u64;
        self.last_record += Duration::from_micros(microseconds);
        let record = Record { pass, microseconds };
        if let Some(journal) = &mut self.journal {
            journal.append_json(&record)?;
            // The boards that this pass was made from may be deleted next.
            journal.sync()?;
        }
        self.add(&record);
        Ok(())
    }

    pub fn counts(&self) -> Counts {
        let depth = self.header.depth.plies();
        let add = |sum: u128, pass: &Pass| sum.checked_add(pass.paths?);
        let nodes = match depth {
            0 => Some(self.header.shard.owns(0).into()),
            _ => self.passes(depth).iter().try_fold(0, add),
        };
        Counts {
            distinct: (1..=depth).map(|ply| self.boards(ply)).collect(),
            nodes,
            time: self.time,
        }
    }

    fn add(&mut self, Record { pass, microseconds }: &Record) {
        self.time = self.time.saturating_add(Duration::from_micros(*microseconds));
        let ply = self.plies.len();
        self.plies[ply - 1].push(*pass);
        if pass.end == self.header.span(ply as u32).end {
            self.plies.push(Vec::new());
        }
    }

    fn replay(&mut self, path: &Path, records: Records) -> Result<(), FileError> {
        for record in records.json() {
            let record: Record = record?;
            let follows =
                |(_, left): (_, Span)| (left.start + 1..=left.end).contains(&record.pass.end);
            if !self.next().is_some_and(follows) {
                return Err(FileError::damaged(path, "a pass does not follow the last"));
            }
            self.add(&record);
        }
        Ok(())
    }
}

/// Adds up the state files of all shards of one count, and returns that count with its result.
pub fn merge(files: &[PathBuf]) -> Result<(Job, Counts), Error> {
    let read_header = |path: &PathBuf| Ok(Journal::read::<Header>(path, FORMAT)?.0);
    let headers = files.iter().map(read_header).collect::<Result<Vec<_>, Error>>()?;
    for (path, header) in files.iter().zip(&headers) {
        ensure_same_settings(path, header, &Header { shard: header.shard, ..headers[0].clone() })?;
    }
    ensure_all_shards(files.iter().zip(&headers).map(|(path, header)| (&**path, header.shard)))?;

    let mut total = finished_counts(&files[0], &headers[0])?;
    for (path, header) in files.iter().zip(&headers).skip(1) {
        let part = finished_counts(path, header)?;
        if let (Some((sum, earlier)), Some((last, same))) =
            (total.distinct.split_last_mut(), part.distinct.split_last())
        {
            if earlier != same {
                return Err(
                    FileError::damaged(path, "its earlier plies are not the others'").into()
                );
            }
            *sum = sum.saturating_add(*last);
        }
        total.nodes = total.nodes.zip(part.nodes).and_then(|(sum, nodes)| sum.checked_add(nodes));
        total.time = total.time.saturating_add(part.time);
    }
    let Header { fen, chess960, depth, .. } = &headers[0];
    let variant = if *chess960 { Variant::Chess960 } else { Variant::Standard };
    let root = Position::from_fen(fen, variant).map_err(|e| FileError::damaged(&files[0], e))?;
    Ok((Job { variant, ..Job::new(*root.board(), *depth) }, total))
}

fn finished_counts(path: &Path, header: &Header) -> Result<Counts, Error> {
    let mut ledger = Ledger::open(header, None)?;
    ledger.replay(path, Journal::read::<Header>(path, FORMAT)?.1)?;
    match ledger.next() {
        None => Ok(ledger.counts()),
        Some((ply, _)) => Err(Error::UnfinishedPly { path: path.into(), shard: header.shard, ply }),
    }
}
