//! A tree that grows where the walks go.
//!
//! Each leaf keeps a guide: a second estimate, of what a walk from there returns, that is updated
//! only between rounds. The guides steer a round, and only the round's own walks estimate.

use plyometer_movegen::Board;

use super::allocation::{Allocation, Moments};
use super::line::Line;
use super::random::Stream;
use super::round::{Cells, Finding, MAX_CELL_WALKS, even_part};
use super::walk::{Party, Route};

/// Bounds the tree's memory.
const MAX_LEAVES: usize = 1 << 17;
/// A leaf is replaced by its children when each of them would get this many walks.
const WALKS_TO_BRANCH: u64 = 16;
/// The walks that a parent's guide is worth to a child. It keeps a few unlucky walks from
/// starving a leaf.
const INHERITED_WALKS: f64 = 4.0;
/// The least σ that a guide believes, as a share of its mean.
const LEAST_DEVIATION: f64 = 0.01;
/// A leaf's walks are cut into cells that are at most this share of the round.
const LEAST_CELLS: u64 = 512;

#[derive(Clone, Copy)]
struct Leaf {
    board: Board,
    paths: f64,
    plies_left: u32,
    guide: Moments,
    /// The walks behind the guide.
    evidence: f64,
}

impl Leaf {
    fn learn(&mut self, seen: Moments, walks: f64) {
        let share = walks / (self.evidence + walks);
        let (known, kept) = (self.guide, 1.0 - share);
        let within = (known.deviation * kept.sqrt()).hypot(seen.deviation * share.sqrt());
        let between = (known.mean - seen.mean) * (kept * share).sqrt();
        let mean = known.mean * kept + seen.mean * share;
        let deviation = within.hypot(between).max(LEAST_DEVIATION * mean);
        self.guide = Moments { mean, deviation };
        self.evidence += walks;
    }
}

pub struct Tree {
    leaves: Vec<Leaf>,
    allocation: Allocation,
    /// The cells of the round in hand.
    allotments: Vec<Allotment>,
}

impl Tree {
    /// A tree whose leaves are the boards of the full plies.
    pub fn new(line: &Line, depth: u32, allocation: Allocation) -> Self {
        let leaves = line.strata.iter().map(|stratum| Leaf {
            board: stratum.board,
            paths: stratum.paths,
            plies_left: depth - line.plies,
            guide: Moments { mean: stratum.paths, deviation: stratum.paths },
            evidence: 0.0,
        });
        Self { leaves: leaves.collect(), allocation, allotments: Vec::new() }
    }

    pub fn leaves(&self) -> u64 {
        self.leaves.len() as u64
    }

    fn shares(&self, walks: u64) -> Vec<u64> {
        let guides: Vec<Moments> = self.leaves.iter().map(|leaf| leaf.guide).collect();
        self.allocation.share(&guides, walks)
    }

    /// Replaces the leaves that a round of `walks` would sample most heavily by their children,
    /// best first. Returns the move generations spent, which are none if the tree stays as it is.
    pub fn grow(&mut self, walks: u64, tail_plies: u32) -> u64 {
        let mut ranked: Vec<(u64, Leaf)> =
            self.shares(walks).into_iter().zip(self.leaves.drain(..)).collect();
        ranked.sort_by_key(|&(share, _)| std::cmp::Reverse(share));
        let (mut room, mut nodes) = (MAX_LEAVES.saturating_sub(ranked.len()), 0);
        for (share, leaf) in ranked {
            let moves = leaf.board.legal_moves();
            let is_worth_it = share >= WALKS_TO_BRANCH * moves.len() as u64;
            if leaf.plies_left <= tail_plies || moves.len() > room || !is_worth_it {
                self.leaves.push(leaf);
                continue;
            }
            room -= moves.len();
            nodes += 1;
            let part = 1.0 / moves.len() as f64;
            let child = Leaf {
                plies_left: leaf.plies_left - 1,
                guide: Moments {
                    mean: leaf.guide.mean * part,
                    deviation: leaf.guide.deviation * part,
                },
                evidence: leaf.evidence.min(INHERITED_WALKS),
                ..leaf
            };
            self.leaves
                .extend(moves.iter().map(|&mv| Leaf { board: leaf.board.after(mv), ..child }));
        }
        nodes
    }

    /// Freezes the allocation of a round.
    pub fn freeze(&mut self, walks: u64) {
        let largest = (walks / LEAST_CELLS).clamp(4, MAX_CELL_WALKS);
        let allot = |(leaf, share): (usize, u64)| {
            let parts = share.div_ceil(largest);
            (0..parts).map(move |part| Allotment {
                leaf,
                parts,
                walks: even_part(share, parts, part),
            })
        };
        self.allotments = self.shares(walks).into_iter().enumerate().flat_map(allot).collect();
    }

    /// Lets the guides catch up with a finished round.
    pub fn learn(&mut self, findings: &[Finding]) {
        for (allotment, finding) in self.allotments.iter().zip(findings) {
            let parts = allotment.parts as f64;
            let seen =
                Moments { mean: finding.mean() * parts, deviation: finding.deviation * parts };
            self.leaves[allotment.leaf].learn(seen, finding.walks as f64);
        }
    }
}

/// One of the equal `parts` of a leaf's walks.
struct Allotment {
    leaf: usize,
    parts: u64,
    walks: u64,
}

pub struct TreeCells<'a> {
    pub tree: &'a Tree,
    /// The route below every leaf, but for its length.
    pub route: Route<'a>,
}

impl Cells for TreeCells<'_> {
    fn count(&self) -> usize {
        self.tree.allotments.len()
    }

    fn walks(&self, cell: usize) -> u64 {
        self.tree.allotments[cell].walks
    }

    fn start(
        &self,
        cell: usize,
        walks: [u16; 2],
        _: &mut Stream,
        parties: &mut Vec<Party>,
    ) -> (Route<'_>, f64) {
        let allotment = &self.tree.allotments[cell];
        let leaf = &self.tree.leaves[allotment.leaf];
        parties.push(Party { board: leaf.board, weight: leaf.paths, walks, prospect: 0.0 });
        (Route { plies: leaf.plies_left, ..self.route }, 1.0 / allotment.parts as f64)
    }
}
