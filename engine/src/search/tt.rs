//! The transposition table (TT), which threads share without locks.
//!
//! A bucket is four words: three entries, and their three 21-bit checks. A check mixes the key
//! with the entry, so that a race between two writers yields a miss rather than a wrong hit.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use plyometer_movegen::cpu::prefetch;
use plyometer_movegen::{Key, Move, OutOfMemory, TableMemory};
use rayon::prelude::*;

use crate::depth::{Depth, Ply};
use crate::score::{Bound, Score};
use crate::tunables as tuned;

const SLOTS: usize = 3;
const CHECK_BITS: usize = 21;
const CHECK_MASK: u64 = (1 << CHECK_BITS) - 1;
const GENERATIONS: u8 = 32;
const NO_EVALUATION: i16 = i16::MIN;

type Bucket = [AtomicU64; SLOTS + 1];

/// What an earlier search learned about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TtEntry {
    /// May be illegal after a key collision.
    pub best_move: Option<Move>,
    pub score: Score,
    pub bound: Bound,
    pub depth: Depth,
    /// The evaluation before any correction. There is none in check.
    pub evaluation: Option<Score>,
    pub tt_pv: bool,
}

impl TtEntry {
    /// Keeps only the `evaluation`, for a node that may be pruned before it has a score. Its
    /// bound is one that every position at `ply` meets.
    #[inline(always)]
    pub fn unsearched(evaluation: Score, ply: Ply) -> Self {
        Self {
            best_move: None,
            score: -Score::mate_at(ply),
            bound: Bound::Lower,
            depth: Depth::ZERO,
            evaluation: Some(evaluation),
            tt_pv: false,
        }
    }

    #[inline(always)]
    pub fn is_searched(&self) -> bool {
        self.best_move.is_some() || self.bound != Bound::Lower || !self.score.is_loss()
    }
}

/// An entry's word. Zero is an empty slot, because no bound is stored as zero.
#[derive(Clone, Copy)]
struct Packed(u64);

impl Packed {
    #[inline(always)]
    fn new(entry: TtEntry, ply: Ply, generation: u8) -> Self {
        let evaluation = entry.evaluation.map_or(NO_EVALUATION, |score| score.units() as i16);
        Self(
            u64::from(entry.best_move.map_or(0, Move::to_bits))
                | u64::from(entry.score.to_table(ply) as u16) << 16
                | u64::from(evaluation as u16) << 32
                | (entry.depth.plies().max(0) as u64) << 48
                | (entry.bound as u64 + 1) << 56
                | u64::from(entry.tt_pv) << 58
                | u64::from(generation) << 59,
        )
    }

    #[inline(always)]
    fn unpack(self, ply: Ply) -> TtEntry {
        let evaluation = (self.0 >> 32) as i16;
        TtEntry {
            best_move: self.best_move(),
            score: Score::from_table((self.0 >> 16) as i16, ply),
            bound: match self.0 >> 56 & 3 {
                1 => Bound::Exact,
                2 => Bound::Lower,
                _ => Bound::Upper,
            },
            depth: self.depth(),
            evaluation: (evaluation != NO_EVALUATION).then(|| Score::estimate(evaluation.into())),
            tt_pv: self.0 >> 58 & 1 != 0,
        }
    }

    #[inline(always)]
    fn best_move(self) -> Option<Move> {
        Move::from_bits(self.0 as u16)
    }

    #[inline(always)]
    fn depth(self) -> Depth {
        Depth::new((self.0 >> 48) as u8 as i32)
    }

    #[inline(always)]
    fn age(self, generation: u8) -> i32 {
        (generation.wrapping_sub((self.0 >> 59) as u8) % GENERATIONS).into()
    }

    #[inline(always)]
    fn worth(self, generation: u8) -> i32 {
        let worth = self.depth().plies() - tuned::tt_age_plies() * self.age(generation);
        if self.0 == 0 { i32::MIN } else { worth }
    }

    #[inline(always)]
    fn check(self, key: Key) -> u64 {
        (key.0 ^ self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CHECK_BITS)) & CHECK_MASK
    }
}

pub struct TranspositionTable {
    memory: TableMemory,
    generation: u8,
}

impl TranspositionTable {
    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { memory: TableMemory::new(megabytes.max(1))?, generation: 0 })
    }

    /// Also makes the system hand over every page now, rather than on the clock.
    pub fn clear(&mut self, pool: Option<&rayon::ThreadPool>) {
        let wipe = |words: &[AtomicU64]| words.iter().for_each(|word| word.store(0, Relaxed));
        match pool {
            Some(pool) => pool.install(|| self.memory.par_chunks(1 << 18).for_each(wipe)),
            None => wipe(&self.memory),
        }
        self.generation = 0;
    }

    pub fn megabytes(&self) -> usize {
        size_of_val(&*self.memory) >> 20
    }

    pub fn start_search(&mut self) {
        self.generation = (self.generation + 1) % GENERATIONS;
    }

    /// The thousandths of a sample of slots that this search has written.
    pub fn hashfull(&self) -> u32 {
        let slots = self.buckets().iter().flat_map(|bucket| &bucket[..SLOTS]).take(1000);
        let entries = slots.map(|slot| Packed(slot.load(Relaxed)));
        entries.filter(|entry| entry.0 != 0 && entry.age(self.generation) == 0).count() as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn probe(&self, key: Key, ply: Ply) -> Option<TtEntry> {
        find(self.bucket(key), key).map(|(_, packed)| packed.unpack(ply))
    }

    #[inline(always)]
    pub fn store(&self, key: Key, ply: Ply, mut entry: TtEntry) {
        let (bucket, generation) = (self.bucket(key), self.generation);
        let slot = if let Some((slot, old)) = find(bucket, key) {
            let is_much_shallower = entry.depth + tuned::tt_overwrite_slack() <= old.depth();
            let is_guarded = is_much_shallower && old.age(generation) == 0;
            if is_guarded && entry.depth <= 0 {
                return;
            }
            if is_guarded && entry.bound != Bound::Exact {
                // The old entry did not spare this search. If it never wore away, it would keep
                // every shallower result out, and transpositions would be searched again and again.
                entry = TtEntry { depth: old.depth() - 1, ..old.unpack(ply) };
            }
            entry.best_move = entry.best_move.or(old.best_move());
            slot
        } else {
            let mut least = (i32::MAX, 0);
            for (slot, word) in bucket[..SLOTS].iter().enumerate() {
                let worth = Packed(word.load(Relaxed)).worth(generation);
                least = select_unpredictable(worth < least.0, (worth, slot), least);
            }
            least.1
        };
        let (packed, shift) = (Packed::new(entry, ply, generation), slot * CHECK_BITS);
        let other_checks = bucket[SLOTS].load(Relaxed) & !(CHECK_MASK << shift);
        bucket[slot].store(packed.0, Relaxed);
        bucket[SLOTS].store(other_checks | packed.check(key) << shift, Relaxed);
    }

    #[inline(always)]
    fn buckets(&self) -> &[Bucket] {
        self.memory.as_chunks().0
    }

    /// The key's high bits choose the bucket, and its low bits go into the check.
    #[inline(always)]
    fn bucket(&self, key: Key) -> &Bucket {
        let buckets = self.buckets();
        &buckets[((u128::from(key.0) * buckets.len() as u128) >> 64) as usize]
    }
}

#[inline(always)]
fn find(bucket: &Bucket, key: Key) -> Option<(usize, Packed)> {
    let checks = bucket[SLOTS].load(Relaxed);
    for (slot, word) in bucket[..SLOTS].iter().enumerate() {
        let packed = Packed(word.load(Relaxed));
        if checks >> (slot * CHECK_BITS) & CHECK_MASK == packed.check(key) && packed.0 != 0 {
            return Some((slot, packed));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Position;

    use super::*;

    fn entry(depth: i32, score: Score) -> TtEntry {
        TtEntry {
            best_move: Position::start().legal_moves().first().copied(),
            score,
            bound: Bound::Lower,
            depth: Depth::new(depth),
            evaluation: Some(Score::estimate(-17)),
            tt_pv: true,
        }
    }

    #[test]
    fn a_mate_found_at_one_ply_is_further_off_at_a_later_one() {
        let (tt, one) = (TranspositionTable::new(1).unwrap(), Ply::ROOT.next());
        tt.store(Key(7), Ply::ROOT, entry(5, Score::mate_at(one)));
        assert_eq!(tt.probe(Key(7), one), Some(entry(5, Score::mate_at(one.next()))));
        assert_eq!(tt.probe(Key(8), one), None);
    }

    #[test]
    fn a_full_bucket_gives_up_its_shallowest_entry() {
        let tt = TranspositionTable::new(1).unwrap();
        for (key, depth) in [(1, 9), (2, 3), (3, 7), (4, 1)] {
            tt.store(Key(key), Ply::ROOT, entry(depth, Score::DRAW));
        }
        let kept = [1, 2, 3, 4].map(|key| tt.probe(Key(key), Ply::ROOT).is_some());
        assert_eq!(kept, [true, false, true, true]);
    }

    #[test]
    fn a_deep_entry_wears_away_under_shallow_searches_but_not_under_quiescence() {
        let (tt, deep) = (TranspositionTable::new(1).unwrap(), Score::estimate(-147));
        let after = |depth| {
            tt.store(Key(7), Ply::ROOT, entry(depth, Score::DRAW));
            tt.probe(Key(7), Ply::ROOT).unwrap()
        };
        tt.store(Key(7), Ply::ROOT, entry(18, deep));
        assert_eq!(after(0), entry(18, deep));
        assert_eq!(after(2), entry(17, deep));
        assert!((0..17).any(|_| after(2) == entry(2, Score::DRAW)));
    }

    #[test]
    fn an_entry_torn_from_its_check_is_a_miss() {
        let tt = TranspositionTable::new(1).unwrap();
        tt.store(Key(7), Ply::ROOT, entry(5, Score::DRAW));
        let other = Packed::new(entry(6, Score::estimate(99)), Ply::ROOT, 0);
        tt.bucket(Key(7))[0].store(other.0, Relaxed);
        assert_eq!(tt.probe(Key(7), Ply::ROOT), None);
    }
}
