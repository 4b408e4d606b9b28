//! The Universal Chess Interface.
//!
//! A reader thread turns text into commands. The controller owns the state and never waits for a
//! search: it queues jobs for one runner thread, which does them in order. Both send replies,
//! which only `reply` turns into text.

mod command;
mod controller;
mod go;
mod input;
mod options;
mod refusal;
mod reply;
mod runner;

use std::io::{self, BufRead, Write};
use std::thread;

use self::controller::Controller;
use self::reply::Output;
use crate::STACK_BYTES;

/// Speaks UCI until `quit`, the end of `input` or the closing of `output`.
///
/// # Errors
/// If the system has no thread or no memory for the smallest engine.
pub fn run(input: impl BufRead + Send + 'static, output: impl Write + Send) -> io::Result<()> {
    let (to_controller, inputs) = crossbeam_channel::bounded(input::BACKLOG);
    let (to_runner, jobs) = crossbeam_channel::unbounded();
    let (report_closed, output_closed) = crossbeam_channel::bounded(1);
    let (working, runner_done) = crossbeam_channel::bounded(0);
    let output = Output::new(output, report_closed);
    let runner = runner::Runner::new(&output).map_err(io::Error::other)?;
    // Never joined, because a read cannot be interrupted.
    thread::Builder::new().spawn(move || input::read(input, &to_controller))?;
    thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
            runner.work(jobs);
            drop(working);
        })?;
        Controller::new(&output, to_runner).obey(&inputs, &output_closed, &runner_done);
        Ok(())
    })
}
