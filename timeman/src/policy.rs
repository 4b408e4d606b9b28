use serde::{Deserialize, Serialize};

/// A way of deciding when a search has had enough time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Policy {
    /// Searches until the target, then aborts.
    Deadline,
    /// Starts no iteration after half the target.
    Half,
    /// Starts no iteration that the branching factor says will not give a result by the target.
    Predict,
    /// `Predict`, with a decision after each root move and a target that follows the score, the
    /// best move's stability and its share of the nodes.
    #[default]
    Adaptive,
}

impl Policy {
    /// Every policy, from the simplest.
    pub const ALL: &[Self] = &[Self::Deadline, Self::Half, Self::Predict, Self::Adaptive];

    /// The policy's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deadline => "deadline",
            Self::Half => "half",
            Self::Predict => "predict",
            Self::Adaptive => "adaptive",
        }
    }

    /// `Half` stops well short of its target, so it is given a larger one.
    pub(crate) fn target_scale(self) -> f64 {
        if self == Self::Half { 1.35 } else { 1.0 }
    }
}
