//! When the pool has grown enough to matter, and how to train on it.

use plyometer_engine::nnue::Width;

use super::{Round, Settings};
use crate::trainer::{Recipe, Target, Trainer};

/// The pool grows by this share after a win, and doubles after a loss.
const GROWTH: f64 = 0.6;
/// A last round that time cuts short is still worth its training after this growth.
const LEAST_GROWTH: f64 = 0.15;
/// From this many positions on, the width and the epochs.
const SIZES: [(u64, usize, u32); 6] = [
    (0, 128, 8),
    (15_000_000, 256, 4),
    (60_000_000, 384, 3),
    (150_000_000, 512, 3),
    (400_000_000, 512, 2),
    (1_000_000_000, 768, 2),
];
const LEARNING_RATE: f32 = 0.003;
const LOOKAHEAD: f32 = 0.75;
/// Weight decay is set so that, at the peak rate, the network forgets over this many epochs.
const MEMORY_EPOCHS: f32 = 0.9;
const MOST_WEIGHT_DECAY: f32 = 0.5;
/// The share of a game's positions that the trainer keeps.
const QUIET_SHARE: f64 = 0.7;
/// A little more than a stored position takes.
const BYTES_PER_POSITION: u64 = 5;

/// The positions that one round may add. The rest of the disk is for those of earlier rounds.
pub fn largest_growth(settings: &Settings) -> u64 {
    settings.disk_bytes / 3 / BYTES_PER_POSITION
}

/// The disk that the games of earlier rounds may take.
pub fn kept_bytes(settings: &Settings) -> u64 {
    settings.disk_bytes / 3 * 2
}

/// The positions that the round after `last` adds to a pool of `kept`.
pub fn growth(settings: &Settings, last: Option<&Round>, kept: u64) -> u64 {
    let goal = last.map_or(settings.first_pool, |last| {
        let share = if last.accepted { GROWTH } else { 1.0 };
        // Retired games leave a smaller pool, and games that a user added count as growth.
        kept.min(last.plan.pool_positions) + (last.plan.pool_positions as f64 * share) as u64
    });
    goal.saturating_sub(kept).min(largest_growth(settings))
}

/// Whether to stop generating at a `pool` of positions, so that the round can still end within
/// `core_seconds`.
pub fn is_last_call(settings: &Settings, last: &Round, pool: u64, core_seconds: f64) -> bool {
    let work = |recipe: Recipe, pool: u64| {
        pool as f64 * f64::from(recipe.epochs) * recipe.width.get() as f64
    };
    let next = recipe(settings, pool, last.plan.recipe.width, 0);
    let training = last.core_seconds.training * work(next, pool)
        / work(last.plan.recipe, last.plan.pool_positions);
    // The match may have been cut short, and the machine may be busier now.
    let share_played = (2 * last.pairs.total()) as f64 / settings.gate_games as f64;
    let needed = 1.25 * (training + last.core_seconds.testing / share_played);
    pool as f64 >= last.plan.pool_positions as f64 * (1.0 + LEAST_GROWTH)
        && (0.85 * needed..needed).contains(&core_seconds)
}

/// The recipe for a `pool` of positions, building on a network of width `start`.
pub fn recipe(settings: &Settings, pool: u64, start: Width, seed: u64) -> Recipe {
    let (_, width, epochs) = SIZES.into_iter().rfind(|size| size.0 <= pool).unwrap_or(SIZES[0]);
    let width = settings.width.unwrap_or(Width::new(width).expect("the table holds widths"));
    let quiet = (pool as f64 * QUIET_SHARE) as usize;
    let steps = quiet as f32 / Trainer::batch_size(quiet) as f32;
    Recipe {
        width: width.max(start),
        epochs: settings.epochs.unwrap_or(epochs),
        learning_rate: LEARNING_RATE,
        weight_decay: (LEARNING_RATE * MEMORY_EPOCHS * steps).recip().min(MOST_WEIGHT_DECAY),
        seed,
    }
}

pub fn target(settings: &Settings) -> Target {
    Target { result_weight: settings.result_weight, lookahead: LOOKAHEAD }
}

#[cfg(test)]
mod tests {
    use plyometer_stats::Pentanomial;

    use super::super::{CoreSeconds, Plan};
    use super::*;

    const POOL: u64 = 1_000_000;

    fn round(settings: &Settings, accepted: bool) -> Round {
        let recipe = recipe(settings, POOL, Width::new(64).unwrap(), 1);
        let (files, target) = (Vec::new(), target(settings));
        let plan = Plan {
            files,
            pool_positions: POOL,
            positions: POOL,
            nodes: None,
            recipe,
            target,
            gate_nodes: [1; 2],
        };
        let core_seconds = CoreSeconds { generating: 500.0, training: 100.0, testing: 40.0 };
        let pairs = Pentanomial([0, 0, settings.gate_games / 2, 0, 0]);
        Round { number: 1, plan, epochs: Vec::new(), pairs, accepted, core_seconds }
    }

    #[test]
    fn the_pool_grows_more_after_a_loss_and_never_past_the_disk() {
        let settings = Settings::default();
        let [won, lost] = [true, false].map(|accepted| round(&settings, accepted));
        assert_eq!(growth(&settings, None, 0), settings.first_pool);
        assert_eq!(growth(&settings, Some(&won), POOL), 600_000);
        assert_eq!(growth(&settings, Some(&lost), POOL), POOL);
        assert_eq!(growth(&settings, Some(&won), 2 * POOL), 0);
        let tight = Settings { disk_bytes: 3_000_000, ..settings };
        assert!(
            growth(&tight, Some(&lost), POOL) * BYTES_PER_POSITION + kept_bytes(&tight)
                <= 3_000_000
        );
    }

    #[test]
    fn a_last_round_starts_while_it_can_still_end_and_only_if_the_pool_has_grown() {
        let settings = Settings::default();
        let calls = |pool, seconds| is_last_call(&settings, &round(&settings, true), pool, seconds);
        // Half as much training again takes 150 seconds, and the match 40.
        assert_eq!(
            [400.0, 230.0, 150.0].map(|left| calls(POOL * 3 / 2, left)),
            [false, true, false]
        );
        assert!((0..400).all(|left| !calls(POOL + 1000, left.into())));
    }
}
