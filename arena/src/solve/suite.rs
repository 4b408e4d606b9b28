//! A file of problems.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use plyometer_files::{Capacity, Error, TextLines};
use shakmaty::CastlingMode;

use super::{Attempt, Problem, attempt};
use crate::pool::{Pool, Roster, Timing, Worker};
use crate::{EngineConfig, PlayError, Skipped, Timeouts, Update};

/// A suite that cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SuiteError {
    /// The file cannot be read as text.
    #[error(transparent)]
    File(#[from] Error),
    /// Not one record is usable.
    #[error("{}: no usable problem ({})", .0.display(), .1)]
    Empty(PathBuf, String),
}

/// The problems of an EPD file.
pub struct Suite {
    problems: Vec<Problem>,
    mode: CastlingMode,
}

impl Suite {
    /// Reads the suite at `path`, and says which of its lines are of no use.
    pub fn read(path: &Path, chess960: bool) -> Result<(Self, Skipped), SuiteError> {
        let mode = CastlingMode::from_chess960(chess960);
        let (mut problems, mut skipped) = (Vec::new(), Skipped::default());
        for line in TextLines::open(path)?.within(Capacity::TABLE) {
            let line = line?;
            match line.content().map(|text| Problem::read(text, line.number, mode)) {
                Some(Ok(problem)) => problems.push(problem),
                Some(Err(error)) => skipped.add(line.number, error),
                None => {}
            }
        }
        if problems.is_empty() {
            return Err(SuiteError::Empty(path.to_owned(), skipped.first_cause()));
        }
        Ok((Self { problems, mode }, skipped))
    }

    /// The usable problems, in the file's order.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Sets `engine` the [`problems`](Self::problems) with these `indices`, each as a new game, and
    /// tells `listen` of each attempt as it ends. An engine that fails is started again, and so is
    /// an attempt during which this process was suspended.
    ///
    /// When `stop` is raised or `listen` breaks, whose value is then returned, the attempts in
    /// progress are dropped.
    pub fn run<B>(
        &self,
        engine: &EngineConfig,
        indices: impl Iterator<Item = usize> + Send,
        concurrency: NonZeroUsize,
        stop: &AtomicBool,
        listen: impl FnMut(Update<Attempt>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        let roster = Roster {
            engines: std::slice::from_ref(engine),
            chess960: self.mode.is_chess960(),
            concurrency,
            affinity: &[],
            pause: Duration::ZERO,
            timeouts: Timeouts::default(),
            kept_lines: &[],
            transcript: None,
        };
        let work = |worker: &Worker, index: u64| {
            let (index, problem) = (index as usize, &self.problems[index as usize]);
            let attempt = || {
                let mut player = worker.seat(0)?;
                let Some(attempt) = attempt::make(&mut player, index, problem, self.mode) else {
                    return Ok(None);
                };
                if attempt.fault.is_some() {
                    player.engine.give_up();
                    worker.delay_crash_report();
                    return Ok(Some((attempt, Timing::Blamed)));
                }
                worker.release(0, player);
                Ok(Some((attempt, Timing::Measured)))
            };
            worker.undisturbed(|| format!("the position in line {}", problem.line()), attempt)
        };
        Pool::run(roster, indices.map(|index| index as u64), work, stop, listen)
    }

    /// Has each problem with a `dm` or `bm #N` searched by `go mate N`.
    pub fn ask_for_mates(&mut self) {
        self.problems.iter_mut().for_each(Problem::ask_for_mate);
    }

    /// Differs between any two suites that judge an answer differently.
    pub(super) fn fingerprint(&self) -> String {
        let mut checksum = crc32fast::Hasher::new();
        self.problems.iter().for_each(|problem| checksum.update(problem.fingerprint().as_bytes()));
        let variant = if self.mode.is_chess960() { "Chess960 " } else { "" };
        format!(
            "{} {variant}problems with checksum {:08x}",
            self.problems.len(),
            checksum.finalize()
        )
    }
}
