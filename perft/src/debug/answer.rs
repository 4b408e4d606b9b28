//! A divide.

/// What a [`Subject`](super::Subject) says. Counts are signed, as an overflow leaves them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// Each first move in lower-case UCI notation, with the leaves below it.
    pub moves: Vec<(String, i128)>,
    /// The sum, if it was given.
    pub total: Option<i128>,
}

impl Answer {
    pub(super) fn sum(&self) -> i128 {
        self.moves.iter().fold(0, |sum, (_, leaves)| sum.saturating_add(*leaves))
    }

    /// The total, or else the sum of the moves' counts.
    pub(super) fn leaves(&self) -> i128 {
        self.total.unwrap_or_else(|| self.sum())
    }
}
