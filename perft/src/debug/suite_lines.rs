//! Some widely used suites end each line with a NUL, which elsewhere marks a binary file.

use std::io::{BufRead, Read};
use std::path::Path;

use plyometer_files::{Error, Line, MAX_LINE_BYTES, Problem, TextLines, decode_text, open_text};

pub(super) fn read_lines(path: &Path) -> Result<Vec<Line>, Error> {
    match TextLines::open(path)?.collect() {
        Err(Error { problem: Problem::Binary(_), .. }) if path.is_file() => {
            read_padded_lines(open_text(path)?).map_err(|problem| Error::new(path, problem))
        }
        lines => lines,
    }
}

fn read_padded_lines(mut source: impl BufRead) -> Result<Vec<Line>, Problem> {
    let mut lines = Vec::new();
    loop {
        let (number, mut bytes) = (lines.len() as u64 + 1, Vec::new());
        let length = source.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut bytes)?;
        let text = bytes.trim_ascii_end();
        let text = text.strip_suffix(b"\0").unwrap_or(text);
        match length {
            0 => return Ok(lines),
            _ if text.contains(&0) => return Err(Problem::Binary(number)),
            MAX_LINE_BYTES => return Err(Problem::LongLine(number)),
            _ => lines.push(Line { number, text: decode_text(text).into_owned() }),
        }
    }
}
