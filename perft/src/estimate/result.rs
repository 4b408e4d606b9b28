//! What a run finds.

use std::fmt;
use std::time::Duration;

use plyometer_movegen::Move;

use super::Distribution;

/// An estimate of a tree's leaves. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimated number of leaves.
    pub value: f64,
    /// The standard error of [`value`](Self::value).
    pub std_error: f64,
    /// The lower end of the 95% interval.
    pub low: f64,
    /// The upper end of the 95% interval.
    pub high: f64,
    /// Those four are in units of ten to this. It is 0 unless there are over 10³⁰⁰ leaves, which
    /// takes more than 100 plies.
    pub exponent: u32,
    /// The true count, if the tree was small enough to count.
    pub exact: Option<u128>,
    /// The walks that the estimate rests on.
    pub samples: u64,
    /// Move generations, those for fitting included. Weighing a board's moves counts as one more.
    pub nodes: u64,
    /// Wall-clock time, added up over resumed runs and merged shards.
    pub time: Duration,
    /// Why the error bar should not be trusted, if so.
    pub warning: Option<Warning>,
    /// Whether the run reached one of its limits, rather than being stopped.
    pub complete: bool,
    /// The precision that was asked for, if the error is still larger. A shard's is that of its share.
    pub missed_precision: Option<f64>,
    /// The samples of the largest round that this process made.
    pub distribution: Distribution,
    /// For a [`Job`](super::Job) that divides, the estimate below each first move. Their errors are
    /// independent.
    pub divide: Vec<(Move, Estimate)>,
}

/// A reason to distrust an error bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A few huge samples make up most of the variance, so larger ones may be yet to come.
    HeavyTail,
    /// There are too few samples to judge their spread.
    FewSamples,
    /// Every walk ended in mate or stalemate before the last ply.
    NoLeafFound,
    /// All samples agree, though the tree was not counted.
    NoVariation,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::HeavyTail => "a few huge samples dominate",
            Self::FewSamples => "there are too few samples",
            Self::NoLeafFound => "no walk reached the last ply",
            Self::NoVariation => "all samples agree, but rare lines may have been missed",
        };
        write!(f, "the error bar is not to be trusted: {cause}")
    }
}

impl Estimate {
    pub(super) fn counted(leaves: u128, nodes: u64, time: Duration) -> Self {
        let value = leaves as f64;
        Self {
            value,
            std_error: 0.0,
            low: value,
            high: value,
            exponent: 0,
            exact: Some(leaves),
            samples: 0,
            nodes,
            time,
            warning: None,
            complete: true,
            missed_precision: None,
            distribution: Distribution::default(),
            divide: Vec::new(),
        }
    }

    pub(super) fn ended(self, complete: bool, precision: Option<f64>) -> Self {
        let missed_precision = precision.filter(|&goal| self.relative_error() > goal);
        Self { complete, missed_precision, ..self }
    }

    /// The standard error as a fraction of the estimate, or 0 if both are 0.
    pub fn relative_error(&self) -> f64 {
        if self.std_error == 0.0 { 0.0 } else { self.std_error / self.value }
    }

    /// Relative error × √nodes, which compares methods whatever the machine. Lower is better.
    pub fn error_root_nodes(&self) -> f64 {
        self.relative_error() * (self.nodes as f64).sqrt()
    }

    /// The decimals that show a number near [`value`](Self::value), in scientific notation, down
    /// to the second digit of the standard error.
    pub fn decimals(&self) -> usize {
        let orders = self.value.log10().floor() - self.std_error.log10().floor();
        ((orders + 1.0) as usize).clamp(1, 15)
    }

    /// A `number` in the units of [`value`](Self::value), in scientific notation.
    pub fn scientific(&self, number: f64, decimals: usize) -> String {
        let text = format!("{number:.decimals$e}");
        let parts = text
            .split_once('e')
            .and_then(|(digits, power)| Some((digits, power.parse::<i64>().ok()?)));
        match parts.filter(|_| number != 0.0) {
            Some((digits, power)) => format!("{digits}e{}", power + i64::from(self.exponent)),
            None => text,
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, std_error, low, high, samples, nodes, .. } = self;
        if let Some(leaves) = self.exact {
            return write!(f, "{leaves} exactly: the tree is small enough to count");
        }
        let (decimals, percent) = (self.decimals(), 100.0 * self.relative_error());
        let percent_decimals = ((1.0 - percent.log10().floor()) as usize).min(12);
        let percent_decimals = if percent > 0.0 { percent_decimals } else { 0 };
        let [value, low, high] =
            [value, low, high].map(|number| self.scientific(*number, decimals));
        let std_error = self.scientific(*std_error, 1);
        write!(
            f,
            "{value} +/- {std_error} ({percent:.percent_decimals$}%), \
             95% in [{low}, {high}], {samples} samples, {nodes} nodes, \
             {:.2} s, error*sqrt(nodes) {:.2}",
            self.time.as_secs_f64(),
            self.error_root_nodes(),
        )
    }
}
