//! The flags that say how to sample, and for how long.

use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use plyometer_perft::estimate::{Allocation, Design, Error, Limits, Method, Resampling};

use crate::console::flags::{fraction, seconds};

/// The parser of a flag that takes one of `all`, whose names `--help` then lists.
fn one_of<T>(all: &'static [T]) -> impl TypedValueParser<Value = T>
where
    T: Copy + ToString + FromStr<Err = Error> + Send + Sync,
{
    let names = all.iter().map(|choice| &*choice.to_string().leak());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
pub struct DesignFlags {
    /// How to sample
    #[arg(long, default_value = "guided", value_parser = one_of(Method::ALL), ignore_case = true)]
    method: Method,
    /// Top plies to enumerate [default: as many as the samples pay for]
    #[arg(long, value_name = "K")]
    full_plies: Option<u32>,
    /// Plies below those in which walks are spread evenly over the moves
    #[arg(long, value_name = "L")]
    selective_plies: Option<u32>,
    /// How the tree method shares walks among its leaves [default: greedy]
    #[arg(long, value_name = "RULE", value_parser = one_of(Allocation::ALL), ignore_case = true)]
    allocation: Option<Allocation>,
    /// Play checks W times as often as quiet moves
    #[arg(long, value_name = "W")]
    check_weight: Option<f32>,
    /// Play captures W times as often as quiet moves
    #[arg(long, value_name = "W")]
    capture_weight: Option<f32>,
    /// Pair the walks, drawing u for one and 1-u for the other
    #[arg(long)]
    antithetic: bool,
    /// Count each walk's last N plies exactly [default: 2 for guided, else 1]
    #[arg(long, value_name = "N")]
    exact_tail: Option<u32>,
    /// When guided walks are resampled, which deep trees need
    #[arg(long, value_name = "WHEN", default_value = "auto", value_parser = one_of(Resampling::ALL), ignore_case = true)]
    pub resample: Resampling,
}

impl DesignFlags {
    pub fn design(&self) -> Design {
        Design {
            method: self.method,
            full_plies: self.full_plies,
            selective_plies: self.selective_plies,
            allocation: self.allocation,
            check_weight: self.check_weight,
            capture_weight: self.capture_weight,
            antithetic: self.antithetic,
            exact_tail: self.exact_tail,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Stopping (at the first limit met, or Ctrl-C)")]
pub struct LimitFlags {
    /// Stop after this long [default: 10 without another limit; 2 a method with --compare]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Stop after this many walks, such as 20000 or 1e9
    #[arg(long, value_name = "N", value_parser = samples)]
    samples: Option<u64>,
    /// Stop at this relative standard error, such as 0.01% or 1e-4
    #[arg(long, value_name = "ERROR", value_parser = fraction)]
    precision: Option<f64>,
}

impl LimitFlags {
    /// The limits that were given, or else the `usual` time.
    pub fn limits(&self, usual: Duration) -> Limits {
        let Self { seconds, samples, precision } = *self;
        let is_unlimited = samples.is_none() && precision.is_none();
        Limits { time: seconds.or(is_unlimited.then_some(usual)), samples, precision }
    }
}

fn samples(text: &str) -> Result<u64, &'static str> {
    let count = text.parse::<f64>().ok().filter(|n| n.fract() == 0.0 && (2.0..=1e15).contains(n));
    count.map(|count| count as u64).ok_or("expected a whole number from 2 to 1e15")
}
