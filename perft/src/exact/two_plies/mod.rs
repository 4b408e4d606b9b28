//! Counts two plies while playing few of the moves.
//!
//! The opponent's replies are counted once, as if we had passed. Most of our moves change that
//! number by an amount that depends on their two squares separately, so whole sets of moves are
//! summed at once ([`costs`]). Only captures and the moves that may bear on the opponent's king
//! are played ([`hazards`]). Throughout, "us" is the side to move and "them" the side that replies.

mod costs;
mod forecast;
mod hazards;

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Board, Color, with_cpu};

use super::Error;
use super::lanes::{Children, LANES, Outcome};
use super::table::PerftTable;
use super::walk::{Count, Measure};
use forecast::Forecast;

/// Lanes turn each board so that these are the sides.
const US: Color = Color::White;
const THEM: Color = Color::Black;
/// The blocks that are forecast together. They fit the first-level cache.
const BLOCKS: usize = 8;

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
    forecasts: Box<[Forecast; BLOCKS]>,
    children: Children,
    leaves: Vec<u32>,
}

impl TwoPlies {
    /// A counter that uses the instructions of `path`.
    pub fn new(path: Path) -> Self {
        Self { path, forecasts: Box::default(), children: Children::new(path), leaves: Vec::new() }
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
        let Self { path, forecasts, children, leaves } = self;
        for (boards, first) in boards.chunks(BLOCKS * LANES).zip((0..).step_by(BLOCKS * LANES)) {
            let forecasts = &mut forecasts[..boards.len().div_ceil(LANES)];
            for (forecast, boards) in forecasts.iter_mut().zip(boards.chunks(LANES)) {
                forecast.men.fill(boards);
            }
            forecast::complete(*path, forecasts);
            let blocks = boards.chunks(LANES).zip((first..).step_by(LANES));
            for (Forecast { men, played, leaves: known, .. }, (boards, first)) in
                forecasts.iter_mut().zip(blocks)
            {
                for (lane, board) in boards.iter().enumerate() {
                    leaves[first + lane] = known[lane] as u32;
                    played.for_each_oddity(cpu, lane, board, |mv| {
                        children.play(board, first + lane, mv, &mut adding_to(leaves));
                    });
                }
                children.play_selection((boards, first), men, played, &mut adding_to(leaves));
            }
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
