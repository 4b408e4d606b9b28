//! Files that are published packed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::path::Path;
use std::thread::{self, JoinHandle};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use crate::format::open;
use crate::{Error, Problem};

/// The bytes of a file: plain, gzipped, or alone in a zip archive.
pub(crate) fn unpack(path: &Path) -> Result<Box<dyn Read + Send>, Error> {
    let mut file = open(path)?;
    Ok(match file.fill_buf().map_err(|error| Error::new(path, error))? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        [b'P', b'K', 3, 4, ..] => {
            Box::new(Unzipped::start(file).map_err(|problem| Error::new(path, problem))?)
        }
        _ => Box::new(file),
    })
}

/// An archive only lends its files, so a thread holds it and feeds a pipe.
struct Unzipped {
    pipe: PipeReader,
    feeder: Option<JoinHandle<io::Result<u64>>>,
}

impl Unzipped {
    fn start(file: BufReader<File>) -> Result<Self, Problem> {
        let mut archive = ZipArchive::new(file).map_err(io::Error::from)?;
        // macOS adds files of its own.
        let is_payload = |name: &[u8]| {
            !(name.ends_with(b"/")
                || name.starts_with(b"__MACOSX/")
                || name.ends_with(b".DS_Store"))
        };
        let names = archive.file_names_raw().enumerate();
        let payloads: Vec<_> = names.filter(|(_, name)| is_payload(name)).collect();
        let [(index, _)] = payloads[..] else { return Err(Problem::NotOneFile(payloads.len())) };
        let (pipe, mut inlet) = io::pipe()?;
        let feed = move || io::copy(&mut archive.by_index(index)?, &mut inlet);
        Ok(Self { pipe, feeder: Some(thread::Builder::new().spawn(feed)?) })
    }
}

impl Read for Unzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.pipe.read(buffer)?;
        if let Some(feeder) = self.feeder.take_if(|_| length == 0 && !buffer.is_empty()) {
            feeder.join().map_err(|_| io::Error::other("the archive is damaged"))??;
        }
        Ok(length)
    }
}
