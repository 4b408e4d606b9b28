//! `plyometer fit`: solve-time curves, and the speed and rating that they imply.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use plyometer_stats::solve_time::{Curve, Observations, read_solve_times};

use crate::console::Outcome;
use crate::console::warn_of_skipped_lines;
use crate::report::OutputFlags;
use crate::report::fit::{EloPerDoubling, FitReport, Method, Ratings, Solver, SolverKind};

const EXAMPLES: &str = "Examples:
  plyometer fit puzzles.csv --html puzzles.html
  plyometer fit january.csv june.csv --reference-rating 1800
  plyometer fit --curve 0.764,21 --curve 0.775,7.22 --at 5,10,30,60";

/// Fit a curve to solve times, and compare solvers by speed and rating
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// CSV files with the columns seconds and result (correct, wrong or timeout), or seconds and
    /// share. The others are compared with the first
    #[arg(value_name = "FILE", required_unless_present = "curve")]
    files: Vec<PathBuf>,
    /// A known curve, to stand before the files; may be repeated
    #[arg(long, value_name = "A,B")]
    curve: Vec<Curve>,
    /// The fit that plots, ratings and comparisons use
    #[arg(long, value_enum, default_value_t = Method::Mle)]
    method: Method,
    /// Count anything slower as a timeout at this limit
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    limit: Option<f64>,
    /// The time limits at which to give ratings [default: round ones that span the data]
    #[arg(long, value_name = "SECONDS,...", value_delimiter = ',', value_parser = positive)]
    at: Vec<f64>,
    /// Who solved [default: an engine if a file has a nodes column]
    #[arg(long, value_enum)]
    solver: Option<SolverKind>,
    /// What a doubling of speed is worth [default: 70 for an engine, 200 for a person]
    #[arg(long, value_name = "K", value_parser = positive, conflicts_with = "solver")]
    elo_per_doubling: Option<f64>,
    /// The first solver's rating, to give the others performance ratings
    #[arg(long, value_name = "ELO", value_parser = elo, allow_negative_numbers = true)]
    reference_rating: Option<f64>,
    /// The second solver's lead in real games, to measure what a doubling is worth
    #[arg(long, value_name = "ELO", value_parser = elo, allow_negative_numbers = true)]
    known_elo: Option<f64>,
    /// When comparing, also show each solver's fits, the plot and every difference
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    output: OutputFlags,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok().filter(|number| (1e-9..=1e9).contains(number));
    number.ok_or("expected a number above 0 and at most a billion")
}

fn elo(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.abs() <= 1e5);
    number.ok_or("expected a number within ±100,000")
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let compares = self.reference_rating.is_some() || self.known_elo.is_some();
        ensure!(
            !compares || self.curve.len() + self.files.len() > 1,
            "--reference-rating and --known-elo need a second file to compare with the first"
        );
        let mut solvers: Vec<Solver> = self.curve.iter().copied().map(Solver::of_curve).collect();
        let mut kind = SolverKind::Person;
        for path in &self.files {
            let file = read_solve_times(path, self.limit)?;
            warn_of_skipped_lines(path, &file.skipped_lines);
            if file.counts_nodes {
                kind = SolverKind::Engine;
            }
            solvers.push(self.solver_of(path, file.observations)?);
        }
        let assumed = EloPerDoubling::Usual(self.solver.unwrap_or(kind));
        let ratings = Ratings {
            elo_per_doubling: self.elo_per_doubling.map_or(assumed, EloPerDoubling::Given),
            reference: self.reference_rating,
            known_lead: self.known_elo,
        };
        let report = FitReport::new(solvers, ratings, &self.at);
        self.output.deliver(|| report.print(self.verbose), || report.json(), || report.page())
    }

    fn solver_of(&self, path: &Path, observations: Observations) -> anyhow::Result<Solver> {
        let name = path.display().to_string();
        match observations {
            Observations::Shares(shares) => Ok(Solver::of_shares(&name, shares)),
            Observations::Attempts(attempts) => {
                Solver::of_attempts(&name, attempts, self.method).context(name)
            }
        }
    }
}
