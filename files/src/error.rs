use std::io;
use std::path::{Path, PathBuf};

/// A file that could not be used, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

impl Error {
    /// Blames `path` for `problem`.
    pub fn new(path: &Path, problem: impl Into<Problem>) -> Self {
        Self { path: path.to_owned(), problem: problem.into() }
    }

    /// Reports contents that make no sense.
    pub fn damaged(path: &Path, detail: impl ToString) -> Self {
        Self::new(path, Problem::Damaged(detail.to_string()))
    }
}

/// What can be wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is not one of ours.
    #[error("not a file that Plyometer wrote")]
    Foreign,
    /// The file is ours, but of another kind.
    #[error("holds {found} data, not {expected} data")]
    OtherFormat {
        /// The kind that was asked for.
        expected: &'static str,
        /// The kind that the file declares.
        found: String,
    },
    /// A later release wrote the file.
    #[error("format version {0} needs a later release of Plyometer")]
    LaterVersion(u32),
    /// A checksum fails, or the contents make no sense.
    #[error("damaged: {0}")]
    Damaged(String),
    /// The file belongs to a run with other settings.
    #[error("written with other settings ({0}); repeat those, or choose another file")]
    OtherSettings(String),
    /// Another process is writing to the file.
    #[error("in use by another process")]
    InUse,
    /// The numbered line exceeds [`MAX_LINE_BYTES`](crate::MAX_LINE_BYTES).
    #[error("line {0} is longer than {limit} bytes", limit = crate::MAX_LINE_BYTES)]
    LongLine(u64),
    /// The file has more lines than its reader keeps in memory.
    #[error("more than {0} lines")]
    ManyLines(u64),
    /// The file has more text than its reader keeps in memory.
    #[error("more than {0} MiB of text")]
    MuchText(u64),
    /// Text was expected, but the numbered line has a NUL byte inside it.
    #[error("line {0} holds binary data, not text; of packed files, only gzip and zip are read")]
    Binary(u64),
    /// `PLYOMETER_ENCODING` has this value.
    #[error("PLYOMETER_ENCODING is `{0}`, which is no encoding such as windows-1252")]
    UnknownEncoding(String),
    /// A zip archive holds this many files.
    #[error("the archive holds {0} files, not one; unpack the one that you mean")]
    NotOneFile(usize),
}
