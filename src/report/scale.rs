//! Where values fall along an axis, and which of them get a label.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::data::float::FloatPrettyPrinter;
use plotters::prelude::{IntoLogRange, LogCoord, Ranged};

#[derive(Clone, Copy)]
pub struct Scale {
    /// The ends, as powers of ten on a logarithmic scale.
    low: f64,
    high: f64,
    logarithmic: bool,
}

impl Scale {
    pub fn covering(values: impl Iterator<Item = f64>, logarithmic: bool) -> Self {
        let values = values.map(|value| if logarithmic { value.log10() } else { value });
        let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let is_point = high - low <= 1e-9 * high.abs().max(1e-3);
        let margin = if is_point { (0.05 * high.abs()).max(0.5) } else { 0.0 };
        Self { low: low - margin, high: high + margin, logarithmic }
    }

    /// Widens both ends by a share of the length.
    pub fn padded(self, share: f64) -> Self {
        let margin = share * (self.high - self.low);
        Self { low: self.low - margin, high: self.high + margin, ..self }
    }

    /// Keeps the data off both ends, unless they start from zero.
    pub fn with_headroom(self) -> Self {
        let padded = self.padded(0.06);
        if self.low == 0.0 && !self.logarithmic { Self { low: 0.0, ..padded } } else { padded }
    }

    /// The place of `value`, from 0 at one end to 1 at the other.
    pub fn position(self, value: f64) -> f64 {
        let value = if self.logarithmic { value.log10() } else { value };
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// The positions and labels of at most about `wanted` round values.
    pub fn ticks(self, wanted: usize) -> Vec<(f64, String)> {
        let ticks = self.key_points(wanted).into_iter();
        ticks.map(move |value| (self.position(value), Self::format(&value))).collect()
    }
}

/// One type for linear and logarithmic axes, so that plotters draws every chart by the same code.
impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.position(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let (range, decades) = (self.range(), self.high - self.low);
        if !self.logarithmic || decades < 1.0 {
            RangedCoordf64::from(range).key_points(hint)
        } else if decades < 2.0 {
            // There may be only one power of ten, and even steps would leave the low end bare.
            let powers =
                (self.low.floor() as i32..=self.high.floor() as i32).map(|n| 10_f64.powi(n));
            let values = powers.flat_map(|power| [power, 2.0 * power, 5.0 * power]);
            values.filter(|value| range.contains(value)).collect()
        } else {
            LogCoord::from(range.log_scale()).key_points(hint.max_num_points().min(9))
        }
    }

    fn range(&self) -> Range<f64> {
        let value = |end| if self.logarithmic { 10_f64.powf(end) } else { end };
        value(self.low)..value(self.high)
    }
}

impl ValueFormatter<f64> for Scale {
    fn format(value: &f64) -> String {
        let allow_scientific = !(1e-4..1e7).contains(&value.abs());
        FloatPrettyPrinter { allow_scientific, min_decimal: 0, max_decimal: 8 }.print(*value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_logarithmic_axis_has_labels_all_along() {
        let ticks = Scale::covering([0.45, 13.0].into_iter(), true).ticks(8);
        let labels: Vec<_> = ticks.into_iter().map(|(_, label)| label).collect();
        assert_eq!(labels, ["0.5", "1", "2", "5", "10"]);
    }
}
