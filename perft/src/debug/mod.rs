//! Checks someone's move generator, and finds the position and the rule that it gets wrong.
//!
//! Anything that can split a perft by first move is a [`Subject`]. A [`Suite`] holds it to
//! published counts, and [`find_fault`] compares it with our own, move by move. [`Calibrated`]
//! makes a subject of a [`Program`] that answers in text.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use plyometer_movegen::Variant;
//! use plyometer_perft::debug::{Answer, Failure, Query, Subject, Symptom, find_fault};
//! use plyometer_perft::debug::tricky_positions;
//! use plyometer_perft::exact::Settings;
//! use plyometer_perft::Depth;
//!
//! /// Right at depth 1, but for promoting only to a queen.
//! struct QueensOnly;
//!
//! impl Subject for QueensOnly {
//!     fn divide(&mut self, query: &Query, _leaves: u128) -> Result<Answer, Failure> {
//!         let moves = query.end().position().legal_moves().into_iter();
//!         let names = moves.map(|mv| mv.uci(Variant::Standard).to_string());
//!         let kept = names.filter(|name| !name.ends_with(['n', 'b', 'r']));
//!         Ok(Answer { moves: kept.map(|name| (name, 1)).collect(), total: None })
//!     }
//! }
//!
//! let (positions, stop) = (tricky_positions(Variant::Standard), AtomicBool::new(false));
//! let depth = Depth::new(1)?;
//! let found = find_fault(&mut QueensOnly, &positions, depth, &Settings::default(), &stop, |_| {})?;
//! assert!(matches!(found.unwrap().case.symptom, Symptom::MoveList { .. }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod divide;
mod finding;
mod locate;
mod positions;
mod query;
mod referee;
mod rules;
mod suite;
mod suite_file;
mod suite_line;

use std::time::Duration;

pub use answer::Answer;
pub use divide::{Calibrated, Need, Program};
pub use finding::{Case, Culprit, Finding, Miscount, Mistake, Symptom};
pub use locate::find_fault;
pub use plyometer_files::UnusableLine;
pub use positions::{random_positions, tricky_positions};
pub use query::{Query, Setup};
pub use suite::{Miss, Suite, SuiteEntry};

use crate::exact;

/// A move generator under test.
pub trait Subject {
    /// Answers `query`, whose right total is `leaves`; that says how long to wait. After a crash
    /// or a hang, the subject must be ready for the next query.
    fn divide(&mut self, query: &Query, leaves: u128) -> Result<Answer, Failure>;
}

/// Why a [`Subject`] gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It died, in this way.
    Crash(String),
    /// It was still at work after this long.
    Hang(Duration),
    /// It cannot be tested at all, for this reason.
    Unusable(String),
    /// The user ended the test.
    Stopped,
}

/// Why a test came to no verdict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Our own count failed, or the test was stopped.
    #[error(transparent)]
    Count(#[from] exact::Error),
    /// The subject cannot be tested, for this reason.
    #[error("{0}")]
    Unusable(String),
    /// The referee disagrees with us about the position with this FEN.
    #[error(
        "shakmaty disagrees with Plyometer about `{0}`, so there is no verdict; please report it"
    )]
    Disputed(String),
}

impl Error {
    /// Whether the user ended the test.
    pub fn is_stop(&self) -> bool {
        matches!(self, Self::Count(exact::Error::Stopped))
    }
}

/// The subject's answer, or the crash or hang that took its place.
fn ask(
    subject: &mut dyn Subject,
    query: &Query,
    leaves: u128,
) -> Result<Result<Answer, Symptom>, Error> {
    match subject.divide(query, leaves) {
        Ok(answer) => Ok(Ok(answer)),
        Err(Failure::Crash(how)) => Ok(Err(Symptom::Crash(how))),
        Err(Failure::Hang(waited)) => Ok(Err(Symptom::Hang(waited))),
        Err(Failure::Unusable(reason)) => Err(Error::Unusable(reason)),
        Err(Failure::Stopped) => Err(exact::Error::Stopped.into()),
    }
}
