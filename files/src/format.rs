//! The line that opens every stored file, and files that are replaced as a whole.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use crate::record::{self, Records};
use crate::{Error, Problem, resolve};

const MAGIC: &str = "plyometer";
const MAX_TITLE_BYTES: u64 = 64;

/// A kind of stored file. Its files begin with the line `plyometer NAME VERSION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// One word, such as `network`.
    pub name: &'static str,
    /// The version that is written, counting from 1. Files of a later version are refused.
    pub version: u32,
}

impl Format {
    /// The bytes of a file that holds `payload` alone.
    pub fn seal(self, payload: &[u8]) -> Vec<u8> {
        [&self.head(payload), payload].concat()
    }

    fn head(self, payload: &[u8]) -> Vec<u8> {
        let mut bytes = format!("{MAGIC} {} {}\n", self.name, self.version).into_bytes();
        record::encode_head(payload, &mut bytes);
        bytes
    }

    /// The payload of a file that [`seal`](Self::seal) made. `path` only names it in errors.
    pub fn unseal(self, reader: impl BufRead, path: &Path) -> Result<Vec<u8>, Error> {
        let mut records = self.records(reader, path)?;
        let payload = records.required()?;
        if records.next().is_some() || records.is_torn() {
            return Err(Error::damaged(path, "unexpected data at the end"));
        }
        Ok(payload)
    }

    /// Atomically replaces the file at `path` with one that holds `payload`.
    pub fn write(self, path: &Path, payload: &[u8]) -> Result<(), Error> {
        // A checkpoint may be too large to copy.
        write_parts(path, &[&self.head(payload), payload])
    }

    /// The payload of a file that [`write`](Self::write) made.
    pub fn read(self, path: &Path) -> Result<Vec<u8>, Error> {
        self.unseal(open(path)?, path)
    }

    pub(crate) fn records<R: BufRead>(
        self,
        mut reader: R,
        path: &Path,
    ) -> Result<Records<R>, Error> {
        let title = Title::read(&mut reader).map_err(|problem| Error::new(path, problem))?;
        if title.name != self.name {
            let problem = Problem::OtherFormat { expected: self.name, found: title.name };
            return Err(Error::new(path, problem));
        }
        if title.version > self.version {
            return Err(Error::new(path, Problem::LaterVersion(title.version)));
        }
        Ok(Records::new(reader, path, title.length))
    }
}

/// The [`Format::name`] that a stored file declares.
pub fn format_name(path: &Path) -> Result<String, Error> {
    let title = Title::read(&mut open(path)?).map_err(|problem| Error::new(path, problem))?;
    Ok(title.name)
}

/// Replaces the file at `path`, so that a crash leaves either the old contents or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_parts(path, &[bytes])
}

fn write_parts(path: &Path, parts: &[&[u8]]) -> Result<(), Error> {
    let fill = |path: &Path| -> io::Result<File> {
        let mut file = File::create(path)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        Ok(file)
    };
    // Behind a link, it is the linked file that must be replaced.
    let target = resolve(path);
    let mut partial = target.as_os_str().to_owned();
    partial.push(".plyometer-partial");
    let replace = || -> io::Result<()> {
        fill(partial.as_ref())?.sync_all()?;
        fs::rename(&partial, &target)?;
        sync_folder_of(&target);
        Ok(())
    };
    // Renaming over a device or a pipe would destroy it.
    let is_special = path.metadata().is_ok_and(|found| !found.is_file());
    let outcome = if is_special { fill(path).map(drop) } else { replace() };
    outcome.map_err(|error| {
        let _ = fs::remove_file(&partial);
        Error::new(path, error)
    })
}

/// Makes a new name survive a power cut, on the systems that can open a folder.
fn sync_folder_of(path: &Path) {
    let _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
}

pub(crate) fn open(path: &Path) -> Result<BufReader<File>, Error> {
    File::open(path).map(BufReader::new).map_err(|error| Error::new(path, error))
}

struct Title {
    name: String,
    version: u32,
    length: u64,
}

impl Title {
    fn read(reader: &mut impl BufRead) -> Result<Self, Problem> {
        let mut line = Vec::new();
        let length = reader.take(MAX_TITLE_BYTES).read_until(b'\n', &mut line)? as u64;
        let text = str::from_utf8(&line).ok().and_then(|text| text.strip_suffix('\n'));
        match text.ok_or(Problem::Foreign)?.split(' ').collect::<Vec<_>>()[..] {
            [MAGIC, name, version] => match version.parse() {
                Ok(version @ 1..) => Ok(Self { name: name.to_owned(), version, length }),
                _ => Err(Problem::Damaged(format!("`{version}` is no format version"))),
            },
            _ => Err(Problem::Foreign),
        }
    }
}
