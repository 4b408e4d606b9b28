//! The network's arithmetic in 16 bits. An overflow wraps round, which only makes a bad guess.

use std::array;
use std::ops::{Add, Sub};

use super::network::{LINEAR, Row, WIDTH};
use crate::estimate::arithmetic::nearest;

/// A hidden value of 1.
const ONE: f32 = 2048.0;
/// With this, a hidden value just under 1 fills 15 bits.
const GAIN_SHIFT: u32 = 4;
const FULL_GAIN: i16 = ONE as i16 - 1;
/// An activated value of 1.
const ACTIVATED_ONE: f32 = ONE / 2.0;
const LARGEST_WEIGHT: f32 = i16::MAX as f32;

const FLOORS: [i16; WIDTH] = {
    let (mut floors, mut lane) = ([0; WIDTH], 0);
    while lane < LINEAR {
        floors[lane] = FULL_GAIN;
        lane += 1;
    }
    floors
};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct FixedRow([i16; WIDTH]);

impl FixedRow {
    pub const ZERO: Self = Self([0; WIDTH]);

    #[inline(always)]
    pub fn of(row: &Row) -> Self {
        Self::scaled(row, ONE)
    }

    #[inline(always)]
    fn scaled(row: &Row, factor: f32) -> Self {
        Self(array::from_fn(|lane| nearest(row.0[lane] * factor) as i16))
    }
}

impl Add<&Self> for FixedRow {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: &Self) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] = self.0[lane].wrapping_add(other.0[lane]);
        }
        self
    }
}

impl Sub<&Self> for FixedRow {
    type Output = Self;

    #[inline(always)]
    fn sub(mut self, other: &Self) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] = self.0[lane].wrapping_sub(other.0[lane]);
        }
        self
    }
}

/// One ply's output weights.
#[derive(Clone, Copy)]
pub struct Output {
    weights: FixedRow,
    /// Here, so that the compiler treats all lanes alike.
    floors: FixedRow,
    /// The worth of 1 in the result.
    pub unit: f32,
}

impl Output {
    pub fn new(weights: &Row) -> Self {
        let largest = weights.0.iter().fold(0.25, |largest: f32, weight| largest.max(weight.abs()));
        let weights = FixedRow::scaled(weights, LARGEST_WEIGHT / largest);
        Self {
            weights,
            floors: FixedRow(FLOORS),
            unit: 65536.0 * largest / LARGEST_WEIGHT / ACTIVATED_ONE,
        }
    }

    /// As [`Row::activated`], times the weights.
    #[inline(always)]
    pub fn of(&self, FixedRow(hidden): &FixedRow) -> i16 {
        let high_half = |a: i16, b: i16| ((i32::from(a) * i32::from(b)) >> 16) as i16;
        let mut sum = 0i16;
        for (lane, &value) in hidden.iter().enumerate() {
            let gain = value.max(self.floors.0[lane]).min(FULL_GAIN) << GAIN_SHIFT;
            sum = sum.wrapping_add(high_half(high_half(value, gain), self.weights.0[lane]));
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::random::Seed;

    #[test]
    fn whole_numbers_agree_with_floats() {
        let mut stream = Seed::new(1).stream();
        let mut row = || Row(array::from_fn(|_| 4.0 * stream.unit() as f32 - 2.0));
        for _ in 0..100 {
            let (mut hidden, other, weights) = (row(), row(), row());
            let output = Output::new(&weights);
            let sum = output.of(&(FixedRow::of(&hidden) + &FixedRow::of(&other)));
            // Each lane is rounded down.
            let found = (f32::from(sum) + WIDTH as f32 / 2.0) * output.unit;
            hidden.add_scaled(1.0, &other);
            let expected = hidden.activated().times(&weights).sum();
            assert!((found - expected).abs() < 0.06, "{found} for {expected}");
        }
    }
}
