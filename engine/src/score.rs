use std::ops::{Add, Neg, Sub};

use crate::depth::Ply;

/// The worth of a position to the side to move, in the evaluation's units, or a forced result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(i32);

const MATE: i32 = 32_000;
const TABLEBASE_WIN: i32 = 31_000;
const LARGEST_ESTIMATE: i32 = 15_000;
const LONGEST: i32 = Ply::LIMIT as i32;

impl Score {
    /// A draw.
    pub const DRAW: Self = Self(0);
    pub(crate) const INFINITE: Self = Self(MATE + 1);

    /// An evaluation, held below the forced results.
    #[inline(always)]
    pub fn estimate(units: i32) -> Self {
        Self(units.clamp(-LARGEST_ESTIMATE, LARGEST_ESTIMATE))
    }

    /// The score as a number, which fits 16 bits.
    #[inline(always)]
    pub fn units(self) -> i32 {
        self.0
    }

    /// The moves until mate: negative or zero if the side to move is the one mated.
    pub fn mate_in_moves(self) -> Option<i32> {
        self.mate_in_plies().map(|plies| if self.0 > 0 { (plies + 1) / 2 } else { -plies / 2 })
    }

    /// Whether this is a mate or a tablebase result, for either side.
    #[inline(always)]
    pub fn is_decisive(self) -> bool {
        self.is_win() || self.is_loss()
    }

    pub(crate) fn mate_in_plies(self) -> Option<i32> {
        (self.0.abs() > TABLEBASE_WIN).then_some(MATE - self.0.abs())
    }

    pub(crate) fn tablebase_distance(self) -> Option<i32> {
        (self.is_decisive() && self.0.abs() <= TABLEBASE_WIN)
            .then_some(TABLEBASE_WIN - self.0.abs())
    }

    #[inline(always)]
    pub(crate) fn mate_at(ply: Ply) -> Self {
        Self(MATE - ply.index() as i32)
    }

    pub(crate) fn mate_in(plies: usize) -> Self {
        Self(MATE - plies as i32)
    }

    pub(crate) fn tablebase_win_at(ply: Ply) -> Self {
        Self(TABLEBASE_WIN - ply.index() as i32)
    }

    #[inline(always)]
    pub(crate) fn is_win(self) -> bool {
        self.0 >= TABLEBASE_WIN - 2 * LONGEST
    }

    #[inline(always)]
    pub(crate) fn is_loss(self) -> bool {
        (-self).is_win()
    }

    #[inline(always)]
    pub(crate) fn midpoint(self, other: Self) -> Self {
        Self((self.0 + other.0) / 2)
    }

    /// The TT counts a forced result's distance from its own position, not from the root.
    #[inline(always)]
    pub(crate) fn to_table(self, ply: Ply) -> i16 {
        (self.0 + self.decisive_sign() * ply.index() as i32) as i16
    }

    #[inline(always)]
    pub(crate) fn from_table(stored: i16, ply: Ply) -> Self {
        let score = Self(stored.into());
        score - score.decisive_sign() * ply.index() as i32
    }

    #[inline(always)]
    fn decisive_sign(self) -> i32 {
        i32::from(self.is_win()) - i32::from(self.is_loss())
    }
}

impl Neg for Score {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Add<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn add(self, margin: i32) -> Self {
        Self(self.0 + margin)
    }
}

impl Sub<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn sub(self, margin: i32) -> Self {
        Self(self.0 - margin)
    }
}

impl Sub for Score {
    type Output = i32;

    #[inline(always)]
    fn sub(self, other: Self) -> i32 {
        self.0 - other.0
    }
}

/// How a score relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// It is the true score.
    Exact,
    /// The true score is at least this.
    Lower,
    /// The true score is at most this.
    Upper,
}

impl Bound {
    /// Whether `score` with this bound settles on which side of `threshold` the truth lies.
    #[inline(always)]
    pub(crate) fn settles(self, score: Score, threshold: Score) -> bool {
        self != if score >= threshold { Self::Upper } else { Self::Lower }
    }
}

/// The scores that a search cares about: those strictly between `alpha` and `beta`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub alpha: Score,
    pub beta: Score,
}

impl Window {
    pub const FULL: Self = Self { alpha: Score(-Score::INFINITE.0), beta: Score::INFINITE };

    /// Asks only whether the score exceeds `alpha`.
    #[inline(always)]
    pub fn above(alpha: Score) -> Self {
        Self { alpha, beta: alpha + 1 }
    }

    /// What a search with this window has proved by returning `score`.
    #[inline(always)]
    pub fn bound(self, score: Score) -> Bound {
        if score >= self.beta {
            Bound::Lower
        } else if score > self.alpha {
            Bound::Exact
        } else {
            Bound::Upper
        }
    }
}

impl Neg for Window {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}
