//! What the search for a fault comes up with.

use std::mem::discriminant;
use std::time::Duration;

use super::Query;

/// A fault, pinned down.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The first place where it shows, by moves from one of the given positions.
    pub case: Case,
    /// The move that is made wrongly, if the same position is handled rightly as a fresh FEN.
    pub culprit: Option<Culprit>,
    /// The same fault with as few pieces as could be, if any could be removed.
    pub smallest: Option<Case>,
    /// Whether shakmaty confirmed our moves and counts. It cannot where it refuses the position
    /// as unreachable, or where there are billions of leaves.
    pub confirmed: bool,
}

/// A query that goes wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// What was asked.
    pub query: Query,
    /// What came of it.
    pub symptom: Symptom,
}

/// What is wrong with an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// The list of moves is wrong.
    MoveList {
        /// Legal moves that it lacks.
        missing: Vec<Mistake>,
        /// Moves that are illegal or repeated.
        extra: Vec<Mistake>,
    },
    /// The list is right, but these counts are not.
    Counts(Vec<Miscount>),
    /// Only the total is wrong.
    Total {
        /// What the subject says.
        theirs: i128,
        /// What it should say.
        ours: u128,
    },
    /// The subject died, in this way.
    Crash(String),
    /// The subject was still at work after this long.
    Hang(Duration),
}

/// A move that is missing or extra.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The move in UCI notation.
    pub name: String,
    /// The rule involved, as a phrase that describes the move.
    pub rule: &'static str,
}

/// A wrong count below a move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miscount {
    /// The move in UCI notation.
    pub name: String,
    /// What the subject says.
    pub theirs: i128,
    /// What it should say.
    pub ours: u128,
}

/// A move that leaves the subject's board in a wrong state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Culprit {
    /// The move in UCI notation.
    pub name: String,
    /// What making it involves.
    pub rule: &'static str,
}

impl Symptom {
    /// Whether the two look like the same fault.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::MoveList { missing, extra }, Self::MoveList { missing: lacks, extra: adds }) => {
                missing.iter().any(|mistake| lacks.contains(mistake))
                    || extra.iter().any(|mistake| adds.contains(mistake))
            }
            _ => discriminant(self) == discriminant(other),
        }
    }
}
