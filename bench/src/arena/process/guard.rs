//! Sees to it that no child outlives us on Unix, even after `kill -9`.
//!
//! Each child leads a process group, so that an engine behind a wrapper script dies with it. One
//! small forked process, the guard, is told of each group over a pipe. When the pipe closes, we
//! have died, and it kills the groups that remain. On Linux the kernel also kills our direct
//! children, which covers the case that the guard is killed along with us.
#![allow(unsafe_code)]

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::LazyLock;

use libc::pid_t;

const MAX_GROUPS: usize = 1 << 14;
/// The guard is forked before the first child, when open descriptors still have low numbers.
const DESCRIPTORS_TO_CLOSE: libc::c_int = 1024;

/// Takes the id of a group that starts, and the negated id of one that has ended.
static GUARD: LazyLock<io::Result<PipeWriter>> = LazyLock::new(start_guard);

/// A process group, which is killed when this is dropped.
pub struct Group {
    id: pid_t,
    guard: &'static PipeWriter,
}

pub fn spawn(mut command: Command) -> io::Result<(Child, Group)> {
    let guard = GUARD.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
    command.process_group(0);
    let child = spawn_tied(command)?;
    let mut group = Group { id: child.id().cast_signed(), guard };
    group.tell_guard(group.id);
    Ok((child, group))
}

impl Group {
    fn tell_guard(&mut self, message: pid_t) {
        // If somebody killed the guard, the match can still go on.
        let _ = self.guard.write_all(&message.to_ne_bytes());
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.id);
        self.tell_guard(-self.id);
    }
}

fn kill_group(id: pid_t) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::killpg(id, libc::SIGKILL) };
}

fn start_guard() -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    let groups = Vec::with_capacity(MAX_GROUPS);
    // SAFETY: the forked process never returns, and neither allocates nor takes a lock.
    match unsafe { libc::fork() } {
        0 => {
            drop(writer);
            stand_guard(reader, groups)
        }
        1.. => Ok(writer),
        _ => Err(io::Error::last_os_error()),
    }
}

fn stand_guard(mut messages: PipeReader, mut groups: Vec<pid_t>) -> ! {
    // SAFETY: all are plain system calls, the name is a static C string, and no owner of a closed
    // descriptor runs again in this process.
    unsafe {
        libc::setpgid(0, 0);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            libc::signal(signal, libc::SIG_IGN);
        }
        for descriptor in (0..DESCRIPTORS_TO_CLOSE).filter(|&open| open != messages.as_raw_fd()) {
            libc::close(descriptor);
        }
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"engine-guard".as_ptr());
    }
    let mut message = [0; size_of::<pid_t>()];
    while messages.read_exact(&mut message).is_ok() {
        match pid_t::from_ne_bytes(message) {
            started @ 1.. if groups.len() < groups.capacity() => groups.push(started),
            ended => groups.retain(|&id| id != -ended),
        }
    }
    groups.iter().copied().for_each(kill_group);
    // SAFETY: ends the process without running the parent's exit handlers.
    unsafe { libc::_exit(0) }
}

#[cfg(not(target_os = "linux"))]
fn spawn_tied(mut command: Command) -> io::Result<Child> {
    command.spawn()
}

/// The kernel ties a child to the thread that forked it, so one that never ends does the forking.
#[cfg(target_os = "linux")]
fn spawn_tied(mut command: Command) -> io::Result<Child> {
    use crossbeam_channel::{Sender, bounded, unbounded};
    type Request = (Command, Sender<io::Result<Child>>);

    static FORKER: LazyLock<Sender<Request>> = LazyLock::new(|| {
        let (sender, requests) = unbounded::<Request>();
        let serve = move || {
            for (mut command, reply) in requests {
                let _ = reply.send(command.spawn());
            }
        };
        // Without the thread, each request fails below.
        let _ = std::thread::Builder::new().spawn(serve);
        sender
    });

    // SAFETY: the hook makes one system call, which takes no pointers.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
    let (reply, child) = bounded(1);
    let _ = FORKER.send((command, reply));
    child.recv().unwrap_or_else(|_| Err(io::Error::other("cannot start a thread")))
}
