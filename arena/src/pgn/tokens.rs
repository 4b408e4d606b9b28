//! PGN's tags and words, as programs and people write them.

use plyometer_stats::GameResult;

/// The tags of which no game has two.
pub const UNIQUE_TAGS: [&str; 6] = ["event", "round", "white", "black", "result", "fen"];
/// The last is what a dash in another encoding decodes to.
const DASHES: [char; 5] = ['-', '–', '—', '−', char::REPLACEMENT_CHARACTER];

#[derive(Debug, PartialEq, Eq)]
pub enum Word<'a> {
    Move(&'a str),
    /// White's result, or `*`.
    End(Option<GameResult>),
    /// A move number or an annotation.
    Decoration,
}

pub fn classify(word: &str) -> Word<'_> {
    let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if word == "*" || word.starts_with(['0', '1', '½']) && parse_result(word).is_some() {
        return Word::End(parse_result(word));
    }
    // The digit of `0-0` is no move number.
    let text = if unnumbered.starts_with(DASHES) { word } else { unnumbered };
    match text.trim_start_matches(['.', '…']) {
        "--" => Word::Move("--"),
        "e.p." => Word::Decoration,
        text if text.starts_with('$') || !text.contains(char::is_alphanumeric) => Word::Decoration,
        text => Word::Move(text),
    }
}

pub fn parse_result(text: &str) -> Option<GameResult> {
    match text.split_once(DASHES).or(text.split_once(':')).unwrap_or((text, text)) {
        ("1", "0") => Some(GameResult::Win),
        ("0", "1") => Some(GameResult::Loss),
        ("1/2", "1/2") | ("½", "½") | ("0.5", "0.5") => Some(GameResult::Draw),
        _ => None,
    }
}

/// Splits off the first word of `text`, which must not be empty.
pub fn split_word(text: &str) -> (&str, &str) {
    let ends_word =
        |c: char| matches!(c, '{' | '(' | ')' | ';' | '[' | '$' | '*') || c.is_whitespace();
    let end = text.char_indices().skip(1).find(|&(_, c)| ends_word(c));
    text.split_at(end.map_or(text.len(), |(end, _)| end))
}

/// Reads what follows a `[`. Returns the name in lower case and the value, if it is a tag, and the
/// rest of the line.
pub fn split_tag(text: &str) -> (Option<(String, String)>, &str) {
    let text = text.trim_start();
    let name_end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let (name, after) = text.split_at(name_end.unwrap_or(text.len()));
    let (name, after) = (name.to_ascii_lowercase(), after.trim_start());
    let quoted = after.strip_prefix(['"', '“']);
    // Some programs escape nothing, so only a mark before the bracket closes, and that may follow
    // a backslash if no other does.
    let closed = quoted.and_then(|quoted| {
        let mut ends = quoted.match_indices(['"', '”']).filter_map(|(end, mark)| {
            Some((&quoted[..end], quoted[end + mark.len()..].trim_start().strip_prefix(']')?))
        });
        let is_escaped = |value: &str| (value.len() - value.trim_end_matches('\\').len()) % 2 == 1;
        // Looking on past the start of another tag would swallow that.
        let ends_tag = |(value, rest): &(&str, &str)| {
            !is_escaped(value) || rest.trim_start().starts_with('[') && !rest.contains("\\\"")
        };
        ends.clone().find(ends_tag).or_else(|| ends.next())
    });
    let (value, rest) = closed.unwrap_or_else(|| {
        let rest = if quoted.is_some() { None } else { after.split_once(']') };
        let (value, rest) = rest.unwrap_or((after, ""));
        (value.trim_matches(['"', '“', '”', '\'', ']', ' ']), rest)
    });
    let is_tag = !name.is_empty() && quoted.is_some() || UNIQUE_TAGS.contains(&&*name);
    let value = || match value.contains('\\') {
        true => {
            let parts = value.trim().split("\\\\").map(|part| part.replace("\\\"", "\""));
            parts.collect::<Vec<_>>().join("\\")
        }
        false => value.trim().to_owned(),
    };
    (is_tag.then(|| (name, value())), rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_told_apart() {
        for (word, text) in [("12.Nf3", "Nf3"), ("3…e5", "e5"), ("0–0", "0–0"), ("9.0-0", "0-0")]
        {
            assert_eq!(classify(word), Word::Move(text));
        }
        for word in ["12.", "12...", "$14", "+-", "!?", "e.p."] {
            assert_eq!(classify(word), Word::Decoration, "{word}");
        }
        assert_eq!(classify("0–1"), Word::End(Some(GameResult::Loss)));
        assert_eq!(classify("*"), Word::End(None));
    }

    #[test]
    fn a_tag_that_lacks_a_mark_is_not_lost() {
        for text in
            ["White \"a b\"]", " white “a b” ]", "White \"a b]", "White a b]", "White 'a b'"]
        {
            assert_eq!(split_tag(text), (Some(("white".to_owned(), "a b".to_owned())), ""));
        }
        assert_eq!(split_tag("%clk 0:01] e5"), (None, " e5"));
        assert_eq!(split_tag("see below] e5"), (None, " e5"));
    }
}
