//! The grammar of EPD lines as people write them. Whether they make sense as chess is not judged.
//!
//! ```
//! use plyometer_files::epd;
//!
//! let (fen, rest) = epd::split(r#"4k3/8/8/8/8/8/8/3K4 b hmvc 12; id "a; b""#)?;
//! assert_eq!(fen, "4k3/8/8/8/8/8/8/3K4 b - - 12 1");
//! assert_eq!(epd::operations(rest)?[1].operands, ["a; b"]);
//! # Ok::<(), epd::SyntaxError>(())
//! ```

/// Opcodes that begin a new operation where a semicolon was forgotten.
const OPCODES: [&str; 12] =
    ["bm", "am", "dm", "id", "ce", "acd", "acn", "acs", "pv", "pm", "hmvc", "fmvn"];

/// An instruction on an EPD line, such as `bm Nf3 e4` or `D3 8902`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The first word.
    pub opcode: String,
    /// The other words. A quoted text is one operand, without its quotes.
    pub operands: Vec<String>,
}

/// Why a line is not EPD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SyntaxError {
    /// The first field is not ranks between slashes.
    #[error("no board")]
    NoBoard,
    /// The second field is not `w` or `b`.
    #[error("no side to move")]
    NoSideToMove,
    /// The third or fourth field is there, but mistyped.
    #[error("bad castling or en passant field")]
    BadRights,
    /// A quoted text does not end, and may hide further operations.
    #[error("a quotation mark is never closed")]
    OpenQuote,
}

/// The position that `line` begins with, as a FEN of six fields or the word `startpos`, and the
/// text that follows it. The fields after the side to move may be missing.
pub fn split(line: &str) -> Result<(String, &str), SyntaxError> {
    let mut rest = line.trim_start_matches(|c: char| c == '"' || c.is_whitespace());
    if let Some(after) = rest.strip_prefix("startpos").filter(|after| begins_operation(after)) {
        return Ok(("startpos".to_owned(), after));
    }
    let mut take = |fits: fn(&str) -> bool| {
        let start = rest.trim_start();
        let end = start.find(|c: char| c.is_whitespace() || ";,\"".contains(c));
        let (field, after) = start.split_at(end.unwrap_or(start.len()));
        // Word processors make dashes of hyphens, and a code page's dash reads as U+FFFD.
        let field = if matches!(field, "–" | "—" | "\u{fffd}") { "-" } else { field };
        (!field.is_empty() && fits(field)).then(|| {
            rest = after;
            field
        })
    };
    let board = take(|field| field.contains('/')).ok_or(SyntaxError::NoBoard)?;
    let turn = take(|field| matches!(field, "w" | "b" | "W" | "B"));
    let turn = turn.ok_or(SyntaxError::NoSideToMove)?.to_ascii_lowercase();
    let (castling, en_passant) = (take(is_castling_field), take(is_en_passant_field));
    let counters = [take(is_number), take(is_number)];
    if en_passant.is_none() && counters[0].is_none() && !begins_operation(rest) {
        return Err(SyntaxError::BadRights);
    }
    let castling = castling.map(|rights| rights.replace('-', "")).filter(|text| !text.is_empty());
    let castling = castling.as_deref().unwrap_or("-");
    let en_passant = en_passant.unwrap_or("-").to_ascii_lowercase();
    let halfmoves = counters[0].or_else(|| counter(rest, "hmvc")).unwrap_or("0");
    let fullmoves = counters[1].or_else(|| counter(rest, "fmvn")).unwrap_or("1");
    let fen = format!("{board} {turn} {castling} {en_passant} {halfmoves} {fullmoves}");
    Ok((fen, rest.strip_prefix('"').unwrap_or(rest)))
}

fn is_castling_field(field: &str) -> bool {
    field.len() <= 4 && field.chars().all(|c| "-KQkqABCDEFGHabcdefgh".contains(c))
}

/// `D1` is a perft suite's opcode.
fn is_en_passant_field(field: &str) -> bool {
    matches!(field.as_bytes(), b"-" | [b'a'..=b'h', b'1'..=b'8'] | [b'A'..=b'H', b'3' | b'6'])
}

fn is_number(field: &str) -> bool {
    field.bytes().all(|byte| byte.is_ascii_digit())
}

/// Tells omitted fields from mistyped ones, which must not pass as "no castling".
fn begins_operation(rest: &str) -> bool {
    let rest = rest.trim_start();
    rest.is_empty()
        || rest.starts_with([';', ',', '"'])
        || rest.split_once(' ').is_some_and(|(word, _)| OPCODES.contains(&word))
}

fn counter<'a>(operations: &'a str, opcode: &str) -> Option<&'a str> {
    operations.split(';').find_map(|operation| operation.trim().strip_prefix(opcode)).map(str::trim)
}

/// The operations in the text that follows a position. A missing semicolon or last quotation mark
/// is supplied where that is no guess. Within quotes, `\"` and `\\` stand for `"` and `\`.
pub fn operations(text: &str) -> Result<Vec<Operation>, SyntaxError> {
    // If escapes leave a quote open, the backslash was the end of a Windows path.
    let escaped = tokens(text, true);
    let is_open = matches!(escaped.last(), Some(Token::Unclosed(_)));
    let tokens = if is_open { tokens(text, false) } else { escaped };
    let mut operations: Vec<Operation> = Vec::new();
    let (mut tokens, mut is_open, mut follows_quote) =
        (tokens.into_iter().peekable(), false, false);
    while let Some(token) = tokens.next() {
        let (word, is_quoted) = match token {
            Token::Word(word) => (word.to_owned(), false),
            Token::Quoted(text) => (text, true),
            Token::Unclosed(text) if text.contains(';') => return Err(SyntaxError::OpenQuote),
            Token::Unclosed(text) => (text.to_owned(), true),
            Token::Semicolon => {
                is_open = false;
                continue;
            }
        };
        let begins_anew = |opcode: &str| {
            let takes_text = opcode == "id" || is_comment(opcode);
            let takes_moves = ["bm", "am", "dm"].contains(&opcode);
            let is_junk = !takes_text && !opcode.contains(char::is_alphabetic);
            // `c1` to `c8` are also pawn moves.
            ["id", "c0", "c9"].contains(&&*word) && (takes_moves || opcode == "id")
                || OPCODES.contains(&&*word) && (takes_moves || follows_quote || is_junk)
        };
        let opens_comment = is_comment(&word)
            && matches!(tokens.peek(), Some(Token::Quoted(_) | Token::Unclosed(_)));
        match operations.last_mut() {
            Some(last)
                if is_open && (is_quoted || !(opens_comment || begins_anew(&last.opcode))) =>
            {
                last.operands.push(word);
            }
            _ => operations.push(Operation { opcode: word, operands: Vec::new() }),
        }
        (is_open, follows_quote) = (true, is_quoted);
    }
    Ok(operations)
}

fn is_comment(opcode: &str) -> bool {
    matches!(opcode.as_bytes(), [b'c', b'0'..=b'9'])
}

enum Token<'a> {
    Word(&'a str),
    Quoted(String),
    /// The rest of the line, without its last semicolon.
    Unclosed(&'a str),
    Semicolon,
}

fn tokens(text: &str, has_escapes: bool) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (token, after) = if let Some(after) = rest.strip_prefix(';') {
            (Token::Semicolon, after)
        } else if let Some(inside) = rest.strip_prefix(['"', '“']) {
            quoted(inside, has_escapes)
        } else {
            let end = rest.find(|c: char| c.is_whitespace() || c == ';' || c == '"');
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
            (Token::Word(word), after)
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

/// The text up to the closing quote, and what follows that.
fn quoted(inside: &str, has_escapes: bool) -> (Token<'_>, &str) {
    let (mut text, mut chars) = (String::new(), inside.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' if has_escapes && chars.as_str().starts_with(['"', '\\']) => {
                text.extend(chars.next());
            }
            '"' | '”' => return (Token::Quoted(text), chars.as_str()),
            _ => text.push(c),
        }
    }
    (Token::Unclosed(inside.trim_end_matches(|c: char| c == ';' || c.is_whitespace())), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOARD: &str = "4k3/8/8/8/8/8/8/3K4";

    fn fields(text: &str) -> Result<(String, String), SyntaxError> {
        let line = format!("{BOARD} {text}");
        split(&line).map(|(fen, rest)| (fen[BOARD.len() + 1..].to_owned(), rest.to_owned()))
    }

    fn read(text: &str) -> Result<String, SyntaxError> {
        let show = |it: Operation| format!("{}({})", it.opcode, it.operands.join("|"));
        Ok(operations(text)?.into_iter().map(show).collect())
    }

    #[test]
    fn missing_fields_are_supplied_and_mistyped_ones_refused() {
        for (text, fen, rest) in [
            ("b – \u{fffd} 12 13;", "b - - 12 13", ";"),
            ("B K--q E3 hmvc 12; fmvn 13;", "b Kq e3 12 13", " hmvc 12; fmvn 13;"),
            ("w", "w - - 0 1", ""),
            ("w KQ bm e4", "w KQ - 0 1", " bm e4"),
            ("w - - D3 8902", "w - - 0 1", " D3 8902"),
        ] {
            assert_eq!(fields(text), Ok((fen.to_owned(), rest.to_owned())));
        }
        assert_eq!(fields("bm e4"), Err(SyntaxError::NoSideToMove));
        assert_eq!(fields("w qX - 0 1"), Err(SyntaxError::BadRights));
        assert_eq!(split("Test suite 1"), Err(SyntaxError::NoBoard));
    }

    #[test]
    fn quoted_text_stays_text() {
        for (text, expected) in [
            (r#"c0 "a; bm e4"; id "x""#, "c0(a; bm e4)id(x)"),
            (r#"id "the \"Immortal\"; a\\b\c"; bm e4;"#, r#"id(the "Immortal"; a\b\c)bm(e4)"#),
            (r#"c0 "C:\suites\"; id "x"; bm e4"#, r"c0(C:\suites\)id(x)bm(e4)"),
            (r#"bm e4; c0 "C:\suites\";"#, r"bm(e4)c0(C:\suites\)"),
            (r#"c0 "C:\"; id "x""#, r"c0(C:\)id(x)"),
            ("bm e4 c3 c1 “why” am d4", "bm(e4|c3)c1(why)am(d4)"),
            (r#"bm e4; id "last;"#, "bm(e4)id(last)"),
        ] {
            assert_eq!(read(text).unwrap(), expected);
        }
        assert_eq!(read(r#"id "first; bm e4;"#), Err(SyntaxError::OpenQuote));
    }
}
