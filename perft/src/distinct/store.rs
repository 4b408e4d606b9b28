//! The boards of a ply on the disk, a file for each pass.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use plyometer_files::{Error, Format, Journal};
use tempfile::TempDir;

use super::set::Entry;
use super::state::{Header, Pass};

const FORMAT: Format = Format { name: "boards", version: 1 };
const ENTRY_BYTES: usize = 8 * Entry::WORDS;
const RECORD_ENTRIES: usize = 1 << 12;

/// Consecutive entries, still as bytes, so that any thread can take them apart.
pub struct Chunk(Vec<u8>);

impl Chunk {
    pub fn of(entries: impl Iterator<Item = Entry>) -> Self {
        let mut bytes = Vec::with_capacity(RECORD_ENTRIES * ENTRY_BYTES);
        entries.for_each(|entry| bytes.extend(entry.words().map(u64::to_le_bytes).as_flattened()));
        Self(bytes)
    }

    pub fn len(&self) -> u64 {
        (self.0.len() / ENTRY_BYTES) as u64
    }

    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let entries = self.0.as_chunks::<8>().0.as_chunks().0.iter();
        entries.map(|words| Entry::from_words(words.map(u64::from_le_bytes)))
    }
}

pub struct Store<'a> {
    header: &'a Header,
    /// The files' names are this with their ply and pass added.
    stem: PathBuf,
    temporary: Option<TempDir>,
}

impl<'a> Store<'a> {
    /// Beside the `state` file, or else in a temporary folder.
    pub fn new(header: &'a Header, state: Option<&Path>) -> Result<Self, Error> {
        if let Some(state) = state {
            return Ok(Self { header, stem: state.to_owned(), temporary: None });
        }
        let folder = TempDir::with_prefix("plyometer-");
        let folder = folder.map_err(|error| Error::new(&std::env::temp_dir(), error))?;
        Ok(Self { header, stem: folder.path().join("distinct"), temporary: Some(folder) })
    }

    /// Stores the boards of a ply's pass with this `index`, in place of any from an unfinished try.
    pub fn write(
        &self,
        (ply, index): (u32, usize),
        mut entries: impl Iterator<Item = Entry>,
    ) -> Result<(), Error> {
        self.remove(ply, index)?;
        let (mut journal, _) = Journal::open(&self.path(ply, index), FORMAT, self.header)?;
        loop {
            match Chunk::of(entries.by_ref().take(RECORD_ENTRIES)) {
                Chunk(bytes) if bytes.is_empty() => break,
                Chunk(bytes) => journal.append(&bytes)?,
            }
        }
        if self.temporary.is_none() { journal.sync() } else { Ok(()) }
    }

    /// The boards of a `ply` that these `passes` stored.
    pub fn read(&self, ply: u32, passes: &[Pass]) -> impl Iterator<Item = Result<Chunk, Error>> {
        passes.iter().enumerate().flat_map(move |(index, pass)| {
            let (path, mut missing) = (self.path(ply, index), pass.boards);
            let mut opened = Some(self.open(&path));
            std::iter::from_fn(move || {
                let mut records = match opened.take()? {
                    Ok(records) => records,
                    Err(error) => return Some(Err(error)),
                };
                let Some(record) = records.next() else {
                    return (missing != 0)
                        .then(|| Err(Error::damaged(&path, "boards are missing")));
                };
                let chunk = record.map(Chunk);
                missing = missing.wrapping_sub(chunk.as_ref().map_or(0, Chunk::len));
                opened = Some(Ok(records));
                Some(chunk)
            })
        })
    }

    /// Deletes the file of a pass, if it is there and is ours.
    pub fn remove(&self, ply: u32, index: usize) -> Result<(), Error> {
        let path = self.path(ply, index);
        match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            _ => {
                Journal::read::<Header>(&path, FORMAT)?;
                fs::remove_file(&path).map_err(|error| Error::new(&path, error))
            }
        }
    }

    fn open(&self, path: &Path) -> Result<plyometer_files::Records, Error> {
        let (stored, records) = Journal::read::<Header>(path, FORMAT)?;
        plyometer_files::ensure_same_settings(path, &stored, self.header)?;
        Ok(records)
    }

    fn path(&self, ply: u32, index: usize) -> PathBuf {
        self.stem.with_added_extension(format!("ply-{ply}-{}", index + 1))
    }
}
