//! Text in whatever encoding and with whatever line ends its author's tools chose.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::format::open;
use crate::{Error, Problem};

/// The longest line that [`TextLines`] reads.
pub const MAX_LINE_BYTES: usize = 1 << 20;

type Source = Box<dyn BufRead + Send>;

/// Opens a text file as a stream of bytes: gzip is unpacked, UTF-16 becomes UTF-8, and a
/// byte-order mark is dropped. Pass pieces of it through [`decode_text`].
pub fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>, Error> {
    unwrap_encodings(Box::new(open(path)?)).map_err(|error| Error::new(path, error))
}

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
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let units = bytes.as_chunks().0.iter().skip(1).map(|&pair| unit_from_bytes(pair));
    let characters = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
    Ok(Box::new(Cursor::new(characters.collect::<String>())))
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

/// The lines of a text file, ended by LF, CRLF or CR, in any encoding that [`open_text`] reads.
pub struct TextLines {
    source: Source,
    path: PathBuf,
    number: u64,
    failed: bool,
}

impl TextLines {
    /// Opens the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self { source: open_text(path)?, path: path.to_owned(), number: 0, failed: false })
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
