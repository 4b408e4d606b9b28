//! Reads lines, and stamps each with the time of its arrival.

use std::io::{BufRead, Read};
use std::time::Instant;

use crossbeam_channel::Sender;
use plyometer_files::MAX_LINE_BYTES;

use super::command::Command;

/// How far the reader may run ahead of the controller.
pub const BACKLOG: usize = 1024;

pub struct Input {
    pub command: Command,
    pub received: Instant,
}

/// Returns when the input ends or nobody listens.
pub fn read(mut input: impl BufRead, controller: &Sender<Input>) {
    let mut line = Vec::new();
    loop {
        line.clear();
        if !matches!(
            input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line),
            Ok(1..)
        ) {
            return;
        }
        let received = Instant::now();
        let text = String::from_utf8_lossy(&line);
        let command = if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            let _ = input.skip_until(b'\n');
            Some(Command::overlong(&text))
        } else {
            Command::parse(&text)
        };
        if command.is_some_and(|command| controller.send(Input { command, received }).is_err()) {
            return;
        }
    }
}
