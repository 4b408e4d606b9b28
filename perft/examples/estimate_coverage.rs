//! Measures bias and interval coverage against a known count, over many seeds.
//!
//! `cargo run --release --example estimate_coverage -- FEN DEPTH COUNT SEEDS SAMPLES [METHOD...]`

use std::error::Error;
use std::sync::atomic::AtomicBool;

use plyometer_movegen::{Position, Variant};
use plyometer_perft::estimate::{Limits, Method, Settings, estimate};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [fen, depth, count, seeds, samples, names @ ..] = &arguments[..] else {
        return Err("expected FEN DEPTH COUNT SEEDS SAMPLES [METHOD...]".into());
    };
    let position = Position::from_fen(fen, Variant::Chess960)?;
    let (depth, truth, seeds) = (depth.parse()?, count.parse::<f64>()?, seeds.parse::<u32>()?);
    let limits = Limits { samples: Some(samples.parse()?), ..Limits::default() };
    let chosen: Vec<Method> = names.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;

    println!("method      covered  warned  missed silently  bias");
    for &method in if chosen.is_empty() { Method::ALL } else { &chosen } {
        let (mut covered, mut warned, mut silent, mut sum, mut squares) = (0, 0, 0, 0.0, 0.0);
        for seed in 1..=seeds.into() {
            let settings = Settings { design: method.into(), limits, seed, ..Settings::default() };
            let found =
                estimate(position.board(), depth, &settings, &AtomicBool::new(false), |_| ())?;
            let covers = (found.low..=found.high).contains(&truth);
            covered += u32::from(covers);
            warned += u32::from(found.warning.is_some());
            silent += u32::from(!covers && found.warning.is_none());
            let error = 100.0 * (found.value / truth - 1.0);
            sum += error;
            squares += error * error;
        }
        let runs = f64::from(seeds);
        let [covered, warned, silent] =
            [covered, warned, silent].map(|n| 100.0 * f64::from(n) / runs);
        let bias = sum / runs;
        let bias_error = ((squares / runs - bias * bias) / (runs - 1.0)).sqrt();
        println!(
            "{method:10}  {covered:6.1}% {warned:6.1}% {silent:15.1}%  {bias:+.4}% +/- {bias_error:.4}%"
        );
    }
    Ok(())
}
