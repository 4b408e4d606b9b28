use std::fmt;

use serde::{Deserialize, Serialize};

/// The hidden values for each side: a number that the engine's kernels can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct Width(usize);

/// A number that is no [`Width`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the width must be a multiple of {}, up to {}", Width::STEP, Width::MAX)]
pub struct WidthError(());

impl Width {
    /// A width is a multiple of this.
    pub const STEP: usize = super::kernels::LANES;
    const MAX: usize = 2048;

    /// The width of this many values, if that is allowed.
    pub const fn new(values: usize) -> Result<Self, WidthError> {
        let is_allowed = values > 0 && values <= Self::MAX && values.is_multiple_of(Self::STEP);
        if is_allowed { Ok(Self(values)) } else { Err(WidthError(())) }
    }

    /// The number of values.
    #[inline(always)]
    pub fn get(self) -> usize {
        self.0
    }

    /// The number of steps.
    #[inline(always)]
    pub fn blocks(self) -> usize {
        self.0 / Self::STEP
    }
}

impl TryFrom<usize> for Width {
    type Error = WidthError;

    fn try_from(values: usize) -> Result<Self, WidthError> {
        Self::new(values)
    }
}

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
