//! A seeded mutation fuzzer. `FUZZ_SCALE` multiplies the number of cases.

mod commands;
mod libraries;
mod mutate;

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, panic};

use crate::{Random, seeded, setting};

const PGN: &str = include_str!("samples/games.pgn");
const PROBLEMS: &str = include_str!("samples/problems.epd");
const COUNTS: &str = include_str!("samples/counts.epd");
const ATTEMPTS: &str = include_str!("samples/attempts.csv");
const HISTORY: &str = include_str!("samples/history.csv");
const SHARES: &str = "seconds;share\n1;10%\n2,5;0,3\n5;0,45\n10;60%\n30;0,7\n";
const TIME_LOG: &str = include_str!("samples/time.log");

/// Whether an input was taken, or refused with a message. Both are sound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Taken,
    Refused,
}

impl<T, E> From<Result<T, E>> for Verdict {
    fn from(result: Result<T, E>) -> Self {
        if result.is_ok() { Self::Taken } else { Self::Refused }
    }
}

/// Gives `check` the `sample`, which it must take, and then its mutants. Each kind of panic is
/// reported once, and the shortest input that causes it is saved.
fn fuzz(
    name: &str,
    cases: u64,
    sample: &[u8],
    mut mutate: impl FnMut(&[u8], &mut Random) -> Vec<u8>,
    mut check: impl FnMut(&[u8]) -> Verdict,
) {
    assert!(check(sample) == Verdict::Taken, "{name}: the sample is refused");
    let (cases, mut random) = (cases * setting("FUZZ_SCALE").unwrap_or(1), seeded(name));
    let (mut taken, mut faults) = (0, BTreeMap::<String, Vec<u8>>::new());
    let mut parent = sample.to_vec();
    for case in 0..cases {
        // Mutants that are taken breed for a while, so that odd values meet each other.
        if case % 8 == 0 {
            parent = sample.to_vec();
        }
        let input = mutate(&parent, &mut random);
        match panic::catch_unwind(panic::AssertUnwindSafe(|| check(&input))) {
            Ok(Verdict::Taken) => (taken, parent) = (taken + 1, input),
            Ok(Verdict::Refused) => {}
            Err(cause) => {
                let text = cause.downcast_ref::<String>().map(String::as_str);
                let text = text.or(cause.downcast_ref::<&str>().copied()).unwrap_or_default();
                let kind = text.chars().filter(|c| !c.is_ascii_digit()).take(120).collect();
                let shortest = faults.entry(kind).or_insert_with(|| input.clone());
                if input.len() < shortest.len() {
                    *shortest = input;
                }
            }
        }
    }
    println!("{name}: {cases} cases, {taken} taken");
    let save = |(number, (kind, input))| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{number}"));
        fs::write(&path, input).unwrap();
        format!("{}: {kind}\n", path.display())
    };
    let report: String = faults.into_iter().enumerate().map(save).collect();
    assert!(report.is_empty(), "{report}");
}
