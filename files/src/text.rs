//! Text in whatever encoding and with whatever line ends its author's tools chose.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::packed::unpack;
use crate::{Error, Problem};

/// The longest line that [`TextLines`] reads.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// The encoding that the user has named for files without a byte-order mark.
fn named_encoding() -> Result<Option<&'static Encoding>, Problem> {
    let label = env::var("PLYOMETER_ENCODING").ok().filter(|label| !label.is_empty());
    let look_up = |label: String| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or(Problem::UnknownEncoding(label))
    };
    label.map(look_up).transpose()
}

/// A line of a text file, without its line end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Its place in the file, counting from 1.
    pub number: u64,
    /// Its text.
    pub text: String,
}

impl Line {
    /// The trimmed text, unless the line is blank or a comment (`#`, `//`, `;` or `%`).
    pub fn content(&self) -> Option<&str> {
        // Joining files leaves byte-order marks inside, and DOS editors end with Ctrl-Z.
        let text =
            self.text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\x1a".contains(c));
        let is_comment = text.starts_with(['#', ';', '%']) || text.starts_with("//");
        (!text.is_empty() && !is_comment).then_some(text)
    }
}

/// A line that could not be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnusableLine {
    /// The line in the file, counting from 1.
    pub line: u64,
    /// What is wrong with it.
    pub reason: String,
}

impl<Reason: ToString> From<(u64, Reason)> for UnusableLine {
    fn from((line, reason): (u64, Reason)) -> Self {
        Self { line, reason: reason.to_string() }
    }
}

/// The most text that is read of a file that will be held in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    lines: u64,
    mebibytes: u64,
}

impl Capacity {
    /// For suites and spreadsheets: a million lines and 128 MiB.
    pub const TABLE: Self = Self { lines: 1_000_000, mebibytes: 128 };
    /// For opening books: 100 million lines and 4 GiB.
    pub const BOOK: Self = Self { lines: 100_000_000, mebibytes: 4096 };
}

/// The lines of a text file, ended by LF, CRLF or CR, and plain, gzipped or zipped.
///
/// A byte-order mark chooses UTF-8 or UTF-16. Other files are in the encoding that the environment
/// variable `PLYOMETER_ENCODING` names, or else in UTF-8, where a stray byte reads as U+FFFD.
///
/// ```
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "\u{feff}# players\r\nRéti\r\n")?;
/// let lines = plyometer_files::TextLines::open(file.path())?.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!([lines[0].content(), lines[1].content()], [None, Some("Réti")]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TextLines {
    source: Box<dyn BufRead + Send>,
    path: PathBuf,
    number: u64,
    bytes: u64,
    capacity: Option<Capacity>,
    failed: bool,
}

impl TextLines {
    /// Opens the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(named_encoding().map_err(|problem| Error::new(path, problem))?)
            .bom_override(true)
            .strip_bom(true)
            .build(unpack(path)?);
        Ok(Self {
            source: Box::new(BufReader::new(text)),
            path: path.to_owned(),
            number: 0,
            bytes: 0,
            capacity: None,
            failed: false,
        })
    }

    /// Ends in an error at the first line beyond `capacity`.
    pub fn within(self, capacity: Capacity) -> Self {
        Self { capacity: Some(capacity), ..self }
    }

    fn account_for(&mut self, line: &[u8]) -> Result<(), Problem> {
        self.bytes += line.len() as u64;
        match self.capacity {
            Some(Capacity { lines, .. }) if self.number > lines => Err(Problem::ManyLines(lines)),
            Some(Capacity { mebibytes, .. }) if self.bytes > mebibytes << 20 => {
                Err(Problem::MuchText(mebibytes))
            }
            _ => Ok(()),
        }
    }

    fn read_line(&mut self) -> Result<Option<Line>, Problem> {
        self.number += 1;
        let mut bytes = Vec::new();
        loop {
            let buffer = self.source.fill_buf()?;
            if buffer.is_empty() && bytes.is_empty() {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let (taken, terminator) = (end.unwrap_or(buffer.len()), end.map(|end| buffer[end]));
            bytes.extend(&buffer[..taken]);
            self.source.consume(taken + usize::from(end.is_some()));
            match terminator {
                _ if bytes.len() > MAX_LINE_BYTES => return Err(Problem::LongLine(self.number)),
                Some(b'\r') if self.source.fill_buf()?.starts_with(b"\n") => self.source.consume(1),
                None if taken > 0 => continue,
                _ => {}
            }
            self.account_for(&bytes)?;
            // Some widely copied suites end every line with a NUL byte.
            while bytes.pop_if(|byte| *byte == 0).is_some() {}
            if bytes.contains(&0) {
                return Err(Problem::Binary(self.number));
            }
            let text = String::from_utf8_lossy(&bytes).into_owned();
            return Ok(Some(Line { number: self.number, text }));
        }
    }
}

impl Iterator for TextLines {
    type Item = Result<Line, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let line = self.read_line().map_err(|problem| Error::new(&self.path, problem));
        self.failed = line.is_err();
        line.transpose()
    }
}
