//! The times in a move's comment, as match runners, GUIs and servers write them.

/// In seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Times {
    /// What the move took.
    pub spent: Option<f64>,
    /// What the clock showed afterwards, increment included.
    pub left: Option<f64>,
}

pub fn read(comment: &str) -> Times {
    let words = words(comment);
    let mut times = Times::default();
    for (index, &word) in words.iter().enumerate() {
        let previous = index.checked_sub(1).map_or("", |index| words[index]);
        let next = words.get(index + 1).copied().unwrap_or("");
        let follows_depth = previous.split_once('/').is_some_and(|(_, depth)| is_whole(depth));
        // In prose, "the 1990s" is no time.
        let follows_figure = index == 0 || previous.contains(|c: char| c.is_ascii_digit());
        match (previous, word.split_once('=')) {
            ("%clk", _) => times.left = seconds(word),
            ("%emt", _) => times.spent = seconds(word),
            // Chess.com counts tenths. Other programs put a date there.
            ("%timestamp", _) if word.len() < 7 => times.spent = whole(word).map(|n| n / 10.0),
            (_, Some(("tl", value))) => times.left = labelled(value),
            (_, Some(("mt", value))) => times.spent = labelled(value),
            _ if times.spent.is_some() => {}
            // Banksia GUI and OpenBench give milliseconds, and then the nodes.
            _ if follows_depth && (is_whole(next) || next == "ms") => times.spent = labelled(word),
            _ if follows_depth || follows_figure && word.ends_with('s') => {
                times.spent = seconds(word)
            }
            _ => {}
        }
    }
    times
}

/// A comma between digits is a decimal mark, and any other ends a word.
fn words(comment: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for chunk in comment.split(|c: char| c.is_whitespace() || "[]();".contains(c)) {
        let (mut start, is_digit) = (0, |c: char| c.is_ascii_digit());
        for (at, _) in chunk.match_indices(',') {
            if !(chunk[..at].ends_with(is_digit) && chunk[at + 1..].starts_with(is_digit)) {
                words.push(&chunk[start..at]);
                start = at + 1;
            }
        }
        words.push(&chunk[start..]);
    }
    words.retain(|word| !word.is_empty());
    words
}

fn is_whole(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn whole(text: &str) -> Option<f64> {
    text.parse::<u32>().ok().map(f64::from)
}

/// A bare whole number here is milliseconds.
fn labelled(text: &str) -> Option<f64> {
    whole(text).map(|milliseconds| milliseconds / 1000.0).or_else(|| seconds(text))
}

/// Reads `0.29s`, `350ms`, `12`, `1:05`, `1:05m`, `0:01:05.3` or `0:01:05:300`.
fn seconds(text: &str) -> Option<f64> {
    let number = |part: &str| {
        let number = part.replace(',', ".").parse::<f64>().ok()?;
        (part.starts_with(|c: char| c.is_ascii_digit()) && number < 1e9).then_some(number)
    };
    if let Some(milliseconds) = text.strip_suffix("ms") {
        return Some(number(milliseconds)? / 1000.0);
    }
    let units: &[char] = if text.contains(':') { &['h', 'm', 's'] } else { &['s'] };
    let mut parts = text.split(':').map(|part| number(part.trim_end_matches(units)));
    let whole = parts.by_ref().take(3).try_fold(0.0, |sum, part| Some(60.0 * sum + part?))?;
    Some(whole + parts.next().unwrap_or(Some(0.0))? / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_programs_comments_are_understood() {
        for (comment, spent, left) in [
            ("+0.13/12 0.29s", Some(0.29), None),
            ("+0,13/12 0,29s", Some(0.29), None),
            ("-M3/245 0.001s, Black mates", Some(0.001), None),
            ("0.25s", Some(0.25), None),
            ("+0.13/12\u{a0}0.5s", Some(0.5), None),
            ("+0.31/9 0.125s, tl=1.500s, latency=0.002s, n=100", Some(0.125), Some(1.5)),
            ("+0.13/12 1:05", Some(65.0), None),
            ("+0.13/12 1:05m (Nf3)", Some(65.0), None),
            ("(c2c4 e7e5) +0.00/6 8", Some(8.0), None),
            ("+0.3/20 4.5; End of opening", Some(4.5), None),
            ("+0.3/20 4000 6000000 90/890/20", Some(4.0), None),
            ("+0.35 12/20 150 123456", Some(0.15), None),
            ("35/12 150ms", Some(0.15), None),
            ("[%eval 0.2] [%clk 1:00:02] [%emt 0:00:07.5]", Some(7.5), Some(3602.0)),
            ("[%eval 25,18] [%emt 0:00:01:500]", Some(1.5), None),
            ("[%clk 0:15:06.5][%timestamp 36]", Some(3.6), Some(906.5)),
            ("[%timestamp 1700000000]", None, None),
            ("d=30, mt=2500, tl=90000, s=12", Some(2.5), Some(90.0)),
            ("d=1,mt=00:00:04,tl=02:00:30,s=0 kN/s", Some(4.0), Some(7230.0)),
            ("book", None, None),
            ("+0.1312s", None, None),
            ("[%clk -0:00:01] [%emt ?]", None, None),
            ("White wins in 12 moves, as in the 1990s", None, None),
        ] {
            assert_eq!(read(comment), Times { spent, left }, "{comment}");
        }
    }
}
