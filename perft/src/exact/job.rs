//! What to count, and the result.

use std::time::Duration;

use plyometer_files::Shard;
use plyometer_movegen::{Board, Move, Variant};
use serde::{Deserialize, Serialize};

use super::Error;
use super::stats::{COUNTERS, Counters, PlyStats};
use super::walk::add_scaled;
use crate::Depth;

/// A count, or one shard of it. [`Job::run`] does the work.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// The root of the tree.
    pub board: Board,
    /// The notation for its moves, which a state file keeps for whoever merges it.
    pub variant: Variant,
    /// How far below the root the leaves are.
    pub depth: Depth,
    /// Whether to classify the moves of every ply, which is slower.
    pub stats: bool,
    /// The part of the tree to count. The counts of all shards add up to the whole.
    pub shard: Shard,
}

/// The result of a [`Job`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The leaves.
    pub nodes: u128,
    /// The leaves below each first move.
    pub moves: Vec<(Move, u128)>,
    /// The moves of each ply from the first, if the job asked for them.
    pub stats: Vec<PlyStats>,
    /// The time taken, by all the runs and shards that took part.
    pub time: Duration,
}

impl Job {
    /// The whole count in standard notation, without statistics.
    pub fn new(board: Board, depth: Depth) -> Self {
        Self { board, variant: Variant::Standard, depth, stats: false, shard: Shard::WHOLE }
    }

    /// The root's moves, in an order that does not depend on the generator's.
    pub(super) fn first_moves(&self) -> Vec<Move> {
        let mut moves = self.board.legal_moves().to_vec();
        moves.retain(|_| self.depth.plies() > 0);
        moves.sort_unstable_by_key(|mv| (mv.from(), mv.to(), mv.promotion()));
        moves
    }
}

/// What some batches add to a job's result.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sums {
    /// For each of [`Job::first_moves`].
    pub(super) leaves: Vec<u128>,
    /// For each ply, if the job asks for them.
    pub(super) stats: Vec<Counters>,
}

impl Sums {
    pub(super) fn zero(job: &Job, first_moves: usize) -> Self {
        let plies = if job.stats { job.depth.plies() as usize } else { 0 };
        Self { leaves: vec![0; first_moves], stats: vec![[0; COUNTERS]; plies] }
    }

    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        (self.leaves.len(), self.stats.len()) == (other.leaves.len(), other.stats.len())
    }

    pub(super) fn add(&mut self, other: &Self) -> Result<(), Error> {
        add_scaled(&mut self.leaves, &other.leaves, 1)?;
        add_scaled(self.stats.as_flattened_mut(), other.stats.as_flattened(), 1)
    }

    pub(super) fn total(&self) -> Result<u128, Error> {
        let add = |total: u128, &leaves| total.checked_add(leaves);
        self.leaves.iter().try_fold(0, add).ok_or(Error::Overflow)
    }

    pub(super) fn into_counts(self, job: &Job, time: Duration) -> Result<Counts, Error> {
        let root_is_leaf = job.depth.plies() == 0 && job.shard.owns(0);
        Ok(Counts {
            nodes: self.total()? + u128::from(root_is_leaf),
            moves: job.first_moves().into_iter().zip(self.leaves).collect(),
            stats: self.stats.iter().map(PlyStats::from_counters).collect(),
            time,
        })
    }
}
