use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A number of plies, from 0 to [`Depth::MAX`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Depth(u32);

/// A number or text that is no [`Depth`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a depth from 0 to {max}", max = Depth::MAX)]
pub struct DepthError(String);

impl Depth {
    /// The greatest depth: 500 plies.
    pub const MAX: Self = Self(500);

    /// The depth of this many `plies`.
    pub fn new(plies: u32) -> Result<Self, DepthError> {
        if plies <= Self::MAX.0 { Ok(Self(plies)) } else { Err(DepthError(plies.to_string())) }
    }

    /// The number of plies.
    pub const fn plies(self) -> u32 {
        self.0
    }
}

impl FromStr for Depth {
    type Err = DepthError;

    fn from_str(text: &str) -> Result<Self, DepthError> {
        Self::new(text.parse().map_err(|_| DepthError(text.to_owned()))?)
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<u32> for Depth {
    type Error = DepthError;

    fn try_from(plies: u32) -> Result<Self, DepthError> {
        Self::new(plies)
    }
}

impl From<Depth> for u32 {
    fn from(depth: Depth) -> Self {
        depth.0
    }
}
