//! Ending work early, with its results kept.

use std::process;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::note;

/// `timeout` and batch systems signal both a process and its group, which is one request.
const SAME_REQUEST: Duration = Duration::from_secs(1);

static STOP: AtomicBool = AtomicBool::new(false);

/// A flag that Ctrl-C, a termination signal or a closed pipe raises. Another signal, a second or
/// more later, ends the process at once.
pub fn stop_on_interrupt() -> &'static AtomicBool {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let mut first = None;
        let handler = move || {
            request_stop();
            if first.get_or_insert_with(Instant::now).elapsed() >= SAME_REQUEST {
                process::exit(130);
            }
        };
        if let Err(error) = keeping_ignored_signals(|| ctrlc::set_handler(handler)) {
            note!("warning: Ctrl-C will stop without a result: {error}");
        }
    });
    &STOP
}

pub(super) fn request_stop() {
    STOP.store(true, Ordering::Relaxed);
}

/// `nohup` asks for a signal to be ignored, and so does a shell for its background jobs.
#[cfg(unix)]
#[allow(unsafe_code)]
fn keeping_ignored_signals<T>(install: impl FnOnce() -> T) -> T {
    let is_ignored = |&signal: &libc::c_int| {
        // SAFETY: zeros are a valid `sigaction`, and with a null action the call only fills it in.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    };
    let ignored: Vec<_> =
        [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].into_iter().filter(is_ignored).collect();
    let installed = install();
    for signal in ignored {
        // SAFETY: the call takes no pointers.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    installed
}

#[cfg(not(unix))]
fn keeping_ignored_signals<T>(install: impl FnOnce() -> T) -> T {
    install()
}
