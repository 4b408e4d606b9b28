//! What only a whole suite shows: blocks, the meaning of its columns, and JSON.

use std::path::Path;

use plyometer_files::{Capacity, Error, Line, TextLines};
use plyometer_movegen::Variant;
use serde_json::Value;

use super::suite_line::{self, LineError, SuiteLine};
use super::{Suite, SuiteEntry};
use crate::Depth;

pub fn read(path: &Path, variant: Variant) -> Result<Suite, Error> {
    let mut lines = TextLines::open(path)?.within(Capacity::TABLE);
    let mut reader = Reader::default();
    let mut columns = None;
    while let Some(line) = lines.next().transpose()? {
        let Some(text) = line.content() else { continue };
        if reader.suite.entries.is_empty() && is_json(text) {
            let lines: Vec<_> = [Ok(line)].into_iter().chain(lines).collect::<Result<_, _>>()?;
            reader.add_json(&lines, variant);
            break;
        }
        let cells = suite_line::cells(text).map(|(_, cells)| cells).unwrap_or_default();
        if let Some(header) = named_columns(&cells) {
            columns = Some(header);
        } else if let Some(columns) = columns {
            let fields = columns.map(|at| cells.get(at).copied().unwrap_or_default());
            reader.add_record(line.number, fields, variant);
        } else {
            reader.add(line.number, text, variant);
        }
    }
    Ok(reader.finish())
}

/// Where a header has the position, the depth and the count.
fn named_columns(cells: &[&str]) -> Option<[usize; 3]> {
    let find = |names: [&str; 3]| {
        cells.iter().position(|cell| names.iter().any(|name| cell.eq_ignore_ascii_case(name)))
    };
    let fen = find(["fen", "epd", "position"])?;
    Some([fen, find(["depth", "ply", "plies"])?, find(["nodes", "count", "leaves"])?])
}

fn is_json(text: &str) -> bool {
    text.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim().starts_with('{'))
}

#[derive(Default)]
struct Reader {
    suite: Suite,
    /// Whether counts on a line of their own belong to the last entry.
    is_in_block: bool,
    /// The entries that are rows of just two numbers.
    pairs: Vec<usize>,
}

impl Reader {
    fn add(&mut self, line: u64, text: &str, variant: Variant) {
        let (entries, was_in_block) = (&mut self.suite.entries, self.is_in_block);
        self.is_in_block &= suite_line::is_counts(text);
        let added = suite_line::parse(text, variant).and_then(|parsed| {
            match parsed {
                SuiteLine::Name => self.is_in_block = was_in_block,
                SuiteLine::Labelled(setup, counts) => {
                    entries.push(SuiteEntry { line, setup, counts });
                    self.is_in_block = true;
                }
                SuiteLine::Row(setup, counts) => {
                    let is_pair = counts.iter().map(|(depth, _)| depth.plies()).eq([1, 2]);
                    self.pairs.extend(is_pair.then_some(entries.len()));
                    entries.push(SuiteEntry { line, setup, counts });
                }
                SuiteLine::Counts(counts) => {
                    let entry = entries.last_mut().filter(|_| was_in_block);
                    entry.ok_or(LineError::Orphan)?.counts.extend(counts);
                }
            }
            Ok(())
        });
        self.suite.unusable.extend(added.err().map(|error| (line, error).into()));
    }

    fn add_json(&mut self, lines: &[Line], variant: Variant) {
        let text: Vec<_> = lines.iter().map(|line| line.content().unwrap_or_default()).collect();
        let records: Vec<Value> = match serde_json::from_str(&text.join("\n")) {
            Ok(records) => records,
            Err(error) => return self.suite.unusable.push((lines[0].number, error).into()),
        };
        let mut starts = lines.iter().flat_map(|it| it.text.matches("\"fen\"").map(|_| it.number));
        for record in records {
            let line = record.get("fen").and_then(|_| starts.next()).unwrap_or(lines[0].number);
            let fields = ["fen", "depth", "nodes"].map(|key| record[key].to_string());
            self.add_record(line, fields.each_ref().map(|field| field.trim_matches('"')), variant);
        }
    }

    fn add_record(&mut self, line: u64, [fen, depth, nodes]: [&str; 3], variant: Variant) {
        self.add(line, &format!("{fen} ;D{depth} {nodes}"), variant);
    }

    /// Two columns are the counts of depths 1 and 2, unless most rows read as a depth and a count.
    fn finish(mut self) -> Suite {
        let entries = &mut self.suite.entries;
        let votes = self.pairs.iter().filter(|&&at| is_depth_and_count(&entries[at])).count();
        if 2 * votes > self.pairs.len() {
            for &at in &self.pairs {
                let entry = &mut entries[at];
                if let Some(depth) = as_depth(entry.counts[0].1) {
                    entry.counts = vec![(depth, entry.counts[1].1)];
                }
            }
        }
        entries.iter_mut().for_each(|entry| entry.counts.sort_unstable());
        self.suite
    }
}

fn as_depth(number: u128) -> Option<Depth> {
    Depth::new(number.try_into().ok()?).ok()
}

fn is_depth_and_count(entry: &SuiteEntry) -> bool {
    let (first, second) = (entry.counts[0].1, entry.counts[1].1);
    let moves = entry.setup.position().legal_moves().len() as u128;
    match as_depth(first).map(Depth::plies) {
        // No position has this many replies to every move.
        Some(_) if second > 256 * first => true,
        Some(1) => moves != 1 && second == moves,
        Some(plies) => first != moves && second >> plies > 0,
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOK: &str = "4k3/8/8/8/8/8/8/4K2R w K -";

    /// Each entry as `line:depth=count`, and each unusable line as `line!`.
    fn summary(text: &str) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text.replace("FEN", ROOK)).unwrap();
        let Suite { entries, unusable } = read(file.path(), Variant::Standard).unwrap();
        let counts = entries.iter().flat_map(|SuiteEntry { line, counts, .. }| {
            counts.iter().map(move |(depth, leaves)| format!("{line}:{depth}={leaves}"))
        });
        counts
            .chain(unusable.iter().map(|it| format!("{}!", it.line)))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn counts_on_their_own_lines_belong_to_the_position_above() {
        for block in [
            "id lone-rook\nepd FEN\nperft 1 15\nperft 2 66",
            "\nposition fen FEN 0 1\nperft(2) = 66\nperft(1) = 15",
            "# one\nFen: FEN\nDepth 1: 15 nodes\n\nD2 66",
        ] {
            assert_eq!(summary(block), "2:1=15 2:2=66", "{block}");
        }
    }

    #[test]
    fn counts_never_pass_to_an_earlier_position() {
        let blocks = "epd FEN\nperft 1 15\nperft 2 x\nperft 3 1197\nepd 8/8 w\nperft 1 3";
        assert_eq!(summary(blocks), "1:1=15 1:3=1197 3! 5! 6!");
    }

    #[test]
    fn two_columns_are_read_by_their_meaning() {
        assert_eq!(summary("FEN,15,66"), "1:1=15 1:2=66");
        assert_eq!(summary("Nodes,name,Fen,Depth\n66.0,x,FEN,2"), "2:2=66");
        assert_eq!(summary("FEN,14,66"), "1:1=14 1:2=66");
        assert_eq!(summary("FEN;6;764643\nFEN;1;15\nFEN;2;66"), "1:6=764643 2:1=15 3:2=66");
    }

    #[test]
    fn json_keeps_its_lines() {
        let json = r#"[
            {"depth": 1, "nodes": 15, "fen": "FEN"},
            {"fen": "FEN", "depth": 2, "nodes": "66"},
            {"fen": "FEN", "depth": 3}
        ]"#;
        assert_eq!(summary(json), "2:1=15 3:2=66 4!");
        assert_eq!(summary("[{"), "1!");
    }
}
