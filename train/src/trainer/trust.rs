//! How much a position's label counts. Where the score has been swinging it goes on swinging, so
//! the label is mostly luck.

use super::target::points;

/// The change in expected points from one ply to the next, as a game starts.
const FIRST_SWING: f32 = 0.02;
/// Likewise where a label has [`Trust::USUAL`].
const USUAL_SWING: f32 = 0.025;
/// Added to any swing, as even a dead calm may end.
const HIDDEN_SWING: f32 = 0.015;
/// The latest swing's share of the running average.
const LATEST_SHARE: f32 = 0.2;

/// A factor on a sample's gradient, in a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trust(u8);

impl Trust {
    pub const USUAL: Self = Self(32);

    /// The trust in each position of a game, given each mover's score. Only earlier scores count:
    /// the position's own and the later ones make its label, which they would then bias.
    pub fn of_game(scores: impl Iterator<Item = i16>) -> Vec<Self> {
        let (mut swing, mut expected) = (FIRST_SWING, None);
        let trust = |score: i16| {
            let (trust, points) = (Self::after(swing), points(score.into()));
            if let Some(expected) = expected.replace(1.0 - points) {
                swing += LATEST_SHARE * ((points - expected).abs() - swing);
            }
            trust
        };
        scores.map(trust).collect()
    }

    fn after(swing: f32) -> Self {
        let calm = (USUAL_SWING + HIDDEN_SWING) / (swing + HIDDEN_SWING);
        Self((calm * f32::from(Self::USUAL.0)).round() as u8)
    }

    #[inline(always)]
    pub fn factor(self) -> f32 {
        f32::from(self.0) / f32::from(Self::USUAL.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swing_costs_trust_only_after_it_and_calm_restores_it() {
        let steady = Trust::of_game([200, -200, 200, -200, 200, -200].into_iter());
        let upset = Trust::of_game([200, -200, -300, 300, -300, 300].into_iter());
        assert!(steady.is_sorted() && steady[0] < steady[5]);
        assert_eq!(upset[..3], steady[..3]);
        assert!(upset[3] < Trust::USUAL && upset[3] < upset[5] && upset[5] < steady[5]);
    }

    #[test]
    fn no_game_is_wild_enough_to_be_ignored_or_calm_enough_to_fill_the_byte() {
        assert_eq!(Trust::of_game([30_000; 100].into_iter())[99], Trust(1));
        assert_eq!(Trust::of_game([0; 100].into_iter())[99], Trust(85));
    }
}
