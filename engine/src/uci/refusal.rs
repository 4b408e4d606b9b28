//! Why a command is not obeyed.

use plyometer_files::MAX_LINE_BYTES;
use plyometer_movegen::{FenError, MoveError};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("unknown command `{0}`; try `help`")]
    UnknownCommand(String),
    #[error("the line is longer than {MAX_LINE_BYTES} bytes")]
    LongLine,
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("expected {0} at `{1}`")]
    ExpectedAt(&'static str, String),
    #[error("go {0}: {1}")]
    PerftDepth(&'static str, plyometer_perft::DepthError),
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error("{0} (ply {1} of the list)")]
    Move(MoveError, usize),
    #[error("a null move cannot be made in check (ply {0} of the list)")]
    NullMoveInCheck(usize),
    #[error("there is no option `{0}`")]
    UnknownOption(String),
    #[error("{name} takes {expected}, not `{value}`")]
    OptionValue { name: &'static str, expected: String, value: String },
}
