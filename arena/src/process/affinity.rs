//! Pins engines to processors, on the systems that can.
#![allow(unsafe_code)]

use std::io;

/// The processors that engines can be pinned to. One of each core comes before any second one.
#[cfg(target_os = "linux")]
pub fn processors() -> io::Result<Vec<usize>> {
    use rustix::thread::{CpuSet, sched_getaffinity};

    let allowed = sched_getaffinity(None)?;
    let mut all: Vec<_> = (0..CpuSet::MAX_CPU).filter(|&number| allowed.is_set(number)).collect();
    all.sort_by_cached_key(|number| {
        let path = format!("/sys/devices/system/cpu/cpu{number}/topology/thread_siblings_list");
        let siblings = std::fs::read_to_string(path).unwrap_or_default();
        siblings.trim().split([',', '-']).next() != Some(&number.to_string())
    });
    Ok(all)
}

/// The processors that engines can be pinned to. One of each core comes before any second one.
#[cfg(windows)]
pub fn processors() -> io::Result<Vec<usize>> {
    // A mask has a bit for each, and Windows numbers a core's two processors in a row.
    let count = std::thread::available_parallelism()?.get().min(usize::BITS as usize);
    Ok((0..count).step_by(2).chain((1..count).step_by(2)).collect())
}

/// The processors that engines can be pinned to: none, on this system.
#[cfg(not(any(target_os = "linux", windows)))]
pub fn processors() -> io::Result<Vec<usize>> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The mask is set before the program runs, so all its threads and children inherit it.
#[cfg(target_os = "linux")]
pub fn pin(command: &mut std::process::Command, processors: &[usize]) {
    use std::os::unix::process::CommandExt;

    use rustix::thread::{CpuSet, sched_setaffinity};

    if !processors.is_empty() {
        let mut set = CpuSet::new();
        processors.iter().filter(|&&at| at < CpuSet::MAX_CPU).for_each(|&at| set.set(at));
        // SAFETY: the hook makes one system call, and allocates nothing.
        unsafe { command.pre_exec(move || Ok(sched_setaffinity(None, &set)?)) };
    }
}

#[cfg(all(unix, not(target_os = "linux")))]
pub fn pin(_: &mut std::process::Command, _: &[usize]) {}
