//! What 64-bit Arm adds to the portable path, which has NEON there already.
#![allow(unsafe_code)]

#[inline(always)]
pub(super) fn prefetch<T>(value: &T) {
    // SAFETY: every such processor has the instruction, and a prefetch changes nothing.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) value,
            options(nostack, readonly, preserves_flags)
        );
    }
}
