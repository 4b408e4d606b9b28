//! `plyometer genfens`: random openings for OpenBench's distributed data generation.

use std::path::Path;

use anyhow::Context;
use plyometer_engine::Searcher;
use plyometer_movegen::{Position, Variant};
use plyometer_train::data::random_opening;

use crate::console::{Outcome, note, say};
use crate::positions;

/// A book may hold positions from which no playable opening can be reached.
const MISSES_IN_A_ROW: u64 = 20;

/// Print random playable openings, in the words and the format of OpenBench
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer genfens 3 seed 1 book None")]
pub struct Args {
    /// How many to print
    count: u64,
    /// `seed S`, and `book FILE` to start from the positions of an EPD file or `book None`
    #[arg(value_name = "WORD")]
    words: Vec<String>,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (mut seed, mut starts) = (0, vec![Position::start()]);
    for pair in args.words.chunks(2) {
        match (pair[0].as_str(), pair.get(1).map(String::as_str)) {
            ("seed", Some(text)) => {
                seed = text.parse().with_context(|| format!("seed `{text}`"))?
            }
            ("book", Some("None")) => {}
            ("book", Some(path)) => starts = positions::read_epd(Path::new(path))?,
            _ => note!(
                "warning: `{}` is ignored; only `seed S` and `book FILE` count",
                pair.join(" ")
            ),
        }
    }
    let (mut searcher, mut numbers) = (Searcher::new(1)?, 0..);
    for _ in 0..args.count {
        let mut tries = numbers.by_ref().take(MISSES_IN_A_ROW as usize);
        let opening = tries.find_map(|number| random_opening(&mut searcher, &starts, seed, number));
        let opening = opening.context("the book leads to no playable opening")?;
        say!("info string genfens {}", opening.game.position().fen(Variant::Standard));
    }
    Ok(Outcome::Success)
}
