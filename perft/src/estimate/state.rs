//! State files: a journal of the job, then a JSON record for each finished round, and
//! one whenever the run begins or reaches its limit.

use std::path::{Path, PathBuf};

use plyometer_files::{Format, Journal, Records, Shard, ensure_all_shards, ensure_same_settings};
use plyometer_movegen::{Position, Variant};
use serde::{Deserialize, Serialize};

use super::tally::Tallies;
use super::{Design, Error, Estimate, Job, Resampling, Settings};
use crate::Depth;

type FileError = plyometer_files::Error;

const FORMAT: Format = Format { name: "estimate", version: 1 };

/// What a resumed run must repeat. The limits are not part of it, so a run can be extended.
#[derive(Clone, Serialize, Deserialize)]
struct Header {
    fen: String,
    depth: Depth,
    design: Design,
    seed: u64,
    shard: Shard,
    /// These three are left out while they are as in a new [`Job`], as earlier releases left them.
    #[serde(skip_serializing_if = "Option::is_none")]
    divide: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chess960: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resampling: Option<Resampling>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// Empty beside a status, so that earlier releases can add it up too.
    #[serde(flatten)]
    round: Tallies,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
}

/// How a run stands towards its limits.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Status {
    complete: bool,
    precision: Option<f64>,
}

/// Where rounds are recorded, if anywhere.
pub struct State {
    journal: Option<Journal>,
    status: Option<Status>,
    precision: Option<f64>,
}

impl State {
    /// Opens the run's state file, and adds up the rounds that it holds.
    pub fn open(job: &Job, settings: &Settings) -> Result<(Self, Tallies), Error> {
        let header = Header {
            fen: Position::from(job.board).fen(Variant::Chess960),
            depth: job.depth,
            design: settings.design,
            seed: settings.seed,
            shard: settings.shard,
            divide: job.divide.then_some(true),
            chess960: (job.divide && job.variant == Variant::Chess960).then_some(true),
            resampling: Some(job.resampling).filter(|&when| when != Resampling::Auto),
        };
        let opened = settings.state.as_ref().map(|path| Journal::open(path, FORMAT, &header));
        let (journal, records) = opened.transpose()?.unzip();
        let (done, status) = records.map(add_up).transpose()?.unwrap_or_default();
        Ok((Self { journal, status, precision: settings.limits.precision }, done))
    }

    pub fn record(&mut self, round: &Tallies) -> Result<(), Error> {
        self.append(&Record { round: round.clone(), status: None })
    }

    /// Records whether the run has reached its limit, unless the file says so already.
    pub fn mark(&mut self, complete: bool) -> Result<(), Error> {
        let status = Some(Status { complete, precision: self.precision });
        if std::mem::replace(&mut self.status, status) == status {
            return Ok(());
        }
        self.append(&Record { round: Tallies::default(), status })
    }

    fn append(&mut self, record: &Record) -> Result<(), Error> {
        if let Some(journal) = &mut self.journal {
            journal.append_json(record)?;
            // Rounds are few, and each may stand for minutes of work.
            journal.sync()?;
        }
        Ok(())
    }
}

/// The sum of the rounds, and the last status.
fn add_up(records: Records) -> Result<(Tallies, Option<Status>), FileError> {
    records.json().try_fold((Tallies::default(), None), |(sum, last), record| {
        let Record { round, status } = record?;
        Ok((sum.join(&round), status.or(last)))
    })
}

/// The seed of the run that a state file records, if the file can be read.
pub fn stored_seed(path: &Path) -> Option<u64> {
    Journal::read::<Header>(path, FORMAT).ok().map(|(job, _)| job.seed)
}

/// The shards of a job, joined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The estimate from all their rounds.
    pub estimate: Estimate,
    /// The depth of the job.
    pub depth: Depth,
    /// How to name the first moves of a job that divides.
    pub variant: Variant,
    /// How they sampled.
    pub design: Design,
    /// Their seed, unless they had different ones, which does no harm.
    pub seed: Option<u64>,
    /// The shards that are still running, or were stopped before their limit.
    pub unfinished: Vec<(PathBuf, Shard)>,
}

/// Joins the state files of all shards of a job. They may still be running.
pub fn merge(files: &[impl AsRef<Path>]) -> Result<Merged, Error> {
    let (mut shards, mut unfinished, mut precision) = (Vec::new(), Vec::new(), None);
    for path in files.iter().map(AsRef::as_ref) {
        let (job, records) = Journal::read::<Header>(path, FORMAT)?;
        let (done, status) = add_up(records)?;
        // Earlier releases stored no status.
        if !status.map_or(done.whole.rounds > 0, |status| status.complete) {
            unfinished.push((path.to_owned(), job.shard));
        }
        precision = precision.or(status.and_then(|status| status.precision));
        shards.push((path, job, done));
    }
    let (first_path, first, _) = shards.first().ok_or(Error::NothingToMerge)?.clone();
    for (path, job, _) in &shards {
        ensure_same_settings(
            path,
            job,
            &Header { seed: job.seed, shard: job.shard, ..first.clone() },
        )?;
    }
    ensure_all_shards(shards.iter().map(|(path, job, _)| (*path, job.shard)))?;
    let seed = Some(first.seed).filter(|&seed| shards.iter().all(|(_, job, _)| job.seed == seed));

    // Sums of floats depend on their order, which should not be that of the command line.
    shards.sort_by_key(|(_, job, _)| job.shard);
    let sum = shards.iter().fold(Tallies::default(), |sum, (_, _, tallies)| sum.join(tallies));
    let root = Position::from_fen(&first.fen, Variant::Chess960);
    let root = root.map_err(|error| FileError::damaged(first_path, error))?;
    let job = Job { divide: first.divide == Some(true), ..Job::new(*root.board(), first.depth) };
    let estimate = if sum.whole.rounds > 0 {
        job.estimate(&sum).ended(unfinished.is_empty(), precision)
    } else {
        unfinished.clear();
        job.count_if_small().ok_or(Error::NothingToMerge)?
    };
    let variant = if first.chess960 == Some(true) { Variant::Chess960 } else { Variant::Standard };
    Ok(Merged { estimate, depth: first.depth, variant, design: first.design, seed, unfinished })
}
