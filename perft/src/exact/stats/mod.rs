//! What kinds of move a ply holds.

mod classifier;
mod table;

use plyometer_movegen::Board;
use plyometer_movegen::cpu::Path;

use super::Error;
use super::walk::{Count, GROUP, Measure, add_scaled, children};
pub(super) use classifier::Classifier;
use table::StatsTable;

/// The moves of one ply, by kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlyStats {
    /// All moves.
    pub nodes: u128,
    /// Captures, those en passant included.
    pub captures: u128,
    /// Captures en passant.
    pub en_passant: u128,
    /// Castling moves.
    pub castles: u128,
    /// Promotions.
    pub promotions: u128,
    /// Checks that do not mate.
    pub checks: Checks,
    /// Checks that mate.
    pub mates: Checks,
}

/// Checks, by the pieces that give them. A castling rook counts as the piece that moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// By the piece that moved, alone.
    pub direct: u128,
    /// By one other piece.
    pub discovered: u128,
    /// By the piece that moved and by another.
    pub direct_and_discovered: u128,
    /// By two other pieces, which takes a capture en passant.
    pub doubly_discovered: u128,
}

impl Checks {
    /// The checks by two pieces.
    pub fn double(&self) -> u128 {
        self.direct_and_discovered + self.doubly_discovered
    }

    /// All four kinds.
    pub fn total(&self) -> u128 {
        self.direct + self.discovered + self.double()
    }
}

// The places of a ply's counters, in the table and in state files.
pub(super) const NODES: usize = 0;
const CAPTURES: usize = 1;
const EN_PASSANT: usize = 2;
const CASTLES: usize = 3;
const PROMOTIONS: usize = 4;
const CHECKS: usize = 5;
const MATES: usize = 9;
pub(super) const COUNTERS: usize = 13;

pub(super) type Counters = [u128; COUNTERS];

impl PlyStats {
    pub(super) fn from_counters(counters: &Counters) -> Self {
        let checks = |first: usize| Checks {
            direct: counters[first],
            discovered: counters[first + 1],
            direct_and_discovered: counters[first + 2],
            doubly_discovered: counters[first + 3],
        };
        Self {
            nodes: counters[NODES],
            captures: counters[CAPTURES],
            en_passant: counters[EN_PASSANT],
            castles: counters[CASTLES],
            promotions: counters[PROMOTIONS],
            checks: checks(CHECKS),
            mates: checks(MATES),
        }
    }
}

impl Count for Counters {
    type Table = StatsTable;

    fn add(&mut self, other: &Self) -> Result<(), Error> {
        add_scaled(self, other, 1)
    }
}

impl Measure for Classifier {
    type Count = Counters;

    fn new(path: Path) -> Self {
        Self::new(path)
    }

    fn at_bottom(&mut self, boards: &[Board], plies: u32) -> Vec<Counters> {
        if plies == 1 {
            return self.classify(boards).iter().map(|kinds| kinds.map(u128::from)).collect();
        }
        let mut sums = vec![[0; COUNTERS]; boards.len()];
        for (boards, sums) in boards.chunks(GROUP).zip(sums.chunks_mut(GROUP)) {
            let (children, parents) = children(boards);
            for (kinds, parent) in self.classify(&children).iter().zip(parents) {
                sums[parent].iter_mut().zip(kinds).for_each(|(sum, count)| *sum += count);
            }
        }
        sums.iter().map(|kinds| kinds.map(u128::from)).collect()
    }
}
