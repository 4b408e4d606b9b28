//! A child process that is spoken to in lines, and that can neither block nor outlive us.

mod affinity;
#[cfg(unix)]
mod guard;
#[cfg(unix)]
#[path = "unix.rs"]
mod platform;
#[cfg(windows)]
#[path = "windows.rs"]
mod platform;

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use plyometer_files::MAX_LINE_BYTES;

use super::CommandLine;
pub use affinity::processors;
use platform::Link;

/// How often a wait looks for cancellation, and for a death that left the pipes open.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// How long a process may leave its full input pipe unread.
const WRITE_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a process that closed its pipes may take to report an exit status.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);
const STDERR_TAIL_BYTES: usize = 2048;
const READ_BYTES: usize = 1 << 15;

/// Why a process could not be spoken to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The deadline passed. Reading may be tried again, and nothing is lost.
    #[error("did not answer in time")]
    Timeout,
    /// The process ended, or closed its pipes.
    #[error("{}", .0.map_or("closed its pipes".to_owned(), |status| format!("ended with {status}")))]
    Exited(Option<ExitStatus>),
    /// The process printed an endless line, or endless lines.
    #[error("flooded its output")]
    Flood,
    /// The condition given to [`Process::cancel_when`] came true.
    #[error("was interrupted")]
    Cancelled,
}

/// Which way a line went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    /// To the process.
    Sent,
    /// From the process.
    Received,
}

/// Where a process runs, and who hears it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setup<'a> {
    /// The processors that it and its children are pinned to, if any.
    pub processors: &'a [usize],
    /// A file that its stderr is appended to.
    pub stderr: Option<&'a Path>,
}

type Observer = Box<dyn FnMut(Traffic, &str) + Send>;

/// A running program. It and its own children are killed when this is dropped, and also when our
/// process dies in any way. Ctrl-C at the terminal does not reach it.
pub struct Process {
    child: Child,
    link: Link,
    /// Output that was read; `received[start..]` is not handed out yet.
    received: Vec<u8>,
    start: usize,
    scratch: Box<[u8]>,
    stderr_tail: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinHandle<()>,
    cancelled: Box<dyn Fn() -> bool + Send>,
    observer: Option<Observer>,
}

impl Process {
    /// Starts `command`, without a shell.
    pub fn start(command: &CommandLine) -> io::Result<Self> {
        Self::start_as(command, Setup::default())
    }

    pub(crate) fn start_as(command: &CommandLine, setup: Setup) -> io::Result<Self> {
        let open = |path: &Path| {
            let opened = OpenOptions::new().create(true).append(true).open(path);
            opened.map_err(|error| io::Error::other(plyometer_files::Error::new(path, error)))
        };
        let copy = setup.stderr.map(open).transpose()?;
        let mut command = command.to_command()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, link) = Link::spawn(command, setup.processors)?;
        let stderr = child.stderr.take().expect("stderr is piped");
        let stderr_tail = Arc::<Mutex<Vec<u8>>>::default();
        let tail = Arc::clone(&stderr_tail);
        Ok(Self {
            stderr_reader: thread::Builder::new().spawn(move || keep_tail(stderr, &tail, copy))?,
            child,
            link,
            received: Vec::new(),
            start: 0,
            scratch: vec![0; READ_BYTES].into(),
            stderr_tail,
            cancelled: Box::new(|| false),
            observer: None,
        })
    }

    /// Makes every wait end in [`Fault::Cancelled`] soon after `condition` turns true.
    pub fn cancel_when(&mut self, condition: impl Fn() -> bool + Send + 'static) {
        self.cancelled = Box::new(condition);
    }

    /// Shows `observer` every line that is sent or read.
    pub fn observe(&mut self, observer: impl FnMut(Traffic, &str) + Send + 'static) {
        self.observer = Some(Box::new(observer));
    }

    /// Sends `text`, which may be several lines, and a line end.
    pub fn send(&mut self, text: &str) -> Result<(), Fault> {
        if let Some(observer) = &mut self.observer {
            text.lines().for_each(|line| observer(Traffic::Sent, line));
        }
        let bytes = [text.as_bytes(), b"\n"].concat();
        let (mut rest, deadline) = (&bytes[..], Instant::now() + WRITE_TIMEOUT);
        loop {
            match self.link.write(rest, WATCH_INTERVAL) {
                Ok(written) if written == rest.len() => return Ok(()),
                Ok(written) => rest = &rest[written..],
                Err(error) if is_transient(&error) => {}
                Err(_) => return Err(self.exit_fault()),
            }
            self.time_left(Some(deadline))?;
        }
    }

    /// Lets the process see the end of its input.
    pub(crate) fn close_input(&mut self) {
        self.link.close_input();
    }

    /// The next line of output, without its line end. Lines of up to 1 MiB are read.
    ///
    /// After the `deadline`, only lines that have been taken from the pipe already are returned, so
    /// a loop over this ends even if the process never stops printing.
    pub fn read_line(&mut self, deadline: Option<Instant>) -> Result<String, Fault> {
        let mut searched = 0;
        loop {
            let pending = &self.received[self.start..];
            if let Some(end) = pending[searched..].iter().position(|&byte| byte == b'\n') {
                return Ok(self.take_line(searched + end + 1));
            }
            searched = pending.len();
            if searched > MAX_LINE_BYTES {
                return Err(Fault::Flood);
            }
            match self.time_left(deadline).and_then(|wait| self.receive(wait)) {
                Err(Fault::Exited(_)) if searched > 0 => return Ok(self.take_line(searched)),
                outcome => outcome?,
            }
        }
    }

    /// The last 2 KiB that the process wrote to stderr, where a crash usually explains itself.
    pub fn stderr_tail(&self) -> String {
        String::from_utf8_lossy(&self.stderr_tail.lock()).trim().to_owned()
    }

    /// Waits up to `timeout` for the process to end by itself.
    pub fn wait(&mut self, timeout: Duration) -> Option<ExitStatus> {
        let began = Instant::now();
        loop {
            let status = self.child.try_wait().ok().flatten();
            // Its last words may still be on their way.
            if status.is_some() && self.stderr_reader.is_finished() || began.elapsed() >= timeout {
                return status;
            }
            thread::sleep(began.elapsed().clamp(Duration::from_micros(200), WATCH_INTERVAL) / 4);
        }
    }

    fn time_left(&self, deadline: Option<Instant>) -> Result<Duration, Fault> {
        if (self.cancelled)() {
            return Err(Fault::Cancelled);
        }
        match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(Duration::ZERO) => Err(Fault::Timeout),
            Some(left) => Ok(left.min(WATCH_INTERVAL)),
            None => Ok(WATCH_INTERVAL),
        }
    }

    /// Adds to `received` whatever comes within `wait`.
    pub(super) fn receive(&mut self, wait: Duration) -> Result<(), Fault> {
        self.received.drain(..std::mem::take(&mut self.start));
        let mut outcome = self.link.read(&mut self.scratch, wait);
        if outcome.as_ref().is_err_and(is_transient) {
            if !matches!(self.child.try_wait(), Ok(Some(_))) {
                return Ok(());
            }
            outcome = self.link.read(&mut self.scratch, WATCH_INTERVAL);
        }
        match outcome {
            Ok(0) | Err(_) => return Err(self.exit_fault()),
            Ok(length) => self.received.extend(&self.scratch[..length]),
        }
        Ok(())
    }

    fn take_line(&mut self, length: usize) -> String {
        let line = String::from_utf8_lossy(self.received[self.start..][..length].trim_ascii_end())
            .into_owned();
        self.start += length;
        if let Some(observer) = &mut self.observer {
            observer(Traffic::Received, &line);
        }
        line
    }

    fn exit_fault(&mut self) -> Fault {
        Fault::Exited(self.wait(EXIT_TIMEOUT))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.link.kill_all();
        // Both fail only if the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

fn keep_tail(mut stderr: ChildStderr, tail: &Mutex<Vec<u8>>, mut copy: Option<File>) {
    let mut chunk = [0; 4096];
    while let Ok(length @ 1..) = stderr.read(&mut chunk) {
        // A full disk must not stop the engine.
        copy = copy.filter(|mut file| file.write_all(&chunk[..length]).is_ok());
        let mut tail = tail.lock();
        tail.extend(&chunk[..length]);
        let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
        tail.drain(..excess);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn start(command: &str) -> Process {
        Process::start(&command.parse().unwrap()).unwrap()
    }

    #[test]
    fn a_timeout_loses_nothing() {
        let mut cat = start("cat");
        assert_eq!(cat.read_line(Some(Instant::now() + WATCH_INTERVAL)), Err(Fault::Timeout));
        cat.send("one\r\ntwo").unwrap();
        assert_eq!(cat.read_line(None).unwrap(), "one");
        assert_eq!(cat.read_line(None).unwrap(), "two");
    }

    #[test]
    fn an_unfinished_last_line_comes_before_the_exit() {
        let mut printf = start("printf 'last words'");
        assert_eq!(printf.read_line(None).unwrap(), "last words");
        assert!(matches!(printf.read_line(None), Err(Fault::Exited(_))));
    }

    #[test]
    fn floods_end() {
        assert_eq!(start("cat /dev/zero").read_line(None), Err(Fault::Flood));
        let (mut yes, deadline) = (start("yes"), Instant::now() + WATCH_INTERVAL);
        let fault = std::iter::repeat_with(|| yes.read_line(Some(deadline))).find_map(Result::err);
        assert_eq!(fault, Some(Fault::Timeout));
    }

    #[test]
    fn a_full_input_pipe_can_be_cancelled() {
        let mut deaf = start("sleep 100");
        deaf.cancel_when(|| true);
        assert_eq!(deaf.send(&"x".repeat(1 << 22)), Err(Fault::Cancelled));
    }
}
