//! The network's arithmetic. Sums wrap, so that every path agrees even on absurd positions.
#![allow(unsafe_code)]

use plyometer_movegen::Bitboard;
use plyometer_movegen::cpu::Vectors;

use super::QA;
use super::marks::{MARKS, Mark};

pub const LANES: usize = 64;

/// A piece of a row, of a fixed size so that loops over it unroll into vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Block(pub [i16; LANES]);

impl Block {
    pub const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (sum, term) in self.0.iter_mut().zip(&other.0) {
            *sum = sum.wrapping_add(*term);
        }
    }

    #[inline(always)]
    pub fn subtract(&mut self, other: &Self) {
        for (sum, term) in self.0.iter_mut().zip(&other.0) {
            *sum = sum.wrapping_sub(*term);
        }
    }
}

/// Sets `target` to `source` plus some rows and less others, in one pass.
#[inline(always)]
pub fn update<const ADDED: usize, const REMOVED: usize>(
    target: &mut [Block],
    source: &[Block],
    added: [&[Block]; ADDED],
    removed: [&[Block]; REMOVED],
) {
    for (index, (target, source)) in target.iter_mut().zip(source).enumerate() {
        let mut sum = *source;
        for row in added {
            sum.add(&row[index]);
        }
        for row in removed {
            sum.subtract(&row[index]);
        }
        *target = sum;
    }
}

/// A block of 8-bit weights, which takes half the cache. A word is 256 times a lane of the second
/// half, plus a lane of the first, plus 128. Whole words and their high bytes can then be summed
/// without unpacking, and the sum of the low bytes follows from the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct PackedBlock([i16; LANES / 2]);

impl PackedBlock {
    pub fn new(weights: &[i8; LANES]) -> Self {
        let weight = |lane: usize| i16::from(weights[lane]);
        Self(std::array::from_fn(|lane| weight(lane + LANES / 2) << 8 | (weight(lane) + 128)))
    }

    pub fn weights(&self) -> [i8; LANES] {
        std::array::from_fn(|lane| match lane.checked_sub(LANES / 2) {
            None => self.0[lane] as i8 ^ i8::MIN,
            Some(lane) => (self.0[lane] >> 8) as i8,
        })
    }
}

/// Sets each side's `target` to its `source`, plus the rows of some marks and less those of as
/// many others.
///
/// # Safety
/// No mark is above [`MARKS`]. Checking that would be a third of the instructions.
#[inline(always)]
pub unsafe fn update_marks(
    target: &mut [Vec<Block>; 2],
    source: &[Vec<Block>; 2],
    rows: &[PackedBlock],
    added: &[Mark],
    removed: &[Mark],
) {
    const HALF: usize = LANES / 2;
    let blocks = source[0].len();
    assert_eq!(rows.len(), (MARKS + 1) * blocks);
    let row_bytes = blocks * size_of::<PackedBlock>();
    for block in 0..blocks {
        let first = std::hint::black_box(rows[block..].as_ptr());
        let (mut words, mut highs) = ([[0_i16; HALF]; 2], [[0_i16; HALF]; 2]);
        for (added, removed) in added.iter().zip(removed) {
            for side in 0..2 {
                // SAFETY: `rows` has one for each mark that the caller may give.
                let row = |mark: &Mark| unsafe {
                    (*first.byte_add(usize::from(mark[side]) * row_bytes)).0
                };
                let (more, less) = (row(added), row(removed));
                for lane in 0..HALF {
                    let word = &mut words[side][lane];
                    *word = word.wrapping_add(more[lane]).wrapping_sub(less[lane]);
                    let high = &mut highs[side][lane];
                    *high = high.wrapping_add(more[lane] >> 8).wrapping_sub(less[lane] >> 8);
                }
            }
        }
        for side in 0..2 {
            let (mut sum, words, highs) = (source[side][block], &words[side], &highs[side]);
            for lane in 0..HALF {
                sum.0[lane] = sum.0[lane].wrapping_add(words[lane]).wrapping_sub(highs[lane] << 8);
                sum.0[lane + HALF] = sum.0[lane + HALF].wrapping_add(highs[lane]);
            }
            target[side][block] = sum;
        }
    }
}

/// A bit for each place at which `old` and `new` differ. Compilers do not vectorise this.
#[inline(always)]
pub fn differences(_vectors: Vectors, old: &[Bitboard; 64], new: &[Bitboard; 64]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if _vectors.has_avx2() {
        // SAFETY: `Vectors` names only instructions that this machine has.
        return unsafe { differences_avx2(old, new) };
    }
    differences_portable(old, new)
}

#[inline(always)]
fn differences_portable(old: &[Bitboard; 64], new: &[Bitboard; 64]) -> u64 {
    (0..64).fold(0, |bits, at| bits | u64::from(old[at] != new[at]) << at)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn differences_avx2(old: &[Bitboard; 64], new: &[Bitboard; 64]) -> u64 {
    use std::arch::x86_64::*;

    let mut same = 0;
    for (index, (old, new)) in old.as_chunks::<4>().0.iter().zip(new.as_chunks().0).enumerate() {
        let [old, new] = [old, new].map(|sets| bytemuck::cast(sets.map(|set| set.0)));
        let bits = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(old, new)));
        same |= (bits as u64) << (4 * index);
    }
    !same
}

/// One side's accumulator, as the sum of its pieces' rows and that of its marks'.
#[derive(Clone, Copy)]
pub struct Accumulator<'a>(pub &'a [Block], pub &'a [Block]);

impl Accumulator<'_> {
    #[inline(always)]
    fn blocks(self) -> impl Iterator<Item = Block> {
        self.0.iter().zip(self.1).map(
            #[inline(always)]
            |(&(mut sum), marks)| {
                sum.add(marks);
                sum
            },
        )
    }
}

/// The sum of `weights` times the squared clipped `accumulator`.
#[inline(always)]
pub fn screlu_dot(_vectors: Vectors, accumulator: Accumulator, weights: &[Block]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if _vectors.has_avx512() {
        // SAFETY: `Vectors` names only instructions that this machine has.
        return unsafe { screlu_dot_avx512(accumulator, weights) };
    } else if _vectors.has_avx2() {
        // SAFETY: likewise.
        return unsafe { screlu_dot_avx2(accumulator, weights) };
    }
    #[cfg(target_arch = "aarch64")]
    if cfg!(target_feature = "neon") {
        // SAFETY: the whole program is compiled for machines with NEON.
        return unsafe { screlu_dot_neon(accumulator, weights) };
    }
    screlu_dot_portable(accumulator, weights)
}

/// Multiplying by the weight first keeps the product in 16 bits, which vectorises well.
#[inline(always)]
fn screlu_dot_portable(accumulator: Accumulator, weights: &[Block]) -> i32 {
    let mut sum = 0i32;
    for (values, weights) in accumulator.blocks().zip(weights) {
        for (&value, &weight) in values.0.iter().zip(&weights.0) {
            let clipped = value.clamp(0, QA);
            sum = sum.wrapping_add(i32::from(clipped.wrapping_mul(weight)) * i32::from(clipped));
        }
    }
    sum
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn screlu_dot_avx2(accumulator: Accumulator, weights: &[Block]) -> i32 {
    use std::arch::x86_64::*;

    let (zero, one) = (_mm256_setzero_si256(), _mm256_set1_epi16(QA));
    let mut sums = zero;
    for (values, weights) in accumulator.blocks().zip(weights) {
        let (values, weights): ([__m256i; 4], [__m256i; 4]) =
            (bytemuck::cast(values.0), bytemuck::cast(weights.0));
        for (value, weight) in values.into_iter().zip(weights) {
            let clipped = _mm256_min_epi16(_mm256_max_epi16(value, zero), one);
            sums = _mm256_add_epi32(
                sums,
                _mm256_madd_epi16(_mm256_mullo_epi16(clipped, weight), clipped),
            );
        }
    }
    bytemuck::cast::<_, [i32; 8]>(sums).into_iter().fold(0, i32::wrapping_add)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw")]
#[inline]
fn screlu_dot_avx512(accumulator: Accumulator, weights: &[Block]) -> i32 {
    use std::arch::x86_64::*;

    let (mut sums, one) = (_mm512_setzero_si512(), _mm512_set1_epi16(QA));
    for (values, weights) in accumulator.blocks().zip(weights) {
        let (values, weights): ([__m512i; 2], [__m512i; 2]) =
            (bytemuck::cast(values.0), bytemuck::cast(weights.0));
        for (value, weight) in values.into_iter().zip(weights) {
            let clipped = _mm512_min_epi16(_mm512_max_epi16(value, _mm512_setzero_si512()), one);
            let weighted = _mm512_mullo_epi16(clipped, weight);
            sums = _mm512_add_epi32(sums, _mm512_madd_epi16(weighted, clipped));
        }
    }
    _mm512_reduce_add_epi32(sums)
}

/// Eight sums, since each multiplication waits for the last one into its sum.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
#[inline]
fn screlu_dot_neon(accumulator: Accumulator, weights: &[Block]) -> i32 {
    use std::arch::aarch64::*;

    let (zero, one) = (vdupq_n_s16(0), vdupq_n_s16(QA));
    let mut sums = [vdupq_n_s32(0); 8];
    for (values, weights) in accumulator.blocks().zip(weights) {
        let (values, weights): ([int16x8_t; 8], [int16x8_t; 8]) =
            (bytemuck::cast(values.0), bytemuck::cast(weights.0));
        for (sum, (value, weight)) in sums.iter_mut().zip(values.into_iter().zip(weights)) {
            let clipped = vminq_s16(vmaxq_s16(value, zero), one);
            let weighted = vmulq_s16(clipped, weight);
            *sum = vmlal_s16(*sum, vget_low_s16(weighted), vget_low_s16(clipped));
            *sum = vmlal_high_s16(*sum, weighted, clipped);
        }
    }
    vaddvq_s32(sums.into_iter().fold(vdupq_n_s32(0), |total, sum| vaddq_s32(total, sum)))
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::{Cpu, Path};
    use plyometer_movegen::with_cpu;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn packing_keeps_every_pair_of_weights() {
        for (low, high) in
            (i8::MIN..=i8::MAX).flat_map(|low| [-128, -1, 0, 127].map(|high| (low, high)))
        {
            let weights = std::array::from_fn(|lane| if lane < LANES / 2 { low } else { high });
            assert_eq!(PackedBlock::new(&weights).weights(), weights);
        }
    }

    #[test]
    fn every_path_finds_the_places_that_differ() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for path in Path::available().repeat(100) {
            let (old, places) = ([(); 64].map(|()| Bitboard(random.random())), random.random());
            let mut new = old;
            for place in Bitboard(places) {
                new[place.index()].0 ^= 1 << random.random_range(0..64);
            }
            let find = |vectors| differences(vectors, &old, &new);
            assert_eq!(with_cpu!(path, cpu => cpu.run_wide(find)), places);
        }
    }

    #[test]
    fn every_path_agrees_with_the_portable_twin_even_when_sums_overflow() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for limit in [100, 400, i16::MAX].repeat(100) {
            let mut row = || {
                [(); 3].map(|()| Block([(); LANES].map(|()| random.random_range(-limit..=limit))))
            };
            let (pieces, marks, weights) = (row(), row(), row());
            let accumulator = Accumulator(&pieces, &marks);
            for path in Path::available() {
                assert_eq!(
                    with_cpu!(path, cpu => cpu.run_wide(|vectors| screlu_dot(vectors, accumulator, &weights))),
                    screlu_dot_portable(accumulator, &weights)
                );
            }
        }
    }
}
