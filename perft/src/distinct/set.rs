//! A set of whole boards that threads fill together. Nothing is trusted to a hash.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use plyometer_movegen::cpu::prefetch;
use plyometer_movegen::{OutOfMemory, PackedBoard, TableMemory};

/// The most parts, each with a lock of its own.
const PARTS: usize = 256;
/// Smaller parts would fill too unevenly.
const LEAST_PART_SLOTS: usize = 1 << 13;
/// Beyond this load, linear probing is slow.
const FULL: f64 = 0.88;
/// The entries that a thread collects for a part before it takes the lock.
const BUNDLE: usize = 32;

/// A board, and the number of paths to it. That sticks at [`u64::MAX`].
#[derive(Clone, Copy)]
pub struct Entry {
    pub board: PackedBoard,
    pub paths: u64,
}

impl Entry {
    pub const WORDS: usize = 5;

    #[inline(always)]
    pub fn from_words([board @ .., paths]: [u64; Self::WORDS]) -> Self {
        Self { board: PackedBoard(board), paths }
    }

    #[inline(always)]
    pub fn words(self) -> [u64; Self::WORDS] {
        std::array::from_fn(|word| self.board.0.get(word).copied().unwrap_or(self.paths))
    }
}

/// An entry's words. It is free while it has no paths.
type Slot = [AtomicU64; Entry::WORDS];

/// The set has no room for another board.
pub struct Full;

pub struct Set {
    memory: TableMemory,
    /// The entries in each part. The lock guards the part's slots too.
    lengths: Vec<Mutex<usize>>,
    part_slots: usize,
}

impl Set {
    /// The boards that may be expected to fit in a megabyte.
    pub const BOARDS_PER_MEGABYTE: f64 = 0.75 * (1 << 20) as f64 / size_of::<Slot>() as f64;

    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        let memory = TableMemory::new(megabytes)?;
        let slots = memory.len() / Entry::WORDS;
        let parts = (slots / LEAST_PART_SLOTS).clamp(1, PARTS);
        let lengths = (0..parts).map(|_| Mutex::new(0)).collect();
        Ok(Self { memory, lengths, part_slots: slots / parts })
    }

    pub fn len(&self) -> u64 {
        self.lengths.iter().map(|length| *length.lock() as u64).sum()
    }

    /// Only right once no thread adds any more.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let slots = self.memory.as_chunks().0.iter();
        slots.map(read).filter(|entry| entry.paths > 0)
    }

    pub fn filler(&self) -> Filler<'_> {
        let bundles = self.lengths.iter().map(|_| Vec::with_capacity(BUNDLE)).collect();
        Filler { set: self, bundles }
    }

    fn add(&self, part: usize, bundle: &[(Entry, usize)]) -> Result<(), Full> {
        let slots: &[Slot] = self.memory.as_chunks().0;
        let slots = &slots[part * self.part_slots..][..self.part_slots];
        for (_, home) in bundle {
            // A search seldom ends in the cache line that it starts in.
            slots[*home..].as_flattened().iter().step_by(8).take(2).for_each(prefetch);
        }
        let (mut length, most) = (self.lengths[part].lock(), (FULL * slots.len() as f64) as usize);
        for &(mut entry, mut index) in bundle {
            let mut held = read(&slots[index]);
            while held.paths > 0 && differ(held.board, entry.board) {
                index = if index + 1 == slots.len() { 0 } else { index + 1 };
                held = read(&slots[index]);
            }
            if held.paths == 0 && *length == most {
                return Err(Full);
            }
            *length += usize::from(held.paths == 0);
            entry.paths = entry.paths.saturating_add(held.paths);
            slots[index]
                .iter()
                .zip(entry.words())
                .for_each(|(slot, word)| slot.store(word, Relaxed));
        }
        Ok(())
    }
}

/// Word by word, since a vector comparison would wait for the words to be stored.
#[inline(always)]
fn differ(PackedBoard(left): PackedBoard, PackedBoard(right): PackedBoard) -> bool {
    (0..left.len()).fold(0, |bits, word| bits | left[word] ^ right[word]) != 0
}

#[inline(always)]
fn read(slot: &Slot) -> Entry {
    Entry::from_words(std::array::from_fn(|word| slot[word].load(Relaxed)))
}

/// One thread's way into the set.
pub struct Filler<'a> {
    set: &'a Set,
    /// By part, entries with the slots where their searches start.
    bundles: Vec<Vec<(Entry, usize)>>,
}

impl Filler<'_> {
    /// Adds the entry's paths to its board, now or by [`finish`](Self::finish).
    #[inline(always)]
    pub fn add(&mut self, entry: Entry, hash: u64) -> Result<(), Full> {
        let scaled = u128::from(hash) * self.bundles.len() as u128;
        let home = (u128::from(scaled as u64) * self.set.part_slots as u128) >> 64;
        let part = (scaled >> 64) as usize;
        let bundle = &mut self.bundles[part];
        bundle.push((entry, home as usize));
        if bundle.len() == BUNDLE {
            self.set.add(part, bundle)?;
            bundle.clear();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Full> {
        self.bundles.iter().enumerate().try_for_each(|(part, bundle)| self.set.add(part, bundle))
    }
}
