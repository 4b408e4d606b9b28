//! A ratio of speeds from pairs of runs, of which some were disturbed.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// One pair in this many is set aside at each end.
const TRIMMED_ONE_IN: usize = 5;

/// A ratio with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ratio {
    /// The estimate.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Ratio {
    /// The trimmed mean of two or more logarithms, with Tukey and McLaughlin's interval. Noise that
    /// falls on both programs alike is symmetric here, so trimming it adds no bias.
    pub(super) fn of_logs(mut logs: Vec<f64>) -> Self {
        logs.sort_by(f64::total_cmp);
        let kept = &logs[logs.len() / TRIMMED_ONE_IN..logs.len() - logs.len() / TRIMMED_ONE_IN];
        let (least, most) = (kept[0], kept[kept.len() - 1]);
        // A coarse clock can make most pairs equal, which says nothing of the noise.
        let kept = if least == most { &logs } else { kept };
        let winsorised: Vec<_> =
            logs.iter().map(|it| it.clamp(kept[0], kept[kept.len() - 1])).collect();
        let (centre, count) = (mean(&winsorised), kept.len() as f64);
        let squares: f64 = winsorised.iter().map(|it| (it - centre).powi(2)).sum();
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("two or more are kept");
        let margin = student.inverse_cdf(0.975) * (squares / (count * (count - 1.0))).sqrt();
        let [value, low, high] = [0.0, -margin, margin].map(|offset| (mean(kept) + offset).exp());
        Self { value, low, high }
    }

    /// Half the interval's width, as a fraction of the ratio.
    pub fn half_width(&self) -> f64 {
        (self.high / self.low).ln() / 2.0
    }

    pub(super) fn meets(&self, other: &Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worked_example() {
        // The kept values are 1, 2 and 6. The winsorised ones have squares of 26.8, and t is 4.3027.
        let ratio = Ratio::of_logs([-50.0, 1.0, 2.0, 6.0, 90.0].map(|it| it / 100.0).into());
        assert!((ratio.value.ln() - 0.03).abs() < 1e-12);
        assert!((100.0 * ratio.half_width() - 4.3027 * (26.8f64 / 6.0).sqrt()).abs() < 1e-3);
    }

    #[test]
    fn ties_do_not_make_a_certainty() {
        assert!(Ratio::of_logs(vec![0.0, 0.0, 0.0, 0.0, 0.1]).half_width() > 0.05);
    }
}
