//! EPD lines as people write them.

use plyometer_files::epd::{self, Operation, SyntaxError};

use crate::{FenError, Position, Variant};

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
    /// The line does not begin with the fields of a position.
    #[error("no position: {0}")]
    Syntax(SyntaxError),
    /// A quoted text does not end.
    #[error("a quotation mark is never closed")]
    OpenQuote,
}

impl Epd {
    /// Reads a FEN of two to six fields, then operations between semicolons.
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
        let (fen, rest) = epd::split(line).map_err(EpdError::Syntax)?;
        let position =
            if fen == "startpos" { Position::start() } else { Position::from_fen(&fen, variant)? };
        let operations = epd::operations(rest).map_err(|_| EpdError::OpenQuote)?;
        Ok(Self { position, operations })
    }
}
