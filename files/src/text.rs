//! Text in whatever encoding and with whatever line ends its author's tools chose.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::format::open;
use crate::{Error, Problem};

/// The longest line that [`TextLines`] reads.
pub const MAX_LINE_BYTES: usize = 1 << 20;

const UTF16_CHUNK_BYTES: u64 = 1 << 13;

type Source = Box<dyn BufRead + Send>;

/// Unpacks gzip, turns UTF-16 into UTF-8, and drops a byte-order mark.
fn unwrap_encodings(mut source: Source) -> io::Result<Source> {
    if source.fill_buf()?.starts_with(b"\x1f\x8b") {
        source = Box::new(BufReader::new(MultiGzDecoder::new(source)));
    }
    let unit_from_bytes = match source.fill_buf()? {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        [0xef, 0xbb, 0xbf, ..] => {
            source.consume(3);
            return Ok(source);
        }
        _ => return Ok(source),
    };
    source.consume(2);
    Ok(Box::new(BufReader::new(Utf16 { source, unit_from_bytes, decoded: Cursor::default() })))
}

/// UTF-16 as UTF-8, a piece at a time, so that a large file takes no more memory than a small one.
struct Utf16 {
    source: Source,
    unit_from_bytes: fn([u8; 2]) -> u16,
    decoded: Cursor<String>,
}

impl Utf16 {
    fn read_units(&mut self, bytes: u64) -> io::Result<Vec<u16>> {
        let mut chunk = Vec::new();
        (&mut self.source).take(bytes).read_to_end(&mut chunk)?;
        Ok(chunk.as_chunks().0.iter().copied().map(self.unit_from_bytes).collect())
    }
}

impl Read for Utf16 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.fill_buf()?.is_empty() {
            let mut units = self.read_units(UTF16_CHUNK_BYTES)?;
            let ends_in_half_a_pair = matches!(units.last(), Some(0xd800..0xdc00));
            if ends_in_half_a_pair {
                units.extend(self.read_units(2)?);
            }
            self.decoded = Cursor::new(String::from_utf16_lossy(&units));
        }
        self.decoded.read(buffer)
    }
}

/// Reads bytes as UTF-8 where they are that, and as Latin-1 otherwise.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => bytes.iter().copied().map(char::from).collect(),
    }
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

/// The lines of a text file, ended by LF, CRLF or CR, in UTF-8, UTF-16 or Latin-1, gzipped or not.
///
/// ```
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, b"# players\r\nR\xe9ti\r\n")?;
/// let lines = plyometer_files::TextLines::open(file.path())?.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!([lines[0].content(), lines[1].content()], [None, Some("Réti")]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TextLines {
    source: Source,
    path: PathBuf,
    number: u64,
    bytes: u64,
    capacity: Option<Capacity>,
    failed: bool,
}

impl TextLines {
    /// Opens the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let source = unwrap_encodings(Box::new(open(path)?)).map_err(|e| Error::new(path, e))?;
        Ok(Self {
            source,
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
            return Ok(Some(Line { number: self.number, text: decode_text(&bytes).into_owned() }));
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
