//! Text as people save it, and checksummed files that survive a crash.
//!
//! - [`TextLines`] reads books, suites and spreadsheets whatever their encoding and line ends.
//! - [`epd`] splits a line of a book or suite into its position and operations.
//! - [`Format`] reads and atomically replaces a whole file, such as a network or a checkpoint.
//! - [`Journal`] appends whole records to a file that a later run resumes.
//! - [`Lock`] keeps a second process from writing a file.
//! - [`Shard`] names one machine's share of a job.
//!
//! ```
//! use plyometer_files::{Format, Journal};
//!
//! const GAMES: Format = Format { name: "games", version: 1 };
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("games.state");
//!
//! let (mut journal, _) = Journal::open(&path, GAMES, &"blitz")?;
//! journal.append(b"1-0")?;
//! drop(journal);
//!
//! let (_, finished) = Journal::open(&path, GAMES, &"blitz")?;
//! assert_eq!(finished.collect::<Result<Vec<_>, _>>()?, [b"1-0"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compat;
pub mod epd;
mod error;
mod format;
mod journal;
mod lock;
mod packed;
mod record;
mod shard;
mod shard_set;
mod text;

#[allow(deprecated)]
pub use compat::decode_text;
pub use error::{Error, Problem};
pub use format::{Format, format_name, write_atomically};
pub use journal::{Journal, ensure_same_settings};
pub use lock::{Lock, resolve};
pub use record::Records;
pub use shard::{Shard, ShardError};
pub use shard_set::{ShardSetError, ensure_all_shards};
pub use text::{Capacity, Line, MAX_LINE_BYTES, TextLines, UnusableLine};
