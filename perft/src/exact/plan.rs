//! Cuts a count into batches of distinct boards, the units of threads, checkpoints and shards.
//!
//! State files name batches by number, so the cut must depend on nothing but the board and the
//! depth. Changing it needs a new format version.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::Board;

use super::Error;
use super::job::{Job, Sums};
use super::stats::{Classifier, Counters, NODES};
use super::two_plies::TwoPlies;
use super::walk::{Walker, add_scaled};
use crate::Frontier;

/// Keeps the plan's memory under 70 MB.
const MAX_ARRIVALS: usize = 400_000;
/// Merging a board costs about as much as counting two plies below it.
const MIN_PLIES_LEFT: u32 = 3;
const TOP_BOARDS_AT_ONCE: usize = 256;
const BATCHES_WANTED: usize = 4096;
/// From this depth on, a single board is work enough for a checkpoint.
const LONE_BOARD_PLIES: u32 = 6;
/// About this share of a ply's moves lead to boards that no other move reaches.
const NEW_BOARD_SHARE: f64 = 0.6;
/// A low guess would starve a long count of its table.
const MIN_ASSUMED_GROWTH: f64 = 12.0;

/// The paths that reach a board after one of the root's moves.
struct Arrival {
    board: Board,
    paths: u64,
    first_move: usize,
}

pub(super) struct Plan<'a> {
    job: &'a Job,
    first_moves: usize,
    /// Sorted by board, which also brings together boards whose subtrees overlap.
    arrivals: Vec<Arrival>,
    batches: Vec<Range<usize>>,
    plies_left: u32,
}

impl<'a> Plan<'a> {
    pub(super) fn new(job: &'a Job, stop: &AtomicBool) -> Result<Self, Error> {
        let moves = job.first_moves();
        let below = |&mv| Frontier::at(job.board.after(mv));
        let mut frontiers: Vec<_> = moves.iter().map(below).collect();
        let mut plies_left = job.depth.plies().saturating_sub(1);
        while plies_left > MIN_PLIES_LEFT && fit_one_ply_deeper(&frontiers) {
            for frontier in &mut frontiers {
                if stop.load(Ordering::Relaxed) {
                    return Err(Error::Stopped);
                }
                frontier.deepen();
            }
            plies_left -= 1;
        }

        let mut arrivals = Vec::with_capacity(frontiers.iter().map(|f| f.boards().len()).sum());
        for (first_move, frontier) in frontiers.into_iter().enumerate() {
            let arrival = |&(board, paths)| Arrival { board, paths, first_move };
            arrivals.extend(frontier.boards().iter().map(arrival));
        }
        arrivals.sort_by_key(|arrival| arrival.board);
        let batches = cut(&arrivals, plies_left);
        Ok(Self { job, first_moves: moves.len(), arrivals, batches, plies_left })
    }

    /// The number of batches, which is at least 1.
    pub(super) fn batches(&self) -> usize {
        self.batches.len()
    }

    /// A rough number of the distinct boards with two plies below them, where nearly all the time goes.
    pub(super) fn estimated_work(&self) -> f64 {
        let sample = self.arrivals.iter().step_by(self.arrivals.len() / 16 + 1);
        let moves: usize = sample.clone().map(|arrival| arrival.board.legal_moves().len()).sum();
        let growth =
            (NEW_BOARD_SHARE * moves as f64 / sample.count() as f64).max(MIN_ASSUMED_GROWTH);
        self.arrivals.len() as f64 * growth.powi(self.plies_left as i32 - 2)
    }

    /// What the batch adds to the result of a job without statistics.
    pub(super) fn count_leaves(
        &self,
        batch: usize,
        walker: &mut Walker<TwoPlies>,
    ) -> Result<Sums, Error> {
        let mut sums = Sums::zero(self.job, self.first_moves);
        let counts = walker.count(&self.boards(batch), self.plies_left)?;
        for (arrival, leaves) in self.arrivals_with(batch, &counts) {
            add_scaled(&mut sums.leaves[arrival.first_move..], &[*leaves], arrival.paths)?;
        }
        Ok(sums)
    }

    /// The same with statistics.
    pub(super) fn count_stats(
        &self,
        batch: usize,
        walker: &mut Walker<Classifier>,
    ) -> Result<Sums, Error> {
        let mut sums = Sums::zero(self.job, self.first_moves);
        let top_plies = sums.stats.len().saturating_sub(self.plies_left as usize);
        let (top_stats, lower_stats) = sums.stats.split_at_mut(top_plies);
        if batch == 0 {
            self.add_top_stats(walker, top_stats)?;
        }
        let boards = self.boards(batch);
        let mut leaves = vec![1; boards.len()];
        for (ply, stats) in (1..).zip(lower_stats) {
            let counts = walker.count(&boards, ply)?;
            for (arrival, counters) in self.arrivals_with(batch, &counts) {
                add_scaled(stats, counters, arrival.paths)?;
            }
            leaves = counts.iter().map(|counters| counters[NODES]).collect();
        }
        for (arrival, leaves) in self.arrivals_with(batch, &leaves) {
            add_scaled(&mut sums.leaves[arrival.first_move..], &[*leaves], arrival.paths)?;
        }
        Ok(sums)
    }

    fn by_board(&self, batch: usize) -> impl Iterator<Item = &[Arrival]> {
        self.arrivals[self.batches[batch].clone()].chunk_by(is_same_board)
    }

    fn boards(&self, batch: usize) -> Vec<Board> {
        self.by_board(batch).map(|arrivals| arrivals[0].board).collect()
    }

    /// Each of the batch's arrivals, with its board's one of the `counts`.
    fn arrivals_with<'b, C>(
        &'b self,
        batch: usize,
        counts: &'b [C],
    ) -> impl Iterator<Item = (&'b Arrival, &'b C)> {
        let by_board = self.by_board(batch).zip(counts);
        by_board.flat_map(|(arrivals, count)| arrivals.iter().map(move |arrival| (arrival, count)))
    }

    /// The statistics of the plies above the batches.
    fn add_top_stats(
        &self,
        walker: &mut Walker<Classifier>,
        sums: &mut [Counters],
    ) -> Result<(), Error> {
        let Some((first_ply, later_plies)) = sums.split_first_mut() else {
            return Ok(());
        };
        *first_ply = walker.count(&[self.job.board], 1)?[0];
        for mv in self.job.first_moves() {
            let mut frontier = Frontier::at(self.job.board.after(mv));
            for (ply, sums) in later_plies.iter_mut().enumerate() {
                if ply > 0 {
                    frontier.deepen();
                }
                for some in frontier.boards().chunks(TOP_BOARDS_AT_ONCE) {
                    let boards: Vec<_> = some.iter().map(|&(board, _)| board).collect();
                    for (counters, &(_, paths)) in walker.count(&boards, 1)?.iter().zip(some) {
                        add_scaled(sums, counters, paths)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn fit_one_ply_deeper(frontiers: &[Frontier]) -> bool {
    let take_room = |room: usize, frontier: &Frontier| Some(room - frontier.next_length(room)?);
    frontiers.iter().try_fold(MAX_ARRIVALS, take_room).is_some()
}

fn is_same_board(left: &Arrival, right: &Arrival) -> bool {
    left.board == right.board
}

/// Ranges of about equal length that keep the arrivals at one board together.
fn cut(arrivals: &[Arrival], plies_left: u32) -> Vec<Range<usize>> {
    let length = if plies_left < LONE_BOARD_PLIES { arrivals.len() / BATCHES_WANTED } else { 0 };
    let (mut batches, mut open) = (Vec::new(), 0..0);
    for same_board in arrivals.chunk_by(is_same_board) {
        if open.len() > length {
            batches.push(open.clone());
            open.start = open.end;
        }
        open.end += same_board.len();
    }
    batches.push(open);
    batches
}
