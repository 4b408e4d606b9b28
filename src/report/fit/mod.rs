//! Solve-time curves as text, JSON and HTML.

mod comparison;
mod differences;
mod solver;

pub use comparison::{EloPerDoubling, Ratings, SolverKind};
pub use solver::{Method, Solver};

use plyometer_stats::solve_time::{Attempt, Attempts};
use plyometer_stats::{InvalidValue, elo_from_score};
use serde_json::Value;

use crate::console::say;
use crate::report::figures::wrapped;
use crate::report::{Axis, Chart, Page};
use comparison::Comparison;

const CURVE_POINTS: u32 = 150;
const MAX_DATA_POINTS: usize = 400;
const DIFFERENCES_SHOWN: usize = 40;
const MAX_LIMITS: usize = 7;
const LIMIT_TABLE: &str = "The share solved, and the rating against the problems, by time limit";

/// Everything that `fit` and `solve` report of solve times.
pub struct FitReport {
    /// Never empty. The first is the reference.
    solvers: Vec<Solver>,
    comparisons: Vec<Comparison>,
    elo_per_doubling: EloPerDoubling,
    limits: Vec<f64>,
    times: TimeSpan,
}

/// The times that plots show.
#[derive(Clone, Copy)]
struct TimeSpan {
    first: f64,
    last: f64,
    /// Whether most answers would crowd into the left edge of a linear axis.
    logarithmic: bool,
}

impl TimeSpan {
    fn of(solvers: &[Solver]) -> Self {
        let end = |solver: &Solver| solver.longest().unwrap_or(4.0 * solver.fit.curve.b());
        let last = solvers.iter().map(end).fold(0.0, f64::max);
        let is_crowded = |solver: &Solver| {
            let solved = solver.observed.last().map_or(0.0, |point| point.1);
            solver.observed.iter().any(|&(time, share)| share > solved / 2.0 && time < last / 10.0)
        };
        let times = solvers.iter().flat_map(|solver| &solver.observed).map(|point| point.0);
        let earliest = times.filter(|&time| time > 0.0).fold(last / 50.0, f64::min);
        let logarithmic = solvers.iter().any(is_crowded);
        Self { first: if logarithmic { earliest } else { last / 50.0 }, last, logarithmic }
    }

    fn axis(self, label: &str) -> Axis {
        if self.logarithmic { Axis::log(label) } else { Axis::linear(label).including(0.0) }
    }

    fn trace(self, height: impl Fn(f64) -> Option<f64>) -> Vec<(f64, f64)> {
        let time = |step| match f64::from(step) / f64::from(CURVE_POINTS) {
            share if self.logarithmic => self.first * (self.last / self.first).powf(share),
            share => self.last * share,
        };
        (0..=CURVE_POINTS).map(time).filter_map(|time| Some((time, height(time)?))).collect()
    }

    fn round_limits(self) -> Vec<f64> {
        let limits = |multiples: &[u8]| -> Vec<f64> {
            // Parsing gives 0.003 exactly as it prints, which multiplying does not.
            let round =
                (-9..10).flat_map(|power| multiples.iter().map(move |m| format!("{m}e{power}")));
            let round = round.filter_map(|text| text.parse().ok());
            round.filter(|limit| (self.first..=self.last).contains(limit)).collect()
        };
        let fewer =
            [&[1, 2, 5][..], &[1, 3]].map(limits).into_iter().find(|l| l.len() <= MAX_LIMITS);
        let mut chosen = fewer.unwrap_or_else(|| limits(&[1]));
        chosen.extend(
            chosen.last().is_none_or(|&limit| limit < 0.9 * self.last).then_some(self.last),
        );
        chosen
    }
}

impl FitReport {
    /// Fits one engine's attempts at a suite. It fails if no curve fits, as when none is correct.
    pub fn of_engine(name: &str, attempts: Vec<Attempt>) -> Result<Self, InvalidValue> {
        let solver = Solver::of_attempts(name, Attempts::new(attempts)?, Method::Mle)?;
        let elo_per_doubling = EloPerDoubling::Usual(SolverKind::Engine);
        let ratings = Ratings { elo_per_doubling, reference: None, known_lead: None };
        Ok(Self::new(vec![solver], ratings, &[]))
    }

    pub fn new(solvers: Vec<Solver>, ratings: Ratings, limits: &[f64]) -> Self {
        let times = TimeSpan::of(&solvers);
        let compare = |(index, solver)| {
            let known_lead = ratings.known_lead.filter(|_| index == 1);
            Comparison::new(&solvers[0], solver, Ratings { known_lead, ..ratings }, times.last)
        };
        Self {
            comparisons: solvers.iter().enumerate().skip(1).map(compare).collect(),
            elo_per_doubling: ratings.elo_per_doubling,
            limits: if limits.is_empty() { times.round_limits() } else { limits.to_vec() },
            times,
            solvers,
        }
    }

    /// Several solvers get their comparisons, and their own fits only if `verbose`.
    pub fn print(&self, verbose: bool) {
        for comparison in &self.comparisons {
            say!("{}", wrapped(&comparison.sentence()));
            comparison.details(verbose).iter().for_each(|detail| say!("{}", wrapped(detail)));
            let most = if verbose { usize::MAX } else { DIFFERENCES_SHOWN };
            comparison.differences(most).iter().for_each(|table| say!("\n{table}"));
            say!();
        }
        if !self.comparisons.is_empty() {
            self.solvers.iter().for_each(|solver| say!("{}", solver.title()));
            say!("{}", wrapped(&self.elo_per_doubling.assumption()));
            if !verbose {
                return;
            }
            say!();
        }
        for solver in &self.solvers {
            say!("{}\n", wrapped(&solver.sentence()));
            solver.fit_table().iter().for_each(|table| say!("{}\n{table}\n", solver.title()));
            for remark in [solver.findings(), solver.warnings()].concat() {
                say!("{}", wrapped(&remark));
            }
            say!("\n{LIMIT_TABLE}\n{}\n", solver.limit_table(&self.limits));
        }
        say!("{}", self.solved_chart(self.solvers.len() == 1));
    }

    /// The first solver's times in a sentence or two.
    pub fn brief(&self) -> String {
        self.solvers[0].brief()
    }

    /// A JSON object, to which a command may add fields. The first solver's are at the top level.
    pub fn json(&self) -> Value {
        let mut value = self.solvers[0].json(&self.limits);
        if let Some(second) = self.comparisons.first().map(Comparison::json) {
            for field in ["speed_ratio", "elo", "elo_per_doubling", "performance", "differences"] {
                value[field] = second[field].clone();
            }
            value["fits"] = self.solvers.iter().map(|solver| solver.json(&self.limits)).collect();
            value["comparisons"] = self.comparisons.iter().map(Comparison::json).collect();
        }
        value
    }

    /// The report as a page, to which a command may add sections before writing it.
    pub fn page(&self) -> Page {
        let mut page = Page::new("Solve times");
        for comparison in &self.comparisons {
            page.lead(&comparison.sentence()).paragraph(&comparison.details(true).join(" "));
            comparison.differences(usize::MAX).iter().for_each(|table| _ = page.table(table));
        }
        match &self.solvers[..] {
            [only] => page.lead(&only.sentence()),
            _ => page.warning(&self.elo_per_doubling.assumption()),
        };
        self.add_curves_to(&mut page);
        page
    }

    pub fn add_curves_to(&self, page: &mut Page) {
        let mut solved = self.solved_chart(true);
        if let [only] = &self.solvers[..]
            && let Some(curve) = only.closest_curve()
        {
            let points = self.times.trace(|time| Some(100.0 * curve.solved_by(time)));
            solved = solved.line("exponential by least squares", points);
        }
        page.chart(&solved).chart(&self.rating_chart());
        for solver in &self.solvers {
            page.heading(&solver.title());
            if self.solvers.len() > 1 {
                page.paragraph(&solver.sentence());
            }
            if let Some(table) = solver.fit_table() {
                page.table(&table).paragraph(&solver.findings().join(" "));
            }
            for warning in solver.warnings() {
                page.warning(&warning);
            }
            page.paragraph(&format!("{LIMIT_TABLE}:")).table(&solver.limit_table(&self.limits));
        }
    }

    /// A terminal has room for only one curve a solver, the one that fits, unless it is alone.
    fn solved_chart(&self, both_models: bool) -> Chart {
        let y = Axis::linear("Solved, %").including(0.0);
        let mut chart = Chart::new("The share solved by each time", self.times.axis("Seconds"), y);
        for solver in &self.solvers {
            let mut name = solver.name.as_str();
            if !solver.observed.is_empty() {
                let points = thinned(&solver.observed).map(|(time, share)| (time, 100.0 * share));
                chart = chart.scatter(name, points).same_colour();
                name = "exponential";
            }
            let log_normal = solver.log_normal.filter(|_| both_models || solver.is_model_wrong());
            if let Some(curve) = log_normal {
                let points = self.times.trace(|time| Some(100.0 * curve.solved_by(time)));
                chart = chart.dashed("log-normal", points).same_colour();
            }
            if both_models || log_normal.is_none() {
                let curve = solver.fit.curve;
                chart =
                    chart.line(name, self.times.trace(|time| Some(100.0 * curve.solved_by(time))));
            }
        }
        chart
    }

    fn rating_chart(&self) -> Chart {
        let x = self.times.axis("Time limit, seconds");
        let mut chart = Chart::new("The rating against the problems", x, Axis::linear("Elo"));
        // Ratings run off to infinity at either end, which would flatten the rest.
        let is_moderate = |rating: &f64| rating.abs() < 800.0;
        for solver in &self.solvers {
            let rated = |(time, share)| Some((time, elo_from_score(share).filter(is_moderate)?));
            let observed = thinned(&solver.observed).filter_map(rated);
            chart = if solver.is_model_wrong() {
                chart.scatter(&solver.name, observed)
            } else {
                let fitted =
                    self.times.trace(|time| solver.fit.curve.rating(time).filter(is_moderate));
                chart.scatter("", observed).same_colour().line(&solver.name, fitted)
            };
        }
        chart
    }
}

fn thinned(points: &[(f64, f64)]) -> impl Iterator<Item = (f64, f64)> {
    points.iter().rev().step_by(points.len() / MAX_DATA_POINTS + 1).copied()
}
