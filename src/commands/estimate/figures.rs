//! An estimate's numbers as text and JSON, however far they outgrow a float.

use plyometer_perft::estimate::Estimate;
use serde_json::{Value, json};

/// A number near the estimate, with as many digits as its error bar warrants.
pub fn rounded(estimate: &Estimate, leaves: f64) -> String {
    estimate.scientific(leaves, estimate.decimals())
}

/// To two significant digits.
pub fn percent(fraction: f64) -> String {
    let percent = 100.0 * fraction;
    let decimals = if percent > 0.0 { (1.0 - percent.log10().floor()) as usize } else { 0 };
    format!("{percent:.decimals$}%")
}

/// A `number` in the units of one estimate, as a share of the `whole`.
pub fn ratio(number: f64, units: &Estimate, whole: &Estimate) -> f64 {
    let powers = f64::from(units.exponent) - f64::from(whole.exponent);
    if number == 0.0 { 0.0 } else { 10f64.powf(number.log10() - whole.value.log10() + powers) }
}

/// What a whole tree and a first move both have.
pub fn fields(found: &Estimate) -> Value {
    let figures = [
        ("estimate", found.value),
        ("std_error", found.std_error),
        ("low", found.low),
        ("high", found.high),
    ];
    let mut fields = json!({});
    for (name, number) in figures {
        // JSON readers fail on numbers that a float cannot hold.
        fields[name] = Some(number).filter(|_| found.exponent == 0).into();
    }
    for (name, number) in figures {
        fields[format!("log10_{name}")] = (number.log10() + f64::from(found.exponent)).into();
    }
    fields["relative_error"] = found.relative_error().into();
    fields["samples"] = found.samples.into();
    fields["exact"] = found.exact.is_some().into();
    fields["nodes"] = found.exact.map(|leaves| leaves.to_string()).into();
    fields["warning"] = found.warning.map(|warning| warning.to_string()).into();
    fields
}
