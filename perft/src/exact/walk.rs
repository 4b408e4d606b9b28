//! The walk down the tree. It takes several boards at a time, so that the lanes stay full.

use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Board, GenType, Move, Position, with_cpu};

use super::Error;
use super::keys::{Key, Keys};

/// The plies at the bottom of the tree, which a [`Measure`] takes at once.
const BOTTOM_PLIES: u32 = 2;
/// The boards just above those whose children go to the bottom together.
pub(super) const GROUP: usize = 12;
/// Room for this many moves a board seldom has to grow.
const TYPICAL_MOVES: usize = 48;

/// A way to count what lies below boards, in the last of some plies.
pub(super) trait Measure {
    type Count: Count;

    fn new(path: Path) -> Self;
    /// The count for each of the `boards`, at most two `plies` below it.
    fn at_bottom(&mut self, boards: &[Board], plies: u32) -> Vec<Self::Count>;
}

pub(super) trait Count: Copy + Default {
    type Table: Table<Self>;

    fn add(&mut self, other: &Self) -> Result<(), Error>;
}

/// Remembers the counts of subtrees, for all threads.
pub(super) trait Table<Count>: Sized + Sync {
    const ENTRY_BYTES: usize;

    fn new(megabytes: usize) -> Result<Self, Error>;
    fn prefetch(&self, key: Key);
    fn get(&self, key: Key) -> Option<Count>;
    fn put(&self, key: Key, count: &Count);
}

pub(super) struct Cache<C: Count> {
    pub(super) keys: Box<Keys>,
    pub(super) table: C::Table,
}

/// One thread's means of counting.
pub(super) struct Walker<'a, M: Measure> {
    pub(super) measure: M,
    pub(super) cache: Option<&'a Cache<M::Count>>,
    pub(super) stop: &'a AtomicBool,
}

/// A move to look up, and the index of its board.
struct Probe {
    key: Key,
    parent: usize,
    mv: Move,
}

impl<M: Measure> Walker<'_, M> {
    /// The count `plies` plies below each of the `boards`.
    pub(super) fn count(&mut self, boards: &[Board], plies: u32) -> Result<Vec<M::Count>, Error> {
        if plies <= BOTTOM_PLIES {
            return Ok(self.measure.at_bottom(boards, plies));
        }
        if let Some(cache) = self.cache {
            let keyed =
                |&board: &Board| (Position::from(board), cache.keys.of(&board.into(), plies));
            return self.count_cached(cache, &boards.iter().map(keyed).collect::<Vec<_>>(), plies);
        }
        self.by_groups(boards, plies, |walker, group, sums| {
            let (children, parents) = children(group);
            let counts = walker.count(&children, plies - 1)?;
            parents.iter().zip(&counts).try_for_each(|(&parent, count)| sums[parent].add(count))
        })
    }

    fn count_cached(
        &mut self,
        cache: &Cache<M::Count>,
        nodes: &[(Position, Key)],
        plies: u32,
    ) -> Result<Vec<M::Count>, Error> {
        self.by_groups(nodes, plies, |walker, group, sums| {
            let misses = look_up(cache, group, plies, sums)?;
            let counts = if plies - 1 == BOTTOM_PLIES {
                let child = |miss: &Probe| group[miss.parent].0.board().after(miss.mv);
                walker.count(&misses.iter().map(child).collect::<Vec<_>>(), plies - 1)?
            } else {
                let child = |miss: &Probe| (group[miss.parent].0.after(miss.mv), miss.key);
                walker.count_cached(
                    cache,
                    &misses.iter().map(child).collect::<Vec<_>>(),
                    plies - 1,
                )?
            };
            misses.iter().zip(&counts).try_for_each(|(miss, count)| {
                cache.table.put(miss.key, count);
                sums[miss.parent].add(count)
            })
        })
    }

    fn by_groups<Node>(
        &mut self,
        nodes: &[Node],
        plies: u32,
        mut add_up: impl FnMut(&mut Self, &[Node], &mut [M::Count]) -> Result<(), Error>,
    ) -> Result<Vec<M::Count>, Error> {
        let mut sums = vec![M::Count::default(); nodes.len()];
        let length = if plies - 1 == BOTTOM_PLIES { GROUP } else { 1 };
        for (group, sums) in nodes.chunks(length).zip(sums.chunks_mut(length)) {
            if self.stop.load(Ordering::Relaxed) {
                return Err(Error::Stopped);
            }
            add_up(self, group, sums)?;
        }
        Ok(sums)
    }
}

/// Adds to `sums` what the table knows of the `nodes`' children, and returns the others.
fn look_up<C: Count>(
    Cache { keys, table }: &Cache<C>,
    nodes: &[(Position, Key)],
    plies: u32,
    sums: &mut [C],
) -> Result<Vec<Probe>, Error> {
    let mut probes = Vec::with_capacity(TYPICAL_MOVES * nodes.len());
    with_cpu!(Path::best(), cpu => cpu.run(#[inline(always)] || {
        for (parent, (position, key)) in nodes.iter().enumerate() {
            position.board().for_each_move(cpu, GenType::All, #[inline(always)] |mv| {
                let key = keys.below((position, *key, plies), mv, &position.board().after(mv));
                probes.push(Probe { key, parent, mv });
            });
        }
    }));
    // Only in a loop of their own do the prefetches' page-table walks overlap.
    probes.iter().for_each(|probe| table.prefetch(probe.key));
    // Hits are unpredictable, so they are sorted out without a branch.
    let mut misses = 0;
    for index in 0..probes.len() {
        let Probe { key, parent, mv } = probes[index];
        let known = table.get(key);
        sums[parent].add(&known.unwrap_or_default())?;
        probes[misses] = Probe { key, parent, mv };
        misses += usize::from(known.is_none());
    }
    probes.truncate(misses);
    Ok(probes)
}

/// All children of the `boards`, and the index of each one's parent.
pub(super) fn children(boards: &[Board]) -> (Vec<Board>, Vec<usize>) {
    let room = TYPICAL_MOVES * boards.len();
    let (mut children, mut parents) = (Vec::with_capacity(room), Vec::with_capacity(room));
    with_cpu!(Path::best(), cpu => cpu.run(#[inline(always)] || {
        for (parent, board) in boards.iter().enumerate() {
            board.for_each_move(cpu, GenType::All, #[inline(always)] |mv| children.push(board.after(mv)));
            parents.resize(children.len(), parent);
        }
    }));
    (children, parents)
}

/// Adds `factor` times each of the `counts` to its sum.
pub(super) fn add_scaled(sums: &mut [u128], counts: &[u128], factor: u64) -> Result<(), Error> {
    for (sum, count) in sums.iter_mut().zip(counts) {
        let scaled = count.checked_mul(factor.into());
        *sum = scaled.and_then(|scaled| sum.checked_add(scaled)).ok_or(Error::Overflow)?;
    }
    Ok(())
}
