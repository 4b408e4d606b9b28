//! Measures bias and interval coverage against a known count, over many seeds.
//!
//! `cargo run --release --example estimate_coverage -- FEN DEPTH COUNT SEEDS SAMPLES [METHOD...]`
//!
//! The word `resampled` in place of the methods means `guided`, resampling after each ply.

use std::error::Error;
use std::sync::atomic::AtomicBool;

use plyometer_movegen::{Position, Variant};
use plyometer_perft::estimate::{Estimate, Job, Limits, Method, Resampling, Settings};

const REPORT_EVERY: u64 = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [fen, depth, count, seeds, samples, names @ ..] = &arguments[..] else {
        return Err("expected FEN DEPTH COUNT SEEDS SAMPLES [METHOD...]".into());
    };
    let position = Position::from_fen(fen, Variant::Chess960)?;
    let (depth, truth, seeds) = (depth.parse()?, count.parse::<f64>()?, seeds.parse::<u64>()?);
    let limits = Limits { samples: Some(samples.parse()?), ..Limits::default() };
    let mut job = Job::new(*position.board(), depth);
    let chosen: Vec<Method> = if names == ["resampled"] {
        job.resampling = Resampling::Always;
        vec![Method::Guided]
    } else {
        names.iter().map(|name| name.parse()).collect::<Result<_, _>>()?
    };

    let methods = if chosen.is_empty() { Method::ALL } else { &chosen };
    let mut scores = vec![Score::default(); methods.len()];

    println!("seeds  method      covered  warned  missed silently  bias");
    for seed in 1..=seeds {
        for (&method, score) in methods.iter().zip(&mut scores) {
            let settings = Settings { design: method.into(), limits, seed, ..Settings::default() };
            score.add(&job.run(&settings, &AtomicBool::new(false), |_| ())?, truth);
            if seed % REPORT_EVERY == 0 || seed == seeds {
                println!("{seed:5}  {method:10}  {}", score.row(seed as f64));
            }
        }
    }
    Ok(())
}

/// Sums over the seeds, of percentages.
#[derive(Clone, Default)]
struct Score {
    covered: f64,
    warned: f64,
    missed_silently: f64,
    errors: f64,
    squared_errors: f64,
}

impl Score {
    fn add(&mut self, found: &Estimate, truth: f64) {
        let (covers, warns) = ((found.low..=found.high).contains(&truth), found.warning.is_some());
        let error = 100.0 * (found.value / truth - 1.0);
        self.covered += 100.0 * f64::from(covers);
        self.warned += 100.0 * f64::from(warns);
        self.missed_silently += 100.0 * f64::from(!covers && !warns);
        self.errors += error;
        self.squared_errors += error * error;
    }

    fn row(&self, runs: f64) -> String {
        let [covered, warned, silent, bias] =
            [self.covered, self.warned, self.missed_silently, self.errors].map(|sum| sum / runs);
        let bias_error = ((self.squared_errors / runs - bias * bias) / (runs - 1.0)).sqrt();
        format!("{covered:6.1}% {warned:6.1}% {silent:15.1}%  {bias:+.4}% +/- {bias_error:.4}%")
    }
}
