//! EPD lines as people write them.

use crate::{FenError, Position, Variant};

/// An instruction on an EPD line, such as `bm Nf3 e4` or `D3 8902`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The first word.
    pub opcode: String,
    /// The other words. A quoted text is one operand, without its quotes.
    pub operands: Vec<String>,
}

/// A position with operations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Epd {
    /// The position, with the move counters if the line has them.
    pub position: Position,
    /// What follows it.
    pub operations: Vec<Operation>,
}

/// Why an EPD line was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EpdError {
    /// The position is at fault.
    #[error(transparent)]
    Fen(#[from] FenError),
    /// A quoted text does not end.
    #[error("a quotation mark is never closed")]
    OpenQuote,
}

impl Epd {
    /// Reads a FEN of four to six fields, then operations between semicolons.
    ///
    /// ```
    /// use plyometer_movegen::{Epd, Variant};
    ///
    /// let epd = Epd::parse("4k3/8/8/8/8/8/8/3K4 b - - 12 13 ;D1 5; c0 \"a; b\"", Variant::Standard)?;
    /// assert_eq!(epd.position.halfmove_clock(), 12);
    /// assert_eq!(epd.operations[0].opcode, "D1");
    /// assert_eq!(epd.operations[1].operands, ["a; b"]);
    /// # Ok::<(), plyometer_movegen::EpdError>(())
    /// ```
    pub fn parse(line: &str, variant: Variant) -> Result<Self, EpdError> {
        let mut groups = split_words(line)?;
        let first = &mut groups[0];
        let is_counter = |word: &&String| word.bytes().all(|byte| byte.is_ascii_digit());
        let fields =
            first.len().min(4) + first.iter().skip(4).take(2).take_while(is_counter).count();
        let fen = first.drain(..fields).collect::<Vec<_>>().join(" ");
        let operations = groups.into_iter().filter_map(|words| {
            let mut words = words.into_iter();
            Some(Operation { opcode: words.next()?, operands: words.collect() })
        });
        Ok(Self { position: Position::from_fen(&fen, variant)?, operations: operations.collect() })
    }
}

/// The words before, between and after the line's semicolons.
fn split_words(line: &str) -> Result<Vec<Vec<String>>, EpdError> {
    let (mut groups, mut words) = (Vec::new(), Vec::new());
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(';') {
            groups.push(std::mem::take(&mut words));
            rest = after;
        } else {
            let end = rest.find(|c: char| c == ';' || c.is_whitespace()).unwrap_or(rest.len());
            let (word, after) = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').ok_or(EpdError::OpenQuote)?,
                None => rest.split_at(end),
            };
            words.push(word.to_owned());
            rest = after;
        }
        rest = rest.trim_start();
    }
    groups.push(words);
    Ok(groups)
}
