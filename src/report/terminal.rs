//! Draws charts in plain ASCII.

use std::fmt;

use super::chart::{Chart, Mark, Series};
use super::scale::Scale;

const COLUMNS: usize = 66;
const ROWS: usize = 15;

struct Grid {
    cells: [[char; COLUMNS]; ROWS],
    x: Scale,
    y: Scale,
}

fn column(position: f64) -> usize {
    (position * (COLUMNS - 1) as f64).round() as usize
}

fn row(position: f64) -> usize {
    ((1.0 - position) * (ROWS - 1) as f64).round() as usize
}

impl Grid {
    fn draw(&mut self, series: &Series, glyph: char) {
        let place = |&(x, y): &(f64, f64)| (self.x.position(x), self.y.position(y));
        let places: Vec<(f64, f64)> = series.points.iter().map(place).collect();
        let base = self.y.position(0.0);
        for (index, &to) in places.iter().enumerate() {
            let from = match series.mark {
                Mark::Line | Mark::Dashed => places[index.saturating_sub(1)],
                Mark::Scatter => to,
                Mark::Bars => (to.0, base),
            };
            self.stroke(from, to, glyph);
        }
    }

    fn stroke(&mut self, from: (f64, f64), to: (f64, f64), glyph: char) {
        let steps = column(from.0).abs_diff(column(to.0)).max(row(from.1).abs_diff(row(to.1)));
        for step in 0..=steps {
            let along = |a: f64, b: f64| b + (a - b) * step as f64 / steps.max(1) as f64;
            self.cells[row(along(from.1, to.1))][column(along(from.0, to.0))] = glyph;
        }
    }
}

/// The glyph of each series: light ones for lines, so that points stand out on top of them.
fn glyphs(series: &[Series]) -> Vec<char> {
    let mut lines = ".+~:=^".chars().cycle();
    let mut points = "ox*@%&".chars().cycle();
    let glyph = |series: &Series| match series.mark {
        Mark::Line | Mark::Dashed => lines.next(),
        Mark::Scatter => points.next(),
        Mark::Bars => Some('#'),
    };
    series.iter().filter_map(glyph).collect()
}

/// The horizontal axis, and its labels where there is room for them.
fn ruler(scale: Scale, indent: usize) -> (String, String) {
    let mut line = ['-'; COLUMNS];
    let mut labels = String::new();
    for (position, label) in scale.ticks(8) {
        let start = (indent + column(position)).saturating_sub(label.len() / 2);
        if start > labels.len() {
            line[column(position)] = '+';
            labels = format!("{labels:start$}{label}");
        }
    }
    (line.iter().collect(), labels)
}

impl fmt::Display for Chart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (x, y) = self.scales();
        let mut grid = Grid { cells: [[' '; COLUMNS]; ROWS], x, y };
        for &(_, level) in &self.levels {
            grid.cells[row(y.position(level))].fill('-');
        }
        let mut drawn: Vec<(&Series, char)> =
            self.series.iter().zip(glyphs(&self.series)).collect();
        let named = drawn.iter().filter(|(series, _)| !series.name.is_empty());
        let series_keys = named.map(|(series, glyph)| format!("{glyph} {}", series.name));
        let level_keys = self.levels.iter().map(|(name, _)| format!("- {name}"));
        let legend: Vec<String> = series_keys.chain(level_keys).collect();
        drawn.sort_by_key(|(series, _)| series.mark == Mark::Scatter);
        for (series, glyph) in drawn {
            grid.draw(series, glyph);
        }

        let ticks = y.ticks(6);
        let margin = ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
        writeln!(f, "{}\n{}", self.title, self.y.label)?;
        for (index, cells) in grid.cells.iter().enumerate() {
            let tick = ticks.iter().find(|(position, _)| row(*position) == index);
            let label = tick.map_or("", |(_, label)| label);
            writeln!(f, "{label:>margin$} |{}", cells.iter().collect::<String>().trim_end())?;
        }
        let (line, labels) = ruler(x, margin + 2);
        let caption = format!("{:margin$}  {:^COLUMNS$}", "", self.x.label);
        write!(f, "{:margin$} +{line}\n{labels}\n{}", "", caption.trim_end())?;
        if !legend.is_empty() {
            write!(f, "\n{:margin$}  {}", "", legend.join("   "))?;
        }
        Ok(())
    }
}
