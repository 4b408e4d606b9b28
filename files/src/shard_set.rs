//! The check that some files are all the shards of one job.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Shard;

const MISSING_SHARDS_NAMED: usize = 10;

/// Why some files are not the shards of one job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShardSetError {
    /// There is no file.
    #[error("there is no shard to merge")]
    Empty,
    /// Two files disagree on the number of shards.
    #[error("{} is shard {}, but {} is shard {}", .first.0.display(), .first.1, .second.0.display(), .second.1)]
    Mismatched {
        /// The first file.
        first: (PathBuf, Shard),
        /// The file that disagrees with it.
        second: (PathBuf, Shard),
    },
    /// Two files hold the same shard.
    #[error("shard {shard} is given twice: {} and {}", .first.display(), .second.display())]
    Repeated {
        /// The shard.
        shard: Shard,
        /// One file.
        first: PathBuf,
        /// The other.
        second: PathBuf,
    },
    /// No file holds these shards.
    #[error("{}", describe_missing(.numbers, *.count))]
    Missing {
        /// Each I of `I/N`.
        numbers: Vec<u32>,
        /// The N.
        count: u32,
    },
}

/// Checks that the `files` hold every shard of a job exactly once.
pub fn ensure_all_shards<'a>(
    files: impl IntoIterator<Item = (&'a Path, Shard)>,
) -> Result<(), ShardSetError> {
    let mut files = files.into_iter();
    let (first_path, first) = files.next().ok_or(ShardSetError::Empty)?;
    let mut seen = BTreeMap::from([(first.number(), first_path)]);
    for (path, shard) in files {
        if shard.count() != first.count() {
            let (first, second) = ((first_path.into(), first), (path.into(), shard));
            return Err(ShardSetError::Mismatched { first, second });
        }
        if let Some(other) = seen.insert(shard.number(), path) {
            let (first, second) = (other.into(), path.into());
            return Err(ShardSetError::Repeated { shard, first, second });
        }
    }
    let count = first.count();
    let numbers: Vec<_> = (1..=count).filter(|number| !seen.contains_key(number)).collect();
    if numbers.is_empty() { Ok(()) } else { Err(ShardSetError::Missing { numbers, count }) }
}

fn describe_missing(numbers: &[u32], count: u32) -> String {
    let named = numbers.iter().take(MISSING_SHARDS_NAMED).map(|number| format!("{number}/{count}"));
    let named = named.collect::<Vec<_>>().join(", ");
    match numbers.len() {
        1 => format!("shard {named} is missing"),
        ..=MISSING_SHARDS_NAMED => format!("shards {named} are missing"),
        all => format!("shards {named} and {} more are missing", all - MISSING_SHARDS_NAMED),
    }
}
