use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_SHARDS: u32 = 1_000_000;

/// Part I of a job that is split N ways, written `I/N` and counting from 1.
///
/// ```
/// let shard: plyometer_files::Shard = "2/3".parse()?;
/// assert_eq!((0..8).filter(|&unit| shard.owns(unit)).collect::<Vec<_>>(), [1, 4, 7]);
/// assert_eq!(shard.share_of(8), 3);
/// # Ok::<(), plyometer_files::ShardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    number: u32,
    count: u32,
}

/// Text that names no shard.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is no shard: write I/N with 1 <= I <= N <= {MAX_SHARDS}")]
pub struct ShardError(String);

impl Shard {
    /// The whole job, `1/1`.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// The I of `I/N`.
    pub fn number(self) -> u32 {
        self.number
    }

    /// The N of `I/N`.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Whether this shard does the unit of work at `index`. Units are dealt round like cards.
    pub fn owns(self, index: u64) -> bool {
        index % u64::from(self.count) == u64::from(self.number - 1)
    }

    /// How many of a job's `units` this shard [`owns`](Self::owns).
    pub fn share_of(self, units: u64) -> u64 {
        units.saturating_sub(u64::from(self.number - 1)).div_ceil(u64::from(self.count))
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
            ((1..=count).contains(&number) && count <= MAX_SHARDS).then_some(Self { number, count })
        };
        parse().ok_or_else(|| ShardError(text.to_owned()))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = ShardError;

    fn try_from(text: String) -> Result<Self, ShardError> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
