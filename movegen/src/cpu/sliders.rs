//! Slider attack tables, which the build script writes.
#![allow(unsafe_code)]

use crate::{Bitboard, Square};

/// Where one square's attack sets lie: 2^(64 - `shift`) of them from `offset`, in both tables.
/// `mask` has 64 - `shift` bits.
pub(super) struct Lookup {
    mask: u64,
    magic: u64,
    offset: u32,
    shift: u32,
    /// The attacks on an empty board. PEXT's table holds only these bits, to spare the cache.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    reach: u64,
}

include!(concat!(env!("OUT_DIR"), "/sliders.rs"));

#[inline(always)]
pub(super) fn diagonal(square: Square) -> &'static Lookup {
    &DIAGONAL[square.index()]
}

#[inline(always)]
pub(super) fn straight(square: Square) -> &'static Lookup {
    &STRAIGHT[square.index()]
}

impl Lookup {
    #[inline(always)]
    pub(super) fn by_magic(&self, occupied: Bitboard) -> Bitboard {
        let slot = (occupied.0 & self.mask).wrapping_mul(self.magic) >> self.shift;
        // SAFETY: the shift leaves a slot inside this square's part of the table.
        Bitboard(unsafe { *BY_MAGIC.get_unchecked(self.offset as usize + slot as usize) })
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn by_pext(&self, _proof: super::Pext, occupied: Bitboard) -> Bitboard {
        // SAFETY: a `Pext` exists only on a machine with BMI2.
        let slot = unsafe { std::arch::x86_64::_pext_u64(occupied.0, self.mask) };
        // SAFETY: the slot has as many bits as the mask, so it is inside this square's part.
        let packed = unsafe { *BY_PEXT.get_unchecked(self.offset as usize + slot as usize) };
        // SAFETY: PDEP is BMI2 too.
        Bitboard(unsafe { std::arch::x86_64::_pdep_u64(packed.into(), self.reach) })
    }
}
