//! The games that cannot be counted.

use std::fmt;
use std::path::PathBuf;

/// Why a game was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// It has no result.
    Unfinished,
    /// Its `Result` tag and the mark after its moves disagree.
    TwoResults,
    /// Its `White` or `Black` tag is missing, or is `?`.
    Nameless,
    /// Both sides have one name, so that there is no telling who won.
    SameName,
    /// Its text breaks off, as when the program that wrote it was killed.
    CutOff,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unfinished => "no result",
            Self::TwoResults => "a Result tag that contradicts the result after the moves",
            Self::CutOff => "a text that is cut off",
            Self::Nameless => "no name for White or Black",
            Self::SameName => "the same name for White and Black",
        })
    }
}

/// The games left out for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// The reason.
    pub flaw: Flaw,
    /// How many there were.
    pub games: u64,
    /// The file of the first.
    pub path: PathBuf,
    /// The line on which the first starts.
    pub line: u64,
}
