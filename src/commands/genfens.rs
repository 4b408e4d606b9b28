//! `plyometer genfens`: random openings for OpenBench's distributed data generation.

use std::path::Path;
use std::{panic, thread};

use anyhow::Context;
use plyometer_engine::{STACK_BYTES, Searcher};
use plyometer_movegen::{Position, Variant};
use plyometer_train::data::random_opening;

use crate::console::positions;
use crate::console::{Outcome, note, say, stdout_failure};

/// A book may hold positions from which no playable opening can be reached.
const MISSES_IN_A_ROW: usize = 20;

/// Print random playable openings, in the words and the format of OpenBench
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer genfens 3 seed 1 book None")]
pub struct Args {
    /// How many to print
    count: u64,
    /// `seed S`, and `book FILE` to start from the positions of an EPD file or `book None`
    #[arg(value_name = "WORD", allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (mut seed, mut starts) = (0, vec![Position::start()]);
    let mut words = args.words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let mut value = || words.next().with_context(|| format!("`{word}` needs a value"));
        match word {
            "seed" => {
                let text = value()?;
                seed = text.parse().with_context(|| format!("seed `{text}`"))?;
            }
            "book" => match value()? {
                "None" => {}
                path => starts = positions::read_epd(Path::new(path))?,
            },
            _ => note!("warning: `{word}` is ignored; only `seed S` and `book FILE` count"),
        }
    }
    // The main thread has only 1 MB of stack on Windows.
    let count = args.count;
    let worker = thread::Builder::new().stack_size(STACK_BYTES);
    let worker = worker.spawn(move || print_openings(count, &starts, seed))?;
    worker.join().unwrap_or_else(|panicked| panic::resume_unwind(panicked))
}

fn print_openings(count: u64, starts: &[Position], seed: u64) -> anyhow::Result<Outcome> {
    let (mut searcher, mut numbers) = (Searcher::new(1)?, 0..);
    for _ in 0..count {
        let mut tries = numbers.by_ref().take(MISSES_IN_A_ROW);
        let opening = tries.find_map(|number| random_opening(&mut searcher, starts, seed, number));
        let opening = opening.context("the book leads to no playable opening")?;
        say!("info string genfens {}", opening.game.position().fen(Variant::Standard));
        if stdout_failure().is_some() {
            return Ok(Outcome::Interrupted);
        }
    }
    Ok(Outcome::Success)
}
