//! Counts two plies while playing few of the moves.
//!
//! The opponent's replies are counted once, as if we had passed. Most of our moves change that
//! number by an amount that depends on their two squares separately, so whole sets of moves are
//! summed at once ([`costs`]). Only captures and the moves that may bear on the opponent's king
//! are played ([`hazards`]). Throughout, "us" is the side to move and "them" the side that replies.

mod costs;
mod hazards;

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Bitboard, Board, Color, GenType, MoveList, with_cpu};

use super::Error;
use super::lanes::{
    Block, Children, Direction, LANES, Legal, Men, Outcome, Selection, size, unroll, with_vectors,
};
use super::table::PerftTable;
use super::walk::{Count, Measure};
use costs::Costs;
use hazards::Hazards;

/// Lanes turn each board so that these are the sides.
const US: Color = Color::White;
const THEM: Color = Color::Black;

/// The leaves two plies below `board`.
///
/// ```
/// use plyometer_movegen::{Board, cpu::Path};
///
/// assert_eq!(plyometer_perft::exact::count_two_plies(Path::best(), &Board::start()), 400);
/// ```
pub fn count_two_plies(path: Path, board: &Board) -> u32 {
    TwoPlies::new(path).count(&[*board])[0]
}

/// Counts two plies below many boards at once.
pub struct TwoPlies {
    path: Path,
    children: Children,
    leaves: Vec<u32>,
}

impl TwoPlies {
    /// A counter that uses the instructions of `path`.
    pub fn new(path: Path) -> Self {
        Self { path, children: Children::new(path), leaves: Vec::new() }
    }

    /// The leaves two plies below each of the `boards`. Some hundreds keep the lanes full.
    pub fn count(&mut self, boards: &[Board]) -> &[u32] {
        self.children.played = 0;
        self.leaves.clear();
        self.leaves.resize(boards.len(), 0);
        with_cpu!(self.path, cpu => cpu.run(#[inline(always)] || self.add_up(cpu, boards)));
        &self.leaves
    }

    /// The move generations of the last count: each board's for both sides, and each played move's.
    pub(crate) fn generations(&self) -> u64 {
        2 * self.leaves.len() as u64 + self.children.played
    }

    #[inline(always)]
    fn add_up(&mut self, cpu: impl Cpu, boards: &[Board]) {
        let Self { path, children, leaves } = self;
        let (mut block, mut forecast) = (Block::default(), Forecast::default());
        for (boards, first) in boards.chunks(LANES).zip((0..).step_by(LANES)) {
            for (lane, board) in boards.iter().enumerate() {
                block.set(lane, Men::of(board, US));
            }
            forecast.fill(*path, &block);
            for (lane, board) in boards.iter().enumerate() {
                if !forecast.played.is_odd(lane, board) {
                    leaves[first + lane] = forecast.leaves[lane] as u32;
                    continue;
                }
                let mut moves = MoveList::new();
                board.for_each_move(cpu, GenType::All, |mv| moves.push(mv));
                for &mv in &moves {
                    children.play(board, first + lane, mv, &mut adding_to(leaves));
                }
            }
            let played = &mut forecast.played;
            children.play_selection((boards, first), &block, played, &mut adding_to(leaves));
        }
        children.finish(&mut adding_to(leaves));
    }
}

impl Count for u128 {
    type Table = PerftTable;

    #[inline(always)]
    fn add(&mut self, other: &Self) -> Result<(), Error> {
        let Some(sum) = self.checked_add(*other) else { return Err(Error::Overflow) };
        *self = sum;
        Ok(())
    }
}

impl Measure for TwoPlies {
    type Count = u128;

    fn new(path: Path) -> Self {
        Self::new(path)
    }

    fn at_bottom(&mut self, boards: &[Board], plies: u32) -> Vec<u128> {
        match plies {
            0 => vec![1; boards.len()],
            1 => boards.iter().map(|board| board.legal_moves().len() as u128).collect(),
            _ => self.count(boards).iter().map(|&leaves| leaves.into()).collect(),
        }
    }
}

#[inline(always)]
fn adding_to(leaves: &mut [u32]) -> impl FnMut(Outcome) {
    |outcome| leaves[outcome.parent] += outcome.replies
}

/// For a block of boards: the moves that must be played, and the replies to all the others.
#[derive(Default)]
struct Forecast {
    played: Selection,
    leaves: [u64; LANES],
}

impl Forecast {
    #[inline(never)]
    fn fill(&mut self, path: Path, block: &Block) {
        with_vectors(
            path,
            #[inline(always)]
            |_| self.fill_lanes(block),
        );
    }

    #[inline(always)]
    fn fill_lanes(&mut self, block: &Block) {
        for lane in 0..LANES {
            let men = block.get(lane);
            let (moves, replies) = (Legal::of(&men, US), Legal::of(&men, THEM));
            let costs = Costs::of(&men, &replies);
            let hazards = Hazards::of(&men, &replies, &costs);

            let mut played = [Bitboard::EMPTY; Direction::COUNT];
            let (mut summed, mut change) = (0, 0u64);
            unroll!(direction in all {
                played[direction.index()] = hazards.targets(direction, &men, &moves);
                let harmless = moves.targets[direction.index()] ^ played[direction.index()];
                summed += size(harmless);
                change = change.wrapping_add(costs.change(direction, &men, harmless));
            });
            let unchanged = u64::from(summed as u32) * u64::from(replies.count() as u32);
            self.leaves[lane] = unchanged.wrapping_add(change);
            self.played.set(lane, (&men, &moves), &played, moves.checkers);
        }
    }
}
