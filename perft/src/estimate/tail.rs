//! Exact counts: of the last plies of a walk, and of whole trees that are small.

use std::hash::{Hash, Hasher};

use plyometer_movegen::Board;
use plyometer_movegen::cpu::{Cpu, Path, Portable};
use plyometer_movegen::with_cpu;

use crate::Frontier;
use crate::exact::TwoPlies;

const CACHE_SLOTS: usize = 1 << 12;
/// A tree is small if merging its top plies takes at most this many boards in each,
const SMALL_PLY: usize = 1 << 16;
/// and leaves at most this many plies below them,
const SMALL_REST: u32 = 4;
/// which promise at most this many move generations: about a tenth of a second.
const SMALL_NODES: f64 = 5e6;

/// Counts shallow subtrees.
pub struct Tails {
    two_plies: TwoPlies,
    /// The latest counts of more than two plies. Whole boards are compared, so it never errs.
    cache: Vec<Option<(Board, u32, u64)>>,
}

impl Tails {
    pub fn new() -> Self {
        Self { two_plies: TwoPlies::new(Path::best()), cache: Vec::new() }
    }

    /// The leaves `plies` below each of the `boards`. Adds the move generations to `nodes`.
    pub fn count(&mut self, boards: &[Board], plies: u32, nodes: &mut u64) -> Vec<u64> {
        let mut leaves = Vec::with_capacity(boards.len());
        match plies {
            0 => leaves.resize(boards.len(), 1),
            1 => with_cpu!(Path::best(), cpu => cpu.run(#[inline(always)] || {
                *nodes += boards.len() as u64;
                for board in boards {
                    leaves.push(board.count_moves(cpu).into());
                }
            })),
            2 => {
                leaves.extend(self.two_plies.count(boards).iter().map(|&count| u64::from(count)));
                *nodes += self.two_plies.generations();
            }
            _ => leaves.extend(boards.iter().map(|board| self.count_cached(board, plies, nodes))),
        }
        leaves
    }

    fn count_cached(&mut self, board: &Board, plies: u32, nodes: &mut u64) -> u64 {
        self.cache.resize(CACHE_SLOTS, None);
        let slot = hash(board) % CACHE_SLOTS;
        if let Some((known, known_plies, leaves)) = self.cache[slot]
            && (known, known_plies) == (*board, plies)
        {
            return leaves;
        }
        *nodes += 1;
        let children = Vec::from_iter(board.legal_moves().iter().map(|&mv| board.after(mv)));
        let leaves = self.count(&children, plies - 1, nodes).iter().sum();
        self.cache[slot] = Some((*board, plies, leaves));
        leaves
    }
}

/// The exact count of a tree that takes only a moment to count, and the move generations spent.
pub fn count_if_small(root: &Board, plies: u32) -> Option<(u128, u64)> {
    let frontier = Frontier::expand(root, plies.saturating_sub(1), SMALL_PLY);
    let (boards, rest) = (frontier.boards(), plies - frontier.plies());
    let moves: f64 = boards.iter().map(|(board, _)| f64::from(board.count_moves(Portable))).sum();
    let branching = moves / boards.len().max(1) as f64;
    if rest > SMALL_REST || moves * branching.powi(rest.saturating_sub(2) as i32) > SMALL_NODES {
        return None;
    }
    let ((boards, paths), mut nodes): ((Vec<Board>, Vec<u64>), _) =
        (boards.iter().copied().unzip(), 0);
    let counts = Tails::new().count(&boards, rest, &mut nodes).into_iter().zip(paths);
    Some((counts.map(|(leaves, paths)| u128::from(leaves) * u128::from(paths)).sum(), nodes))
}

/// A quick hash for tables that compare whole boards.
pub fn hash(board: &Board) -> usize {
    let mut hasher = WordHasher(0);
    board.hash(&mut hasher);
    hasher.finish() as usize
}

struct WordHasher(u64);

impl Hasher for WordHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            let product = u128::from(self.0 ^ u64::from_le_bytes(word)) * 0x9e37_79b9_7f4a_7c15;
            self.0 = product as u64 ^ (product >> 64) as u64;
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
