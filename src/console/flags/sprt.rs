//! Flags that `stats` and `plan` share.

use std::ffi::OsString;

use plyometer_stats::{EloModel, InvalidValue, Sprt};

#[derive(clap::Args)]
pub struct SprtFlags {
    /// The hypotheses of a sequential test; or as for `match`, `-sprt elo0=0 elo1=5`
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
    list(text).map(<(f64, f64)>::from).ok_or("expected two numbers, such as 0,5 or elo0=0 elo1=5")
}

/// Turns `-sprt elo0=0 elo1=5 alpha=0.1`, which clap cannot read, into the flags that it can.
pub fn respell_sprt(words: Vec<OsString>) -> Vec<OsString> {
    let settings = |word: &OsString| -> Option<Vec<(String, String)>> {
        let setting = |text: &str| {
            let (key, value) = text.split_once('=')?;
            let is_known = ["elo0", "elo1", "alpha", "beta", "model"].contains(&key);
            is_known.then(|| (key.to_owned(), value.to_owned()))
        };
        word.to_str()?.split([' ', ',']).filter(|text| !text.is_empty()).map(setting).collect()
    };
    let (mut words, mut respelt) = (words.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        if word != "-sprt" && word != "--sprt" {
            respelt.push(word);
            continue;
        }
        let mut given = Vec::new();
        while let Some(more) = words.peek().and_then(settings) {
            given.extend(more);
            words.next();
        }
        let value =
            |key| given.iter().rfind(|(name, _)| name == key).map_or("", |(_, value)| value);
        respelt.push("--sprt".into());
        respelt.extend(
            (!given.is_empty()).then(|| format!("{},{}", value("elo0"), value("elo1")).into()),
        );
        let others = given.iter().filter(|(key, _)| !key.starts_with("elo"));
        respelt.extend(others.map(|(key, value)| format!("--{key}={value}").into()));
    }
    respelt
}

/// Reads `1,2,3`, or `[1, 2, 3]` as match runners print it.
pub fn list<T: std::str::FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let items = text.trim().trim_start_matches('[').trim_end_matches(']').split(',');
    items.map(|item| item.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}
