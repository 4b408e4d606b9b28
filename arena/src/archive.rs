//! A PGN or EPD file that games are appended to, and that is mended when a match resumes.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use plyometer_files::Error;

pub(crate) struct Archive {
    file: File,
    path: PathBuf,
    /// What a line that begins an entry begins with, and what an entry ends with.
    opener: &'static str,
    closer: &'static str,
    /// Whether the file is to be emptied, which waits until there is something to put in its place.
    is_stale: bool,
    /// Whether the end of the file has been checked for an entry that was cut short.
    is_tidy: bool,
    /// How often the file holds each entry that has not been asked about yet.
    present: Option<HashMap<u64, u64>>,
}

impl Archive {
    pub fn pgn(path: &Path, append: bool) -> Result<Self, Error> {
        Self::open(path, append, "[Event ", "\n\n")
    }

    pub fn epd(path: &Path, append: bool) -> Result<Self, Error> {
        Self::open(path, append, "", "\n")
    }

    fn open(
        path: &Path,
        append: bool,
        opener: &'static str,
        closer: &'static str,
    ) -> Result<Self, Error> {
        let file = OpenOptions::new().create(true).append(true).open(path);
        let (file, path) = (file.map_err(|error| Error::new(path, error))?, path.to_owned());
        Ok(Self { file, path, opener, closer, is_stale: !append, is_tidy: false, present: None })
    }

    fn empty_if_stale(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_stale) && self.file.metadata()?.is_file() {
            File::create(&self.path)?;
        }
        Ok(())
    }

    pub fn append(&mut self, entry: &str) -> Result<(), Error> {
        self.write(entry, false).map_err(|error| Error::new(&self.path, error))
    }

    /// Adds an entry of an earlier run unless the file has it, and says whether it did. Nothing is
    /// ever removed, since the file may also hold the games of other matches.
    pub fn restore(&mut self, entry: &str) -> Result<bool, Error> {
        let mut restore = || {
            self.empty_if_stale()?;
            let present = match &mut self.present {
                Some(present) => present,
                None => self.present.insert(count_entries(&self.path, self.opener)?),
            };
            let mut digest = DefaultHasher::new();
            add_to_digest(&mut digest, entry.as_bytes());
            match present.get_mut(&digest.finish()) {
                Some(count @ 1..) => *count -= 1,
                _ => return self.write(entry, true).map(|()| true),
            }
            Ok(false)
        };
        restore().map_err(|error: io::Error| Error::new(&self.path, error))
    }

    pub fn end_restoring(&mut self) {
        self.present = None;
    }

    fn write(&mut self, entry: &str, may_be_begun: bool) -> io::Result<()> {
        self.empty_if_stale()?;
        let mut bytes = entry.as_bytes();
        if !std::mem::replace(&mut self.is_tidy, true) {
            let tail = self.tail(bytes.len().max(self.closer.len()))?;
            let line_starts = (0..tail.len()).filter(|&at| at == 0 || tail[at - 1] == b'\n');
            let mut remainders = line_starts.filter_map(|at| bytes.strip_prefix(&tail[at..]));
            match remainders.find(|rest| may_be_begun && !rest.trim_ascii().is_empty()) {
                Some(rest) => bytes = rest,
                None if tail.is_empty() || tail.ends_with(self.closer.as_bytes()) => {}
                None => self.file.write_all(self.closer.as_bytes())?,
            }
        }
        self.file.write_all(bytes)
    }

    fn tail(&self, length: usize) -> io::Result<Vec<u8>> {
        let (metadata, mut tail) = (self.file.metadata()?, Vec::new());
        if metadata.is_file() {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(metadata.len().saturating_sub(length as u64)))?;
            file.read_to_end(&mut tail)?;
        }
        Ok(tail)
    }
}

/// White space is left out, because editors change it.
fn add_to_digest(digest: &mut DefaultHasher, bytes: &[u8]) {
    let visible = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
    visible.for_each(|&byte| digest.write_u8(byte));
}

fn count_entries(path: &Path, opener: &str) -> io::Result<HashMap<u64, u64>> {
    let mut counts = HashMap::new();
    if !path.is_file() {
        return Ok(counts);
    }
    let mut digest = DefaultHasher::new();
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        // The next game's first line may be cut short anywhere.
        if line.starts_with(opener.as_bytes())
            || !line.is_empty() && opener.as_bytes().starts_with(line)
        {
            *counts.entry(std::mem::take(&mut digest).finish()).or_default() += 1;
        }
        add_to_digest(&mut digest, line);
    }
    *counts.entry(digest.finish()).or_default() += 1;
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_cut_at_any_byte_ends_up_with_each_game_once() {
        let foreign = "[Event \"other\"]\n\n1. c4 *\n\n";
        let twice = "[Event \"é\"]\n\n1. d4 1-0\n\n";
        let games = ["[Event \"é\"]\n\n1. e4 0-1\n\n", twice, twice];
        let whole = format!("{foreign}{}", games.concat());
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("games.pgn");
        for cut in foreign.len()..=whole.len() {
            fs::write(&path, &whole.as_bytes()[..cut]).unwrap();
            let mut archive = Archive::pgn(&path, true).unwrap();
            games.iter().for_each(|game| _ = archive.restore(game).unwrap());
            archive.append(foreign).unwrap();
            let mended = fs::read_to_string(&path).unwrap().replace("\n\n\n", "\n\n");
            assert_eq!(mended, format!("{whole}{foreign}"), "cut at {cut}");
        }
    }
}
