//! Reads a divide, in the many ways that engines print one.

/// Words that come before or after a total.
const TOTAL_WORDS: [&str; 5] = ["nodes", "searched", "total", "leaves", "count"];

/// What a [`Subject`](super::Subject) says. Counts are signed, as an overflow leaves them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// Each first move in lower-case UCI notation, with the leaves below it.
    pub moves: Vec<(String, i128)>,
    /// The sum, if it was given.
    pub total: Option<i128>,
}

impl Answer {
    /// Takes in a line of output: a move with its count, a total, or something to ignore.
    ///
    /// ```
    /// let mut answer = plyometer_perft::debug::Answer::default();
    /// for line in ["info string hello", "e2e4: 600", "a7a8Q - 1,200", "", "Nodes searched: 1800"] {
    ///     answer.read_line(line);
    /// }
    /// assert_eq!(answer.moves, [("e2e4".to_owned(), 600), ("a7a8q".to_owned(), 1200)]);
    /// assert_eq!(answer.total, Some(1800));
    /// ```
    pub fn read_line(&mut self, line: &str) {
        let line = line.to_ascii_lowercase();
        let words = line.split(|c: char| c.is_whitespace() || ":=()[]|>".contains(c));
        let words: Vec<_> = words
            .map(|word| word.trim_end_matches([',', '.', ';', '-']))
            .filter(|word| !word.is_empty())
            .collect();
        if let Some(at) = words.iter().position(|word| looks_like_move(word)) {
            let leaves = words[at + 1..].iter().find_map(|word| number(word));
            self.moves.extend(leaves.map(|leaves| (words[at].to_owned(), leaves)));
        } else if let Some(total) = total(&words) {
            self.total = Some(total);
        }
    }

    /// The total, or else the sum of the moves' counts.
    pub(super) fn leaves(&self) -> i128 {
        let sum = || self.moves.iter().fold(0i128, |sum, (_, leaves)| sum.saturating_add(*leaves));
        self.total.unwrap_or_else(sum)
    }
}

/// Lets through squares off the board and promotions to a king, which are worth reporting.
fn looks_like_move(word: &str) -> bool {
    let is_square = |file: &u8, rank: &u8| file.is_ascii_lowercase() && rank.is_ascii_digit();
    match word.as_bytes() {
        [a, b, c, d] | [a, b, c, d, b'a'..=b'z'] => is_square(a, b) && is_square(c, d),
        _ => false,
    }
}

fn number(word: &str) -> Option<i128> {
    word.replace([',', '_', '\''], "").parse().ok()
}

fn total(words: &[&str]) -> Option<i128> {
    let beside_total_word = |label: usize| {
        let is_labelled = move |pair: &&[&str]| TOTAL_WORDS.contains(&pair[label]);
        words.windows(2).filter(is_labelled).find_map(|pair| number(pair[1 - label]))
    };
    match words {
        [word] => number(word),
        _ => beside_total_word(0).or_else(|| beside_total_word(1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Answer {
        let mut answer = Answer::default();
        answer.read_line(line);
        answer
    }

    #[test]
    fn moves_are_read_in_many_layouts() {
        for line in ["e2e4 600", "E2E4:600", " 13. e2e4 -> 600", "move: e2e4  nodes: 600"] {
            assert_eq!(read(line), Answer { moves: vec![("e2e4".into(), 600)], total: None });
        }
    }

    #[test]
    fn totals_are_told_from_other_numbers() {
        for line in ["8902", "Total nodes: 8,902", "info depth 3 nodes 8902", "8902 leaves in 1 s"]
        {
            assert_eq!(read(line).total, Some(8902), "{line}");
        }
        assert_eq!(read("Nodes searched: -1099065436").total, Some(-1_099_065_436));
        for line in ["Depth: 3", "Time: 12 ms", "Total moves: 20", "info string 4 threads"] {
            assert_eq!(read(line), Answer::default(), "{line}");
        }
    }
}
