//! Suites of positions with published counts.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use plyometer_files::UnusableLine;
use plyometer_movegen::Variant;
use rayon::prelude::*;

use super::{Error, Query, Setup, Subject, Symptom, ask, suite_file};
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

/// The shallowest count of an entry that came out wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    /// Its depth.
    pub depth: Depth,
    /// A wrong total, a crash or a hang.
    pub symptom: Symptom,
}

impl Suite {
    /// Reads lines such as `FEN ;D1 20 ;D2 400`, `FEN; 20; 400` or `FEN,DEPTH,COUNT`, blocks of an
    /// `epd FEN` line and `perft DEPTH COUNT` lines, or a JSON list of `fen`, `depth` and `nodes`.
    /// A position may also have no counts, or other operations.
    pub fn read(path: &Path, variant: Variant) -> Result<Self, plyometer_files::Error> {
        suite_file::read(path, variant)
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
}
