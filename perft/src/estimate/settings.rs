//! What a caller can choose.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use plyometer_files::Shard;
use serde::{Deserialize, Serialize};

use super::{Allocation, Error};

const CLASS_WEIGHTS: RangeInclusive<f32> = 0.01..=100.0;
const EXACT_TAILS: RangeInclusive<u32> = 1..=3;

/// A way to sample a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Plain random walks.
    Walk,
    /// Full plies with transpositions merged, then walks.
    Stratified,
    /// Full plies, selective plies, then walks.
    Selective,
    /// A growing best-first tree over those layers.
    Tree,
    /// Importance sampling from a model that is fitted to the root.
    #[default]
    Guided,
}

impl Method {
    /// Every method, from the simplest to the best.
    pub const ALL: &[Self] =
        &[Self::Walk, Self::Stratified, Self::Selective, Self::Tree, Self::Guided];
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Walk => "walk",
            Self::Stratified => "stratified",
            Self::Selective => "selective",
            Self::Tree => "tree",
            Self::Guided => "guided",
        })
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        named(text, Self::ALL)
    }
}

pub(super) fn named<T: Copy + fmt::Display>(text: &str, all: &[T]) -> Result<T, Error> {
    let found = all.iter().find(|choice| choice.to_string().eq_ignore_ascii_case(text));
    found.copied().ok_or_else(|| {
        let names: Vec<String> = all.iter().map(T::to_string).collect();
        Error::Settings(format!("`{text}` is not one of {}", names.join(", ")))
    })
}

/// A method and its switches. `None` leaves the choice to the method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// The method.
    pub method: Method,
    /// The top plies that are enumerated. Not for [`Method::Walk`].
    pub full_plies: Option<u32>,
    /// The plies below those in which walks are spread evenly over the moves. Not for
    /// [`Method::Walk`] or [`Method::Stratified`].
    pub selective_plies: Option<u32>,
    /// How [`Method::Tree`] shares walks among its leaves.
    pub allocation: Option<Allocation>,
    /// How much likelier a walk is to play a direct check than a quiet move, from 0.01 to 100.
    /// Not for [`Method::Guided`].
    pub check_weight: Option<f32>,
    /// The same for captures.
    pub capture_weight: Option<f32>,
    /// Whether walks come in pairs that draw u and 1 − u.
    pub antithetic: bool,
    /// The last plies of each walk that are counted exactly, from 1 to 3. By default 2 for
    /// [`Method::Guided`], and otherwise 1.
    pub exact_tail: Option<u32>,
}

impl From<Method> for Design {
    fn from(method: Method) -> Self {
        Self { method, ..Self::default() }
    }
}

impl Design {
    pub(super) fn tail_plies(&self) -> u32 {
        self.exact_tail.unwrap_or(if self.method == Method::Guided { 2 } else { 1 })
    }

    fn fault(&self) -> Option<String> {
        use Method::{Guided, Stratified, Tree, Walk};
        let method = self.method;
        let weights = || self.check_weight.iter().chain(&self.capture_weight);
        let misfits = [
            ("full plies", self.full_plies.is_some() && method == Walk),
            (
                "selective plies",
                self.selective_plies.is_some() && matches!(method, Walk | Stratified),
            ),
            ("allocation rule", self.allocation.is_some() && method != Tree),
            ("move-class weights", weights().next().is_some() && method == Guided),
        ];
        if let Some((switch, _)) = misfits.iter().find(|(_, is_misfit)| *is_misfit) {
            return Some(format!("the {method} method has no {switch}"));
        }
        if let Some(weight) = weights().find(|weight| !CLASS_WEIGHTS.contains(weight)) {
            return Some(format!("a move-class weight is from 0.01 to 100, not {weight}"));
        }
        let tail = self.tail_plies();
        (!EXACT_TAILS.contains(&tail))
            .then(|| format!("an exact tail has 1 to 3 plies, not {tail}"))
    }
}

/// When to stop: at the first limit that is met, or with none only when told to.
/// Work that a state file holds counts towards the limits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// Wall-clock time.
    pub time: Option<Duration>,
    /// Walks, of all shards together. Each shard makes at least 2, which an error bar needs.
    pub samples: Option<u64>,
    /// The standard error as a fraction of the estimate, once all shards are merged.
    pub precision: Option<f64>,
}

/// Everything about a run but its position and depth.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How to sample.
    pub design: Design,
    /// When to stop.
    pub limits: Limits,
    /// With a limit on samples alone, a seed gives the same estimate on any number of threads.
    pub seed: u64,
    /// The threads to sample on.
    pub threads: NonZeroUsize,
    /// This run's share of the job. Each shard has random streams of its own.
    pub shard: Shard,
    /// A file that records each finished round, and from which the run resumes.
    pub state: Option<PathBuf>,
}

impl Default for Settings {
    /// The guided method with seed 0 on one thread, until it is stopped.
    fn default() -> Self {
        Self {
            design: Design::default(),
            limits: Limits::default(),
            seed: 0,
            threads: NonZeroUsize::MIN,
            shard: Shard::WHOLE,
            state: None,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), Error> {
        let unreachable = self.limits.precision.filter(|&goal| goal.is_nan() || goal <= 0.0);
        let fault = unreachable.map(|goal| format!("a precision must be above 0, not {goal}"));
        fault.or_else(|| self.design.fault()).map_or(Ok(()), |fault| Err(Error::Settings(fault)))
    }
}
