//! The ratings of many players at once, by maximum likelihood.
//!
//! White's expected score is that of the difference in rating plus White's advantage, and a draw
//! counts as half a win. The ratings are those at which every player has the points expected.
//!
//! ```
//! use plyometer_stats::GameResult::{Loss, Win};
//! use plyometer_stats::ratings::{Crosstable, Ratings, Settings};
//!
//! let mut crosstable = Crosstable::default();
//! for (first, second) in [(0, 1), (1, 2)] {
//!     for result in [Win, Win, Win, Loss] {
//!         crosstable.record(first, second, result);
//!         crosstable.record(second, first, result.reversed());
//!     }
//! }
//! let settings = Settings { anchor: Some((2, 0.0)), white_advantage: None };
//! let ratings = Ratings::fit(&crosstable, settings);
//! let best = &ratings.groups[0][0];
//! assert_eq!((best.player, best.elo.round()), (0, 382.0));
//! ```

mod covariance;
mod crosstable;
mod fit;
mod groups;

pub use crosstable::Crosstable;

use std::f64::consts::LN_10;

use crate::Interval;
use crate::numeric::Z_95;
use covariance::Covariance;
use fit::Fit;
use groups::{Components, Placement};

/// The fit works in the natural logarithm of the odds.
const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

/// Intervals take time in the cube of the number of players who are rated together, and memory in
/// its square. More players than this get none.
pub const MAX_PLAYERS_WITH_INTERVALS: usize = 6000;

/// What is known beforehand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// A player and its rating. Any group without it has its fitted ratings average zero.
    pub anchor: Option<(usize, f64)>,
    /// White's advantage in Elo, if it is not to be fitted.
    pub white_advantage: Option<f64>,
}

/// The side from which a perfect score limits a rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bound {
    /// The player, or a set of players with it, won every game against the rest.
    Lower,
    /// It lost every such game.
    Upper,
}

/// One player's place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// The player's number in the [`Crosstable`].
    pub player: usize,
    /// The likeliest rating. With a `bound` none is finite, and this is the rating if one of the
    /// games in question had been drawn.
    pub elo: f64,
    /// The lower end of the 95% interval, relative to the anchor or the group's average.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// Set if the games limit the rating on one side only.
    pub bound: Option<Bound>,
    /// The likelihood of superiority over the next in the group, unless a bound is in the way.
    pub superiority: Option<f64>,
}

/// The ratings of all who played.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ratings {
    /// Players who can be compared, best first. Different groups never met, or only through
    /// perfect scores that settle nothing. The anchor's group leads, and else the largest.
    pub groups: Vec<Vec<Rating>>,
    /// White's advantage in Elo and its interval, if it was fitted. It is taken as zero if the
    /// games cannot tell it to within about 200 Elo.
    pub white_advantage: Option<(f64, Interval)>,
}

impl Ratings {
    /// Rates every player of `crosstable` who has a game.
    pub fn fit(crosstable: &Crosstable, settings: Settings) -> Self {
        let components = Components::of(crosstable);
        let given = settings.white_advantage.map(|elo| elo / ELO_PER_LOGIT);
        let fit = Fit::new(crosstable, &components, given);
        let covariance = Covariance::new(&fit, &components);
        let groups = components.groups(crosstable, &fit, settings.anchor.map(|(player, _)| player));
        let rank = |group: &Vec<Placement>| rank(group, &components, &fit, &covariance, settings);
        let white_advantage = covariance.white_variance().map(|variance| {
            let (elo, margin) = (fit.white * ELO_PER_LOGIT, Z_95 * variance.sqrt() * ELO_PER_LOGIT);
            (elo, Interval { low: elo - margin, high: elo + margin })
        });
        Self { groups: groups.iter().map(rank).collect(), white_advantage }
    }
}

/// The players of a group, whose first component is its core.
fn rank(
    group: &[Placement],
    components: &Components,
    fit: &Fit,
    covariance: &Covariance,
    settings: Settings,
) -> Vec<Rating> {
    let anchor = settings
        .anchor
        .filter(|&(player, _)| components.of.get(player) == Some(&group[0].component));
    let zero = anchor.map_or(0.0, |(player, elo)| elo - fit.strengths[player] * ELO_PER_LOGIT);
    let mut ratings = Vec::new();
    for placement in group {
        let members = &components.members[placement.component];
        let reference = anchor.map(|(player, _)| player).filter(|_| placement.bound.is_none());
        let errors = covariance.errors(members, reference);
        for (index, &player) in members.iter().enumerate() {
            let at = |offset: f64| zero + (fit.strengths[player] + offset) * ELO_PER_LOGIT;
            let end =
                |z: f64| errors.as_ref().map(|errors| at(placement.limit + z * errors[index]));
            ratings.push(Rating {
                player,
                elo: at(placement.offset),
                low: end(-Z_95).filter(|_| placement.bound != Some(Bound::Upper)),
                high: end(Z_95).filter(|_| placement.bound != Some(Bound::Lower)),
                bound: placement.bound,
                superiority: None,
            });
        }
    }
    ratings.sort_by(|a, b| b.elo.total_cmp(&a.elo).then(a.player.cmp(&b.player)));
    for next in 1..ratings.len() {
        ratings[next - 1].superiority =
            covariance.superiority(ratings[next - 1].player, ratings[next].player);
    }
    ratings
}
