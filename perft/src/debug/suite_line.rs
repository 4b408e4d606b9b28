//! A line of a suite: EPD with operations such as `D2 400`, a table's row with a count a depth, or
//! a line of a block.

use plyometer_files::epd;
use plyometer_movegen::{Epd, EpdError, Operation, Variant};

use super::Setup;
use crate::{Depth, DepthError};

/// Words that may stand before a position, and before a depth.
const POSITION_WORDS: [&str; 4] = ["position ", "epd", "fen", ":"];
const DEPTH_WORDS: [&str; 3] = ["perft", "depth", "d"];

/// The leaves at each depth that a line gives, shallowest first.
pub type Counts = Vec<(Depth, u128)>;

pub enum SuiteLine {
    /// A position with labelled counts, or with none.
    Labelled(Setup, Counts),
    /// A position with a cell for each depth.
    Row(Setup, Counts),
    /// Counts for the last position.
    Counts(Counts),
    /// A block's `id`.
    Name,
}

#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error(transparent)]
    Epd(#[from] EpdError),
    #[error(transparent)]
    Depth(#[from] DepthError),
    #[error("`{0}` follows a count without a semicolon")]
    Trailing(String),
    #[error("`{0}` has no count")]
    NoCount(String),
    #[error("`{0}` is no count")]
    BadCount(String),
    #[error("no usable position comes before these counts")]
    Orphan,
}

/// Whether the line gives counts and no position.
pub fn is_counts(text: &str) -> bool {
    let text = text.trim_start_matches([';', ' ']);
    after_depth_word(text).is_some() && !text.contains('/')
}

pub fn parse(text: &str, variant: Variant) -> Result<SuiteLine, LineError> {
    if text.split([' ', '\t', ':']).next().is_some_and(|word| word.eq_ignore_ascii_case("id")) {
        return Ok(SuiteLine::Name);
    }
    if is_counts(text) {
        let operations = epd::operations(text).map_err(EpdError::Syntax)?;
        return Ok(SuiteLine::Counts(counts_in_operations(&operations)?));
    }
    let text = POSITION_WORDS.iter().fold(text, |text, word| after(text, word).unwrap_or(text));
    let row = as_row(text);
    let head = row.as_ref().map_or(text, |cells| cells[0]);
    let Epd { position, operations } = Epd::parse(head, variant)?;
    let setup = Setup::new(position, &epd::split(head).map_err(EpdError::Syntax)?.0, variant);
    Ok(match row {
        Some(cells) => SuiteLine::Row(setup, counts_in_cells(&cells[1..])?),
        None => SuiteLine::Labelled(setup, counts_in_operations(&operations)?),
    })
}

fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then(|| rest.trim_start())
}

/// What follows the word in `D3`, `depth 3` or `perft(3)`.
fn after_depth_word(text: &str) -> Option<&str> {
    let rest = DEPTH_WORDS.iter().find_map(|word| after(text, word))?;
    Some(rest.trim_start_matches(['(', ':', ' '])).filter(is_numeric)
}

/// A line cut at its first kind of delimiter.
pub fn cells(text: &str) -> Option<(char, Vec<&str>)> {
    let delimiter = text.chars().find(|c| ",;\t".contains(*c))?;
    let mut is_quoted = false;
    let cells = text.split(|c| {
        is_quoted ^= c == '"';
        c == delimiter && !is_quoted
    });
    Some((delimiter, cells.map(|cell| cell.trim().trim_matches('"').trim()).collect()))
}

/// The cells of a line whose counts have no labels.
fn as_row(text: &str) -> Option<Vec<&str>> {
    let (delimiter, cells) = cells(text)?;
    // The fourth field of a FEN may be `d3` or `d6`.
    let words = cells[0].split_whitespace().skip(4).chain(cells[1..].iter().copied());
    let is_labelled =
        words.flat_map(|word| word.split(';')).any(|word| after_depth_word(word.trim()).is_some());
    let has_whole_fen = delimiter != '\t' || cells[0].contains(' ');
    (has_whole_fen && !is_labelled && cells[1..].iter().any(is_numeric)).then_some(cells)
}

/// A cell's place is its depth. Empty cells and remarks after the last count are passed over.
fn counts_in_cells(cells: &[&str]) -> Result<Counts, LineError> {
    let used = cells.iter().rposition(is_numeric).map_or(0, |last| last + 1);
    let filled = (1..).zip(&cells[..used]).filter(|(_, cell)| !cell.is_empty());
    filled.map(|(plies, cell)| Ok((Depth::new(plies)?, count(cell)?))).collect()
}

fn counts_in_operations(operations: &[Operation]) -> Result<Counts, LineError> {
    let mut counts = Vec::new();
    for Operation { opcode, operands } in operations {
        let text = format!("{opcode} {}", operands.join(" "));
        let mut rest = if after_depth_word(&text).is_some() { text.trim() } else { "" };
        while !rest.is_empty() {
            let trailing = || LineError::Trailing(next_word(rest).0.to_owned());
            let (depth, after_depth) = next_word(after_depth_word(rest).ok_or_else(trailing)?);
            let (leaves, after_leaves) = next_word(after_noun(after_depth));
            if leaves.is_empty() {
                return Err(LineError::NoCount(rest.to_owned()));
            }
            counts.push((depth.trim_end_matches(".0").parse()?, count(leaves)?));
            rest = after_noun(after_leaves);
        }
    }
    counts.sort_unstable();
    Ok(counts)
}

fn next_word(text: &str) -> (&str, &str) {
    const GAPS: [char; 4] = [' ', ':', '=', ')'];
    let (word, rest) = text.trim_start_matches(GAPS).split_once(GAPS).unwrap_or((text, ""));
    (word.trim_matches(GAPS).trim_end_matches(','), rest.trim_start_matches(GAPS))
}

fn after_noun(text: &str) -> &str {
    after(text, "nodes").unwrap_or(text)
}

fn count(text: &str) -> Result<u128, LineError> {
    let whole = text.strip_suffix(".0").unwrap_or(text);
    whole.replace([',', '_'], "").parse().map_err(|_| LineError::BadCount(text.to_owned()))
}

fn is_numeric(cell: &&str) -> bool {
    cell.starts_with(|c: char| c.is_numeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(rest: &str) -> Result<Vec<(u32, u128)>, String> {
        let text = format!("4k3/8/8/8/8/8/8/4K2R w K -{rest}");
        let (SuiteLine::Labelled(_, counts) | SuiteLine::Row(_, counts)) =
            parse(&text, Variant::Standard).map_err(|error| error.to_string())?
        else {
            panic!("{text} has a position");
        };
        Ok(counts.iter().map(|(depth, leaves)| (depth.plies(), *leaves)).collect())
    }

    #[test]
    fn counts_are_read_in_many_layouts() {
        for rest in [
            " 0 1 ;D1 15 ;D2 1066",
            " D2 1,066; id \"D3 7, or so\"; d1: 15;",
            " 0 1 D1 15 D2=1066",
            "; perft 1 15; depth 2: 1066 nodes",
            "; 15; 1066",
            " 0 1,15,1066",
            ",\"15\",\"1,066\",,",
            "\t15\t1066\tfrom a book",
        ] {
            assert_eq!(counts(rest).unwrap(), [(1, 15), (2, 1066)], "{rest}");
        }
    }

    #[test]
    fn a_gap_in_a_row_never_shifts_the_later_counts() {
        assert_eq!(counts(",15,,1197").unwrap(), [(1, 15), (3, 1197)]);
        assert_eq!(counts("; 15; n/a; 1197").unwrap_err(), "`n/a` is no count");
        assert_eq!(counts(",15,66,1 197").unwrap_err(), "`1 197` is no count");
    }

    #[test]
    fn bad_counts_are_named() {
        assert_eq!(counts(";D1").unwrap_err(), "`D1` has no count");
        assert_eq!(counts(";D1 1e3").unwrap_err(), "`1e3` is no count");
        assert_eq!(counts(";D1 1 066").unwrap_err(), "`066` follows a count without a semicolon");
        assert_eq!(counts(";D999 1").unwrap_err(), "`999` is not a depth from 0 to 500");
    }
}
