//! The nodes and the speed in what a `bench` prints.

use std::sync::LazyLock;

use regex_lite::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\x1b\[[\d;]*m|\d{1,3}(?:[,_']\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?(?:e\+?\d+)?|(?:total )?(?:nodes?|n)(?: ?/ ?| per )s\w*|(?:total )?nodes(?: searched)?|[km]n/s|[a-z]+";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Totals come at the end.
const LAST_LINES: usize = 30;

/// The last of each that a bench has given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Figures {
    pub nodes: Option<u64>,
    pub nps: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number(f64),
    Nodes,
    /// With its unit.
    Nps(f64),
    Word,
}

impl Figures {
    pub fn of<'a>(lines: impl DoubleEndedIterator<Item = &'a str>) -> Self {
        let mut figures = Self::default();
        // Those of one search are not the bench's.
        let totals = lines.filter(|it| !it.starts_with("info ") || it.starts_with("info string"));
        for found in totals.rev().take(LAST_LINES).map(Self::of_line) {
            figures = Self { nodes: figures.nodes.or(found.nodes), nps: figures.nps.or(found.nps) };
            if figures.nodes.is_some() && figures.nps.is_some() {
                break;
            }
        }
        figures
    }

    /// In a line, either all numbers come before their labels or all come after.
    fn of_line(line: &str) -> Self {
        let words =
            TOKEN.find_iter(line).map(|it| it.as_str()).filter(|it| !it.starts_with('\x1b'));
        let tokens: Vec<_> = words.map(Token::of).collect();
        let read = |offset: isize| {
            let (mut figures, mut labelled) = (Self::default(), 0);
            for (at, label) in tokens.iter().enumerate() {
                match (label, at.checked_add_signed(offset).and_then(|at| tokens.get(at))) {
                    (Token::Nodes, Some(&Token::Number(it))) => figures.nodes = Some(it as u64),
                    (Token::Nps(unit), Some(Token::Number(it))) => figures.nps = Some(it * unit),
                    _ => continue,
                }
                labelled += 1;
            }
            (figures, labelled)
        };
        let ((before, with_before), (after, with_after)) = (read(-1), read(1));
        let ends_in_number = matches!(tokens.last(), Some(Token::Number(_)));
        if (with_after, ends_in_number) > (with_before, false) { after } else { before }
    }
}

impl Token {
    fn of(word: &str) -> Self {
        match &*word.to_ascii_lowercase() {
            "nps" => Self::Nps(1.0),
            "knps" | "kn/s" => Self::Nps(1e3),
            "mnps" | "mn/s" => Self::Nps(1e6),
            word if word.contains('/') || word.contains(" per ") => Self::Nps(1.0),
            word if word.contains("nodes") => Self::Nodes,
            word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                word.replace([',', '_', '\''], "").parse().map_or(Self::Word, Self::Number)
            }
            _ => Self::Word,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_found_in_many_layouts() {
        for text in [
            "1234567 nodes 2500000 nps",
            "nodes 1234567 nps 2500000",
            "Total time (ms) : 21\nNodes searched  : 1234567\nNodes/second    : 2500000",
            "position 1: 99 nodes 7 nps\nTime  : 75ms\nNodes : 1234567\nNPS   : 2500000",
            "Bench: 1,234,567 nodes in 0.49s (2.5 Mnps)",
            "OVERALL: 1234567 nodes 2500 knps 494 ms",
            "info string total nodes: 1234567, time: 494, nodes per second: 2.5e6\ninfo depth 1 nodes 5",
            "\x1b[1m1234567\x1b[0m nodes, 2500 kN/s",
        ] {
            let expected = Figures { nodes: Some(1_234_567), nps: Some(2_500_000.0) };
            assert_eq!(Figures::of(text.lines()), expected, "{text}");
        }
        assert_eq!(
            Figures::of("info depth 9 nodes 5 nps 7\nbestmove e2e4".lines()),
            Figures::default()
        );
    }
}
