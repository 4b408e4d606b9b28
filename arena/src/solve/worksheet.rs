//! The attempts at a suite so far, in a state file and as CSV.

use std::borrow::Cow;
use std::path::Path;

use plyometer_files::{Error, Format, Journal, write_atomically};
use serde::Serialize;
use serde_json::json;

use super::attempt::AnswerWord;
use super::{Attempt, Problem, Suite};
use crate::EngineConfig;
use plyometer_stats::solve_time::Answer;

const FORMAT: Format = Format { name: "solve", version: 1 };

/// One engine's attempts at a suite, at most one for each problem.
pub struct Worksheet<'a> {
    suite: &'a Suite,
    attempts: Vec<Option<Attempt>>,
    journal: Option<Journal>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: Cow<'a, str>,
    seconds: String,
    #[serde(with = "AnswerWord")]
    result: Answer,
    nodes: u64,
    depth: u64,
    #[serde(rename = "move")]
    played: Option<&'a str>,
    expected: String,
    score: Option<&'a str>,
    points: Option<u32>,
    line: u64,
    fen: String,
}

impl<'a> Worksheet<'a> {
    /// Starts afresh, or resumes from a `state` file, which must be of the same suite and engine.
    pub fn open(
        suite: &'a Suite,
        engine: &EngineConfig,
        state: Option<&Path>,
    ) -> Result<Self, Error> {
        let mut sheet = Self { suite, attempts: vec![None; suite.problems().len()], journal: None };
        let Some(path) = state else { return Ok(sheet) };
        let settings = json!({ "engine": engine, "suite": suite.fingerprint() });
        let (journal, records) = Journal::open(path, FORMAT, &settings)?;
        for attempt in records.json() {
            let attempt: Attempt = attempt?;
            let slot = sheet.attempts.get_mut(attempt.index);
            *slot.ok_or_else(|| Error::damaged(path, "a problem lies beyond the suite"))? =
                Some(attempt);
        }
        Ok(Self { journal: Some(journal), ..sheet })
    }

    /// Stores an attempt that [`Suite::run`] made at this suite.
    pub fn record(&mut self, attempt: &Attempt) -> Result<(), Error> {
        if let Some(journal) = &mut self.journal {
            journal.append_json(attempt)?;
        }
        self.attempts[attempt.index] = Some(attempt.clone());
        Ok(())
    }

    /// Waits until the state file is on the disk.
    pub fn sync(&self) -> Result<(), Error> {
        self.journal.as_ref().map_or(Ok(()), Journal::sync)
    }

    /// The indices of the problems that have not been attempted.
    pub fn remaining(&self) -> Vec<usize> {
        (0..self.attempts.len()).filter(|&index| self.attempts[index].is_none()).collect()
    }

    /// The attempts with their problems, in the suite's order.
    pub fn attempts(&self) -> impl Iterator<Item = (&Problem, &Attempt)> {
        let attempts = self.attempts.iter().flatten();
        attempts.map(|attempt| (&self.suite.problems()[attempt.index], attempt))
    }

    /// Replaces the file at `path` with a row for each attempt.
    pub fn write_csv(&self, path: &Path) -> Result<(), Error> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (problem, attempt) in self.attempts() {
            let row = Row {
                id: as_text(problem.id()),
                seconds: format!("{:.6}", attempt.seconds),
                result: attempt.result,
                nodes: attempt.nodes,
                depth: attempt.depth,
                played: attempt.played.as_deref(),
                expected: problem.goal(),
                score: attempt.score.as_deref().map(|score| score.trim_start_matches('+')),
                points: attempt.points,
                line: problem.line(),
                fen: problem.fen(),
            };
            writer.serialize(row).expect("a row is plain data");
        }
        write_atomically(path, &writer.into_inner().expect("memory takes any write"))
    }
}

/// Keeps a spreadsheet from running an id as a formula.
fn as_text(id: &str) -> Cow<'_, str> {
    if id.starts_with(['=', '+', '-', '@']) { format!("'{id}").into() } else { id.into() }
}
