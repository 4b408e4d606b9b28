//! What a chart shows. `svg` and `terminal` draw it.

use super::scale::Scale;

pub struct Axis {
    pub(super) label: String,
    pub(super) logarithmic: bool,
    included: Vec<f64>,
}

impl Axis {
    pub fn linear(label: impl ToString) -> Self {
        Self { label: label.to_string(), logarithmic: false, included: Vec::new() }
    }

    /// Points at or below zero on this axis are left out.
    pub fn log(label: impl ToString) -> Self {
        Self { logarithmic: true, ..Self::linear(label) }
    }

    /// Stretches the axis to `value`, whatever the data.
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.logarithmic)
    }

    fn scale(&self, values: impl Iterator<Item = f64>) -> Scale {
        let values = values.chain(self.included.iter().copied());
        Scale::covering(values.filter(|&value| self.can_show(value)), self.logarithmic)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Line,
    Dashed,
    Scatter,
    Bars,
}

pub(super) struct Series {
    pub name: String,
    pub mark: Mark,
    pub colour: usize,
    pub points: Vec<(f64, f64)>,
}

/// Series of points on two axes. A series with an empty name stays out of the legend, and points
/// that an axis cannot show are dropped.
pub struct Chart {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    pub(super) levels: Vec<(String, f64)>,
    next_colour: usize,
}

impl Chart {
    pub fn new(title: impl ToString, x: Axis, y: Axis) -> Self {
        let title = title.to_string();
        Self { title, x, y, series: Vec::new(), levels: Vec::new(), next_colour: 0 }
    }

    pub fn line(self, name: impl ToString, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, Mark::Line, points)
    }

    pub fn dashed(self, name: impl ToString, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, Mark::Dashed, points)
    }

    pub fn scatter(
        self,
        name: impl ToString,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.with(name, Mark::Scatter, points)
    }

    /// Upright bars centred on each x, as in a histogram.
    pub fn bars(self, name: impl ToString, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, Mark::Bars, points)
    }

    /// A labelled horizontal line, such as a bound or a known value.
    pub fn level(mut self, name: impl ToString, y: f64) -> Self {
        if self.y.can_show(y) {
            self.levels.push((name.to_string(), y));
        }
        self
    }

    /// Gives the next series the colour of the last, as for a curve fitted to points.
    pub fn same_colour(mut self) -> Self {
        self.next_colour = self.next_colour.saturating_sub(1);
        self
    }

    fn with(
        mut self,
        name: impl ToString,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let visible = points.into_iter().filter(|&(x, y)| self.x.can_show(x) && self.y.can_show(y));
        let points = visible.collect();
        self.series.push(Series { name: name.to_string(), mark, colour: self.next_colour, points });
        self.next_colour += 1;
        self
    }

    pub(super) fn scales(&self) -> (Scale, Scale) {
        let points = || self.series.iter().flat_map(|series| series.points.iter().copied());
        let bars = || self.series.iter().filter(|series| series.mark == Mark::Bars);
        let heights = points().map(|(_, y)| y).chain(self.levels.iter().map(|&(_, y)| y));
        let most_bars = bars().map(|series| series.points.len()).max();
        let room_for_bars = most_bars.map_or(0.0, |count| 0.5 / (count.max(2) - 1) as f64);
        let x = self.x.scale(points().map(|(x, _)| x)).padded(room_for_bars);
        (x, self.y.scale(heights.chain(bars().map(|_| 0.0))).with_headroom())
    }
}
