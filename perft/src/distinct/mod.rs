//! Counts the distinct positions at each ply, exactly.
//!
//! Two positions are the same if their men, side to move, castling rights and legal en-passant
//! captures agree.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use plyometer_movegen::Board;
//! use plyometer_perft::Depth;
//! use plyometer_perft::distinct::Job;
//! use plyometer_perft::exact::Settings;
//!
//! let job = Job::new(Board::start(), Depth::new(3)?);
//! let counts = job.run(&Settings::default(), None, &AtomicBool::new(false), &|_| {})?;
//! assert_eq!((counts.distinct, counts.nodes), (vec![20, 400, 5362], Some(8902)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each ply is made from the last, which waits on the disk. A pass over that gathers the children
//! of one span of their hashes in a set, and there are as many passes as the memory needs.

mod pass;
mod run;
mod set;
mod span;
mod state;
mod store;

use std::time::Duration;

use plyometer_files::Shard;
use plyometer_movegen::{Board, Variant};

pub use state::merge;

use crate::Depth;

/// A count, or one shard of it. [`Job::run`] does the work.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// The root of the tree.
    pub board: Board,
    /// The notation for its FEN, which a state file keeps for whoever merges it.
    pub variant: Variant,
    /// The last ply to count.
    pub depth: Depth,
    /// The part of the last ply to count. Every shard counts the earlier plies whole.
    pub shard: Shard,
}

impl Job {
    /// The whole count in standard notation.
    pub fn new(board: Board, depth: Depth) -> Self {
        Self { board, variant: Variant::Standard, depth, shard: Shard::WHOLE }
    }
}

/// The result of a [`Job`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The distinct positions of each ply from the first.
    pub distinct: Vec<u64>,
    /// The paths to the last ply's positions, which is its perft, unless one has 2⁶⁴ − 1 or more.
    pub nodes: Option<u128>,
    /// The time taken, by all the runs and shards that took part.
    pub time: Duration,
}

/// How far a [`Job`] has come, earlier runs included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The ply that is being counted, from 1.
    pub ply: u32,
    /// The share of it that is done.
    pub share: f64,
}
