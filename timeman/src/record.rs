//! What happened to one move's time. Times are in seconds.

use serde::{Deserialize, Serialize};

use crate::Policy;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// There was only one move.
    Forced,
    /// The policy did not start another iteration.
    Iteration,
    /// The policy did not start another root move.
    RootMove,
    /// The timer fired in the middle of a root move.
    Timer,
    /// Something other than time ended it: a command, or a depth, node or mate limit.
    External,
}

/// One completed iteration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IterationRecord {
    /// The time that it was expected to take. The first has no prediction.
    pub predicted: Option<f64>,
    /// The time that it took.
    pub seconds: f64,
    /// The nodes that it took.
    pub nodes: u64,
    /// Its score, with a pawn at about 100.
    #[serde(default)]
    pub score: i32,
    /// Whether its best move differs from the last iteration's.
    #[serde(default)]
    pub best_move_changed: bool,
    /// The part of all nodes so far that went to its best move.
    #[serde(default)]
    pub best_move_share: f64,
}

/// One move's use of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The policy in force.
    pub policy: Policy,
    /// What the move was meant to cost.
    pub target: f64,
    /// When the timer was set to fire.
    pub hard_limit: f64,
    /// What it cost.
    pub seconds: f64,
    /// The time spent in a root move whose search was aborted.
    pub wasted: f64,
    /// The estimated branching factor when the search ended.
    pub branching_factor: f64,
    /// Why it ended.
    pub stop: Stop,
    /// The completed iterations, from depth 1.
    pub iterations: Vec<IterationRecord>,
}
