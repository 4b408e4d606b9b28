//! The fits of one solver's times.

use plyometer_stats::solve_time::{Answer, Attempts, Curve, Fit, Goodness, LogNormal, Shares};
use plyometer_stats::{Interval, InvalidValue, elo_from_score};
use serde_json::{Value, json};

use crate::report::Table;
use crate::report::figures::{counted, percent, significant, whole_elo};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Censored maximum likelihood
    Mle,
    /// Least squares on the share solved by each time
    LeastSquares,
}

/// Over the root of the number of attempts, this is about the widest gap that chance leaves
/// between the data and a fitted curve of the right shape.
const CHANCE_GAP: f64 = 0.9;
const DECISIVE_AIC: f64 = 10.0;

pub struct Solver {
    pub name: String,
    pub attempts: Option<Attempts>,
    /// The share solved by each time. It is empty for a curve that was given.
    pub observed: Vec<(f64, f64)>,
    /// The fit that everything else rests on.
    pub fit: Fit,
    pub log_normal: Option<LogNormal>,
    method: Option<Method>,
    fits: Vec<(Method, Fit)>,
    shares: Option<Shares>,
    goodness: Option<Goodness>,
}

impl Solver {
    pub fn of_curve(curve: Curve) -> Self {
        Self {
            name: format!("curve {},{}", curve.a(), curve.b()),
            attempts: None,
            observed: Vec::new(),
            fit: curve.into(),
            log_normal: None,
            method: None,
            fits: Vec::new(),
            shares: None,
            goodness: None,
        }
    }

    pub fn of_shares(name: &str, shares: Shares) -> Self {
        let curve = shares.least_squares();
        Self {
            name: name.to_owned(),
            observed: shares.points().to_vec(),
            method: Some(Method::LeastSquares),
            fits: vec![(Method::LeastSquares, curve.into())],
            shares: Some(shares),
            ..Self::of_curve(curve)
        }
    }

    pub fn of_attempts(
        name: &str,
        attempts: Attempts,
        method: Method,
    ) -> Result<Self, InvalidValue> {
        let (likeliest, closest) = (attempts.maximum_likelihood(), attempts.least_squares());
        let mut fits = vec![(Method::Mle, likeliest)];
        fits.extend(closest.iter().map(|&fit| (Method::LeastSquares, fit)));
        Ok(Self {
            name: name.to_owned(),
            observed: attempts.solved_shares(),
            fit: if method == Method::Mle { likeliest } else { closest? },
            log_normal: attempts.log_normal(),
            method: Some(method),
            fits,
            shares: attempts.shares().ok(),
            goodness: attempts.goodness(),
            attempts: Some(attempts),
        })
    }

    pub fn is_model_wrong(&self) -> bool {
        self.goodness.is_some_and(|goodness| goodness.rejected)
    }

    /// The last time that the data speak of.
    pub fn longest(&self) -> Option<f64> {
        self.attempts.as_ref().map(Attempts::longest).or(self.observed.last().map(|point| point.0))
    }

    pub fn title(&self) -> String {
        let Some(attempts) = &self.attempts else { return self.name.clone() };
        let [correct, wrong, timeouts] = answer_counts(attempts);
        let total = counted(attempts.total() as u64, "attempt");
        format!("{}: {total}, {correct} correct, {wrong} wrong, {timeouts} timed out", self.name)
    }

    pub fn sentence(&self) -> String {
        let (name, curve) = (&self.name, self.fit.curve);
        let solved = self.attempts.as_ref().map(|attempts| {
            format!("{name} solved {} of {}. ", attempts.count(Answer::Correct), attempts.total())
        });
        let fit = match self.is_model_wrong() {
            true => format!(
                "The exponential model is wrong for {name}, so a, b and b/a are only rough \
                 summaries."
            ),
            false => format!(
                "By the curve for {name}, a correct answer takes {} s on average (a = {}, \
                 b = {} s).",
                significant(curve.expected_seconds()),
                significant(curve.a()),
                significant(curve.b()),
            ),
        };
        solved.unwrap_or_default() + &fit
    }

    pub fn brief(&self) -> String {
        let all = self.attempts.iter().flat_map(Attempts::iter);
        let times: Vec<f64> =
            all.filter(|a| a.answer == Answer::Correct).map(|a| a.seconds).collect();
        let within = |tenths: usize| significant(times[(times.len() * tenths).div_ceil(10) - 1]);
        let is_outdone = self.log_normal.is_some_and(|curve| curve.aic_advantage >= DECISIVE_AIC);
        let curve = match self.is_model_wrong() || is_outdone {
            true => "The exponential curve does not fit these times.".to_owned(),
            false => format!(
                "By the exponential curve, one takes {} s on average.",
                significant(self.fit.curve.expected_seconds())
            ),
        };
        format!(
            "Half of the solutions came within {} s, and nine in ten within {} s. {curve}",
            within(5),
            within(9)
        )
    }

    pub fn fit_table(&self) -> Option<Table> {
        let cell = |value, interval: Option<Interval>| match interval {
            Some(Interval { low, high }) => {
                format!("{} ({} to {})", significant(value), significant(low), significant(high))
            }
            None => significant(value),
        };
        let mut table = Table::new(["Fit (95% intervals)", "a", "b, s", "b/a, s", "Worst gap"]);
        for &(method, Fit { curve, a, b, expected_seconds, .. }) in &self.fits {
            table.row([
                if method == Method::Mle { "Likelihood" } else { "Least squares" }.to_owned(),
                cell(curve.a(), a),
                cell(curve.b(), b),
                cell(curve.expected_seconds(), expected_seconds),
                percent(self.worst_gap(|seconds| curve.solved_by(seconds))),
            ]);
        }
        (!self.fits.is_empty()).then_some(table)
    }

    /// How far a curve strays from the share that was solved.
    fn worst_gap(&self, solved_by: impl Fn(f64) -> f64) -> f64 {
        let end = self.longest().zip(self.observed.last().map(|point| point.1));
        let measured = self.observed.iter().copied().chain(end).filter(|point| point.0 > 0.0);
        measured.map(|(seconds, share)| (share - solved_by(seconds)).abs()).fold(0.0, f64::max)
    }

    /// What the test of the model found, and how the log-normal alternative fares.
    pub fn findings(&self) -> Vec<String> {
        let test = self.attempts.as_ref().map(|_| match self.goodness {
            None => "There are too few answers, or different times, to test the model.".to_owned(),
            Some(Goodness { statistic, degrees_of_freedom, p_value, rejected, .. }) => format!(
                "The exponential model {} (chi-squared {statistic:.1} on {} of freedom, \
                 p {}).",
                if rejected {
                    "does not fit: answers do not come at a steady rate"
                } else {
                    "fits"
                },
                counted(degrees_of_freedom as u64, "degree"),
                if p_value < 0.001 { "< 0.001".to_owned() } else { format!("= {p_value:.3}") }
            ),
        });
        let alternative = self.log_normal.map(|curve| {
            let verdict = match curve.aic_advantage {
                DECISIVE_AIC.. => "much better",
                2.0.. => "a little better",
                -2.0.. => "about as well",
                _ => "worse",
            };
            format!(
                "A log-normal curve with a = {}, median {} s and sigma {:.2} fits {verdict} (AIC \
                 {:+.1}, worst gap {}).",
                significant(curve.a),
                significant(curve.median),
                curve.sigma,
                -curve.aic_advantage,
                percent(self.worst_gap(|seconds| curve.solved_by(seconds)))
            )
        });
        test.into_iter().chain(alternative).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.longest().is_some_and(|longest| self.fit.curve.b() > 2.0 * longest) {
            warnings.push("b lies far beyond the time limit, so rely on b/a alone.".to_owned());
        }
        let Some(attempts) = &self.attempts else { return warnings };
        if attempts.given_up_early() > 0 {
            let early = counted(attempts.given_up_early() as u64, "attempt");
            warnings.push(format!("Least squares is biased by {early} given up early."));
        }
        let is_close = |fit: Fit| {
            self.worst_gap(|t| fit.curve.solved_by(t))
                < CHANCE_GAP / (attempts.total() as f64).sqrt()
        };
        if self.is_model_wrong() && self.fit_by(Method::LeastSquares).is_some_and(is_close) {
            warnings.push(
                "The least-squares curve does follow the correct answers. It suits problems that \
                 are never solved, but end in a timeout or a late wrong answer."
                    .to_owned(),
            );
        }
        warnings
    }

    /// Where the model is wrong, the two methods part, and the one not chosen is worth seeing.
    pub fn closest_curve(&self) -> Option<Curve> {
        let is_rival = self.is_model_wrong() && self.method == Some(Method::Mle);
        self.fit_by(Method::LeastSquares).filter(|_| is_rival).map(|fit| fit.curve)
    }

    fn fit_by(&self, method: Method) -> Option<Fit> {
        self.fits.iter().find(|(by, _)| *by == method).map(|&(_, fit)| fit)
    }

    fn observed_by(&self, seconds: f64) -> Option<f64> {
        self.attempts.as_ref().filter(|attempts| seconds <= attempts.longest())?;
        Some(self.observed.iter().rfind(|point| point.0 <= seconds).map_or(0.0, |point| point.1))
    }

    pub fn limit_table(&self, limits: &[f64]) -> Table {
        let header = ["Limit, s", "Fitted", "Rating", "With retries", "Observed", "Rating"];
        let shown: &[usize] = match (&self.attempts, self.is_model_wrong()) {
            (None, _) => &[0, 1, 2, 3],
            (Some(_), true) => &[0, 4, 5],
            (Some(_), false) => &[0, 1, 2, 3, 4, 5],
        };
        let mut table = Table::new(shown.iter().map(|&column| header[column]));
        let curve = self.fit.curve;
        for &limit in limits {
            let cells = [
                significant(limit),
                percent(curve.solved_by(limit)),
                whole_elo(curve.rating(limit)),
                percent(curve.solved_with_retries_by(limit)),
                percent(self.observed_by(limit)),
                whole_elo(self.observed_by(limit).and_then(elo_from_score)),
            ];
            table.row(shown.iter().map(|&column| &cells[column]));
        }
        table
    }

    pub fn json(&self, limits: &[f64]) -> Value {
        let curve = self.fit.curve;
        let at_limit = |&limit: &f64| {
            json!({
                "seconds": limit,
                "solved": curve.solved_by(limit),
                "solved_with_retries": curve.solved_with_retries_by(limit),
                "rating": curve.rating(limit),
                "observed": self.observed_by(limit),
            })
        };
        let mut value = self.fit_json(self.fit);
        value["name"] = json!(self.name);
        value["method"] = json!(self.method);
        value["attempts"] = json!(self.attempts.as_ref().map(Attempts::total));
        let counts = self.attempts.as_ref().map(answer_counts);
        for (index, field) in ["correct", "wrong", "timeouts"].into_iter().enumerate() {
            value[field] = json!(counts.map(|counts| counts[index]));
        }
        for (field, method) in [("mle", Method::Mle), ("least_squares", Method::LeastSquares)] {
            value[field] = json!(self.fit_by(method).map(|fit| self.fit_json(fit)));
        }
        value["goodness"] = json!(self.goodness);
        value["log_normal"] = json!(self.log_normal);
        value["by_limit"] = limits.iter().map(at_limit).collect();
        value["warnings"] = json!(self.warnings());
        value
    }

    fn fit_json(&self, fit: Fit) -> Value {
        json!({
            "a": fit.curve.a(),
            "b": fit.curve.b(),
            "expected_seconds": fit.curve.expected_seconds(),
            "a_interval": fit.a,
            "b_interval": fit.b,
            "expected_seconds_interval": fit.expected_seconds,
            "sse": self.shares.as_ref().map(|shares| shares.squared_error(fit.curve)),
        })
    }
}

fn answer_counts(attempts: &Attempts) -> [usize; 3] {
    [Answer::Correct, Answer::Wrong, Answer::Timeout].map(|answer| attempts.count(answer))
}
