//! One writer for a file, whatever names it has.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::{Error, Problem};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The file that `path` names or would create, behind all symbolic links, even a dangling one.
pub fn resolve(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name(target),
            Err(_) => break,
        }
    }
    let folder = path.with_file_name(".").canonicalize().ok();
    folder.zip(path.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(path)
}

/// An exclusive claim on a file, which the operating system releases if the process dies.
///
/// `FILE.lock` beside the real file covers it before it exists and when it is replaced. A lock on
/// the file itself covers its hard links.
#[derive(Debug)]
pub struct Lock {
    marker_path: PathBuf,
    _marker: Handle,
    itself: Option<File>,
}

impl Lock {
    /// Claims the file at `path`, which need not exist, or fails with [`Problem::InUse`].
    pub fn take(path: &Path) -> Result<Self, Error> {
        let marker_path = resolve(path).with_added_extension("lock");
        let marker = lock_marker(&marker_path).map_err(|problem| Error::new(path, problem))?;
        let mut lock = Self { marker_path, _marker: marker, itself: None };
        lock.cover(path)?;
        Ok(lock)
    }

    /// Locks the file that is at `path` now.
    pub(crate) fn cover(&mut self, path: &Path) -> Result<(), Error> {
        self.itself = None;
        if cfg!(unix)
            && path.is_file()
            && let Ok(file) = OpenOptions::new().append(true).open(path)
        {
            lock(&file).map_err(|problem| Error::new(path, problem))?;
            // On Windows and its network shares, a locked file cannot be read.
            let is_readable = File::open(path).and_then(|mut other| other.read(&mut [0])).is_ok();
            self.itself = is_readable.then_some(file);
        }
        Ok(())
    }
}

fn lock_marker(path: &Path) -> Result<Handle, Problem> {
    let marker = OpenOptions::new().append(true).read(true).create(true).open(path)?;
    lock(&marker)?;
    let marker = Handle::from_file(marker)?;
    // Its last holder may have removed it since it was opened.
    let is_current = Handle::from_path(path).is_ok_and(|current| current == marker);
    if is_current { Ok(marker) } else { Err(Problem::InUse) }
}

fn lock(file: &File) -> Result<(), Problem> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Problem::InUse),
        // Some cluster file systems have no locks, which is no reason to refuse the work.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(()),
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file of that name with anything in it is somebody else's.
        if self.marker_path.metadata().is_ok_and(|found| found.len() == 0) {
            let _ = fs::remove_file(&self.marker_path);
        }
    }
}
