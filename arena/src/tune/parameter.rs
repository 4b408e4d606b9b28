//! A parameter with everything settled, by its [`Spec`] or by the engine.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::Spec;
use crate::launch::launch;
use crate::option::{DeclaredOption, OptionKind};
use crate::{PlayError, Tournament};

/// A last probe reaches this share of the range to either side. Smaller ones drown in the noise of
/// the games that one machine plays.
const PROBE_SHARE: f64 = 1.0 / 6.0;
/// The last learning rate is this, over the root of pairs times parameters. That holds what noise
/// alone can cost at the same level, however long the run and however many the parameters.
const RATE_SCALE: f64 = 0.8;
const MAX_RATE: f64 = 0.1;
/// Probes that are closer than 1 would often be rounded to the same integer.
const MIN_INTEGER_PROBE: f64 = 0.5;

/// A numeric UCI option to tune. As text it is a line of OpenBench's SPSA input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// The option's name.
    pub name: String,
    /// Whether the engine takes whole numbers only.
    pub is_integer: bool,
    /// The value to start from.
    pub start: f64,
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// How far the two sides of the last pair are from the value.
    pub c_end: f64,
    /// The last learning rate: a won game moves the value by `r_end` times `c_end`.
    pub r_end: f64,
}

/// A parameter that cannot be tuned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ParameterError {
    /// The engine does not start.
    #[error(transparent)]
    Engine(#[from] PlayError),
    /// The engine has no option of that name.
    #[error("the engine has no option `{0}`")]
    Undeclared(String),
    /// The option is a check box, a button or a list.
    #[error("the option `{0}` is not a number")]
    NotNumeric(String),
    /// It is asked for twice.
    #[error("`{0}` is given twice")]
    Twice(String),
    /// Neither the spec nor the declaration has a start and a range.
    #[error("the engine declares no start and range for `{0}`; give them, as in {0}=START,MIN,MAX")]
    Incomplete(String),
    /// The range is empty, or does not hold the start.
    #[error("`{0}` needs a MIN below its MAX, and a START between them")]
    Range(String),
    /// The range is wider than the declared one, which follows the name.
    #[error("the engine takes `{0}` only from {1} to {2}")]
    BeyondDeclared(String, f64, f64),
    /// The spec has fractions, and the option takes none.
    #[error("the engine takes only whole numbers for `{0}`")]
    Fraction(String),
    /// `c_end` or `r_end` is not positive.
    #[error("`{0}` needs a C_END and an R_END above 0")]
    Steps(String),
}

impl Parameter {
    /// Starts the tournament's first engine to complete the `specs`. Steps that they leave open are
    /// fitted to the length of the schedule.
    pub fn resolve(specs: &[Spec], tournament: &Tournament) -> Result<Vec<Self>, ParameterError> {
        let config = &tournament.entrants[0];
        let engine = launch(config, false, &[], tournament.patience.of(config), |_| {})?.engine;
        let r_end = default_rate(tournament.game_count() / 2, specs.len());
        let mut names = HashSet::new();
        let resolve = |spec: &Spec| {
            let option = engine.option(&spec.name);
            let option = option.ok_or_else(|| ParameterError::Undeclared(spec.name.clone()))?;
            if !names.insert(&option.name) {
                return Err(ParameterError::Twice(spec.name.clone()));
            }
            let given = config.option(&spec.name).and_then(|value| value.parse().ok());
            Self::new(spec, option, given, r_end)
        };
        specs.iter().map(resolve).collect()
    }

    /// A value that the engine is `given` anyway takes the place of its default.
    pub(super) fn new(
        spec: &Spec,
        option: &DeclaredOption,
        given: Option<f64>,
        r_end: f64,
    ) -> Result<Self, ParameterError> {
        let name = option.name.clone();
        let start = spec.start.or(given).or(option.default);
        let (least, most, needs_integer, seems_integer) = match option.kind {
            OptionKind::Spin { min, max, is_integer } => (min, max, is_integer, is_integer),
            OptionKind::Text => {
                let is_whole =
                    !spec.has_fraction && option.default.is_none_or(|n| n.fract() == 0.0);
                (f64::NEG_INFINITY, f64::INFINITY, false, is_whole)
            }
            _ => return Err(ParameterError::NotNumeric(name)),
        };
        let is_integer = spec.is_integer.unwrap_or(seems_integer);
        let (min, max) = spec.range.unwrap_or((least, most));
        let Some(start) = start.filter(|_| (max - min).is_finite()) else {
            return Err(ParameterError::Incomplete(name));
        };
        let least_probe = if is_integer { MIN_INTEGER_PROBE } else { 0.0 };
        let c_end = rounded((max - min) * PROBE_SHARE, 3).max(least_probe);
        let (c_end, r_end) = spec.steps.unwrap_or((c_end, r_end));
        let has_whole_range = min.fract() == 0.0 && max.fract() == 0.0;
        match () {
            _ if min >= max || !(min..=max).contains(&start) => Err(ParameterError::Range(name)),
            _ if min < least || max > most => {
                Err(ParameterError::BeyondDeclared(name, least, most))
            }
            _ if needs_integer && !is_integer || is_integer && !has_whole_range => {
                Err(ParameterError::Fraction(name))
            }
            _ if c_end <= 0.0 || r_end <= 0.0 => Err(ParameterError::Steps(name)),
            _ => Ok(Self { name, is_integer, start, min, max, c_end, r_end }),
        }
    }

    /// The nearest value that is worth telling the engine.
    pub fn round(&self, value: f64) -> f64 {
        if self.is_integer {
            // Adding zero turns -0 into 0.
            return value.round() + 0.0;
        }
        let decimals = (4.0 - (self.max - self.min).log10().floor()).max(0.0) as usize;
        format!("{value:.decimals$}").parse().unwrap_or(value).clamp(self.min, self.max) + 0.0
    }
}

pub(super) fn default_rate(pairs: u64, parameters: usize) -> f64 {
    rounded((RATE_SCALE / (pairs as f64 * parameters as f64).sqrt()).min(MAX_RATE), 3)
}

fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, start, min, max, c_end, r_end, .. } = self;
        let kind = if self.is_integer { "int" } else { "float" };
        write!(f, "{name}, {kind}, {start}, {min}, {max}, {c_end}, {r_end}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_completes_a_spec_and_limits_it() {
        let (spin, text) = ("spin default 30 min 0 max 120", "string default 0.5");
        for (declaration, spec, expected) in [
            (spin, "k", "K, int, 30, 0, 120, 20, 0.01"),
            (spin, "K=1,0,2", "K, int, 1, 0, 2, 0.5, 0.01"),
            (spin, "K=7,0,50,2,0.002", "K, int, 7, 0, 50, 2, 0.002"),
            (text, "K=1,0,2", "K, float, 1, 0, 2, 0.333, 0.01"),
            (text, "K", "the engine declares no start and range"),
            (spin, "K=121", "`K` needs a MIN below"),
            (spin, "K=5,5,5", "`K` needs a MIN below"),
            (spin, "K=5,-1,9", "the engine takes `K` only from 0 to 120"),
            (spin, "K=float,5", "the engine takes only whole numbers"),
            (spin, "K=5,0.5,9", "the engine takes only whole numbers"),
            (spin, "K=5,0,9,0,1", "`K` needs a C_END"),
            ("check default true", "K", "the option `K` is not a number"),
        ] {
            let option = DeclaredOption::parse(&format!("option name K type {declaration}"));
            let found = Parameter::new(&spec.parse().unwrap(), &option.unwrap(), None, 0.01);
            let found = found.map_or_else(|error| error.to_string(), |found| found.to_string());
            assert!(found.starts_with(expected), "{spec}: {found}");
        }
    }
}
