//! Names that earlier releases had.

/// Deprecated: now [`Pentanomial`](crate::Pentanomial).
// A type alias could not be called as the constructor.
#[doc(hidden)]
pub use crate::Pentanomial as PairCounts;

/// The former name of [`Trinomial`](crate::Trinomial).
#[deprecated(note = "renamed to `Trinomial`")]
pub type GameCounts = crate::Trinomial;
