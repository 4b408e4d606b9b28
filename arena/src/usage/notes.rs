//! The times in a move's comment, as match runners and servers write them.

/// In seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Times {
    /// What the move took.
    pub spent: Option<f64>,
    /// What the clock showed afterwards, increment included.
    pub left: Option<f64>,
}

pub fn read(comment: &str) -> Times {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '[' | ']');
    let words: Vec<_> = comment.split(is_separator).filter(|word| !word.is_empty()).collect();
    let mut times = Times::default();
    for (index, &word) in words.iter().enumerate() {
        let previous = index.checked_sub(1).map_or("", |index| words[index]);
        let follows_score =
            previous.split_once('/').is_some_and(|(_, depth)| depth.parse::<u32>().is_ok());
        if previous == "%clk" {
            times.left = seconds(word);
        } else if let Some(value) = word.strip_prefix("tl=") {
            times.left = labelled(value);
        } else if let Some(value) = word.strip_prefix("mt=") {
            times.spent = labelled(value);
        } else if previous == "%emt" || follows_score || word.ends_with('s') {
            times.spent = times.spent.or(seconds(word));
        }
    }
    times
}

/// A bare number after `mt=` or `tl=` is milliseconds.
fn labelled(text: &str) -> Option<f64> {
    text.parse::<u32>()
        .ok()
        .map(|milliseconds| f64::from(milliseconds) / 1000.0)
        .or_else(|| seconds(text))
}

/// Reads `0.29s`, `12`, `1:05` or `0:01:05.3`.
fn seconds(text: &str) -> Option<f64> {
    let number = |part: &str| part.parse::<f64>().ok().filter(|number| (0.0..1e9).contains(number));
    text.strip_suffix('s')
        .unwrap_or(text)
        .split(':')
        .try_fold(0.0, |sum, part| Some(60.0 * sum + number(part)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_programs_comments_are_understood() {
        for (comment, spent, left) in [
            ("+0.13/12 0.29s", Some(0.29), None),
            ("-M3/245 0.001s, Black mates", Some(0.001), None),
            ("0.25s", Some(0.25), None),
            ("+0.13/12\u{a0}0.5s", Some(0.5), None),
            ("+0.31/9 0.125s, tl=1.500s, latency=0.002s, n=100", Some(0.125), Some(1.5)),
            ("+0.13/12 1:05", Some(65.0), None),
            ("[%eval 0.2] [%clk 1:00:02] [%emt 0:00:07.5]", Some(7.5), Some(3602.0)),
            ("d=30, mt=2500, tl=90000, s=12", Some(2.5), Some(90.0)),
            ("book", None, None),
            ("White wins in 12 moves", None, None),
        ] {
            assert_eq!(read(comment), Times { spent, left }, "{comment}");
        }
    }
}
