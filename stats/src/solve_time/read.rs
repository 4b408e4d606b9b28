//! Solve times from CSV.

use std::path::Path;

use super::{Answer, Attempt, Attempts, MAX_SECONDS, Shares};
use crate::ReadError;
use crate::sheet::numbers::{DecimalMark, NumberError};
use crate::sheet::{self, Column, Row, simplified};

const SECONDS: Column = &[
    "seconds",
    "secs",
    "sec",
    "times",
    "timesec",
    "timeseconds",
    "timeinseconds",
    "secondss",
    "time",
    "duration",
];
const MILLISECONDS: Column = &[
    "milliseconds",
    "ms",
    "msec",
    "millis",
    "timems",
    "timemsec",
    "timemilliseconds",
    "elapsedms",
    "durationms",
];
const MINUTES: Column = &["minutes", "timemin", "timeminutes", "durationmin"];
const RESULT: Column = &["result", "outcome", "status", "correct", "solved"];
const SHARE: Column = &["share", "p"];

/// What a file holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Observations {
    /// A row an attempt, from the columns `seconds` and `result`.
    Attempts(Attempts),
    /// Points of a curve, from the columns `seconds` and `share`.
    Shares(Shares),
}

/// A file of solve times.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolveTimes {
    /// Its data.
    pub observations: Observations,
    /// Whether it has a `nodes` column, as only an engine's would.
    pub counts_nodes: bool,
    /// The lines that hold totals or notes, and were left out.
    pub skipped_lines: Vec<u64>,
}

/// Reads a CSV file. Given a `limit` in seconds, anything slower is a timeout at that limit, and
/// timeouts need no time of their own.
pub fn read_solve_times(path: &Path, limit: Option<f64>) -> Result<SolveTimes, ReadError> {
    let layouts = [[SECONDS, RESULT], [SECONDS, SHARE], [MILLISECONDS, RESULT], [MINUTES, RESULT]];
    let sheet = sheet::read(path, &layouts)?;
    let rows = &sheet.content.rows;
    let unit = match sheet.wanted_headings[0].as_str() {
        heading if MILLISECONDS.contains(&heading) => "ms",
        heading if MINUTES.contains(&heading) => "min",
        _ => "s",
    };
    let [time_mark, share_mark] = [0, 1].map(|column| {
        let (cells, units): (Vec<_>, Vec<_>) =
            rows.iter().map(|row| split_unit(&row.cells[column])).unzip();
        let is_fine =
            column == 0 && units.iter().chain([&unit]).any(|unit| unit.eq_ignore_ascii_case("ms"));
        DecimalMark::of_column(&cells, sheet.delimiter, is_fine)
    });
    let time_format = TimeFormat { mark: time_mark, unit };
    let at = |row: &Row<2>, cause: CellError| ReadError::content(path, Some(row.line), cause);

    let observations = if SHARE.contains(&sheet.wanted_headings[1].as_str()) {
        let point = |[time, solved]: &[String; 2]| {
            Ok((seconds(time, time_format)?, share(solved, share_mark)?))
        };
        let points = rows.iter().map(|row| point(&row.cells).map_err(|cause| at(row, cause)));
        let mut points = points.collect::<Result<Vec<_>, _>>()?;
        points.retain(|&(seconds, _)| limit.is_none_or(|limit| seconds <= limit));
        Shares::new(points).map(Observations::Shares)
    } else {
        let attempts =
            rows.iter().map(|row| attempt(row, time_format, limit).map_err(|cause| at(row, cause)));
        Attempts::new(attempts.collect::<Result<_, _>>()?).map(Observations::Attempts)
    };
    Ok(SolveTimes {
        observations: observations.map_err(|cause| ReadError::content(path, None, cause))?,
        counts_nodes: sheet.headings.iter().any(|heading| heading == "nodes"),
        skipped_lines: sheet.content.skipped_lines,
    })
}

#[derive(Debug, thiserror::Error)]
enum CellError {
    #[error("the result is {0:?}, not correct, wrong or timeout")]
    Result(String),
    #[error("a timeout needs its seconds, or a time limit")]
    UntimedTimeout,
    #[error("the time is {0:?}, not a number of seconds from 0 to a billion")]
    Time(String),
    #[error(
        "the time {0:?} may have decimals or thousands; write it with one more decimal place, or \
         with no separator"
    )]
    AmbiguousTime(String),
    #[error("the share is {0:?}, not from 0 to 1 or a percentage such as 40%")]
    Share(String),
}

/// How a column writes times.
#[derive(Clone, Copy)]
struct TimeFormat {
    mark: DecimalMark,
    /// That of a bare number.
    unit: &'static str,
}

fn attempt(row: &Row<2>, format: TimeFormat, limit: Option<f64>) -> Result<Attempt, CellError> {
    let [time, result] = &row.cells;
    let answer = match simplified(result).as_str() {
        "correct" | "right" | "solved" | "ok" | "pass" | "yes" | "y" | "true" => Answer::Correct,
        "wrong" | "incorrect" | "fail" | "failed" | "no" | "n" | "false" => Answer::Wrong,
        "timeout" | "timedout" | "unsolved" | "gaveup" | "skipped" => Answer::Timeout,
        _ if result == "1" => Answer::Correct,
        _ if result == "0" => Answer::Wrong,
        _ => return Err(CellError::Result(result.clone())),
    };
    let seconds = match (answer, time.as_str()) {
        (Answer::Timeout, "" | "-") => limit.ok_or(CellError::UntimedTimeout)?,
        _ => seconds(time, format)?,
    };
    let problem = row.id.clone();
    Ok(match limit {
        Some(limit) if seconds > limit => {
            Attempt { problem, seconds: limit, answer: Answer::Timeout }
        }
        _ => Attempt { problem, seconds, answer },
    })
}

/// Splits `12.5 s` into `12.5` and `s`.
fn split_unit(cell: &str) -> (&str, &str) {
    let number = cell.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    (number.trim_end(), &cell[number.len()..])
}

/// Reads `12.5`, `12,5 s`, `350 ms`, `2 min`, `1:05` or `0:01:05.5`.
fn seconds(cell: &str, format: TimeFormat) -> Result<f64, CellError> {
    let malformed = || CellError::Time(cell.to_owned());
    let (number, unit) = split_unit(cell);
    let (clock, last) = number.rsplit_once(':').unwrap_or(("0", number));
    let unit = if unit.is_empty() && last == number { format.unit } else { unit };
    let mut whole = clock.split(':').map(|part| part.parse::<u32>().ok().map(f64::from));
    let minutes =
        whole.try_fold(0.0, |sum, part| Some(60.0 * sum + part?)).ok_or_else(malformed)?;
    let scale = match unit.to_lowercase().as_str() {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "ms" => 0.001,
        "min" if last == number => 60.0,
        _ => return Err(malformed()),
    };
    match format.mark.parse(last).map(|last| 60.0 * minutes + last * scale) {
        Ok(seconds @ 0.0..=MAX_SECONDS) => Ok(seconds),
        Err(NumberError::Ambiguous) => Err(CellError::AmbiguousTime(cell.to_owned())),
        _ => Err(malformed()),
    }
}

fn share(cell: &str, mark: DecimalMark) -> Result<f64, CellError> {
    match split_unit(cell) {
        (number, "") => mark.parse(number).ok(),
        (number, "%") => mark.parse(number).ok().map(|percent| percent / 100.0),
        _ => None,
    }
    .filter(|share| (0.0..=1.0).contains(share))
    .ok_or_else(|| CellError::Share(cell.to_owned()))
}
