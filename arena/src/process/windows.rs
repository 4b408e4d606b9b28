//! Windows cannot poll anonymous pipes, so a thread serves each. A job object, which the system
//! closes when we die, holds the child and its descendants.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;
use std::{iter, ptr, thread};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::READ_BYTES;

const QUEUED_CHUNKS: usize = 16;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const KILL_ON_JOB_CLOSE: u32 = 0x2000;
const EXTENDED_LIMIT_INFORMATION: i32 = 9;

/// The pipes to a child, and the means to kill it with all its descendants.
pub struct Link {
    input: Sender<Vec<u8>>,
    output: Receiver<Vec<u8>>,
    job: Option<OwnedHandle>,
}

impl Link {
    pub fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        let job = confine(&child);
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let mut stdout = child.stdout.take().expect("stdout is piped");
        let (input, to_write) = bounded::<Vec<u8>>(QUEUED_CHUNKS);
        let (was_read, output) = bounded(QUEUED_CHUNKS);
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|bytes| stdin.write_all(&bytes)))?;
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            let read = || match stdout.read(&mut buffer) {
                Ok(length @ 1..) => Some(buffer[..length].to_vec()),
                _ => None,
            };
            iter::from_fn(read).try_for_each(|chunk| was_read.send(chunk))
        })?;
        Ok((child, Self { input, output, job }))
    }

    /// Fails with `WouldBlock` if nothing comes within `wait`. `buffer` holds `READ_BYTES`.
    pub fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        match self.output.recv_timeout(wait) {
            Ok(chunk) => chunk.as_slice().read(buffer),
            Err(error) if error.is_timeout() => Err(ErrorKind::WouldBlock.into()),
            Err(_) => Ok(0),
        }
    }

    /// Fails with `WouldBlock` if the pipe stays full for `wait`.
    pub fn write(&mut self, bytes: &[u8], wait: Duration) -> io::Result<usize> {
        match self.input.send_timeout(bytes.to_vec(), wait) {
            Ok(()) => Ok(bytes.len()),
            Err(error) if error.is_timeout() => Err(ErrorKind::WouldBlock.into()),
            Err(_) => Err(ErrorKind::BrokenPipe.into()),
        }
    }

    pub fn kill_all(&mut self) {
        self.job = None;
    }
}

/// `JOBOBJECT_BASIC_LIMIT_INFORMATION`.
#[repr(C)]
#[derive(Default)]
struct BasicLimits {
    user_times: [i64; 2],
    flags: u32,
    working_set_sizes: [usize; 2],
    active_processes: u32,
    affinity: usize,
    classes: [u32; 2],
}

/// `JOBOBJECT_EXTENDED_LIMIT_INFORMATION`.
#[repr(C)]
#[derive(Default)]
struct ExtendedLimits {
    basic: BasicLimits,
    io_counters: [u64; 6],
    memory: [usize; 4],
}

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateJobObjectW(attributes: *const c_void, name: *const u16) -> RawHandle;
    fn SetInformationJobObject(job: RawHandle, class: i32, data: *const c_void, size: u32) -> i32;
    fn AssignProcessToJobObject(job: RawHandle, process: RawHandle) -> i32;
}

fn confine(child: &Child) -> Option<OwnedHandle> {
    let basic = BasicLimits { flags: KILL_ON_JOB_CLOSE, ..BasicLimits::default() };
    let limits = ExtendedLimits { basic, ..ExtendedLimits::default() };
    let (data, size) = ((&raw const limits).cast(), size_of::<ExtendedLimits>() as u32);
    // SAFETY: both arguments of the first call may be null, `data` points to `size` live bytes,
    // and the new handle has no other owner.
    unsafe {
        let job = CreateJobObjectW(ptr::null(), ptr::null());
        if job.is_null() {
            return None;
        }
        SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, data, size);
        AssignProcessToJobObject(job, child.as_raw_handle());
        Some(OwnedHandle::from_raw_handle(job))
    }
}
