//! Where values fall along an axis, and which of them get a label.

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
        let is_point = high - low <= 1e-12 * high.abs();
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
        let ticks = match self.logarithmic {
            false => even_ticks(self.low, self.high, wanted),
            true if self.high - self.low < 1.0 => {
                even_ticks(10_f64.powf(self.low), 10_f64.powf(self.high), wanted)
            }
            true => self.decade_ticks(wanted),
        };
        ticks.into_iter().map(|(value, label)| (self.position(value), label)).collect()
    }

    fn decade_ticks(self, wanted: usize) -> Vec<(f64, String)> {
        let decades = self.high - self.low;
        let multiples: &[f64] = match wanted as f64 / decades {
            3.0.. => &[1.0, 2.0, 5.0],
            2.0.. => &[1.0, 3.0],
            _ => &[1.0],
        };
        let stride = (decades / wanted as f64).ceil() as usize;
        let powers = (self.low.floor() as i32..=self.high.ceil() as i32).step_by(stride.max(1));
        let values = powers.flat_map(|power| multiples.iter().map(move |m| m * 10_f64.powi(power)));
        let on_scale = |value: &f64| (self.low - 1e-9..=self.high + 1e-9).contains(&value.log10());
        values.filter(on_scale).map(|value| (value, label(value, value, value))).collect()
    }
}

fn even_ticks(low: f64, high: f64, wanted: usize) -> Vec<(f64, String)> {
    let rough = (high - low) / wanted as f64;
    let power = 10_f64.powf(rough.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= rough).unwrap_or(10.0);
    let largest = low.abs().max(high.abs());
    let steps = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    steps.map(|i| i as f64 * step).map(|value| (value, label(value, step, largest))).collect()
}

/// Shows just the digits that tell ticks `step` apart, on an axis that reaches `largest`.
fn label(value: f64, step: f64, largest: f64) -> String {
    let magnitude = |x: f64| (x.abs().log10() + 1e-9).floor();
    if value == 0.0 {
        "0".to_owned()
    } else if (1e-4..1e7).contains(&largest) {
        format!("{value:.*}", -magnitude(step).min(0.0) as usize)
    } else {
        format!("{value:.*e}", (magnitude(value) - magnitude(step)) as usize)
    }
}
