//! Resampling: walks that stand for little die, and those that stand for much split.
//!
//! Without it the walks' weights spread further with each ply, until one of them is the whole
//! estimate. A walk's *mass* is its weight times the leaves that the model expects below it. Each
//! gets copies in proportion to that, and a weight that leaves its expected worth unchanged.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Error;
use super::arithmetic::exp;
use super::random::Stream;
use super::settings::named;
use super::walk::Party;

/// Weights have spread when the walks are worth less than this share of as many equal ones.
const EVENNESS: f64 = 0.5;
/// A walk's chance to live is at least about this, since the model may be wrong.
const LEAST_CHANCE: f64 = 1.0 / 32.0;

/// When [`Method::Guided`](super::Method::Guided) resamples its walks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Resampling {
    /// Whenever their weights have spread.
    #[default]
    Auto,
    /// After each ply.
    Always,
    /// Not at all.
    Never,
}

impl Resampling {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Auto, Self::Always, Self::Never];

    /// Resamples `parties`, which set out as `walks` in two halves, if it is time. Says whether it did.
    pub(super) fn apply(
        self,
        parties: &mut Vec<Party>,
        walks: [u16; 2],
        stream: &mut Stream,
    ) -> bool {
        if self == Self::Never {
            return false;
        }
        let best = parties.iter().map(|party| party.prospect).fold(f32::MIN, f32::max);
        let crowd = |party: &Party| {
            let hope = exp((party.prospect - best).max(-80.0));
            Crowd { mass: party.weight * f64::from(hope), walks: party.walks[0] + party.walks[1] }
        };
        let (mut crowds, all) = (Vec::from_iter(parties.iter().map(crowd)), walks[0] + walks[1]);
        if self == Self::Auto && !is_uneven(&crowds, all) {
            return false;
        }
        let least = (LEAST_CHANCE * total(&crowds) / f64::from(all)).max(f64::MIN_POSITIVE);
        crowds.iter_mut().for_each(|crowd| crowd.mass = crowd.mass.max(least));
        // The halves never mix, since their difference is the error bar.
        let old = std::mem::take(parties);
        for half in 0..2 {
            crowds.iter_mut().zip(&old).for_each(|(crowd, party)| crowd.walks = party.walks[half]);
            let mean = total(&crowds) / f64::from(walks[half]);
            for ((party, crowd), copies) in
                old.iter().zip(&crowds).zip(draw(&crowds, walks[half], stream))
            {
                if copies > 0 {
                    let walks = if half == 0 { [copies, 0] } else { [0, copies] };
                    parties.push(Party {
                        weight: party.weight * (mean / crowd.mass),
                        walks,
                        ..*party
                    });
                }
            }
        }
        true
    }
}

/// Walks that each have the same mass.
#[derive(Clone, Copy)]
pub(super) struct Crowd {
    pub mass: f64,
    pub walks: u16,
}

pub(super) fn total(crowds: &[Crowd]) -> f64 {
    crowds.iter().map(|crowd| crowd.mass * f64::from(crowd.walks)).sum()
}

/// Whether the weights have spread, of as many `walks` as set out. Dead ends count as having none.
pub(super) fn is_uneven(crowds: &[Crowd], walks: u16) -> bool {
    let per_total = 1.0 / total(crowds);
    let square = |crowd: &Crowd| f64::from(crowd.walks) * (crowd.mass * per_total).powi(2);
    EVENNESS * f64::from(walks) * crowds.iter().map(square).sum::<f64>() > 1.0
}

/// Shares out `walks` among the `crowds` in proportion to their whole masses, systematically.
pub(super) fn draw(crowds: &[Crowd], walks: u16, stream: &mut Stream) -> Vec<u16> {
    let (total, offset, mut passed, mut given) = (total(crowds), stream.unit(), 0.0, 0);
    let share = |crowd: &Crowd| {
        passed += crowd.mass * f64::from(crowd.walks);
        let due = ((passed / total * f64::from(walks) + offset) as u16).min(walks);
        due - std::mem::replace(&mut given, due)
    };
    crowds.iter().map(share).collect()
}

impl fmt::Display for Resampling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Always => "always",
            Self::Never => "never",
        })
    }
}

impl FromStr for Resampling {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        named(text, Self::ALL)
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::Board;

    use super::*;
    use crate::estimate::random::Seed;

    #[test]
    fn each_party_keeps_its_expected_worth_in_each_half() {
        const TRIALS: u64 = 20_000;
        let party =
            |weight, walks, prospect| Party { board: Board::start(), weight, walks, prospect };
        let before = [party(5.0, [2, 0], 1.0), party(0.5, [1, 3], 2.0), party(7.0, [1, 1], -20.0)];
        let mut worth = [[0.0; 2]; 3];
        for seed in 0..TRIALS {
            let mut parties = before.to_vec();
            assert!(Resampling::Always.apply(&mut parties, [6, 5], &mut Seed::new(seed).stream()));
            assert_eq!(parties.iter().map(|party| party.walks[0]).sum::<u16>(), 6);
            for party in parties {
                let origin = before.iter().position(|of| of.prospect == party.prospect).unwrap();
                for (sum, walks) in worth[origin].iter_mut().zip(party.walks) {
                    *sum += party.weight * f64::from(walks) / TRIALS as f64;
                }
            }
        }
        for ((party, worth), slack) in before.iter().zip(worth).zip([0.01, 0.01, 0.15]) {
            for (found, walks) in worth.into_iter().zip(party.walks) {
                let expected = party.weight * f64::from(walks);
                assert!((found - expected).abs() <= slack * expected, "{found} for {expected}");
            }
        }
    }
}
