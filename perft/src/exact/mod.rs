//! Counts the leaves of a move tree exactly.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Board, Move, with_cpu};

use crate::Depth;

/// The resources that a count may use. They change its speed, never its result.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most threads to count on.
    pub threads: NonZeroUsize,
    /// The most memory for the table of subtree counts, in units of 2²⁰ bytes. 0 means no table.
    pub hash_megabytes: usize,
    /// Chooses the table's keys.
    pub seed: u64,
}

impl Default for Settings {
    /// One thread, 256 MB and seed 0.
    fn default() -> Self {
        Self { threads: NonZeroUsize::MIN, hash_megabytes: 256, seed: 0 }
    }
}

/// Why there is no count.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The stop flag was raised.
    #[error("the count was stopped")]
    Stopped,
}

/// The leaves `depth` plies below `board`. Raising `stop` ends the work within milliseconds.
pub fn count(
    board: &Board,
    depth: Depth,
    _settings: &Settings,
    stop: &AtomicBool,
) -> Result<u128, Error> {
    with_cpu!(Path::best(), cpu => walk(cpu, board, depth.plies(), stop))
}

/// [`count`], split by the first move. At depth 0 there is no first move, so the list is empty.
pub fn divide(
    board: &Board,
    depth: Depth,
    settings: &Settings,
    stop: &AtomicBool,
) -> Result<Vec<(Move, u128)>, Error> {
    let Some(Ok(rest)) = depth.plies().checked_sub(1).map(Depth::new) else {
        return Ok(Vec::new());
    };
    let below = |mv| Ok((mv, count(&board.after(mv), rest, settings, stop)?));
    board.legal_moves().into_iter().map(below).collect()
}

fn walk(cpu: impl Cpu, board: &Board, plies: u32, stop: &AtomicBool) -> Result<u128, Error> {
    match plies {
        0 => Ok(1),
        1 => Ok(board.count_moves(cpu).into()),
        _ if stop.load(Ordering::Relaxed) => Err(Error::Stopped),
        _ => {
            let below = |&mv| walk(cpu, &board.after(mv), plies - 1, stop);
            board.legal_moves().iter().map(below).sum()
        }
    }
}
