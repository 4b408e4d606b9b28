//! Windows cannot poll anonymous pipes, so a thread serves each. A job object, which the system
//! closes when we die, holds the child and its descendants.
#![allow(unsafe_code)]

use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;
use std::{iter, ptr, thread};

use crossbeam_channel::{Receiver, Sender, bounded};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_AFFINITY,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use super::READ_BYTES;

const QUEUED_CHUNKS: usize = 16;

/// The pipes to a child, and the means to kill it with all its descendants.
pub struct Link {
    input: Sender<Vec<u8>>,
    output: Receiver<Vec<u8>>,
    job: Option<OwnedHandle>,
}

impl Link {
    pub fn spawn(mut command: Command, processors: &[usize]) -> io::Result<(Child, Self)> {
        let job = job(processors)?;
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        // SAFETY: both handles are open.
        if unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) } == 0 {
            let error = io::Error::last_os_error();
            // A child that has ended already needs no job.
            if child.try_wait()?.is_none() {
                child.kill()?;
                return Err(error);
            }
        }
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
        Ok((child, Self { input, output, job: Some(job) }))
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

    /// The writing thread ends with its channel, and takes the pipe with it.
    pub fn close_input(&mut self) {
        self.input = bounded(0).0;
    }

    pub fn kill_all(&mut self) {
        self.job = None;
    }
}

/// A job whose processes are killed when its handle is closed.
fn job(processors: &[usize]) -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and the new handle has no other owner.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let basic = &mut limits.BasicLimitInformation;
    basic.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    for &processor in processors.iter().filter(|&&at| at < usize::BITS as usize) {
        basic.LimitFlags |= JOB_OBJECT_LIMIT_AFFINITY;
        basic.Affinity |= 1 << processor;
    }
    let (data, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
    let class = JobObjectExtendedLimitInformation;
    // SAFETY: the handle is open, and `data` points to `size` live bytes of that class.
    match unsafe { SetInformationJobObject(job.as_raw_handle(), class, data, size) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(job),
    }
}
