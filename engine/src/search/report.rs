//! What a search tells its caller.

use std::time::Duration;

use plyometer_movegen::Move;
use plyometer_timeman::Record;

use crate::depth::Depth;
use crate::game::{Game, is_checkmate};
use crate::score::{Bound, Score};

/// A principal variation (PV): a root move and the play that is expected to follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PvLine {
    /// The iteration that found it.
    pub depth: Depth,
    /// The furthest ply that a best line reached in that iteration.
    #[doc(alias = "seldepth")]
    pub selective_depth: usize,
    /// Its worth to the side to move.
    pub score: Score,
    /// How far the score can be trusted.
    pub bound: Bound,
    /// Whether the score is what tablebases promise.
    pub is_solved: bool,
    /// The moves, of which there is at least one.
    pub moves: Vec<Move>,
}

impl PvLine {
    /// Calls a mate score exact only if the line really ends in that mate.
    pub(super) fn verify_mate(&mut self, game: &Game) {
        let Some(plies) = self.score.mate_in_plies() else { return };
        let end = self.moves.iter().fold(*game.position(), |position, &mv| position.after(mv));
        if self.bound == Bound::Exact && !(self.moves.len() == plies as usize && is_checkmate(&end))
        {
            self.bound = if self.score.is_win() { Bound::Lower } else { Bound::Upper };
        }
    }
}

/// The work done so far, by all threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchStats {
    /// The moves made.
    pub nodes: u64,
    /// The time since the clock started.
    pub elapsed: Duration,
    /// The thousandths of the TT that this search has filled.
    #[doc(alias = "hashfull")]
    pub table_permille: u32,
    /// The successful tablebase probes.
    #[doc(alias = "tbhits")]
    pub tablebase_hits: u64,
}

/// News from a running search.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The best lines, best first. The last such event names the move that is played.
    Lines(&'a [PvLine], SearchStats),
    /// It is proved that there is no mate in this many moves.
    NoMate(u32),
    /// A long search has started on a root move.
    RootMove {
        /// The iteration.
        depth: Depth,
        /// The move.
        mv: Move,
        /// Its place in the order, counting from 1.
        number: usize,
    },
}

/// The end of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchResult {
    /// The best line, unless there is no legal move.
    pub best: Option<PvLine>,
    /// The moves made by all threads.
    pub nodes: u64,
    /// How the time was spent, if there was a budget.
    pub time: Option<Record>,
}
