//! A line of a suite: EPD with operations such as `D2 400`, or a table's row with a count a depth.

use plyometer_movegen::{Epd, Operation, Variant};

use super::Setup;
use crate::Depth;

/// The leaves at each depth that a line gives, shallowest first.
type Counts = Vec<(Depth, u128)>;

pub fn parse(text: &str, variant: Variant) -> Result<(Setup, Counts), String> {
    let row = as_row(text);
    let head = row.as_ref().map_or(text, |cells| cells[0]);
    let epd = Epd::parse(head, variant).map_err(|error| error.to_string())?;
    let (fen, _) = plyometer_files::epd::split(head).map_err(|error| error.to_string())?;
    let counts = match &row {
        Some(cells) => counts_in_cells(&cells[1..])?,
        None => counts_in_operations(&epd.operations)?,
    };
    Ok((Setup::new(epd.position, &fen, variant), counts))
}

/// The cells of a line whose counts have no labels.
fn as_row(text: &str) -> Option<Vec<&str>> {
    let delimiter = text.chars().find(|c| ",;\t".contains(*c))?;
    let mut is_quoted = false;
    let cells = text.split(|c| {
        is_quoted ^= c == '"';
        c == delimiter && !is_quoted
    });
    let cells: Vec<_> = cells.map(|cell| cell.trim().trim_matches('"').trim()).collect();
    // The fourth field of a FEN may be `d3` or `d6`.
    let words = cells[0].split_whitespace().skip(4).chain(cells[1..].iter().copied());
    let is_labelled = words.flat_map(|word| word.split(';')).any(|word| is_label(word.trim()));
    let has_whole_fen = delimiter != '\t' || cells[0].contains(' ');
    (has_whole_fen && !is_labelled && cells[1..].iter().any(is_numeric)).then_some(cells)
}

/// A cell's place is its depth. Empty cells and remarks after the last count are passed over.
fn counts_in_cells(cells: &[&str]) -> Result<Counts, String> {
    let used = cells.iter().rposition(is_numeric).map_or(0, |last| last + 1);
    let filled = (1..).zip(&cells[..used]).filter(|(_, cell)| !cell.is_empty());
    let read = |(plies, cell): (u32, &&str)| {
        Ok((Depth::new(plies).map_err(|error| error.to_string())?, count(cell)?))
    };
    filled.map(read).collect()
}

fn counts_in_operations(operations: &[Operation]) -> Result<Counts, String> {
    let mut counts = Vec::new();
    for Operation { opcode, operands } in operations.iter().filter(|it| is_label(&it.opcode)) {
        let words = [opcode].into_iter().chain(operands).flat_map(|word| word.split([':', '=']));
        let mut words = words.filter(|word| !word.is_empty());
        while let Some(label) = words.next() {
            if !is_label(label) {
                return Err(format!("`{label}` follows a count without a semicolon"));
            }
            let leaves = words.next().ok_or_else(|| format!("`{label}` has no count"))?;
            let depth = label[1..].parse::<Depth>().map_err(|error| error.to_string())?;
            counts.push((depth, count(leaves)?));
        }
    }
    counts.sort_unstable();
    Ok(counts)
}

fn count(text: &str) -> Result<u128, String> {
    text.replace(',', "").parse().map_err(|_| format!("`{text}` is no count"))
}

fn is_label(word: &str) -> bool {
    matches!(word.as_bytes(), [b'D' | b'd', b'0'..=b'9', ..])
}

fn is_numeric(cell: &&str) -> bool {
    cell.starts_with(|c: char| c.is_numeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(rest: &str) -> Result<Vec<(u32, u128)>, String> {
        let text = format!("4k3/8/8/8/8/8/8/4K2R w K -{rest}");
        let (_, counts) = parse(&text, Variant::Standard)?;
        Ok(counts.iter().map(|(depth, leaves)| (depth.plies(), *leaves)).collect())
    }

    #[test]
    fn counts_are_read_in_many_layouts() {
        for rest in [
            " 0 1 ;D1 15 ;D2 1066",
            " D2 1,066; id \"D3 7, or so\"; d1: 15;",
            " 0 1 D1 15 D2=1066",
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
        assert_eq!(counts(";D999 1").unwrap_err(), "`999` is not a depth from 0 to 100");
    }
}
