//! The depth-first walk below one board.

use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::cpu::Path;
use plyometer_movegen::{Board, Move, Position, with_cpu};

use super::keys::{Key, Keys};
use super::stats::{self, COUNTERS, Counters};
use super::stats_table::StatsTable;
use super::table::PerftTable;
use super::{Error, count_two_plies};

/// What the threads of one count share.
pub(super) enum Cache {
    None,
    Leaves(Box<Keys>, PerftTable),
    Stats(Box<Keys>, StatsTable),
}

/// One thread's means of counting.
pub(super) struct Walker<'a> {
    path: Path,
    cache: &'a Cache,
    stop: &'a AtomicBool,
    /// The children of every board on the current line, whose buckets are being prefetched.
    children: Vec<(Move, Board, Key)>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(cache: &'a Cache, stop: &'a AtomicBool) -> Self {
        Self { path: Path::best(), cache, stop, children: Vec::new() }
    }

    /// The leaves `plies` plies below `board`.
    pub(super) fn leaves(&mut self, board: &Board, plies: u32) -> Result<u128, Error> {
        match (plies, self.cache) {
            (0, _) => Ok(1),
            (1, _) => Ok(board.legal_moves().len() as u128),
            (2, _) => Ok(count_two_plies(self.path, board).into()),
            (_, Cache::Leaves(keys, table)) => {
                let position = Position::from(*board);
                self.cached_leaves((keys, table), &position, keys.of(&position, plies), plies)
            }
            _ => {
                self.heed_stop()?;
                // Without a table, no count lives to overflow.
                let moves = board.legal_moves();
                if plies == 3 {
                    let below = |&mv| u64::from(count_two_plies(self.path, &board.after(mv)));
                    return Ok(moves.iter().map(below).sum::<u64>().into());
                }
                moves.iter().map(|&mv| self.leaves(&board.after(mv), plies - 1)).sum()
            }
        }
    }

    fn cached_leaves(
        &mut self,
        cache @ (keys, table): (&Keys, &PerftTable),
        position: &Position,
        key: Key,
        plies: u32,
    ) -> Result<u128, Error> {
        self.heed_stop()?;
        let first = self.children.len();
        for &mv in &position.legal_moves() {
            let child = position.board().after(mv);
            self.children.push((mv, child, keys.below((position, key, plies), mv, &child)));
        }
        // In a loop of their own, the prefetches' page-table walks overlap.
        self.children[first..].iter().for_each(|&(.., child_key)| table.prefetch(child_key));
        let mut leaves = 0u128;
        for index in first..self.children.len() {
            let (mv, ref child, child_key) = self.children[index];
            let below = match table.get(child_key) {
                Some(known) => known,
                None => {
                    let counted = match plies {
                        3 => count_two_plies(self.path, child).into(),
                        _ => {
                            self.cached_leaves(cache, &position.after(mv), child_key, plies - 1)?
                        }
                    };
                    table.put(child_key, counted);
                    counted
                }
            };
            let Some(sum) = leaves.checked_add(below) else { return Err(Error::Overflow) };
            leaves = sum;
        }
        self.children.truncate(first);
        Ok(leaves)
    }

    /// The counters of the moves that are played `plies` plies below `position`, counting from 1.
    pub(super) fn stats(&self, position: &Position, plies: u32) -> Result<Counters, Error> {
        match self.cache {
            _ if plies == 1 => Ok(self.classify_moves(position.board()).map(u128::from)),
            Cache::Stats(keys, table) => {
                let key = keys.of(position, plies);
                let count = || self.fresh_stats(position, plies).inspect(|row| table.put(key, row));
                table.get(key).map_or_else(count, Ok)
            }
            _ => self.fresh_stats(position, plies),
        }
    }

    fn fresh_stats(&self, position: &Position, plies: u32) -> Result<Counters, Error> {
        self.heed_stop()?;
        if plies == 2 {
            let mut sums = [0; COUNTERS];
            for &mv in &position.legal_moves() {
                let counters = self.classify_moves(&position.board().after(mv));
                sums.iter_mut().zip(counters).for_each(|(sum, count)| *sum += count);
            }
            return Ok(sums.map(u128::from));
        }
        let mut sums = [0; COUNTERS];
        for &mv in &position.legal_moves() {
            add_scaled(&mut sums, &self.stats(&position.after(mv), plies - 1)?, 1)?;
        }
        Ok(sums)
    }

    fn classify_moves(&self, board: &Board) -> [u32; COUNTERS] {
        with_cpu!(self.path, cpu => stats::classify_moves(cpu, board))
    }

    fn heed_stop(&self) -> Result<(), Error> {
        if self.stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }
}

/// Adds `factor` times each of the `counts` to its sum.
pub(super) fn add_scaled(sums: &mut [u128], counts: &[u128], factor: u64) -> Result<(), Error> {
    for (sum, count) in sums.iter_mut().zip(counts) {
        let scaled = count.checked_mul(factor.into());
        *sum = scaled.and_then(|scaled| sum.checked_add(scaled)).ok_or(Error::Overflow)?;
    }
    Ok(())
}
