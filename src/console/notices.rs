//! What several commands have to say, in the same words.

use std::path::Path;

use plyometer_files::UnusableLine;

use super::note;
use crate::report::figures::counted;

/// More than this would scroll everything else away.
const MAX_NAMED_LINES: usize = 100;

/// Names the first of the `count` unusable entries of a book or suite, by line and cause.
pub fn warn_of_unusable(
    path: &Path,
    entries: impl IntoIterator<Item: Into<UnusableLine>>,
    count: u64,
) {
    let path = path.display();
    for UnusableLine { line, reason } in entries.into_iter().map(Into::into).take(MAX_NAMED_LINES) {
        note!("warning: {path}: line {line} is left out: {reason}");
    }
    if count > 1 {
        note!("warning: {path}: {count} unusable entries are left out in all");
    }
}

/// How far a run of separate `units`, such as games, has come.
pub struct Stage {
    pub done: u64,
    /// None for a run that goes on until it has its answer.
    pub total: Option<u64>,
    pub units: &'static str,
}

impl Stage {
    fn count(&self) -> String {
        let total = self.total.map(|total| format!(" of {total}")).unwrap_or_default();
        format!("{}{total} {}", self.done, self.units)
    }

    pub fn note_if_resumed(self) {
        if self.done > 0 {
            note!("Resuming after {}.", self.count());
        }
    }

    pub fn note_stop(self, state: Option<&Path>) {
        let hint = match state {
            Some(_) => "The same command resumes.",
            None => "With --state FILE a run can be resumed.",
        };
        note!("Stopped after {}. {hint}", self.count());
    }
}

pub fn warn_of_skipped_lines(path: &Path, lines: &[u64]) {
    if let Some(first) = lines.first() {
        let rows = counted(lines.len() as u64, "row");
        note!(
            "warning: {}: left out {rows} of totals or notes, first at line {first}",
            path.display()
        );
    }
}
