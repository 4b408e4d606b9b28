//! The HTML report of one run, or of a comparison.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use plyometer_perft::estimate::Estimate;

use super::divide;
use super::figures::{ratio, rounded};
use super::summary::{Summary, comparison};
use crate::report::{Axis, Chart, Page};

/// The share of the samples at each end that a histogram leaves out, to keep its scale readable.
const TRIMMED: f64 = 0.001;
/// The samples' own bins are an eighth of a doubling wide, but unevenly so, and are pooled.
const MOST_BARS: f64 = 48.0;
const CURVE_POINTS: u32 = 200;

pub fn report(fen: &str, runs: &[Summary]) -> Page {
    let error = |run: &&Summary| (run.estimate.warning.is_some(), run.estimate.std_error.to_bits());
    let best = runs.iter().min_by_key(error).unwrap_or(&runs[0]);
    let mut page = Page::new(&format!("Monte Carlo perft, depth {}", best.depth));
    if best.estimate.exact.is_some() {
        page.lead(&format!("{}.", best.estimate)).paragraph(fen);
        first_moves(&mut page, best);
        return page;
    }
    let [value, low, high] = [best.estimate.value, best.estimate.low, best.estimate.high]
        .map(|n| rounded(&best.estimate, n));
    page.lead(&format!(
        "About {value} leaves: {low} to {high} with 95% confidence ({}).",
        best.method
    ));
    page.paragraph(&format!("{fen}, seed {}", best.seed.unwrap_or_default()));
    for warning in runs.iter().flat_map(Summary::named_caveats) {
        page.warning(&warning);
    }
    page.table(&comparison(runs));
    first_moves(&mut page, best);
    page.heading("Convergence").chart(&errors(runs)).chart(&approach(best));
    let shown = if runs.len() > 1 { vec![&runs[0], &runs[runs.len() - 1]] } else { vec![best] };
    // Walks that were resampled have no sizes of their own.
    let histograms = Vec::from_iter(shown.into_iter().filter_map(histogram));
    if !histograms.is_empty() {
        page.heading("Samples").paragraph(
            "A walk multiplies many factors, so the logarithm of its result is nearly normal. The \
             narrower the bell, the better the sampling. The curves only describe: an estimate \
             made from them would be biased.",
        );
    }
    for chart in &histograms {
        page.chart(chart);
    }
    page
}

fn first_moves(page: &mut Page, run: &Summary) {
    if !run.estimate.divide.is_empty() {
        page.heading("First moves").table(&divide::table(&run.parts()));
    }
}

fn history(run: &Summary) -> impl Iterator<Item = (f64, &Estimate)> {
    run.earlier.iter().chain([&run.estimate]).map(|so_far| (so_far.time.as_secs_f64(), so_far))
}

fn errors(runs: &[Summary]) -> Chart {
    let chart =
        Chart::new("Standard error after each round", Axis::log("seconds"), Axis::log("percent"));
    runs.iter().fold(chart, |chart, run| {
        let points = || history(run).map(|(time, so_far)| (time, 100.0 * so_far.relative_error()));
        chart.line(run.method, points()).same_colour().scatter("", points())
    })
}

fn approach(run: &Summary) -> Chart {
    let points = |pick: fn(&Estimate) -> f64| {
        let percent_off = move |so_far| 100.0 * (ratio(pick(so_far), so_far, &run.estimate) - 1.0);
        history(run).map(move |(time, so_far)| (time, percent_off(so_far)))
    };
    let title = format!("The {} estimate after each round", run.method);
    Chart::new(title, Axis::log("seconds"), Axis::linear("percent from the last estimate"))
        .line("estimate", points(|so_far| so_far.value))
        .same_colour()
        .scatter("", points(|so_far| so_far.value))
        .dashed("95% interval", points(|so_far| so_far.low))
        .same_colour()
        .dashed("", points(|so_far| so_far.high))
}

/// The density of log₂(sample ÷ estimate), and the normal curve with its mean and variance.
fn histogram(run: &Summary) -> Option<Chart> {
    let place = |size: f64| (size / run.estimate.value).log2();
    let bins = run.estimate.distribution.bins();
    let bins: Vec<[f64; 3]> =
        bins.map(|(low, high, share)| [place(low), place(high), share]).collect();
    let moment = |power| -> f64 {
        bins.iter().map(|[low, high, share]| share * low.midpoint(*high).powi(power)).sum()
    };
    let (total, mean) = (moment(0), moment(1) / moment(0));
    let variance = moment(2) / total - mean * mean;

    let (mut passed, mut kept) = (0.0, bins.clone());
    kept.retain(|[.., share]| {
        passed += share / total;
        passed > TRIMMED && passed - share / total < 1.0 - TRIMMED
    });
    let (left, right) = (kept.first()?[0], kept.last()?[1]);
    let width = ((right - left) / MOST_BARS).max(0.125);
    let mut bars = BTreeMap::new();
    for [low, high, share] in kept {
        for bar in (low / width).round() as i32..=(high / width).round() as i32 {
            let centre = f64::from(bar) * width;
            let overlap = high.min(centre + width / 2.0) - low.max(centre - width / 2.0);
            *bars.entry(bar).or_insert(0.0) += share * overlap / (high - low) / width;
        }
    }
    let curve = (0..=CURVE_POINTS).map(|step| {
        let x = left + (right - left) * f64::from(step) / f64::from(CURVE_POINTS);
        (x, total * (-(x - mean).powi(2) / (2.0 * variance)).exp() / (TAU * variance).sqrt())
    });
    let title =
        format!("Sizes of the {} samples: σ = {:.2} doublings", run.method, variance.sqrt());
    let chart = Chart::new(title, Axis::linear("log₂(sample ÷ estimate)"), Axis::linear("density"));
    let bars = bars.into_iter().map(|(bar, density)| (f64::from(bar) * width, density));
    Some(chart.bars("samples", bars).line("log-normal", curve))
}
