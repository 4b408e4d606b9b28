//! Pipes are polled by the thread that wants the answer, which saves a thread switch a line.
#![allow(unsafe_code)]

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::process::{Child, ChildStdin, ChildStdout, Command};
use std::time::Duration;

use super::guard::{self, Group};

/// The pipes to a child, and the means to kill it with all its descendants.
pub struct Link {
    input: ChildStdin,
    output: ChildStdout,
    group: Option<Group>,
}

impl Link {
    pub fn spawn(command: Command) -> io::Result<(Child, Self)> {
        let (mut child, group) = guard::spawn(command)?;
        let input = child.stdin.take().expect("stdin is piped");
        let output = child.stdout.take().expect("stdout is piped");
        // SAFETY: `input` owns the descriptor, and the call takes no pointers.
        if unsafe { libc::fcntl(input.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok((child, Self { input, output, group: Some(group) }))
    }

    /// Fails with `WouldBlock` if nothing comes within `wait`.
    pub fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        poll(&self.output, libc::POLLIN, wait)?;
        self.output.read(buffer)
    }

    /// Fails with `WouldBlock` if the pipe stays full for `wait`.
    pub fn write(&mut self, bytes: &[u8], wait: Duration) -> io::Result<usize> {
        match self.input.write(bytes) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                poll(&self.input, libc::POLLOUT, wait)?;
                self.input.write(bytes)
            }
            outcome => outcome,
        }
    }

    pub fn kill_all(&mut self) {
        self.group = None;
    }
}

fn poll(pipe: &impl AsRawFd, events: libc::c_short, wait: Duration) -> io::Result<()> {
    let mut request = libc::pollfd { fd: pipe.as_raw_fd(), events, revents: 0 };
    let milliseconds = wait.as_micros().div_ceil(1000).try_into().unwrap_or(libc::c_int::MAX);
    // SAFETY: the pointer is to one live `pollfd`, as the count says.
    match unsafe { libc::poll(&raw mut request, 1, milliseconds) } {
        0 => Err(ErrorKind::WouldBlock.into()),
        1.. => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
