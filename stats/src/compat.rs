//! Names that earlier releases had.
#![expect(deprecated)]

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::{
    DrawRate, EloPrior, InvalidValue, Pentanomial, Posterior, Score, SkewNormal, Trinomial,
};

/// Deprecated: now [`Pentanomial`].
// A type alias could not be called as the constructor.
#[doc(hidden)]
pub use crate::Pentanomial as PairCounts;

/// The former name of [`Trinomial`].
#[deprecated(note = "renamed to `Trinomial`")]
pub type GameCounts = Trinomial;

/// The priors that [`Posterior::new`] takes. [`EloPrior`] has these and more.
#[derive(Clone, Copy, Debug, PartialEq)]
#[deprecated(note = "use `EloPrior`")]
pub enum Prior {
    /// [`EloPrior::Flat`].
    Flat,
    /// [`EloPrior::SkewNormal`].
    Patches(SkewNormal),
}

impl Prior {
    /// `normal:0,3` and `normal:-2,3`.
    pub const SMALL_PATCHES: [Self; 2] =
        [Self::Patches(SkewNormal::SMALL_PATCHES[0]), Self::Patches(SkewNormal::SMALL_PATCHES[1])];
}

impl From<Prior> for EloPrior {
    fn from(prior: Prior) -> Self {
        match prior {
            Prior::Flat => Self::Flat,
            Prior::Patches(patches) => Self::SkewNormal(patches),
        }
    }
}

impl fmt::Display for Prior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        EloPrior::from(*self).fmt(f)
    }
}

impl FromStr for Prior {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text.parse() {
            Ok(EloPrior::Flat) => Ok(Self::Flat),
            _ => text.parse().map(Self::Patches),
        }
    }
}

impl Serialize for Prior {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The results that [`Posterior::new`] takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[deprecated(note = "use `Posterior::of`, which need not hold the draw rate fixed")]
pub enum Likelihood {
    /// Independent games, drawn at a known rate.
    Games(Trinomial, DrawRate),
    /// Pairs.
    Pairs(Pentanomial),
}

impl Likelihood {
    /// The pairs if there are any; else the games, at `draw_rate` or their own.
    pub fn of(score: Score, draw_rate: Option<DrawRate>) -> Self {
        if score.is_paired() {
            return Self::Pairs(score.pairs);
        }
        Self::Games(score.games, draw_rate.unwrap_or_else(|| DrawRate::observed(score.games)))
    }
}

impl Posterior {
    /// Weighs `prior` by `likelihood`.
    #[deprecated(note = "use `Posterior::of`")]
    pub fn new(likelihood: Likelihood, prior: Prior) -> Self {
        match likelihood {
            Likelihood::Games(games, rate) => Self::of(games.into(), Some(rate), prior.into()),
            Likelihood::Pairs(pairs) => Self::of(pairs.into(), None, prior.into()),
        }
    }

    /// The prior that was given to [`Self::new`]. One that it cannot take is given as flat.
    #[deprecated(note = "use `Posterior::elo_prior`")]
    pub fn prior(&self) -> Prior {
        match self.elo_prior() {
            EloPrior::SkewNormal(patches) => Prior::Patches(patches),
            _ => Prior::Flat,
        }
    }
}
