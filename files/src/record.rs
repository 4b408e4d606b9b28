//! A record is three little-endian 32-bit words, then a payload: the payload's length, the
//! length's CRC-32 and the payload's CRC-32. The length has a checksum of its own so that a
//! damaged length is not mistaken for a write that was cut short.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crc32fast::hash as checksum;
use serde::de::DeserializeOwned;

use crate::Error;

const HEAD_BYTES: u64 = 12;

pub(crate) fn encode(payload: &[u8], bytes: &mut Vec<u8>) {
    encode_head(payload, bytes);
    bytes.extend(payload);
}

pub(crate) fn encode_head(payload: &[u8], bytes: &mut Vec<u8>) {
    let length = u32::try_from(payload.len()).expect("records are below 4 GiB").to_le_bytes();
    bytes.extend(length);
    bytes.extend(checksum(&length).to_le_bytes());
    bytes.extend(checksum(payload).to_le_bytes());
}

/// The payloads of a stored file, verified and in order.
///
/// A last record whose writing was cut short is passed over; any other damage is an error.
pub struct Records<R = BufReader<File>> {
    reader: R,
    path: PathBuf,
    whole_bytes: u64,
    torn: bool,
    ended: bool,
}

impl<R: Read> Records<R> {
    pub(crate) fn new(reader: R, path: &Path, offset: u64) -> Self {
        Self { reader, path: path.to_owned(), whole_bytes: offset, torn: false, ended: false }
    }

    /// Whether the records read so far ended in one that was cut short.
    pub fn is_torn(&self) -> bool {
        self.torn
    }

    /// The remaining records, read as JSON.
    pub fn json<T: DeserializeOwned>(self) -> impl Iterator<Item = Result<T, Error>> {
        let path = self.path.clone();
        self.map(move |bytes| {
            serde_json::from_slice(&bytes?).map_err(|error| Error::damaged(&path, error))
        })
    }

    /// The offset just past the last whole record read.
    pub fn whole_bytes(&self) -> u64 {
        self.whole_bytes
    }

    pub(crate) fn required(&mut self) -> Result<Vec<u8>, Error> {
        self.next().unwrap_or_else(|| Err(Error::damaged(&self.path, "the file is cut short")))
    }

    fn read_up_to(&mut self, length: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
        match (&mut self.reader).take(length).read_to_end(&mut bytes) {
            Ok(_) => Ok(bytes),
            Err(error) => Err(Error::new(&self.path, error)),
        }
    }

    fn verify(&self, bytes: &[u8], expected: [u8; 4]) -> Result<(), Error> {
        if checksum(bytes) == u32::from_le_bytes(expected) {
            return Ok(());
        }
        let detail = format!("the record at byte {} fails its checksum", self.whole_bytes);
        Err(Error::damaged(&self.path, detail))
    }

    /// After a power cut, a file may have grown by blocks that were never written.
    fn has_only_zeros_left(&mut self) -> Result<bool, Error> {
        loop {
            let block = self.read_up_to(1 << 16)?;
            if block.is_empty() || block.iter().any(|&byte| byte != 0) {
                return Ok(block.is_empty());
            }
        }
    }

    fn read_record(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let head = self.read_up_to(HEAD_BYTES)?;
        let &[length, length_checksum, payload_checksum] = head.as_chunks::<4>().0 else {
            self.torn = !head.is_empty();
            return Ok(None);
        };
        if head.iter().all(|&byte| byte == 0) && self.has_only_zeros_left()? {
            self.torn = true;
            return Ok(None);
        }
        self.verify(&length, length_checksum)?;
        let length = u64::from(u32::from_le_bytes(length));
        let payload = self.read_up_to(length)?;
        if (payload.len() as u64) < length {
            self.torn = true;
            return Ok(None);
        }
        self.verify(&payload, payload_checksum)?;
        self.whole_bytes += HEAD_BYTES + length;
        Ok(Some(payload))
    }
}

impl<R: Seek> Records<R> {
    /// Goes on reading at an `offset` that [`whole_bytes`](Self::whole_bytes) gave.
    pub fn seek(&mut self, offset: u64) -> Result<(), Error> {
        self.reader.seek(SeekFrom::Start(offset)).map_err(|error| Error::new(&self.path, error))?;
        (self.whole_bytes, self.torn, self.ended) = (offset, false, false);
        Ok(())
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Vec<u8>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let item = self.read_record().transpose();
        self.ended = !matches!(item, Some(Ok(_)));
        item
    }
}
