use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Sub};

/// The plies that remain to be searched. At zero and below only captures are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth(i32);

impl Depth {
    /// The deepest iteration.
    pub const MAX: Self = Self(200);
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(1);

    /// A depth of `plies`, held to [`MAX`](Self::MAX).
    #[inline(always)]
    pub const fn new(plies: i32) -> Self {
        Self(if plies > Self::MAX.0 { Self::MAX.0 } else { plies })
    }

    /// The depth as a number.
    #[inline(always)]
    pub const fn plies(self) -> i32 {
        self.0
    }
}

impl Add<i32> for Depth {
    type Output = Self;

    #[inline(always)]
    fn add(self, plies: i32) -> Self {
        Self::new(self.0 + plies)
    }
}

impl Sub<i32> for Depth {
    type Output = Self;

    #[inline(always)]
    fn sub(self, plies: i32) -> Self {
        Self::new(self.0 - plies)
    }
}

impl PartialEq<i32> for Depth {
    #[inline(always)]
    fn eq(&self, plies: &i32) -> bool {
        self.0 == *plies
    }
}

impl PartialOrd<i32> for Depth {
    #[inline(always)]
    fn partial_cmp(&self, plies: &i32) -> Option<Ordering> {
        Some(self.0.cmp(plies))
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The distance from the root.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ply(u8);

impl Ply {
    pub const ROOT: Self = Self(0);
    /// The search goes no further than this.
    pub const LIMIT: usize = 240;
    /// A table of this length needs no bounds checks.
    pub const TABLE_LENGTH: usize = 256;

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// Wraps before the root, to the unused slots at the end of a table.
    #[inline(always)]
    pub fn back(self, plies: u8) -> Self {
        Self(self.0.wrapping_sub(plies))
    }
}
