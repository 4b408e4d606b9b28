//! Takes stored files apart and seals them again, so that a change gets past the checksums.

use plyometer_files::Format;

const HEAD_BYTES: usize = 12;

#[derive(Clone, Debug)]
pub struct Stored {
    title: Vec<u8>,
    /// The payloads of the whole records.
    pub records: Vec<Vec<u8>>,
}

impl Stored {
    pub fn split(bytes: &[u8]) -> Self {
        let (title, mut rest) = split_title(bytes);
        let mut records = Vec::new();
        while let Some(&length) = rest.first_chunk()
            && let end = HEAD_BYTES + u32::from_le_bytes(length) as usize
            && let Some((record, after)) = rest.split_at_checked(end)
        {
            records.push(record[HEAD_BYTES..].to_vec());
            rest = after;
        }
        Self { title: title.to_vec(), records }
    }

    pub fn seal(&self) -> Vec<u8> {
        let mut bytes = self.title.clone();
        for payload in &self.records {
            bytes.extend(split_title(&Format { name: "any", version: 1 }.seal(payload)).1);
        }
        bytes
    }
}

fn split_title(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1))
}
