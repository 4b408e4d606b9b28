//! The lock-free table of subtrees' statistics.
//!
//! An entry is the counters, then the whole key XORed with their digest, so that an entry which
//! two threads wrote half each matches nothing.

use std::array;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use plyometer_movegen::TableMemory;
use plyometer_movegen::cpu::prefetch;

use super::{COUNTERS, Counters, NODES};
use crate::exact::Error;
use crate::exact::keys::Key;
use crate::exact::walk::Table;

/// Two cache lines.
type Entry = [AtomicU64; 16];
type Bucket = [Entry; 2];

pub(in crate::exact) struct StatsTable(TableMemory);

impl Table<Counters> for StatsTable {
    const ENTRY_BYTES: usize = size_of::<Entry>();

    fn new(megabytes: usize) -> Result<Self, Error> {
        Ok(Self(TableMemory::new(megabytes)?))
    }

    fn prefetch(&self, key: Key) {
        self.bucket(key).as_flattened().iter().step_by(8).for_each(prefetch);
    }

    fn get(&self, key: Key) -> Option<Counters> {
        self.bucket(key).iter().find_map(|entry| {
            let counters = array::from_fn(|counter| entry[counter].load(Relaxed).into());
            let seal = [entry[COUNTERS].load(Relaxed), entry[COUNTERS + 1].load(Relaxed)];
            (seal == seal_for(key, &counters)).then_some(counters)
        })
    }

    /// Replaces the bucket's smaller subtree. One of 2⁶⁴ leaves or more is not kept.
    fn put(&self, key: Key, counters: &Counters) {
        if counters[NODES] > u64::MAX.into() {
            return;
        }
        let bucket = self.bucket(key);
        let [first, second] = bucket.each_ref().map(|entry| entry[NODES].load(Relaxed));
        let words = counters.iter().map(|&count| count as u64).chain(seal_for(key, counters));
        for (slot, word) in bucket[usize::from(second < first)].iter().zip(words) {
            slot.store(word, Relaxed);
        }
    }
}

impl StatsTable {
    fn bucket(&self, key: Key) -> &Bucket {
        let buckets: &[Bucket] = self.0.as_chunks().0.as_chunks().0;
        &buckets[(((key.0 >> 64) * buckets.len() as u128) >> 64) as usize]
    }
}

fn seal_for(key: Key, counters: &Counters) -> [u64; 2] {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix =
        |digest: u64, &count| (digest ^ count as u64).wrapping_mul(MULTIPLIER).rotate_left(29);
    [key.0 as u64 ^ counters.iter().fold(0, mix), (key.0 >> 64) as u64]
}
