//! What every subcommand shares: printing, progress, Ctrl-C and common flags.

pub mod engines;
pub mod flags;
mod interrupt;
mod notices;
mod output;
mod paths;
pub mod positions;
mod progress;

pub use interrupt::stop_on_interrupt;
pub use notices::{Stage, warn_of_skipped_lines, warn_of_unusable};
pub(crate) use output::{note, say};
pub use output::{print_json, stdout_failure, write_stderr, write_stdout};
pub use paths::{FileKind, prepare_outputs};
pub use progress::Progress;

/// How a command that ran to its end came out. An error means bad usage or input instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit status 0.
    Success,
    /// Exit status 1: the check that was asked for failed.
    CheckFailed,
    /// Exit status 130: a signal came before the work was done. After a closed pipe it is 141.
    Interrupted,
}
