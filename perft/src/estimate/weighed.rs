//! Moves that are as likely as they are heavy.

use plyometer_movegen::{Move, MoveKind, Square};

use super::arithmetic::{exp, nearest};
use super::choice::{Choice, Choices};

/// A power of two above [`plyometer_movegen::MAX_MOVES`], so that a mask replaces bounds checks.
const MOVE_SLOTS: usize = 1024;
/// The weight of the move with the best prospect.
const BEST_WEIGHT: f32 = (1 << 21) as f32;
/// No move falls further short of that, since the model may be wrong.
const LEAST_PROSPECT: f32 = -7.0;
const VECTOR: usize = 16;

pub struct WeighedMoves {
    moves: [Move; MOVE_SLOTS],
    /// Where each move starts on the line, and after the last move the line's length.
    starts: [u32; MOVE_SLOTS],
    prospects: [i16; MOVE_SLOTS],
    /// The greatest of them, and what 1 is worth in them.
    best: i16,
    unit: f32,
    length: usize,
}

impl WeighedMoves {
    pub fn new() -> Self {
        let unused = Move::new(Square::from_index(0), Square::from_index(0), MoveKind::Normal);
        Self {
            moves: [unused; MOVE_SLOTS],
            starts: [0; MOVE_SLOTS],
            prospects: [0; MOVE_SLOTS],
            best: 0,
            unit: 0.0,
            length: 0,
        }
    }

    /// Replaces the moves with those that `weigh` adds.
    #[inline(always)]
    pub fn fill(&mut self, weigh: impl FnOnce(&mut Scales)) {
        let mut scales = Scales { list: self, length: 0, total: 0 };
        weigh(&mut scales);
        self.length = scales.length;
    }

    /// Replaces the moves with those that `foresee` adds, each as heavy as its prospect says.
    #[inline(always)]
    pub fn fill_by_prospects(&mut self, unit: f32, foresee: impl FnOnce(&mut Prospects)) {
        let mut list = Prospects { list: self, length: 0, best: i16::MIN };
        foresee(&mut list);
        let Prospects { length, best, .. } = list;
        // Whole vectors leave the compiler no remainder to do slowly.
        let prospects = &self.prospects[..length.next_multiple_of(VECTOR)];
        for (weight, &prospect) in self.starts[1..].iter_mut().zip(prospects) {
            let shortfall = (i32::from(prospect) - i32::from(best)) as f32 * unit;
            *weight = nearest(
                BEST_WEIGHT
                    * exp(if shortfall > LEAST_PROSPECT { shortfall } else { LEAST_PROSPECT }),
            );
        }
        (self.best, self.unit) = (best, unit);
        let mut total = 0;
        for end in &mut self.starts[1..=length] {
            total += *end;
            *end = total;
        }
        self.length = length;
    }

    /// The prospect of all moves together.
    #[inline(always)]
    pub fn prospect(&self) -> f32 {
        f32::from(self.best) * self.unit + (self.starts[self.length] as f32 / BEST_WEIGHT).ln()
    }

    /// Each move with its probability.
    pub fn iter(&self) -> impl Iterator<Item = (Move, f64)> {
        let total = f64::from(self.starts[self.length]);
        let shares = self.starts.windows(2).map(move |ends| f64::from(ends[1] - ends[0]) / total);
        self.moves[..self.length].iter().copied().zip(shares)
    }
}

/// Adds moves to [`WeighedMoves`], with the running totals in registers.
pub struct Scales<'a> {
    list: &'a mut WeighedMoves,
    length: usize,
    total: u32,
}

impl Scales<'_> {
    /// The weight is at least 1, and at most 2²², so that no total overflows.
    #[inline(always)]
    pub fn add(&mut self, mv: Move, weight: u32) {
        self.list.moves[self.length % MOVE_SLOTS] = mv;
        self.length += 1;
        self.total += weight;
        self.list.starts[self.length % MOVE_SLOTS] = self.total;
    }
}

/// Adds moves to [`WeighedMoves`] with their prospects, as in [`Choice`].
pub struct Prospects<'a> {
    list: &'a mut WeighedMoves,
    length: usize,
    best: i16,
}

impl Prospects<'_> {
    #[inline(always)]
    pub fn add(&mut self, mv: Move, prospect: i16) {
        self.list.moves[self.length % MOVE_SLOTS] = mv;
        self.list.prospects[self.length % MOVE_SLOTS] = prospect;
        self.best = self.best.max(prospect);
        self.length += 1;
    }
}

impl Choices for WeighedMoves {
    #[inline(always)]
    fn at(&self, point: f64) -> Choice {
        let total = f64::from(self.starts[self.length]);
        let place = (point * total) as u32;
        let index = self.starts[1..self.length].partition_point(|&start| start <= place);
        let odds = total / f64::from(self.starts[index + 1] - self.starts[index]);
        Choice {
            mv: self.moves[index],
            odds,
            prospect: f32::from(self.prospects[index]) * self.unit,
        }
    }
}
