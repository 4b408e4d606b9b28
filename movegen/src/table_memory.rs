//! Memory for hash tables.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::sync::atomic::AtomicU64;

use memmap2::{MmapMut, MmapRaw};

/// The operating system would not give the memory.
#[derive(Debug, thiserror::Error)]
#[error("cannot allocate {megabytes} MB: {cause}")]
pub struct OutOfMemory {
    megabytes: usize,
    cause: std::io::Error,
}

/// Zeroed, page-aligned atomic words for a table that threads share, on huge pages where the
/// system offers them. A page costs nothing until it is first written.
#[derive(Debug)]
pub struct TableMemory(MmapRaw);

impl TableMemory {
    /// Allocates `megabytes` × 2²⁰ bytes.
    pub fn new(megabytes: usize) -> Result<Self, OutOfMemory> {
        let map = MmapMut::map_anon(megabytes.saturating_mul(1 << 20))
            .map_err(|cause| OutOfMemory { megabytes, cause })?;
        // Ordinary pages are slower, but work.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map.into()))
    }
}

impl Deref for TableMemory {
    type Target = [AtomicU64];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU64] {
        let words = self.0.len() / size_of::<AtomicU64>();
        // SAFETY: the mapping is private, writable, zeroed and page-aligned, lives as long as
        // `self`, and is reached only through these atomics.
        unsafe { std::slice::from_raw_parts(self.0.as_mut_ptr().cast(), words) }
    }
}
