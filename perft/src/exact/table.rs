//! The lock-free table of subtree counts.
//!
//! A bucket is a cache line of four entries, and an entry is two words. The second holds a 48-bit
//! digit of a count under 16 bits of the key. The first holds 64 more bits of the key, XORed with
//! the second, so that an entry which two threads wrote half each matches nothing. The key's other
//! 48 bits choose the bucket.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use plyometer_movegen::TableMemory;
use plyometer_movegen::cpu::prefetch;

use super::Error;
use super::keys::Key;
use super::walk::Table;

const DIGIT_BITS: u32 = 48;
const DIGIT_MASK: u64 = (1 << DIGIT_BITS) - 1;
/// A digit's top bit says that the count goes on under another key.
const CONTINUES: u64 = 1 << (DIGIT_BITS - 1);

type Entry = [AtomicU64; 2];
type Bucket = [Entry; 4];

pub(super) struct PerftTable(TableMemory);

impl Table<u128> for PerftTable {
    const ENTRY_BYTES: usize = size_of::<Entry>();

    fn new(megabytes: usize) -> Result<Self, Error> {
        Ok(Self(TableMemory::new(megabytes)?))
    }

    #[inline(always)]
    fn prefetch(&self, key: Key) {
        prefetch(self.bucket(key));
    }

    #[inline(always)]
    fn get(&self, key: Key) -> Option<u128> {
        let digit = self.get_digit(key)?;
        if digit < CONTINUES { Some(digit.into()) } else { self.get_rest(key, digit) }
    }

    #[inline(always)]
    fn put(&self, key: Key, &count: &u128) {
        if count < CONTINUES.into() {
            self.put_digit(key, count as u64);
        } else {
            self.put_long(key, count);
        }
    }
}

impl PerftTable {
    #[cold]
    fn get_rest(&self, key: Key, digit: u64) -> Option<u128> {
        let rest = self.get(key.sibling())?;
        Some(rest << (DIGIT_BITS - 1) | u128::from(digit ^ CONTINUES))
    }

    #[cold]
    fn put_long(&self, key: Key, count: u128) {
        self.put_digit(key, count as u64 & DIGIT_MASK | CONTINUES);
        self.put(key.sibling(), &(count >> (DIGIT_BITS - 1)));
    }

    #[inline(always)]
    fn get_digit(&self, key: Key) -> Option<u64> {
        let (long_check, short_check) = checks(key);
        // Which entry matches is unpredictable, so all four are read without a branch.
        let mut found = u64::MAX;
        for [check, data] in self.bucket(key) {
            let data = data.load(Relaxed);
            let matches = check.load(Relaxed) ^ data == long_check;
            found = std::hint::select_unpredictable(matches, data ^ short_check, found);
        }
        (found <= DIGIT_MASK).then_some(found)
    }

    /// Replaces the bucket's smallest count, which was the cheapest to find.
    #[inline(always)]
    fn put_digit(&self, key: Key, digit: u64) {
        let (long_check, short_check) = checks(key);
        let bucket = self.bucket(key);
        // The key's bits rank an entry that holds 0 above an empty one.
        let worth = |slot: usize| bucket[slot][1].load(Relaxed).rotate_left(64 - DIGIT_BITS);
        let ranked = |slot: usize| worth(slot) & !3 | slot as u64;
        let cheapest = ranked(0).min(ranked(1)).min(ranked(2).min(ranked(3)));
        let ([check, data], new_data) = (&bucket[cheapest as usize & 3], short_check | digit);
        check.store(long_check ^ new_data, Relaxed);
        data.store(new_data, Relaxed);
    }

    #[inline(always)]
    fn bucket(&self, key: Key) -> &Bucket {
        let buckets: &[Bucket] = self.0.as_chunks().0.as_chunks().0;
        let fraction = (key.0 as u64) << (64 - DIGIT_BITS);
        &buckets[((u128::from(fraction) * buckets.len() as u128) >> 64) as usize]
    }
}

#[inline(always)]
fn checks(key: Key) -> (u64, u64) {
    ((key.0 >> 64) as u64, key.0 as u64 & !DIGIT_MASK)
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: Key = Key(0x0123_4567_89ab_cdef_fedc_ba98_7654_3210);

    #[test]
    fn counts_of_any_size_come_back() {
        let table = PerftTable::new(1).unwrap();
        let mut key = KEY;
        for count in [0, 1, (1 << 47) - 1, 1 << 47, 1 << 94, u128::MAX] {
            key.0 += 1 << 64;
            assert_eq!(table.get(key), None);
            table.put(key, &count);
            assert_eq!(table.get(key), Some(count));
        }
    }

    #[test]
    fn eighty_bits_of_the_key_are_checked() {
        let table = PerftTable::new(1).unwrap();
        table.put(KEY, &5);
        assert!((48..128).all(|bit| table.get(Key(KEY.0 ^ 1 << bit)).is_none()));
    }

    #[test]
    fn a_half_written_entry_matches_nothing() {
        let table = PerftTable::new(1).unwrap();
        table.put(KEY, &5);
        table.bucket(KEY)[0][1].fetch_add(1, Relaxed);
        assert_eq!(table.get(KEY), None);
    }
}
