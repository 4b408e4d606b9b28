//! Suites of positions with published counts.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use plyometer_files::TextLines;
use plyometer_movegen::{Epd, Operation, Variant};
use rayon::prelude::*;

use super::{Error, Query, Setup, Subject, Symptom, ask};
use crate::Depth;
use crate::exact::{self, Settings};

/// The lines of an EPD file.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// Those that could be read.
    pub entries: Vec<SuiteEntry>,
    /// Those that could not.
    pub unusable: Vec<UnusableLine>,
}

/// A position with its published counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SuiteEntry {
    /// The line in the file, counting from 1.
    pub line: u64,
    /// The position.
    pub setup: Setup,
    /// The leaves at each depth that the line gives, shallowest first.
    pub counts: Vec<(Depth, u128)>,
}

/// A line that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnusableLine {
    /// The line in the file, counting from 1.
    pub line: u64,
    /// What is wrong with it.
    pub reason: String,
}

/// The shallowest count of an entry that came out wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    /// Its depth.
    pub depth: Depth,
    /// A wrong total, a crash or a hang.
    pub symptom: Symptom,
}

impl Suite {
    /// Reads lines such as `FEN ;D1 20 ;D2 400`, `FEN; 20; 400` or `FEN,20,400`. A line may also
    /// have no counts, or other operations.
    pub fn read(path: &Path, variant: Variant) -> Result<Self, plyometer_files::Error> {
        let mut suite = Self::default();
        for line in TextLines::open(path)? {
            let line = line?;
            match line.content().map(|text| SuiteEntry::parse(line.number, text, variant)) {
                Some(Ok(entry)) => suite.entries.push(entry),
                Some(Err(reason)) => {
                    suite.unusable.push(UnusableLine { line: line.number, reason })
                }
                None => {}
            }
        }
        Ok(suite)
    }

    /// Checks our own counts, and returns each entry's miss. `report` is called after each entry.
    pub fn check_ourselves(
        &self,
        settings: &Settings,
        stop: &AtomicBool,
        report: &(dyn Fn() + Sync),
    ) -> Result<Vec<Option<Miss>>, Error> {
        // Most suites are many small counts, which are best run side by side.
        let at_once = settings.threads.get().min(self.entries.len()).max(1);
        let share = Settings {
            threads: NonZeroUsize::new(settings.threads.get() / at_once)
                .unwrap_or(NonZeroUsize::MIN),
            hash_megabytes: settings.hash_megabytes / at_once,
            ..*settings
        };
        let check = |entry: &SuiteEntry| {
            let board = entry.setup.position().board();
            let count = |depth, _| Ok(Ok(exact::count(board, depth, &share, stop)? as i128));
            entry.first_miss(count).inspect(|_| report())
        };
        exact::thread_pool(at_once)?.install(|| self.entries.par_iter().map(check).collect())
    }
}

impl SuiteEntry {
    /// Checks the `subject`'s totals. Depth 0 is not asked, since few engines answer it.
    pub fn check(&self, subject: &mut dyn Subject) -> Result<Option<Miss>, Error> {
        self.first_miss(|depth, leaves| {
            if depth.plies() == 0 {
                return Ok(Ok(1));
            }
            let answer = ask(subject, &Query::new(self.setup, depth), leaves)?;
            Ok(answer.map(|answer| answer.leaves()))
        })
    }

    fn first_miss(
        &self,
        mut count: impl FnMut(Depth, u128) -> Result<Result<i128, Symptom>, Error>,
    ) -> Result<Option<Miss>, Error> {
        for &(depth, ours) in &self.counts {
            let symptom = match count(depth, ours)? {
                Ok(theirs) if theirs == ours as i128 => continue,
                Ok(theirs) => Symptom::Total { theirs, ours },
                Err(symptom) => symptom,
            };
            return Ok(Some(Miss { depth, symptom }));
        }
        Ok(None)
    }

    fn parse(line: u64, text: &str, variant: Variant) -> Result<Self, String> {
        // Commas part the fields only where nothing else does; otherwise they group digits.
        let is_csv = text.split_once(',').is_some_and(|(fen, _)| {
            !fen.contains([';', '"']) && !fen.split_whitespace().skip(4).any(is_depth_opcode)
        });
        let text = if is_csv { text.replace(',', ";") } else { text.to_owned() };
        let epd = Epd::parse(&text, variant).map_err(|error| error.to_string())?;
        let mut counts = Vec::new();
        for operation in &epd.operations {
            read_counts(operation, &mut counts)?;
        }
        counts.sort_unstable();
        Ok(Self { line, setup: Setup::new(epd.position, &text, variant), counts })
    }
}

fn is_depth_opcode(word: &str) -> bool {
    matches!(word.as_bytes(), [b'D' | b'd', b'0'..=b'9', ..])
}

/// Adds the counts that `operation` gives. A bare number is the count for the next depth.
fn read_counts(operation: &Operation, counts: &mut Vec<(Depth, u128)>) -> Result<(), String> {
    let Operation { opcode, operands } = operation;
    let is_bare = opcode.starts_with(|c: char| c.is_ascii_digit());
    if !is_bare && !is_depth_opcode(opcode) {
        return Ok(());
    }
    let words = [opcode].into_iter().chain(operands).flat_map(|word| word.split([':', '=']));
    let mut words = words.filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        let (depth, leaves) = if is_bare {
            (Depth::new(counts.len() as u32 + 1), word)
        } else if is_depth_opcode(word) {
            (word[1..].parse(), words.next().ok_or_else(|| format!("`{word}` has no count"))?)
        } else {
            return Err(format!("`{word}` follows a count without a semicolon"));
        };
        let count =
            leaves.replace(',', "").parse().map_err(|_| format!("`{leaves}` is no count"))?;
        counts.push((depth.map_err(|error| error.to_string())?, count));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(rest: &str) -> Result<Vec<(u32, u128)>, String> {
        let text = format!("4k3/8/8/8/8/8/8/4K2R w K -{rest}");
        let entry = SuiteEntry::parse(1, &text, Variant::Standard)?;
        Ok(entry.counts.iter().map(|(depth, leaves)| (depth.plies(), *leaves)).collect())
    }

    #[test]
    fn counts_are_read_in_many_layouts() {
        for rest in [
            " 0 1 ;D1 15 ;D2 1066",
            " D2 1,066; id \"D3 7, or so\"; d1: 15;",
            " 0 1 D1 15 D2=1066",
            "; 15; 1066",
            " 0 1,15,1066",
        ] {
            assert_eq!(counts(rest).unwrap(), [(1, 15), (2, 1066)], "{rest}");
        }
    }

    #[test]
    fn bad_counts_are_named() {
        assert_eq!(counts(";D1").unwrap_err(), "`D1` has no count");
        assert_eq!(counts(";D1 1e3").unwrap_err(), "`1e3` is no count");
        assert_eq!(counts(";D1 1 066").unwrap_err(), "`066` follows a count without a semicolon");
        assert_eq!(counts(";D999 1").unwrap_err(), "`999` is not a depth from 0 to 100");
    }
}
