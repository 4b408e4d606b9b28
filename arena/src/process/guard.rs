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
use std::sync::{Arc, Weak};

use libc::pid_t;
use parking_lot::Mutex;

const MAX_GROUPS: usize = 1 << 14;
/// The guard is forked while there is no child, when open descriptors have low numbers.
const DESCRIPTORS_TO_CLOSE: libc::c_int = 1024;

/// The guard lives as long as any group does, so that a tidy exit leaves no process behind.
static GUARD: Mutex<Weak<Guard>> = Mutex::new(Weak::new());

struct Guard {
    id: pid_t,
    messages: PipeWriter,
}

impl Guard {
    fn shared() -> io::Result<Arc<Self>> {
        let mut current = GUARD.lock();
        let guard = current.upgrade().map_or_else(|| start_guard().map(Arc::new), Ok)?;
        *current = Arc::downgrade(&guard);
        Ok(guard)
    }

    /// Takes the id of a group that starts, or the negated id of one that has ended.
    fn tell(&self, message: pid_t) {
        // If somebody killed the guard, the match can still go on.
        let _ = (&self.messages).write_all(&message.to_ne_bytes());
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // SAFETY: the id is of our own child, which nothing else waits for, and `waitpid` allows a
        // null pointer.
        unsafe {
            libc::kill(self.id, libc::SIGKILL);
            libc::waitpid(self.id, std::ptr::null_mut(), 0);
        }
    }
}

/// A process group, which is killed when this is dropped.
pub struct Group {
    id: pid_t,
    guard: Arc<Guard>,
}

pub fn spawn(mut command: Command) -> io::Result<(Child, Group)> {
    let guard = Guard::shared()?;
    command.process_group(0);
    let child = spawn_tied(command)?;
    let id = child.id().cast_signed();
    guard.tell(id);
    Ok((child, Group { id, guard }))
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.id);
        self.guard.tell(-self.id);
    }
}

fn kill_group(id: pid_t) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::killpg(id, libc::SIGKILL) };
}

fn start_guard() -> io::Result<Guard> {
    let (reader, writer) = io::pipe()?;
    let groups = Vec::with_capacity(MAX_GROUPS);
    // SAFETY: the forked process never returns, and neither allocates nor takes a lock.
    match unsafe { libc::fork() } {
        0 => {
            drop(writer);
            stand_guard(reader, groups)
        }
        id @ 1.. => Ok(Guard { id, messages: writer }),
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
    use std::sync::LazyLock;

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
