//! Printing that never panics, unlike `println!` on a closed pipe.

use std::fmt::Arguments;
use std::io::{self, ErrorKind, Write};
use std::process;

use serde::Serialize;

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

pub fn write_stdout(line: Arguments) {
    match writeln!(io::stdout(), "{line}") {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => process::exit(0),
        Err(error) => {
            note!("error: cannot write the results: {error}");
            process::exit(2);
        }
    }
}

pub fn write_stderr(line: Arguments) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints one line of JSON, in which NaN and infinities become `null`.
pub fn print_json(value: &impl Serialize) {
    say!("{}", serde_json::to_string(value).expect("results are plain data"));
}
