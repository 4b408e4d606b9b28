//! Printing that never panics, unlike `println!` on a closed pipe.

use std::fmt::Arguments;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use serde::Serialize;

use super::interrupt::request_stop;

/// Why stdout takes no more.
static STDOUT_FAILURE: OnceLock<ErrorKind> = OnceLock::new();

/// Prints a line of results to stdout.
macro_rules! say {
    () => { $crate::console::say!("") };
    ($($argument:tt)*) => { $crate::console::write_stdout(format_args!($($argument)*)) };
}

/// Prints a warning or a line of progress to stderr.
macro_rules! note {
    ($($argument:tt)*) => { $crate::console::write_stderr(format_args!($($argument)*)) };
}

pub(crate) use {note, say};

/// After a failure the command is asked to stop, so that it still stores its work and its files.
pub fn write_stdout(line: Arguments) {
    if stdout_failure().is_none()
        && let Err(error) = writeln!(io::stdout(), "{line}")
    {
        if STDOUT_FAILURE.set(error.kind()).is_ok() && error.kind() != ErrorKind::BrokenPipe {
            note!("error: cannot write the results: {error}");
        }
        request_stop();
    }
}

pub fn stdout_failure() -> Option<ErrorKind> {
    STDOUT_FAILURE.get().copied()
}

pub fn write_stderr(line: Arguments) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints one line of JSON, in which NaN and infinities become `null`.
pub fn print_json(value: &impl Serialize) {
    say!("{}", serde_json::to_string(value).expect("results are plain data"));
}
