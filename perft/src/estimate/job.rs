//! What is to be estimated.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use plyometer_movegen::{Board, Move, Variant};

use super::line::MAX_PLIES;
use super::tail::count_if_small;
use super::tally::Tallies;
use super::{Design, Error, Estimate, Method, Resampling};
use crate::{Depth, exact};

/// A tree, and what to find out about it. [`Job::run`] does the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// The root of the tree.
    pub board: Board,
    /// The plies from there to the leaves.
    pub depth: Depth,
    /// Whether to estimate the leaves below each first move too. That costs some precision, since
    /// they share no positions.
    pub divide: bool,
    /// How a [`merge`](super::merge) is to name those moves.
    pub variant: Variant,
    /// When [`Method::Guided`] resamples.
    pub resampling: Resampling,
}

impl Job {
    /// The whole tree, with resampling when it is needed.
    pub fn new(board: Board, depth: Depth) -> Self {
        Self {
            board,
            depth,
            divide: false,
            variant: Variant::Standard,
            resampling: Resampling::Auto,
        }
    }

    pub(super) fn check(&self, Design { method, .. }: &Design) -> Result<(), Error> {
        let fault = match method {
            Method::Guided => return Ok(()),
            _ if self.resampling == Resampling::Always => "cannot resample".to_owned(),
            _ if self.depth.plies() > MAX_PLIES => format!("goes no deeper than {MAX_PLIES} plies"),
            _ => return Ok(()),
        };
        Err(Error::Settings(format!("the {method} method {fault}; only the guided one does")))
    }

    /// The moves to divide by, in the order of state files.
    pub(super) fn first_moves(&self) -> Vec<Move> {
        let mut moves = self.board.legal_moves().to_vec();
        moves.retain(|_| self.divide);
        moves.sort_unstable_by_key(|mv| (mv.from(), mv.to(), mv.promotion()));
        moves
    }

    pub(super) fn estimate(&self, tallies: &Tallies) -> Estimate {
        let moves =
            self.first_moves().into_iter().zip(&tallies.moves).map(|(mv, tally)| {
                match self.board.after(mv).legal_moves().is_empty() {
                    true => (mv, Estimate::counted(0, 0, Duration::ZERO)),
                    false => (mv, tally.estimate()),
                }
            });
        Estimate { divide: moves.collect(), ..tallies.whole.estimate() }
    }

    /// The exact result, if that takes only a moment.
    pub(super) fn count_if_small(&self) -> Option<Estimate> {
        let (leaves, nodes) = count_if_small(&self.board, self.depth.plies())?;
        let counted = |leaves, nodes| Estimate::counted(leaves, nodes, Duration::ZERO);
        let settings = exact::Settings { hash_megabytes: 16, ..Default::default() };
        let moves = match self.divide {
            true => {
                exact::divide(&self.board, self.depth, &settings, &AtomicBool::new(false)).ok()?
            }
            false => Vec::new(),
        };
        let divide = moves.into_iter().map(|(mv, leaves)| (mv, counted(leaves, 0))).collect();
        Some(Estimate { divide, ..counted(leaves, nodes) })
    }
}
