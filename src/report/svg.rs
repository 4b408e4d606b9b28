//! Draws charts as SVG.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::chart::{Chart, Mark, Series};

/// Units per pixel. Coordinates are whole numbers, and whole pixels would make curves jagged.
const PX: i32 = 8;
const THIN: u32 = PX as u32;
const WIDTH: i32 = 760 * PX;
const HEIGHT: i32 = 340 * PX;
/// Between a label and what it names.
const GAP: i32 = 8 * PX;
/// A generous guess at the width of a character, since no font is measured.
const CHARACTER: i32 = 7 * PX;

const INK: RGBColor = RGBColor(0x3a, 0x41, 0x4a);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE: [RGBColor; 6] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
];

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Point = (i32, i32);

pub fn colour(series: &Series) -> RGBColor {
    PALETTE[series.colour % PALETTE.len()]
}

fn render(height: i32, draw: impl FnOnce(&Canvas) -> Drawn) -> String {
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32));
    let canvas = canvas.into_drawing_area();
    draw(&canvas).and_then(|()| canvas.present()).expect("drawing into a string cannot fail");
    drop(canvas);
    svg
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 15 * PX).into_font().color(&INK)
}

fn write(canvas: &Canvas, text: &str, at: Point, anchor: HPos) -> Drawn {
    canvas.draw_text(text, &font().pos(Pos::new(anchor, VPos::Center)), at)
}

fn widest<'a>(labels: impl Iterator<Item = &'a String>) -> i32 {
    CHARACTER * labels.map(|label| label.chars().count()).max().unwrap_or(0) as i32
}

pub fn chart(chart: &Chart) -> String {
    let (x, y) = chart.scales();
    let ink = INK.stroke_width(THIN);
    render(HEIGHT, |canvas| {
        let mut plot = ChartBuilder::on(canvas)
            .margin_top(30 * PX)
            .margin_right(28 * PX)
            .x_label_area_size(46 * PX)
            .y_label_area_size(3 * GAP + widest(y.ticks(8).iter().map(|(_, label)| label)))
            .build_cartesian_2d(x, y)?;
        plot.configure_mesh()
            .y_labels(8)
            .max_light_lines(0)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID.stroke_width(THIN))
            .axis_style(ink)
            .set_all_tick_mark_size(GAP / 2)
            .label_style(font())
            .x_desc(&chart.x.label)
            .draw()?;
        write(canvas, &chart.y.label, (0, 12 * PX), HPos::Left)?;
        for series in &chart.series {
            draw_series(canvas, |point| plot.backend_coord(&point), series)?;
        }
        for (name, level) in &chart.levels {
            let ends = [x.range().start, x.range().end].map(|x| plot.backend_coord(&(x, *level)));
            canvas.draw(&DashedPathElement::new(ends, 5 * PX, 4 * PX, ink))?;
            write(canvas, name, (ends[0].0 + GAP, ends[0].1 - GAP), HPos::Left)?;
        }
        Ok(())
    })
}

fn draw_series(canvas: &Canvas, place: impl Fn((f64, f64)) -> Point, series: &Series) -> Drawn {
    let colour = colour(series);
    let mut points: Vec<Point> = series.points.iter().map(|&point| place(point)).collect();
    if series.mark == Mark::Scatter {
        // One dot a pixel keeps the page small, however many points there are.
        points.iter_mut().for_each(|(x, y)| (*x, *y) = (*x / PX * PX, *y / PX * PX));
        points.sort_unstable();
    }
    points.dedup();
    match series.mark {
        Mark::Line if points.len() > 1 => {
            canvas.draw(&PathElement::new(points, colour.stroke_width(2 * THIN)))
        }
        Mark::Dashed => canvas.draw(&DashedPathElement::new(
            points,
            6 * PX,
            5 * PX,
            colour.stroke_width(2 * THIN),
        )),
        Mark::Line | Mark::Scatter => {
            let radius = if points.len() > 150 { 2 * PX } else { 7 * PX / 2 };
            let dot = |point| Circle::new(point, radius, colour.mix(0.6).filled());
            points.into_iter().try_for_each(|point| canvas.draw(&dot(point)))
        }
        Mark::Bars => {
            let spacing = points.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs()).min();
            let half = (spacing.unwrap_or(60 * PX) * 2 / 5).max(PX / 2);
            let (_, base) = place((0.0, 0.0));
            points.into_iter().try_for_each(|(column, row)| {
                let corners = [(column - half, row), (column + half, base)];
                canvas.draw(&Rectangle::new(corners, colour.mix(0.75).filled()))
            })
        }
    }
}

/// A horizontal bar for each named amount, with its share of the total.
pub fn shares(amounts: &[(String, f64)]) -> String {
    const ROW: i32 = 24 * PX;
    const LONGEST_NAME: usize = 44;
    let shorten = |name: &str| match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    };
    let names: Vec<String> = amounts.iter().map(|(name, _)| shorten(name)).collect();
    let left = 2 * GAP + widest(names.iter());
    let total: f64 = amounts.iter().map(|(_, amount)| amount).sum();
    let largest = amounts.iter().map(|&(_, amount)| amount).fold(f64::MIN_POSITIVE, f64::max);
    render(ROW * amounts.len() as i32 + GAP, |canvas| {
        for ((name, &(_, amount)), index) in names.iter().zip(amounts).zip(0..) {
            let row = ROW * index + ROW / 2;
            let end = left + (amount / largest * f64::from(WIDTH - left - 140 * PX)).ceil() as i32;
            write(canvas, name, (left - GAP, row), HPos::Right)?;
            canvas.draw(&Rectangle::new(
                [(left, row - GAP), (end, row + GAP)],
                PALETTE[0].filled(),
            ))?;
            let (rounded, percent) = ((amount * 100.0).round() / 100.0, 100.0 * amount / total);
            let label = if total > 0.0 { format!("{rounded} ({percent:.1}%)") } else { "0".into() };
            write(canvas, &label, (end + GAP, row), HPos::Left)?;
        }
        Ok(())
    })
}
