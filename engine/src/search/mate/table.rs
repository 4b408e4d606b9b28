//! The proof numbers of positions, which threads share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use plyometer_movegen::cpu::prefetch;
use plyometer_movegen::{Key, OutOfMemory, TableMemory};

use super::numbers::Numbers;

/// Four entries fill a cache line. Each is its key mixed with its word, then that word, so that a
/// race between two writers yields a miss.
type Bucket = [[AtomicU64; 2]; 4];

const NUMBER_BITS: u32 = Numbers::INFINITE.count_ones();
const LENGTH_SHIFT: u32 = 2 * NUMBER_BITS;
const WORK_SHIFT: u32 = LENGTH_SHIFT + u8::BITS;
/// Proofs are needed again for the line, so they outrank other entries of this many doublings more work.
const PROOF_PRIORITY: u64 = 8;

pub struct ProofTable(TableMemory);

impl ProofTable {
    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        TableMemory::new(megabytes.max(1)).map(Self)
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn probe(&self, key: Key) -> Option<Numbers> {
        let word = self.bucket(key).iter().find_map(|entry| read(entry, key))?;
        let number = |shift: u32| (word >> shift) as u32 & Numbers::INFINITE;
        Some(Numbers {
            proof: number(0),
            disproof: number(NUMBER_BITS),
            moves: (word >> LENGTH_SHIFT) as u8,
        })
    }

    /// Keeps what took the most `work`, and never replaces an answer by a guess.
    #[inline(always)]
    pub fn store(&self, key: Key, numbers: Numbers, work: u64) {
        if self.probe(key).is_some_and(Numbers::is_solved) {
            return;
        }
        let mut worth =
            u64::from((work + 1).ilog2()) + 1 + PROOF_PRIORITY * u64::from(numbers.is_proved());
        let bucket = self.bucket(key);
        let own = bucket.iter().find_map(|entry| Some((entry, read(entry, key)?)));
        let entry = match own {
            Some((entry, old)) => {
                worth = worth.max(old >> WORK_SHIFT);
                entry
            }
            None => bucket.iter().min_by_key(|entry| entry[1].load(Relaxed)).unwrap_or(&bucket[0]),
        };
        let word = u64::from(numbers.proof)
            | u64::from(numbers.disproof) << NUMBER_BITS
            | u64::from(numbers.moves) << LENGTH_SHIFT
            | worth << WORK_SHIFT;
        entry[0].store(key.0 ^ word, Relaxed);
        entry[1].store(word, Relaxed);
    }

    #[inline(always)]
    fn bucket(&self, key: Key) -> &Bucket {
        let buckets: &[Bucket] = self.0.as_chunks().0.as_chunks().0;
        &buckets[((u128::from(key.0) * buckets.len() as u128) >> 64) as usize]
    }
}

#[inline(always)]
fn read([check, word]: &[AtomicU64; 2], key: Key) -> Option<u64> {
    let word = word.load(Relaxed);
    (check.load(Relaxed) ^ word == key.0 && word != 0).then_some(word)
}
