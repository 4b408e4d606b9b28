//! One solver against the reference.

use plyometer_stats::Interval;
use plyometer_stats::solve_time::SpeedRatio;
use serde_json::{Value, json};

use super::differences::Differences;
use super::solver::Solver;
use crate::report::Table;
use crate::report::figures::{significant, whole_elo};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SolverKind {
    Engine,
    Person,
}

#[derive(Clone, Copy)]
pub enum EloPerDoubling {
    Given(f64),
    Usual(SolverKind),
}

impl EloPerDoubling {
    pub fn value(self) -> f64 {
        match self {
            Self::Given(elo) => elo,
            Self::Usual(SolverKind::Engine) => 70.0,
            Self::Usual(SolverKind::Person) => 200.0,
        }
    }

    pub fn assumption(self) -> String {
        let source = match self {
            Self::Given(_) => "as given",
            Self::Usual(SolverKind::Engine) => "a common figure for engines",
            Self::Usual(SolverKind::Person) => "a guess for people",
        };
        format!(
            "That a doubling of speed is worth {} Elo is an assumption ({source}), whose error the \
             interval leaves out. --elo-per-doubling sets it.",
            self.value()
        )
    }
}

/// What turns speeds into ratings.
#[derive(Clone, Copy)]
pub struct Ratings {
    pub elo_per_doubling: EloPerDoubling,
    /// The reference's rating.
    pub reference: Option<f64>,
    /// The solver's lead over the reference in real games.
    pub known_lead: Option<f64>,
}

pub struct Comparison {
    names: [String; 2],
    ratings: Ratings,
    by_fits: SpeedRatio,
    by_ranks: Option<SpeedRatio>,
    is_model_wrong: bool,
    differences: Option<Differences>,
    /// A time limit, and the solver's lead against the problems there.
    widest_gap: Option<(f64, f64)>,
}

impl Comparison {
    pub fn new(reference: &Solver, solver: &Solver, ratings: Ratings, longest: f64) -> Self {
        let attempts = reference.attempts.as_ref().zip(solver.attempts.as_ref());
        let is_model_wrong = reference.is_model_wrong() || solver.is_model_wrong();
        let widest_gap = reference.fit.curve.widest_gap(solver.fit.curve, longest);
        Self {
            names: [reference.name.clone(), solver.name.clone()],
            ratings,
            by_fits: SpeedRatio::of_fits(&reference.fit, &solver.fit),
            by_ranks: attempts.and_then(|(first, second)| SpeedRatio::of_attempts(first, second)),
            is_model_wrong,
            differences: attempts.and_then(|(first, second)| Differences::between(first, second)),
            widest_gap: widest_gap.filter(|_| !is_model_wrong),
        }
    }

    /// Where the model is wrong, b/a mostly measures the time limit, and is a poor guide.
    fn trusted_ranks(&self) -> Option<SpeedRatio> {
        self.by_ranks.filter(|_| self.is_model_wrong)
    }

    fn speed(&self) -> SpeedRatio {
        self.trusted_ranks().unwrap_or(self.by_fits)
    }

    fn elo(&self) -> (f64, Option<Interval>) {
        self.speed().elo(self.ratings.elo_per_doubling.value())
    }

    fn measured_elo_per_doubling(&self) -> Option<f64> {
        Some(self.ratings.known_lead? / self.speed().ratio.log2()).filter(|elo| elo.is_finite())
    }

    pub fn sentence(&self) -> String {
        let ([reference, solver], (elo, interval)) = (&self.names, self.elo());
        let performance = self.ratings.reference.map(|rating| {
            let ends = bracket(interval, |lead| format!("{:.0}", rating + lead));
            format!(", a performance of {:.0}{ends}", rating + elo)
        });
        format!(
            "{solver} is {} times as fast as {reference}{}: {:+.2} doublings, or {} Elo{}{}.",
            significant(self.speed().ratio),
            bracket(self.speed().interval, significant),
            self.speed().ratio.log2(),
            whole_elo(elo),
            bracket(interval, whole_elo),
            performance.unwrap_or_default()
        )
    }

    pub fn differences(&self, most: usize) -> Option<Table> {
        self.differences.as_ref()?.table(&self.names, most)
    }

    /// How the ratio was found, and the other ratio, are for the `verbose` alone.
    pub fn details(&self, verbose: bool) -> Vec<String> {
        let ratio =
            |speed: SpeedRatio| significant(speed.ratio) + &bracket(speed.interval, significant);
        let source = match (self.by_ranks, self.is_model_wrong) {
            (Some(_), true) => format!(
                "As the exponential model is wrong, that ratio is the stretch of time that makes \
                 the observed curves agree. The ratio of b/a would be {}.",
                ratio(self.by_fits)
            ),
            (Some(by_ranks), false) => format!(
                "That is the ratio of b/a. With no model, the stretch of time that makes the \
                 observed curves agree is {}.",
                ratio(by_ranks)
            ),
            (None, true) => "That is the ratio of b/a, from a model that is wrong here.".to_owned(),
            (None, false) => "That is the ratio of b/a.".to_owned(),
        };
        let gap = self.widest_gap.map(|(seconds, lead)| {
            let (limit, lead) = (significant(seconds), whole_elo(lead));
            format!("Ratings against the problems differ most at a limit of {limit} s: {lead} Elo.")
        });
        let measured = self
            .measured_elo_per_doubling()
            .map(|elo| format!("The known difference makes a doubling worth {elo:.1} Elo."));
        let is_poor = self.is_model_wrong && self.by_ranks.is_none();
        let source = Some(source).filter(|_| verbose || is_poor);
        let differences = self.differences.as_ref().map(|found| found.sentence(&self.names));
        [source, gap.filter(|_| verbose), measured, differences].into_iter().flatten().collect()
    }

    pub fn json(&self) -> Value {
        let (elo, elo_interval) = self.elo();
        let speed_json =
            |speed: SpeedRatio| json!({"ratio": speed.ratio, "interval": speed.interval});
        json!({
            "reference": self.names[0],
            "name": self.names[1],
            "basis": if self.trusted_ranks().is_some() { "ranks" } else { "fits" },
            "speed_ratio": self.speed().ratio,
            "speed_ratio_interval": self.speed().interval,
            "doublings": self.speed().ratio.log2(),
            "elo": elo,
            "elo_interval": elo_interval,
            "elo_per_doubling": self.ratings.elo_per_doubling.value(),
            "performance": self.ratings.reference.map(|rating| rating + elo),
            "differences": self.differences.as_ref().map(Differences::json),
            "by_fits": speed_json(self.by_fits),
            "by_ranks": self.by_ranks.map(speed_json),
            "widest_gap_seconds": self.widest_gap.map(|(seconds, _)| seconds),
            "widest_gap_elo": self.widest_gap.map(|(_, lead)| lead),
            "measured_elo_per_doubling": self.measured_elo_per_doubling(),
        })
    }
}

fn bracket(interval: Option<Interval>, show: impl Fn(f64) -> String) -> String {
    interval.map_or(String::new(), |ends| format!(" ({} to {})", show(ends.low), show(ends.high)))
}
