//! Runs the binary under caps on memory, processor time and file size.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::support::{Folder, PLYOMETER, Run};

const MEMORY_KILOBYTES: u64 = 256 << 10;
/// Processor time, unlike wall time, does not depend on the machine's load.
const PROCESSOR_SECONDS: u64 = 20;
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);
pub const BLOCK_BYTES: u64 = 512;

/// What befalls a command, besides the caps on memory and time.
#[derive(Clone, Copy, Default)]
pub struct Trial<'a> {
    /// The file in the folder that is its input.
    pub input: Option<&'a str>,
    /// The blocks after which a write fails, as on a full disk.
    pub file_blocks: Option<u64>,
    /// When to press Ctrl-C, if it is still running.
    pub interrupt_after: Option<Duration>,
}

impl Trial<'_> {
    pub fn run(self, folder: &Folder, arguments: &str) -> Run {
        self.run_words(folder, shell_words::split(arguments).unwrap())
    }

    pub fn run_words(self, folder: &Folder, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Run {
        let disk = self.file_blocks.map_or("unlimited".to_owned(), |blocks| blocks.to_string());
        let script = format!(
            "ulimit -c 0 && ulimit -d {MEMORY_KILOBYTES} && ulimit -t {PROCESSOR_SECONDS} && \
             ulimit -f {disk} && trap '' XFSZ && exec \"$@\""
        );
        let open = |name| File::open(folder.path(name)).unwrap().into();
        let mut command = Command::new("/bin/sh");
        // Tests that a script starts in the background would pass on an ignored Ctrl-C.
        command.args(["-c", &script, "sh", "/usr/bin/env", "--default-signal=INT"]);
        command.arg(PLYOMETER).args(words);
        // No mutated word may name a program of the system.
        command.current_dir(folder.root()).env("PATH", folder.root());
        command.stdin(self.input.map_or_else(Stdio::null, open));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

        let (id, (running, ended)) = (child.id(), mpsc::channel::<()>());
        let watch = thread::spawn(move || {
            let outlasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if self.interrupt_after.is_some_and(outlasts) {
                signal("INT", id);
            }
            if outlasts(PATIENCE) {
                signal("KILL", id);
            }
        });
        let output = child.wait_with_output().unwrap();
        drop(running);
        watch.join().unwrap();
        // As a shell would report it, so that Ctrl-C is 130 whether or not it is caught.
        let status = output.status.code().or(output.status.signal().map(|signal| 128 + signal));
        Run { status, ..output.into() }
    }
}

fn signal(name: &str, id: u32) {
    Command::new("/bin/sh").args(["-c", &format!("kill -{name} {id}")]).output().unwrap();
}
