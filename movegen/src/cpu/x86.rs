//! The x86-64 paths and their detection.
#![allow(unsafe_code)]

use std::arch::x86_64::{__cpuid, _MM_HINT_T0, _mm_prefetch};
use std::sync::LazyLock;

use super::{Cpu, Vectors, sealed, sliders};
use crate::{Bitboard, Square};

/// The path with POPCNT, BMI and AVX2 that finds slider attacks by magic multiplication.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

/// The path with POPCNT, BMI and AVX2 that finds slider attacks by PEXT.
#[derive(Clone, Copy, Debug)]
pub struct Pext(Avx2);

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

impl From<Avx2> for Pext {
    fn from(proof: Avx2) -> Self {
        Self(proof)
    }
}

impl sealed::Sealed for Avx2 {}
impl sealed::Sealed for Pext {}

impl Cpu for Avx2 {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        #[inline]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` makes an `Avx2` only on a machine with all of these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn run_wide<R>(self, work: impl FnOnce(Vectors) -> R) -> R {
        self.run(
            #[inline(always)]
            || work(Vectors { avx2: true, avx512: false }),
        )
    }
}

impl Cpu for Pext {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.run(work)
    }

    #[inline(always)]
    fn run_wide<R>(self, work: impl FnOnce(Vectors) -> R) -> R {
        #[target_feature(
            enable = "avx512f,avx512bw,avx512vl,avx512vpopcntdq,bmi1,bmi2,lzcnt,popcnt"
        )]
        fn with_features<R>(work: impl FnOnce(Vectors) -> R) -> R {
            work(Vectors { avx2: true, avx512: true })
        }
        // VBMI2 came with Ice Lake. The processors before it slow their clock for wide vectors.
        if is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vpopcntdq")
        {
            // SAFETY: those imply AVX-512 F, and `self` proves the rest.
            unsafe { with_features(work) }
        } else {
            self.0.run_wide(work)
        }
    }

    #[inline(always)]
    fn bishop_attacks(self, square: Square, occupied: Bitboard) -> Bitboard {
        sliders::diagonal(square).by_pext(self, occupied)
    }

    #[inline(always)]
    fn rook_attacks(self, square: Square, occupied: Bitboard) -> Bitboard {
        sliders::straight(square).by_pext(self, occupied)
    }
}

/// AMD's processors before Zen 3 (family 19h), and Hygon's, run PEXT in slow microcode.
pub(super) fn pext_is_fast() -> bool {
    // CPUID traps in a virtual machine, so it is asked once.
    static IS_FAST: LazyLock<bool> = LazyLock::new(|| {
        let vendor = __cpuid(0).ebx.to_le_bytes();
        let signature = __cpuid(1).eax;
        let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
        !matches!(&vendor, b"Auth" | b"Hygo") || family >= 0x19
    });
    *IS_FAST
}

#[inline(always)]
pub(super) fn prefetch<T>(value: &T) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
}
