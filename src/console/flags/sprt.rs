//! Flags that `stats` and `plan` share.

use plyometer_stats::{EloModel, InvalidValue, Sprt};

#[derive(clap::Args)]
pub struct SprtFlags {
    /// The hypotheses of a sequential test
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true, value_parser = hypotheses)]
    sprt: Option<(f64, f64)>,
    /// The scale of the hypotheses: logistic or normalized
    #[arg(long, default_value_t, requires = "sprt")]
    model: EloModel,
    /// The chance of passing a patch worth ELO0
    #[arg(long, value_name = "CHANCE", default_value_t = 0.05, requires = "sprt")]
    alpha: f64,
    /// The chance of failing a patch worth ELO1
    #[arg(long, value_name = "CHANCE", default_value_t = 0.05, requires = "sprt")]
    beta: f64,
}

impl SprtFlags {
    pub fn test(&self) -> Result<Option<Sprt>, InvalidValue> {
        let test = |(elo0, elo1)| {
            Sprt::new(elo0, elo1, self.model)?.with_error_rates(self.alpha, self.beta)
        };
        self.sprt.map(test).transpose()
    }
}

fn hypotheses(text: &str) -> Result<(f64, f64), &'static str> {
    list(text).map(<(f64, f64)>::from).ok_or("expected two numbers, such as 0,5")
}

/// Reads `1,2,3`, or `[1, 2, 3]` as match runners print it.
pub fn list<T: std::str::FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let items = text.trim().trim_start_matches('[').trim_end_matches(']').split(',');
    items.map(|item| item.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}
