//! Parameters as people write them down.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use plyometer_files::{Capacity, TextLines};

use crate::notation::excerpt;

/// A parameter to tune. What it leaves open comes from the engine's declaration.
///
/// As text it is `NAME`, `NAME=START` or `NAME=START,MIN,MAX`, which `,C_END,R_END` may follow.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub(super) name: String,
    pub(super) is_integer: Option<bool>,
    /// Whether a number was written with a fraction, as `1.0` is.
    pub(super) has_fraction: bool,
    pub(super) start: Option<f64>,
    pub(super) range: Option<(f64, f64)>,
    /// `c_end` and `r_end`.
    pub(super) steps: Option<(f64, f64)>,
}

/// Text that is no [`Spec`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpecError {
    /// The name is missing.
    #[error("the option's name is missing")]
    NoName,
    /// A word stands where a number should.
    #[error("`{0}` is not a number")]
    NotANumber(String),
    /// There are too many numbers, or too few.
    #[error(
        "expected START, or START,MIN,MAX, or START,MIN,MAX,C_END,R_END, but found {0} numbers"
    )]
    Count(usize),
}

/// A list of parameters that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ListError {
    /// The file cannot be read as text.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// The numbered line is no parameter.
    #[error("{}: line {}: {}", .0.display(), .1, .2)]
    Line(PathBuf, u64, SpecError),
    /// It has no parameter.
    #[error("{}: no parameter is listed", .0.display())]
    Empty(PathBuf),
}

impl Spec {
    /// Reads OpenBench's lines of `name, int or float, start, min, max, c_end, r_end`. The type may
    /// be missing, as in fishtest, and so may the last numbers.
    pub fn read_list(path: &Path) -> Result<Vec<Self>, ListError> {
        let mut specs = Vec::new();
        for line in TextLines::open(path)?.within(Capacity::TABLE) {
            let line = line?;
            let Some(text) = line.content() else { continue };
            // Where something else separates the cells, a comma is a decimal point.
            let separator = [';', '\t'].into_iter().find(|&separator| {
                text.split_once(separator).is_some_and(|(name, _)| !name.contains(','))
            });
            let cells = text.split(separator.unwrap_or(','));
            let mut cells: Vec<_> =
                cells.map(|cell| cell.trim().trim_matches('"').trim()).collect();
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            let Some((name, rest)) = cells.split_first() else { continue };
            let is_header = rest.len() > 1 && !rest.concat().contains(|c: char| c.is_ascii_digit());
            if !(is_header && specs.is_empty()) {
                let blame = |error| ListError::Line(path.to_owned(), line.number, error);
                specs.push(Self::new(name, rest).map_err(blame)?);
            }
        }
        if specs.is_empty() { Err(ListError::Empty(path.to_owned())) } else { Ok(specs) }
    }

    /// Whether it gives a start, a minimum and a maximum, as a tuned list does.
    pub fn has_range(&self) -> bool {
        self.range.is_some()
    }

    fn new(name: &str, cells: &[&str]) -> Result<Self, SpecError> {
        let is_integer = match cells.first().map(|cell| cell.to_lowercase()).as_deref() {
            Some("int") => Some(true),
            Some("float") => Some(false),
            _ => None,
        };
        let cells = &cells[usize::from(is_integer.is_some())..];
        let number = |cell: &&str| {
            let number = cell.trim().replace(',', ".").parse().ok();
            number.filter(|n: &f64| n.abs() < 1e15).ok_or(SpecError::NotANumber(excerpt(cell)))
        };
        let (start, range, steps) = match cells.iter().map(number).collect::<Result<Vec<_>, _>>()?[..]
        {
            _ if name.is_empty() => return Err(SpecError::NoName),
            [] => (None, None, None),
            [start] => (Some(start), None, None),
            [start, min, max] => (Some(start), Some((min, max)), None),
            [start, min, max, c_end, r_end] => {
                (Some(start), Some((min, max)), Some((c_end, r_end)))
            }
            _ => return Err(SpecError::Count(cells.len())),
        };
        let has_fraction = cells.iter().take(3).any(|cell| cell.contains(['.', ',']));
        Ok(Self { name: name.to_owned(), is_integer, has_fraction, start, range, steps })
    }
}

impl FromStr for Spec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        match text.split_once('=') {
            Some((name, numbers)) => Self::new(name.trim(), &Vec::from_iter(numbers.split(','))),
            None => Self::new(text.trim(), &[]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<Spec>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Spec::read_list(file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn lists_are_read_as_people_save_them() {
        let clean = read("Move Bias, int, 5, 0, 10, 0.5, 0.002\n").unwrap();
        assert_eq!((clean[0].range, clean[0].steps), (Some((0.0, 10.0)), Some((0.5, 0.002))));
        for text in [
            "\u{feff}# margins\r\n\r\nMove Bias,\tINT,\t5, 0, 10, .5, 2e-3,,\r\n,,,\r\n",
            "name;type;value;min;max;c_end;r_end\nMove Bias;int;5;0;10;0,5;0,002",
            "\"Move Bias\"\tint\t5\t0\t10\t0.5\t0.002",
        ] {
            assert_eq!(read(text).unwrap(), clean, "{text}");
        }
        assert_eq!(read("K,5,0,10,0.5,0.002").unwrap(), ["K=5,0,10,0.5,0.002".parse().unwrap()]);
    }

    #[test]
    fn a_bad_line_is_named() {
        for (text, cause) in [
            ("A, 1\nB, int, 1, 2", "line 2: expected START"),
            ("A, bool, 1", "line 1: `bool` is not a number"),
            ("A, nan", "`nan` is not a number"),
            (", 1", "name is missing"),
            ("# nothing", "no parameter"),
        ] {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
