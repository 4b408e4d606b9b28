//! Numbers as people read them.

use plyometer_stats::Interval;
use textwrap::WordSplitter::NoHyphenation;

const UNDEFINED: &str = "n/a";

/// Elo with its sign.
pub fn signed(elo: impl Into<Option<f64>>) -> String {
    match elo.into() {
        Some(elo) if elo.abs() < 0.005 => "0.00".to_owned(),
        Some(elo) => format!("{elo:+.2}"),
        None => UNDEFINED.to_owned(),
    }
}

pub fn whole_elo(elo: impl Into<Option<f64>>) -> String {
    // Adding zero turns -0 into 0.
    elo.into().map_or(UNDEFINED.to_owned(), |elo| format!("{:+}", elo.round() + 0.0))
}

/// A positive number to three significant digits, or to the unit if it is larger.
pub fn significant(number: f64) -> String {
    if number == 0.0 {
        return "0".to_owned();
    }
    if !(1e-6..1e9).contains(&number) {
        return format!("{number:.2e}");
    }
    format!("{number:.*}", (2.0 - number.log10().floor()).max(0.0) as usize)
}

pub fn with_error(value: Option<f64>, error: Option<f64>) -> String {
    match error {
        Some(error) => format!("{} ± {error:.2}", signed(value)),
        None => signed(value),
    }
}

pub fn elo_range(low: Option<f64>, high: Option<f64>) -> String {
    match (low, high) {
        (Some(_), Some(_)) => format!("{} to {}", signed(low), signed(high)),
        (Some(_), None) => format!("{} or more", signed(low)),
        (None, Some(_)) => format!("{} or less", signed(high)),
        (None, None) => UNDEFINED.to_owned(),
    }
}

pub fn elo_interval(interval: Option<Interval>) -> String {
    elo_range(interval.map(|interval| interval.low), interval.map(|interval| interval.high))
}

pub fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or(UNDEFINED.to_owned(), |share| format!("{:.2}%", 100.0 * share))
}

/// A probability, never rounded to a certainty.
pub fn chance(probability: impl Into<Option<f64>>) -> String {
    match probability.into() {
        Some(0.9999..) => ">99.99%".to_owned(),
        Some(..0.0001) => "<0.01%".to_owned(),
        probability => percent(probability),
    }
}

/// `count` things, such as `1 game` or `2 games`.
pub fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Breaks prose into lines that fit a terminal.
pub fn wrapped(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(96).break_words(false).word_splitter(NoHyphenation))
}
