//! CSV as people and spreadsheets save it.

pub mod numbers;

use std::io::{Cursor, SeekFrom};
use std::path::Path;

use csv::{Position, Reader, ReaderBuilder, StringRecord};
use plyometer_files::{Capacity, TextLines};

use super::{Imported, ReadError};

const MAX_TITLE_LINES: usize = 100;
const DELIMITERS: [u8; 4] = *b",;\t|";
const ID: Column = &["id", "fen", "epd", "position", "puzzle", "problem"];
const SUMMARIES: [&str; 7] = ["total", "totals", "grandtotal", "sum", "average", "mean", "median"];

/// The headings under which a column may stand, best first, in lower case without punctuation.
pub type Column = &'static [&'static str];

/// The wanted cells of one row.
pub struct Row<const N: usize> {
    pub line: u64,
    pub cells: [String; N],
    /// The cell that says what the row is about, or nothing if no column does.
    pub id: String,
}

pub struct Sheet<const N: usize> {
    pub content: Imported<Row<N>>,
    pub delimiter: u8,
    /// Every heading, in the form of a [`Column`]'s.
    pub headings: Vec<String>,
    /// The heading of each wanted column.
    pub wanted_headings: [String; N],
}

/// Finds the header that names all the columns of one of the `layouts`, and reads the rows below.
pub fn read<const N: usize>(path: &Path, layouts: &[[Column; N]]) -> Result<Sheet<N>, ReadError> {
    let lines =
        TextLines::open(path)?.within(Capacity::TABLE).map(|line| line.map(|line| line.text));
    let lines = lines.collect::<Result<Vec<String>, _>>()?;
    let Some(header) = layouts.iter().find_map(|&columns| Header::find(&lines, columns)) else {
        let names = layouts[0].map(|column| column[0]).join(", ");
        return Err(ReadError::content(path, None, format!("no header with the columns {names}")));
    };
    if let Some(heading) = header.repeated_heading() {
        let cause = format!("two columns are headed {heading}; rename one");
        return Err(ReadError::content(path, Some(header.index as u64 + 1), cause));
    }

    let id_place = place_of(ID, &header.headings);
    let mut content = Imported { rows: Vec::new(), skipped_lines: Vec::new() };
    let mut splitter = Splitter::new(header.delimiter);
    let mut index = header.index + 1;
    while index < lines.len() {
        let line = index as u64 + 1;
        let fault = |cause| ReadError::content(path, Some(line), cause);
        if is_comment(&lines[index]) {
            index += 1;
            continue;
        }
        let span = record_span(&lines[index..], header.delimiter)
            .ok_or_else(|| fault("a quotation mark is never closed"))?;
        let cells = splitter.split(lines[index..index + span].join("\n"));
        index += span;
        match header.classify(&cells) {
            Kind::Data(wanted) => {
                let id = id_place.and_then(|place| cells.get(place)).cloned().unwrap_or_default();
                content.rows.push(Row { line, cells: wanted, id });
            }
            Kind::Aside => content.skipped_lines.push(line),
            Kind::Nothing => {}
            Kind::TooWide => {
                return Err(fault("more cells than the header has; quote any that holds a comma"));
            }
        }
    }
    let wanted_headings = header.places.map(|place| header.headings[place].clone());
    Ok(Sheet { content, delimiter: header.delimiter, headings: header.headings, wanted_headings })
}

fn place_of(column: Column, headings: &[String]) -> Option<usize> {
    column.iter().find_map(|name| headings.iter().position(|heading| heading == name))
}

struct Header<const N: usize> {
    index: usize,
    delimiter: u8,
    headings: Vec<String>,
    /// Where each wanted column stands.
    places: [usize; N],
}

enum Kind<const N: usize> {
    Data([String; N]),
    /// A total or a note.
    Aside,
    /// An empty row, or the header again.
    Nothing,
    TooWide,
}

impl<const N: usize> Header<N> {
    fn find(lines: &[String], columns: [Column; N]) -> Option<Self> {
        let try_line = |index: usize, delimiter| {
            let cells = Splitter::new(delimiter).split(lines[index].clone());
            let headings: Vec<String> = cells.iter().map(|cell| simplified(cell)).collect();
            let mut places = [0; N];
            for (place, column) in places.iter_mut().zip(columns) {
                *place = place_of(column, &headings)?;
            }
            Some(Self { index, delimiter, headings, places })
        };
        // A comment may mention the columns, so it counts as the header only if nothing else does.
        let mut candidates: Vec<usize> = (0..lines.len().min(MAX_TITLE_LINES)).collect();
        candidates.sort_by_key(|&index| is_comment(&lines[index]));
        candidates.into_iter().find_map(|i| DELIMITERS.into_iter().find_map(|d| try_line(i, d)))
    }

    fn repeated_heading(&self) -> Option<&String> {
        let mut wanted = self.places.iter().map(|&place| &self.headings[place]);
        wanted.find(|&heading| self.headings.iter().filter(|&other| other == heading).count() > 1)
    }

    fn classify(&self, cells: &[String]) -> Kind<N> {
        let wanted = self.places.map(|place| cells.get(place).cloned().unwrap_or_default());
        let mut filled = cells.iter().filter(|cell| !cell.is_empty());
        let Some(first) = filled.next() else { return Kind::Nothing };
        let is_heading =
            |(cell, &place): (&String, &usize)| simplified(cell) == self.headings[place];
        let is_note = filled.next().is_none() && first.contains(' ');
        if wanted.iter().zip(&self.places).all(is_heading) {
            Kind::Nothing
        } else if is_note
            || wanted.iter().all(String::is_empty)
            || SUMMARIES.contains(&simplified(first).as_str())
        {
            Kind::Aside
        } else if cells.iter().skip(self.headings.len()).any(|cell| !cell.is_empty()) {
            Kind::TooWide
        } else {
            Kind::Data(wanted)
        }
    }
}

/// `#12` may be a puzzle's name, and `#N/A` a spreadsheet's error, so neither starts a comment.
fn is_comment(line: &str) -> bool {
    const ERRORS: [&str; 7] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!"];
    let line = line.trim_start();
    let is_cell = |rest: &str| {
        rest.starts_with(char::is_numeric) || ERRORS.iter().any(|error| rest.starts_with(error))
    };
    line.starts_with("//")
        || line.starts_with("```")
        || line.strip_prefix('#').is_some_and(|rest| !is_cell(rest))
}

/// How many lines the first record takes, since a quoted cell may hold line breaks.
fn record_span(lines: &[String], delimiter: u8) -> Option<usize> {
    let mut quoted = false;
    let last = lines.iter().position(|line| {
        // A quotation mark opens only at the start of a cell, or straight after closing.
        let mut may_open = true;
        for byte in line.bytes() {
            if byte == b'"' && (quoted || may_open) {
                (quoted, may_open) = (!quoted, true);
            } else {
                may_open = byte == delimiter;
            }
        }
        !quoted
    });
    last.map(|last| last + 1)
}

/// Splits records into cells. Building a CSV reader is slow, so one serves for them all.
struct Splitter(Reader<Cursor<String>>);

impl Splitter {
    fn new(delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        Self(builder.from_reader(Cursor::default()))
    }

    fn split(&mut self, record: String) -> Vec<String> {
        *self.0.get_mut() = Cursor::new(record);
        let mut cells = StringRecord::new();
        let rewound = self.0.seek_raw(SeekFrom::Start(0), Position::new());
        rewound.and_then(|()| self.0.read_record(&mut cells)).expect("text in memory can be read");
        let is_padding = |c: char| c.is_whitespace() || "\"'\u{feff}\u{200b}\x1a".contains(c);
        cells.iter().map(|cell| cell.trim_matches(is_padding).to_owned()).collect()
    }
}

/// Lower case, without spaces or punctuation.
pub fn simplified(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
