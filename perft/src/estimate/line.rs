//! The full plies: every distinct board some plies down, laid along a line for systematic sampling.
//!
//! Unlike a [`Frontier`](crate::Frontier), the line carries the policy's probabilities down with
//! the paths, and counts those in floating point.

use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::Board;
use plyometer_movegen::cpu::Portable;

use super::allocation::LEAST_WALKS;
use super::choice::Policy;
use super::random::{Comb, Stream};
use super::round::{Cells, MAX_CELL_WALKS, even_part};
use super::tail::hash;
use super::walk::{Party, Route, Walker};

/// The most boards in a ply before merging, which bounds the line's memory at about 200 MB.
pub const MAX_BOARDS: u64 = 1 << 21;

/// With these bounds no walk's first weight overflows, and no stratum vanishes from the line.
pub const MAX_PLIES: u32 = 100;
const LEAST_SHARE: f64 = 1e-30;

#[derive(Clone, Copy, Debug)]
pub struct Stratum {
    pub board: Board,
    pub paths: f64,
    /// The stratum's length on the line: a guess at its share of the leaves.
    share: f64,
}

pub struct Line {
    pub plies: u32,
    pub strata: Vec<Stratum>,
    /// Where each stratum ends.
    ends: Vec<f64>,
}

/// How far down to enumerate.
#[derive(Clone, Copy)]
pub struct Extent {
    pub plies: u32,
    /// The most boards to make in all plies together.
    pub boards: u64,
}

impl Line {
    /// Enumerates below a `root` that is `depth` plies above the leaves. Adds the move generations
    /// to `nodes`. Returns nothing if it is stopped.
    pub fn new(
        root: &Board,
        depth: u32,
        policy: &Policy,
        mut extent: Extent,
        nodes: &mut u64,
        stop: &AtomicBool,
    ) -> Option<Self> {
        let mut strata = vec![Stratum { board: *root, paths: 1.0, share: 1.0 }];
        let mut plies = 0;
        while plies < extent.plies.min(MAX_PLIES)
            && let Some(boards) = children(&strata, extent.boards.min(MAX_BOARDS), nodes)
        {
            *nodes += strata.len() as u64 * policy.generations();
            strata = next_ply(&strata, policy, depth - plies, boards as usize, nodes, stop)?;
            extent.boards -= boards;
            plies += 1;
        }
        let ends = strata.iter().scan(0.0, |end, stratum| {
            *end += stratum.share;
            Some(*end)
        });
        Some(Self { plies, ends: ends.collect(), strata })
    }

    /// Starts `walks` at equal spaces along part `cell` of the line's `cells` equal parts. Each
    /// walk's weight makes it an estimate of the whole tree, were its place on the line uniform.
    fn start(
        &self,
        (cell, cells): (usize, usize),
        walks: [u16; 2],
        stream: &mut Stream,
        parties: &mut Vec<Party>,
    ) {
        let Some((&length, inner_ends)) = self.ends.split_last() else { return };
        let width = length / cells as f64;
        let mut index = inner_ends.partition_point(|&end| end <= cell as f64 * width);
        let mut combs = walks.map(|count| stream.comb(count));
        for _ in 0..walks[0] + walks[1] {
            let (half, point) = Comb::take_lowest(&mut combs);
            let (place, previous) = ((cell as f64 + point) * width, index);
            while inner_ends.get(index).is_some_and(|&end| end <= place) {
                index += 1;
            }
            if parties.is_empty() || index != previous {
                let Stratum { board, paths, share } = self.strata[index];
                parties.push(Party {
                    board,
                    weight: paths * length / share,
                    walks: [0; 2],
                    prospect: 0.0,
                });
            }
            if let Some(party) = parties.last_mut() {
                party.walks[half] += 1;
            }
        }
    }
}

/// Equal parts of the line, with equal numbers of walks.
pub struct LineCells<'a> {
    pub line: &'a Line,
    /// From the line down.
    pub route: Route<'a>,
    pub walks: u64,
    /// How many there are, unless the walks are very few or very many.
    pub usual_count: u64,
}

impl Cells for LineCells<'_> {
    fn count(&self) -> usize {
        let most_walks = match self.route.policy {
            // Resampling needs a crowd, and a larger one the further it goes.
            Policy::Fitted(_) => MAX_CELL_WALKS.max(16 * u64::from(self.route.plies)),
            _ => MAX_CELL_WALKS,
        };
        (self.walks / LEAST_WALKS).min(self.usual_count).max(self.walks.div_ceil(most_walks))
            as usize
    }

    fn walks(&self, cell: usize) -> u64 {
        even_part(self.walks, self.count() as u64, cell as u64)
    }

    fn start(
        &self,
        cell: usize,
        walks: [u16; 2],
        stream: &mut Stream,
        parties: &mut Vec<Party>,
    ) -> (Route<'_>, f64) {
        self.line.start((cell, self.count()), walks, stream, parties);
        (self.route, 1.0 / self.count() as f64)
    }
}

/// How many moves the strata have, unless that is more than `limit`.
fn children(strata: &[Stratum], limit: u64, nodes: &mut u64) -> Option<u64> {
    strata.iter().try_fold(0, |sum, stratum| {
        *nodes += 1;
        Some(sum + u64::from(stratum.board.count_moves(Portable))).filter(|&sum| sum <= limit)
    })
}

/// Boards keep the order in which they first appear, so that neighbours on the line are alike.
fn next_ply(
    strata: &[Stratum],
    policy: &Policy,
    plies_left: u32,
    boards: usize,
    nodes: &mut u64,
    stop: &AtomicBool,
) -> Option<Vec<Stratum>> {
    const FREE: u32 = u32::MAX;
    let mut slots = vec![FREE; (2 * boards).next_power_of_two()];
    let mask = slots.len() - 1;
    let (mut next, mut walker) = (Vec::<Stratum>::with_capacity(boards), Walker::new());
    for parent in strata {
        if stop.load(Ordering::Relaxed) {
            return None;
        }
        let moves = walker.weigh(policy, &parent.board, plies_left);
        // Only a model knows that a board with more moves has no larger a share than it was given.
        let is_fitted = matches!(policy, Policy::Fitted(_));
        let scale = if is_fitted { 1.0 } else { moves.iter().count() as f64 };
        for (mv, probability) in moves.iter() {
            let (board, share) =
                (parent.board.after(mv), (parent.share * probability * scale).max(LEAST_SHARE));
            let mut slot = hash(&board) & mask;
            while next.get(slots[slot] as usize).is_some_and(|found| found.board != board) {
                slot = (slot + 1) & mask;
            }
            if slots[slot] == FREE {
                slots[slot] = next.len() as u32;
                next.push(Stratum { board, paths: 0.0, share: 0.0 });
            }
            let stratum = &mut next[slots[slot] as usize];
            stratum.paths += parent.paths;
            stratum.share += share;
        }
    }
    *nodes += walker.take_extra_generations();
    Some(next)
}
