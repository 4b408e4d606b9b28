//! State files: a journal of the job, then a JSON record for each finished round.

use std::path::Path;
use std::time::Duration;

use plyometer_files::{Format, Journal, Records, Shard, ensure_all_shards, ensure_same_settings};
use plyometer_movegen::{Board, Position, Variant};
use serde::{Deserialize, Serialize};

use super::tail::count_if_small;
use super::tally::Tally;
use super::{Design, Distribution, Error, Estimate, Settings};
use crate::Depth;

type FileError = plyometer_files::Error;

const FORMAT: Format = Format { name: "estimate", version: 1 };

/// What a resumed run must repeat. The limits are not part of it, so a run can be extended.
#[derive(Clone, Serialize, Deserialize)]
struct Job {
    fen: String,
    depth: Depth,
    design: Design,
    seed: u64,
    shard: Shard,
}

/// Where rounds are recorded, if anywhere.
pub struct State(Option<Journal>);

impl State {
    /// Opens the run's state file, and adds up the rounds that it holds.
    pub fn open(board: &Board, depth: Depth, settings: &Settings) -> Result<(Self, Tally), Error> {
        let Settings { design, seed, shard, .. } = *settings;
        let Some(path) = &settings.state else { return Ok((Self(None), Tally::default())) };
        let fen = Position::from(*board).fen(Variant::Chess960);
        let (journal, records) =
            Journal::open(path, FORMAT, &Job { fen, depth, design, seed, shard })?;
        Ok((Self(Some(journal)), add_up(records)?))
    }

    pub fn record(&mut self, round: &Tally) -> Result<(), Error> {
        if let Some(journal) = &mut self.0 {
            journal.append_json(round)?;
            // Rounds are few, and each may stand for minutes of work.
            journal.sync()?;
        }
        Ok(())
    }
}

fn add_up(records: Records) -> Result<Tally, FileError> {
    records.json().try_fold(Tally::default(), |sum, round| Ok(sum.join(round?)))
}

/// The seed of the run that a state file records, if the file can be read.
pub fn stored_seed(path: &Path) -> Option<u64> {
    Journal::read::<Job>(path, FORMAT).ok().map(|(job, _)| job.seed)
}

/// The shards of a job, joined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The estimate from all their rounds.
    pub estimate: Estimate,
    /// The depth of the job.
    pub depth: Depth,
    /// How they sampled.
    pub design: Design,
    /// Their seed, unless they had different ones, which does no harm.
    pub seed: Option<u64>,
}

/// Joins the state files of all shards of a job. They may still be running.
pub fn merge(files: &[impl AsRef<Path>]) -> Result<Merged, Error> {
    let mut shards = Vec::new();
    for path in files.iter().map(AsRef::as_ref) {
        let (job, records) = Journal::read::<Job>(path, FORMAT)?;
        shards.push((path, job, add_up(records)?));
    }
    let (first_path, first, _) = shards.first().ok_or(Error::NothingToMerge)?.clone();
    for (path, job, _) in &shards {
        ensure_same_settings(
            path,
            job,
            &Job { seed: job.seed, shard: job.shard, ..first.clone() },
        )?;
    }
    ensure_all_shards(shards.iter().map(|(path, job, _)| (*path, job.shard)))?;
    let seed = Some(first.seed).filter(|&seed| shards.iter().all(|(_, job, _)| job.seed == seed));

    // Sums of floats depend on their order, which should not be that of the command line.
    shards.sort_by_key(|(_, job, _)| job.shard);
    let sum = shards.iter().fold(Tally::default(), |sum, (_, _, tally)| sum.join(*tally));
    let estimate = if sum.rounds > 0 {
        sum.estimate(Distribution::default())
    } else {
        let root = Position::from_fen(&first.fen, Variant::Chess960);
        let root = root.map_err(|error| FileError::damaged(first_path, error))?;
        let counted = count_if_small(root.board(), first.depth.plies());
        let (leaves, nodes) = counted.ok_or(Error::NothingToMerge)?;
        Estimate::counted(leaves, nodes, Duration::ZERO)
    };
    Ok(Merged { estimate, depth: first.depth, design: first.design, seed })
}
