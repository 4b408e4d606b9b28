//! Shares a round's walks among the leaves of a tree.

use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Error;
use super::settings::named;

/// Each leaf needs a walk for each half of its cell.
pub const LEAST_WALKS: u64 = 2;
/// The greedy rule deals walks in packets, about this many to a leaf, to keep its heap cheap.
const PACKETS_PER_LEAF: u64 = 16;
const LEAST_PACKETS: u64 = 1 << 16;

/// A rule for sharing walks among a tree's leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Allocation {
    /// Each walk goes where it cuts the variance most: to the greatest σ²/(N(N+1)).
    #[default]
    Greedy,
    /// Equal shares.
    Uniform,
    /// In proportion to the subtree's size.
    Size,
    /// In proportion to the logarithm of the subtree's size.
    LogSize,
    /// In proportion to σ, the standard deviation of a walk.
    Deviation,
    /// In proportion to √(mean² + σ²).
    Rms,
}

/// What a walk from a leaf is thought to return.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub mean: f64,
    pub deviation: f64,
}

impl Allocation {
    /// Every rule.
    pub const ALL: &[Self] =
        &[Self::Greedy, Self::Uniform, Self::Size, Self::LogSize, Self::Deviation, Self::Rms];

    /// The walks for each of the `leaves`: at least [`LEAST_WALKS`], and `walks` in all.
    pub(super) fn share(self, leaves: &[Moments], walks: u64) -> Vec<u64> {
        let spare = walks.saturating_sub(LEAST_WALKS * leaves.len() as u64);
        let scores = leaves.iter().map(|&Moments { mean, deviation }| match self {
            Self::Greedy | Self::Deviation => deviation,
            Self::Uniform => 1.0,
            Self::Size => mean,
            Self::LogSize => mean.ln_1p(),
            Self::Rms => mean.hypot(deviation),
        });
        let scores: Vec<f64> = scores.map(|score| score.max(f64::MIN_POSITIVE)).collect();
        if self == Self::Greedy { greedily(&scores, spare) } else { in_proportion(&scores, spare) }
    }
}

fn greedily(deviations: &[f64], mut spare: u64) -> Vec<u64> {
    let packets = (PACKETS_PER_LEAF * deviations.len() as u64).max(LEAST_PACKETS);
    let packet = (spare / packets).max(1);
    // The root of the gain ranks alike and cannot overflow. Positive floats order as their bits do.
    let gain = |leaf: usize, walks: u64| {
        (deviations[leaf] / (walks as f64 * (walks + packet) as f64).sqrt()).to_bits()
    };
    let mut shares = vec![LEAST_WALKS; deviations.len()];
    let mut queue: BinaryHeap<_> = (0..shares.len()).map(|i| (gain(i, LEAST_WALKS), i)).collect();
    while spare > 0
        && let Some(mut best) = queue.peek_mut()
    {
        let (leaf, dealt) = (best.1, packet.min(spare));
        shares[leaf] += dealt;
        spare -= dealt;
        best.0 = gain(leaf, shares[leaf]);
    }
    shares
}

fn in_proportion(scores: &[f64], spare: u64) -> Vec<u64> {
    let total: f64 = scores.iter().sum();
    let (mut passed, mut dealt) = (0.0, 0);
    let share = |score| {
        passed += score;
        let before = std::mem::replace(&mut dealt, (passed / total * spare as f64).round() as u64);
        LEAST_WALKS + dealt - before
    };
    scores.iter().map(share).collect()
}

impl fmt::Display for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Greedy => "greedy",
            Self::Uniform => "uniform",
            Self::Size => "size",
            Self::LogSize => "log-size",
            Self::Deviation => "deviation",
            Self::Rms => "rms",
        })
    }
}

impl FromStr for Allocation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        named(text, Self::ALL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEVIATIONS: [f64; 6] = [32.0, 16.0, 8.0, 4.0, 2.0, 1.0];

    fn leaves() -> [Moments; 6] {
        DEVIATIONS.map(|deviation| Moments { mean: 100.0, deviation })
    }

    #[test]
    fn the_greedy_rule_converges_to_shares_in_proportion_to_sigma() {
        let worst_misfit = |walks: u64| {
            let shares = Allocation::Greedy.share(&leaves(), walks);
            let misfit =
                |(&share, sigma): (&u64, f64)| share as f64 / (walks as f64 * sigma / 63.0);
            shares.iter().zip(DEVIATIONS).map(|pair| (misfit(pair) - 1.0).abs()).fold(0.0, f64::max)
        };
        let misfits = [20, 200, 2_000, 20_000, 2_000_000].map(worst_misfit);
        assert!(misfits.is_sorted_by(|earlier, later| later < earlier), "{misfits:?}");
        assert!(misfits[4] < 0.001, "{misfits:?}");
        assert_eq!(Allocation::Greedy.share(&leaves(), 6300), [3200, 1600, 800, 400, 200, 100]);
    }

    #[test]
    fn every_rule_deals_all_walks_and_starves_no_leaf() {
        let mut leaves = leaves();
        leaves[2] = Moments { mean: 0.0, deviation: 0.0 };
        leaves[4] = Moments { mean: 1e200, deviation: 1e201 };
        for rule in Allocation::ALL {
            for walks in [12, 13, 1001, 10_000_019] {
                let shares = rule.share(&leaves, walks);
                assert_eq!(shares.iter().sum::<u64>(), walks, "{rule}");
                assert!(shares.iter().all(|&share| share >= LEAST_WALKS), "{rule}");
            }
        }
    }
}
