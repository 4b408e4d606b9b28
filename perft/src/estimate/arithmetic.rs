//! Rounding and exponentials that the compiler can vectorise, unlike the library's.

/// Adding this leaves the nearest integer in a float's low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// The whole number nearest to a `value` within ±2²², in two's complement.
#[inline(always)]
pub fn nearest(value: f32) -> u32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// e to a `power` from −80 to 80, within a thousandth.
#[inline(always)]
pub fn exp(power: f32) -> f32 {
    let doublings = power * std::f32::consts::LOG2_E;
    let whole = doublings + ROUNDER;
    let rest = doublings - (whole - ROUNDER);
    let factor = 1.0 + rest * (0.693_2 + rest * (0.242_2 + rest * 0.055_2));
    f32::from_bits(factor.to_bits().wrapping_add(whole.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_library() {
        for value in (-8000..=8000).map(|step| step as f32 / 100.0 + 0.003) {
            assert_eq!(nearest(value) as i32, value.round() as i32);
            assert!((exp(value) / value.exp() - 1.0).abs() < 1e-3, "{value}");
        }
    }
}
