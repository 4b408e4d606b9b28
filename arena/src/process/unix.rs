//! Pipes are polled by the thread that wants the answer, which saves a thread switch a line.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, ChildStdin, ChildStdout, Command};
use std::time::Duration;

use rustix::event::{self, PollFd, PollFlags};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::affinity;
use super::guard::{self, Group};

/// Enough for the pipes of a thousand boards and for all tablebases. macOS allows no more.
const OPEN_FILES: u64 = 10_240;

/// The pipes to a child, and the means to kill it with all its descendants.
pub struct Link {
    input: Option<ChildStdin>,
    output: ChildStdout,
    group: Option<Group>,
}

impl Link {
    pub fn spawn(mut command: Command, processors: &[usize]) -> io::Result<(Child, Self)> {
        allow_many_files();
        affinity::pin(&mut command, processors);
        let (mut child, group) = guard::spawn(command)?;
        let input = child.stdin.take().expect("stdin is piped");
        let output = child.stdout.take().expect("stdout is piped");
        rustix::io::ioctl_fionbio(&input, true)?;
        Ok((child, Self { input: Some(input), output, group: Some(group) }))
    }

    /// Fails with `WouldBlock` if nothing comes within `wait`.
    pub fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        poll(&self.output, PollFlags::IN, wait)?;
        self.output.read(buffer)
    }

    /// Fails with `WouldBlock` if the pipe stays full for `wait`.
    pub fn write(&mut self, bytes: &[u8], wait: Duration) -> io::Result<usize> {
        let input = self.input.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        match input.write(bytes) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                poll(input, PollFlags::OUT, wait)?;
                input.write(bytes)
            }
            outcome => outcome,
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn kill_all(&mut self) {
        self.group = None;
    }
}

/// The usual limits of 256 or 1,024 are too low. If they stay, whatever hits them says so.
fn allow_many_files() {
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < OPEN_FILES) {
        let wanted = limit.maximum.map_or(OPEN_FILES, |maximum| maximum.min(OPEN_FILES));
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}

fn poll(pipe: &impl AsFd, events: PollFlags, wait: Duration) -> io::Result<()> {
    match event::poll(&mut [PollFd::new(pipe, events)], wait.try_into().ok().as_ref())? {
        0 => Err(ErrorKind::WouldBlock.into()),
        _ => Ok(()),
    }
}
