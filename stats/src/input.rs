//! What reading results from a file can come to.

use std::path::{Path, PathBuf};

/// A file of results that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It cannot be read as text.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// Its text makes no sense, or is ambiguous.
    #[error("{}: {}{cause}", path.display(), line.map_or(String::new(), |n| format!("line {n}: ")))]
    Content {
        /// The file at fault.
        path: PathBuf,
        /// The line at fault, if it is any one line.
        line: Option<u64>,
        /// What is wrong.
        cause: String,
    },
}

impl ReadError {
    /// Blames the text of `path`, at `line` if it is any one line.
    pub fn content(path: &Path, line: Option<u64>, cause: impl ToString) -> Self {
        Self::Content { path: path.to_owned(), line, cause: cause.to_string() }
    }
}

/// The rows of a spreadsheet.
#[derive(Clone, Debug, PartialEq)]
pub struct Imported<T> {
    /// What each row of data says.
    pub rows: Vec<T>,
    /// The lines below the header that hold totals or notes, and were left out.
    pub skipped_lines: Vec<u64>,
}
