//! The network's arithmetic. Sums wrap, so that every path agrees even on absurd positions.
#![allow(unsafe_code)]

use plyometer_movegen::cpu::Vectors;

use super::QA;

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

/// The sum of `weights` times the squared clipped `accumulator`.
#[inline(always)]
pub fn screlu_dot(_vectors: Vectors, accumulator: &[Block], weights: &[Block]) -> i32 {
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
fn screlu_dot_portable(accumulator: &[Block], weights: &[Block]) -> i32 {
    let mut sum = 0i32;
    for (values, weights) in accumulator.iter().zip(weights) {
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
fn screlu_dot_avx2(accumulator: &[Block], weights: &[Block]) -> i32 {
    use std::arch::x86_64::*;

    let (zero, one) = (_mm256_setzero_si256(), _mm256_set1_epi16(QA));
    let mut sums = zero;
    for (values, weights) in accumulator.iter().zip(weights) {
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
fn screlu_dot_avx512(accumulator: &[Block], weights: &[Block]) -> i32 {
    use std::arch::x86_64::*;

    let (mut sums, one) = (_mm512_setzero_si512(), _mm512_set1_epi16(QA));
    for (values, weights) in accumulator.iter().zip(weights) {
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
fn screlu_dot_neon(accumulator: &[Block], weights: &[Block]) -> i32 {
    use std::arch::aarch64::*;

    let (zero, one) = (vdupq_n_s16(0), vdupq_n_s16(QA));
    let mut sums = [vdupq_n_s32(0); 8];
    for (values, weights) in accumulator.iter().zip(weights) {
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
    fn every_path_agrees_with_the_portable_twin_even_when_sums_overflow() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for limit in [100, 400, i16::MAX].repeat(100) {
            let mut row = || {
                [(); 3].map(|()| Block([(); LANES].map(|()| random.random_range(-limit..=limit))))
            };
            let (accumulator, weights) = (row(), row());
            for path in Path::available() {
                assert_eq!(
                    with_cpu!(path, cpu => cpu.run_wide(|vectors| screlu_dot(vectors, &accumulator, &weights))),
                    screlu_dot_portable(&accumulator, &weights)
                );
            }
        }
    }
}
