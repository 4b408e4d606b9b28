//! Tables of numbers that are constants in play, and can be set in a build with the `tune` feature.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicI32, Ordering};

/// A number of the search or the clock policy. Which ones exist changes from release to release.
#[derive(Clone, Debug)]
pub struct Tunable {
    /// Its name, which is also its UCI option's.
    pub name: &'static str,
    /// The value that play uses.
    pub default: i32,
    /// The values worth trying.
    pub range: RangeInclusive<i32>,
    #[doc(hidden)]
    pub value: &'static AtomicI32,
}

impl Tunable {
    /// Has an effect only with the `tune` feature.
    pub fn set(&self, value: i32) {
        self.value.store(value, Ordering::Relaxed);
    }
}

/// Declares a function for each number, and lists them all in `TABLE`.
#[doc(hidden)]
#[macro_export]
macro_rules! tunables {
    ($($name:ident = $default:literal in $min:literal..=$max:literal;)*) => {
        use std::sync::atomic::{AtomicI32, Ordering};

        #[allow(non_camel_case_types)]
        enum Index { $($name),* }

        static VALUES: [AtomicI32; [$($default),*].len()] = [$(AtomicI32::new($default)),*];

        $(
            #[inline(always)]
            pub(crate) fn $name() -> i32 {
                if cfg!(feature = "tune") {
                    VALUES[Index::$name as usize].load(Ordering::Relaxed)
                } else {
                    $default
                }
            }
        )*

        pub(crate) static TABLE: &[$crate::Tunable] = &[$($crate::Tunable {
            name: stringify!($name),
            default: $default,
            range: $min..=$max,
            value: &VALUES[Index::$name as usize],
        }),*];
    };
}
