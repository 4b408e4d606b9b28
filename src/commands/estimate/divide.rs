//! Each first move's leaves, and its share of them all.

use plyometer_movegen::Variant;
use plyometer_perft::estimate::Estimate;
use serde_json::Value;

use super::figures::{fields, percent, ratio, rounded};
use crate::report::Table;

pub struct Part<'a> {
    pub name: String,
    pub estimate: &'a Estimate,
    share: f64,
    share_error: f64,
}

/// In alphabetical order.
pub fn parts(whole: &Estimate, variant: Variant) -> Vec<Part<'_>> {
    let mut parts = Vec::from_iter(whole.divide.iter().map(|(mv, estimate)| {
        let [share, own] =
            [estimate.value, estimate.std_error].map(|number| ratio(number, estimate, whole));
        // A move's error is in its share twice: above the line, and with the others' below it.
        let others = (whole.relative_error().powi(2) - own * own).max(0.0).sqrt();
        let share_error = ((1.0 - share) * own).hypot(share * others);
        Part { name: mv.uci(variant).to_string(), estimate, share, share_error }
    }));
    parts.sort_by(|a, b| a.name.cmp(&b.name));
    parts
}

pub fn table(parts: &[Part]) -> Table {
    let mut table = Table::new(["move", "leaves", "error", "share", "error"]);
    let least = parts.iter().map(|part| part.share_error).filter(|&error| error > 0.0);
    let decimals =
        least.reduce(f64::min).map_or(4, |error| (-1.0 - error.log10().floor()) as usize).min(12);
    for Part { name, estimate, share, share_error } in parts {
        let leaves = estimate
            .exact
            .map_or_else(|| rounded(estimate, estimate.value), |leaves| leaves.to_string());
        let [share, share_error] =
            [share, share_error].map(|part| format!("{:.decimals$}%", 100.0 * part));
        table.row([name.clone(), leaves, percent(estimate.relative_error()), share, share_error]);
    }
    table
}

pub fn json(parts: &[Part]) -> Value {
    let entry = |part: &Part| {
        let mut entry = fields(part.estimate);
        (entry["share"], entry["share_error"]) = (part.share.into(), part.share_error.into());
        (part.name.clone(), entry)
    };
    parts.iter().map(entry).collect()
}
