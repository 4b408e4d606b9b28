//! Playing more weakly on purpose: a smaller search, and an evaluation that errs.

use std::ops::RangeInclusive;

use plyometer_movegen::Position;

/// The handicaps at evenly spaced ratings, fitted to matches.
const LADDER: [Rung; 9] = [
    Rung { nodes: 15.0, noise: 1040.0 },
    Rung { nodes: 60.0, noise: 620.0 },
    Rung { nodes: 160.0, noise: 400.0 },
    Rung { nodes: 355.0, noise: 275.0 },
    Rung { nodes: 720.0, noise: 190.0 },
    Rung { nodes: 1500.0, noise: 120.0 },
    Rung { nodes: 4400.0, noise: 60.0 },
    Rung { nodes: 22_000.0, noise: 10.0 },
    Rung { nodes: 300_000.0, noise: 0.0 },
];
/// Enough to mate with a rook, which even a beginner is expected to manage.
const MATING_NODES: u64 = 20_000;
const HARD_LIMIT_FACTOR: u64 = 4;

struct Rung {
    nodes: f64,
    noise: f64,
}

/// A rating to play at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strength(u16);

impl Strength {
    /// The ratings on offer.
    pub const RANGE: RangeInclusive<u16> = 800..=4000;

    /// The nearest strength to `elo` that is on offer.
    pub fn new(elo: u16) -> Self {
        Self(elo.clamp(*Self::RANGE.start(), *Self::RANGE.end()))
    }

    /// The nodes after which no iteration is started.
    pub(super) fn soft_nodes(self, root: &Position) -> u64 {
        let nodes = self.rung().nodes.round() as u64;
        let faces_bare_king = !root.board().side(!root.turn()).more_than_one();
        if faces_bare_king { nodes.max(MATING_NODES) } else { nodes }
    }

    /// The nodes after which an iteration is abandoned. After many cheap ones, as in a dead ending,
    /// the next may take hours.
    pub(super) fn hard_nodes(self) -> u64 {
        HARD_LIMIT_FACTOR * (self.rung().nodes as u64).max(MATING_NODES)
    }

    pub(super) fn noise(self) -> i32 {
        self.rung().noise as i32
    }

    fn rung(self) -> Rung {
        let (weakest, strongest) = Self::RANGE.into_inner();
        let steps = LADDER.len() - 1;
        let height = f64::from(self.0 - weakest) * steps as f64 / f64::from(strongest - weakest);
        let step = (height as usize).min(steps - 1);
        let (below, above, share) = (&LADDER[step], &LADDER[step + 1], height - step as f64);
        Rung {
            nodes: below.nodes * (above.nodes / below.nodes).powf(share),
            noise: below.noise + (above.noise - below.noise) * share,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_point_eases_the_handicap_from_the_first_rung_to_the_last() {
        let rungs = Vec::from_iter(Strength::RANGE.map(|elo| Strength::new(elo).rung()));
        assert!(rungs.is_sorted_by(|low, high| low.nodes < high.nodes && low.noise >= high.noise));
        let nodes = |elo| Strength::new(elo).soft_nodes(&Position::start());
        assert_eq!([0, 1000, 2000, u16::MAX].map(nodes), [15, 30, 355, 300_000]);
    }
}
