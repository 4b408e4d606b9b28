//! The policy's arithmetic, which compilers do not vectorise by themselves.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use plyometer_movegen::Bitboard;
use plyometer_movegen::cpu::Vectors;

use super::{Row, WIDTH};

/// A bit for each of the `sets` that has one of the `squares`: the first of those for the first
/// four sets, and the second for the rest.
#[inline(always)]
pub fn meets(_vectors: Vectors, sets: &[Bitboard; 8], squares: [Bitboard; 2]) -> u8 {
    #[cfg(target_arch = "x86_64")]
    if _vectors.has_avx512() {
        // SAFETY: `Vectors` names only instructions that this machine has.
        return unsafe { meets_avx512(sets, squares) };
    } else if _vectors.has_avx2() {
        // SAFETY: likewise.
        return unsafe { meets_avx2(sets, squares) };
    }
    meets_portable(sets, squares)
}

#[inline(always)]
fn meets_portable(sets: &[Bitboard; 8], squares: [Bitboard; 2]) -> u8 {
    (0..8).fold(0, |bits, at| bits | u8::from((sets[at] & squares[at / 4]).any()) << at)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn meets_avx2(sets: &[Bitboard; 8], squares: [Bitboard; 2]) -> u8 {
    let sets: [__m256i; 2] = bytemuck::cast(sets.map(|set| set.0));
    let misses = |half: usize| {
        let shared = _mm256_and_si256(sets[half], _mm256_set1_epi64x(squares[half].0 as i64));
        _mm256_cmpeq_epi64(shared, _mm256_setzero_si256())
    };
    let in_order = _mm256_permute4x64_epi64::<0xd8>(_mm256_packs_epi32(misses(0), misses(1)));
    !_mm256_movemask_ps(_mm256_castsi256_ps(in_order)) as u8
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
#[inline]
fn meets_avx512(sets: &[Bitboard; 8], [first, second]: [Bitboard; 2]) -> u8 {
    let squares = _mm512_mask_set1_epi64(_mm512_set1_epi64(first.0 as i64), 0xf0, second.0 as i64);
    _mm512_test_epi64_mask(bytemuck::cast(sets.map(|set| set.0)), squares)
}

/// The first half's ReLUs less the second half's.
#[inline(always)]
pub fn logit(_vectors: Vectors, hidden: Row) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if _vectors.has_avx2() {
        // SAFETY: `Vectors` names only instructions that this machine has.
        return unsafe { logit_avx2(hidden) };
    }
    logit_portable(hidden)
}

#[inline(always)]
fn logit_portable(hidden: Row) -> i32 {
    let sum = |half: &[i8]| half.iter().map(|&value| i32::from(value.max(0))).sum::<i32>();
    sum(&hidden[..WIDTH / 2]) - sum(&hidden[WIDTH / 2..])
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn logit_avx2(hidden: Row) -> i32 {
    let zero = _mm_setzero_si128();
    let halves = _mm_sad_epu8(_mm_max_epi8(bytemuck::cast(hidden), zero), zero);
    _mm_cvtsi128_si32(_mm_sub_epi32(halves, _mm_unpackhi_epi64(halves, halves)))
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::{Cpu, Path};
    use plyometer_movegen::with_cpu;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn every_path_agrees_with_the_portable_twins() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for path in Path::available().repeat(500) {
            let hidden: Row = random.random();
            let mut sparse = |()| Bitboard((0..3).fold(!0, |all, _| all & random.random::<u64>()));
            let (sets, squares) = ([(); 8].map(&mut sparse), [(); 2].map(&mut sparse));
            let both = |vectors| (meets(vectors, &sets, squares), logit(vectors, hidden));
            assert_eq!(
                with_cpu!(path, cpu => cpu.run_wide(both)),
                (meets_portable(&sets, squares), logit_portable(hidden))
            );
        }
    }
}
