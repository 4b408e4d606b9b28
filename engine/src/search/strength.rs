//! Playing more weakly on purpose: a smaller search, and an evaluation that errs.

use std::ops::RangeInclusive;

use plyometer_movegen::Position;

const FEWEST_NODES: f64 = 40.0;
const ELO_PER_DOUBLING: f64 = 170.0;
const LARGEST_NOISE: f64 = 700.0;
/// Enough to mate with a rook, which even a beginner is expected to manage.
const MATING_NODES: u64 = 20_000;

/// A nominal rating to play at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strength(u16);

impl Strength {
    /// The ratings on offer.
    pub const RANGE: RangeInclusive<u16> = 800..=2800;

    /// The nearest strength to `elo` that is on offer.
    pub fn new(elo: u16) -> Self {
        Self(elo.clamp(*Self::RANGE.start(), *Self::RANGE.end()))
    }

    /// The nodes after which no iteration is started.
    pub(super) fn soft_nodes(self, root: &Position) -> u64 {
        let nodes = (FEWEST_NODES * (self.above_weakest() / ELO_PER_DOUBLING).exp2()) as u64;
        let faces_bare_king = !root.board().side(!root.turn()).more_than_one();
        if faces_bare_king { nodes.max(MATING_NODES) } else { nodes }
    }

    pub(super) fn noise(self) -> i32 {
        let weakness = 1.0 - self.above_weakest() / Self(*Self::RANGE.end()).above_weakest();
        (LARGEST_NOISE * weakness.powi(3)) as i32
    }

    fn above_weakest(self) -> f64 {
        f64::from(self.0 - Self::RANGE.start())
    }
}
