//! An order of all boards, whose stretches are the work of passes and shards.
//!
//! State files name places in it, so changing it needs a new format version.

use plyometer_files::Shard;
use plyometer_movegen::{Bitboard, PackedBoard};

/// The low bits of a place, which tell apart the boards of one family.
const MEMBER_BITS: u32 = 38;
/// One more than the last place.
const END: u64 = 1 << 62;

/// The places from `start` up to but without `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

/// Where a board is in the order. Its *family* is the squares of the side to move, which the last
/// move changed only if it captured. So a pass can skip most moves without making them.
#[derive(Clone, Copy)]
pub struct Family(u64);

impl Family {
    #[inline(always)]
    pub fn of(men_to_move: Bitboard) -> Self {
        Self((mix(mix(men_to_move.0)) % END) >> MEMBER_BITS << MEMBER_BITS)
    }
}

impl Span {
    pub fn of(shard: Shard) -> Self {
        let cut =
            |part: u32| (u128::from(END) * u128::from(part) / u128::from(shard.count())) as u64;
        Self { start: cut(shard.number() - 1), end: cut(shard.number()) }
    }

    pub fn width(self) -> u64 {
        self.end - self.start
    }

    /// Its share of all places.
    pub fn share(self) -> f64 {
        self.width() as f64 / END as f64
    }

    /// The first of as many equal parts as it takes to make each at most `width` wide.
    pub fn first_part(self, width: f64) -> Self {
        let parts = (self.width() as f64 / width.max(1.0)).ceil().max(1.0);
        Self { start: self.start, end: self.start + self.width().div_ceil(parts as u64) }
    }

    /// Whether it may hold any board of the `family`.
    #[inline(always)]
    pub fn touches(self, family: Family) -> bool {
        family.0 < self.end && self.start < family.0 + (1 << MEMBER_BITS)
    }

    #[inline(always)]
    pub fn holds(self, family: Family, hash: u64) -> bool {
        (self.start..self.end).contains(&(family.0 | mix(hash) >> (64 - MEMBER_BITS)))
    }
}

#[inline(always)]
pub fn hash(board: &PackedBoard) -> u64 {
    mix(board.0.iter().fold(0, |hash, word| mix(hash ^ word)))
}

#[inline(always)]
fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
