//! Append-only files: a title line, the run's settings as a JSON record, then the run's records.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::format::open;
use crate::{Error, Format, Lock, Problem, Records, record};

/// Bounds what a power cut can cost, without waiting for the disk after every record.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

/// A file of whole records that survives `kill -9`, a full disk and a second writer.
#[derive(Debug)]
pub struct Journal {
    file: File,
    path: PathBuf,
    length: u64,
    last_sync: Instant,
    _lock: Lock,
}

impl Journal {
    /// Creates or resumes the journal at `path`, and returns it with the records that it holds.
    ///
    /// A file that is damaged, in use, or from other `settings` is refused and left untouched.
    pub fn open(
        path: &Path,
        format: Format,
        settings: &impl Serialize,
    ) -> Result<(Self, Records), Error> {
        let blame = |error| Error::new(path, Problem::Io(error));
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(blame(io::Error::other("not a regular file")));
        }
        let mut lock = Lock::take(path)?;
        if !path.metadata().is_ok_and(|found| found.len() > 0) {
            format.write(path, to_json(settings).to_string().as_bytes())?;
            lock.cover(path)?;
        }
        let (stored, mut records) = Self::read::<Value>(path, format)?;
        ensure_same_settings(path, &stored, settings)?;
        records.by_ref().try_for_each(|record| record.map(drop))?;

        let file = OpenOptions::new().write(true).open(path).map_err(blame)?;
        let length = records.whole_bytes();
        let mut journal =
            Self { file, path: path.to_owned(), length, last_sync: Instant::now(), _lock: lock };
        journal.drop_torn_record().map_err(blame)?;
        Ok((journal, Self::read::<Value>(path, format)?.1))
    }

    /// The settings and records of the journal at `path`, which may still be growing.
    pub fn read<S: DeserializeOwned>(path: &Path, format: Format) -> Result<(S, Records), Error> {
        let mut records = format.records(open(path)?, path)?;
        let settings = serde_json::from_slice(&records.required()?);
        Ok((settings.map_err(|error| Error::damaged(path, error))?, records))
    }

    /// Adds a record, wholly or not at all. Once this returns, killing the process cannot lose it.
    /// Every few seconds it also calls [`sync`](Self::sync).
    pub fn append(&mut self, payload: &[u8]) -> Result<(), Error> {
        let mut bytes = Vec::new();
        record::encode(payload, &mut bytes);
        if let Err(error) = self.file.write_all(&bytes) {
            // Should this fail too, the next `open` drops the fragment.
            let _ = self.drop_torn_record();
            return Err(Error::new(&self.path, error));
        }
        self.length += bytes.len() as u64;
        if self.last_sync.elapsed() >= SYNC_INTERVAL {
            self.sync()?;
            self.last_sync = Instant::now();
        }
        Ok(())
    }

    /// Adds a record of JSON, which [`Records::json`] reads back.
    pub fn append_json(&mut self, record: &impl Serialize) -> Result<(), Error> {
        self.append(&serde_json::to_vec(record).expect("a record is plain data"))
    }

    /// Waits until the records are on the disk, where they also survive a power cut.
    pub fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(|error| Error::new(&self.path, error))
    }

    fn drop_torn_record(&mut self) -> io::Result<()> {
        self.file.set_len(self.length)?;
        self.file.seek(SeekFrom::Start(self.length)).map(drop)
    }
}

/// Refuses the file at `path` if the `stored` settings are not the `wanted` ones, naming the
/// first field that differs.
pub fn ensure_same_settings(
    path: &Path,
    stored: &impl Serialize,
    wanted: &impl Serialize,
) -> Result<(), Error> {
    match difference("the setting", &to_json(stored), &to_json(wanted)) {
        Some(detail) => Err(Error::new(path, Problem::OtherSettings(detail))),
        None => Ok(()),
    }
}

fn to_json(settings: &impl Serialize) -> Value {
    serde_json::to_value(settings).expect("settings are plain data")
}

/// A missing field equals `null`, so that a later release can add optional settings.
fn difference(name: &str, stored: &Value, wanted: &Value) -> Option<String> {
    match (stored, wanted) {
        (Value::Object(old), Value::Object(new)) => {
            let mut keys = old.keys().chain(new.keys());
            keys.find_map(|key| difference(key, &stored[key], &wanted[key]))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).find_map(|(old, new)| difference(name, old, new))
        }
        _ => (stored != wanted).then(|| format!("{name} was {stored} and is now {wanted}")),
    }
}
