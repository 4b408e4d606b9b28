//! What earlier releases offered.

use crate::debug::Answer;

/// Words that come before or after a total.
const TOTAL_WORDS: [&str; 5] = ["nodes", "searched", "total", "leaves", "count"];

impl Answer {
    /// Takes in a line of output: a move with its count, a total, or something to ignore.
    ///
    /// ```
    /// # #![allow(deprecated)]
    /// let mut answer = plyometer_perft::debug::Answer::default();
    /// for line in ["info string hello", "e2e4: 600", "a7a8Q - 1,200", "", "Nodes searched: 1800"] {
    ///     answer.read_line(line);
    /// }
    /// assert_eq!(answer.moves, [("e2e4".to_owned(), 600), ("a7a8q".to_owned(), 1200)]);
    /// assert_eq!(answer.total, Some(1800));
    /// ```
    #[deprecated = "it guesses; `Calibrated` learns a program's layout"]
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
