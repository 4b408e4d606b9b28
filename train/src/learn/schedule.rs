//! When the pool has grown enough to matter, and how to train on it.

use plyometer_engine::nnue::{Network, Width};

use super::{Round, Settings};
use crate::trainer::{Recipe, Target, Trainer};

/// The pool grows by this share after a win, and doubles after a loss.
const GROWTH: f64 = 0.6;
/// A last round that time cuts short is still worth its training after this growth.
const LEAST_GROWTH: f64 = 0.15;
/// From this many positions on, the width and the epochs.
const SIZES: [(u64, usize, u32); 4] =
    [(0, 128, 8), (15_000_000, 256, 4), (300_000_000, 384, 3), (1_000_000_000, 512, 2)];
const LEARNING_RATE: f32 = 0.003;
/// The rate that suits a network which knows far more than a pool of this size can teach. At a
/// higher one, the pool's noise does more harm than its lessons do good.
const GENTLEST_RATE: (f32, u64) = (0.0001, 10_000_000);
const LOOKAHEAD: f32 = 0.75;
/// A weak network learns most from the cheapest games.
const NODES: u64 = 40;
/// A strong one learns as much in equal time from these, and misjudges slower games less.
const REFINING_NODES: u64 = 120;
/// The positions that the built-in network counts for against new ones at those nodes.
const BUILT_IN_WORTH: u64 = 560_000_000;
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

/// The nodes a move in the games of a network that has this [`worth`].
pub fn nodes(settings: &Settings, worth: Option<u64>) -> u64 {
    settings.nodes.unwrap_or(if worth.is_some() { REFINING_NODES } else { NODES })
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
    let next = match last.plan.worth {
        Some(_) => last.plan.recipe,
        None => recipe(settings, pool, last.plan.recipe.width, boldness(Some(last), false), 0),
    };
    let training = last.core_seconds.training * work(next, pool)
        / work(last.plan.recipe, last.plan.pool_positions);
    // The match may have been cut short, and the machine may be busier now.
    let share_played = (2 * last.pairs.total()) as f64 / settings.gate_games as f64;
    let needed = 1.25 * (training + last.core_seconds.testing / share_played);
    pool as f64 >= last.plan.pool_positions as f64 * (1.0 + LEAST_GROWTH)
        && (0.85 * needed..needed).contains(&core_seconds)
}

/// How far the round after `last` may stray from the best network. Each lost round halves that.
pub fn boldness(last: Option<&Round>, builds_on_built_in: bool) -> f32 {
    let after = |last: &Round| {
        last.plan.recipe.learning_rate / LEARNING_RATE / if last.accepted { 1.0 } else { 2.0 }
    };
    if builds_on_built_in { 0.0 } else { last.map_or(1.0, after) }
}

/// A larger pool's noise cancels out, so it may move even the best network further.
fn least_boldness(pool: u64) -> f32 {
    let (rate, size) = GENTLEST_RATE;
    (rate / LEARNING_RATE * (pool.max(size) as f32 / size as f32).sqrt()).min(1.0)
}

/// The recipe for a `pool` of positions, building on a network of width `start`.
pub fn recipe(settings: &Settings, pool: u64, start: Width, boldness: f32, seed: u64) -> Recipe {
    let (_, width, epochs) = SIZES.into_iter().rfind(|size| size.0 <= pool).unwrap_or(SIZES[0]);
    let width = settings.width.unwrap_or(Width::new(width).expect("the table holds widths"));
    let boldness = boldness.max(least_boldness(pool));
    let quiet = (pool as f64 * QUIET_SHARE) as usize;
    let steps = quiet as f32 / Trainer::batch_size(quiet) as f32;
    let full_decay = (LEARNING_RATE * MEMORY_EPOCHS * steps).recip().min(MOST_WEIGHT_DECAY);
    Recipe {
        width: width.max(start),
        epochs: settings.epochs.unwrap_or(((epochs as f32 * boldness) as u32).max(1)),
        learning_rate: LEARNING_RATE * boldness,
        weight_decay: full_decay * boldness,
        seed,
    }
}

/// The worth of the `best` network, if it is to be refined: it must be the built-in one, or have
/// been refined from that by the `winner`, and keep its width.
pub fn worth(settings: &Settings, best: &Network, winner: Option<&Round>) -> Option<u64> {
    let grown = |round: &Round| {
        round
            .plan
            .worth
            .and(Some(BUILT_IN_WORTH + (round.plan.positions as f64 * QUIET_SHARE) as u64))
    };
    let worth =
        if *best == *Network::built_in() { Some(BUILT_IN_WORTH) } else { winner.and_then(grown) };
    worth.filter(|_| settings.width.is_none_or(|width| width == best.width()))
}

/// The recipe for refining a network of this `width`.
pub fn refining_recipe(settings: &Settings, width: Width, seed: u64) -> Recipe {
    let epochs = settings.epochs.unwrap_or(1);
    Recipe { width, epochs, learning_rate: 0.0, weight_decay: 0.0, seed }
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
        let recipe = recipe(settings, POOL, Width::new(64).unwrap(), 1.0, 1);
        let (files, target) = (Vec::new(), target(settings));
        let plan = Plan {
            files,
            pool_positions: POOL,
            positions: POOL,
            nodes: None,
            recipe,
            worth: None,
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
    fn a_network_that_is_refined_plays_slower_games_unless_told_otherwise() {
        let told = Settings { nodes: Some(7), ..Settings::default() };
        for (worth, usual) in [(None, 40), (Some(POOL), 120)] {
            assert_eq!([&Settings::default(), &told].map(|it| nodes(it, worth)), [usual, 7]);
        }
    }

    #[test]
    fn widening_the_built_in_network_takes_one_gentle_epoch_whose_rate_grows_with_the_pool() {
        let (settings, width) = (Settings::default(), Width::new(256).unwrap());
        for (pool, rate) in
            [(POOL, 0.0001), (40_000_000, 0.0002), (1_000_000_000, 0.001), (1 << 40, 0.003)]
        {
            let recipe = recipe(&settings, pool, width, boldness(None, true), 1);
            assert!((recipe.learning_rate / rate - 1.0).abs() < 1e-5, "{recipe:?}");
            assert_eq!(recipe.epochs, if rate < LEARNING_RATE { 1 } else { 2 });
        }
    }

    #[test]
    fn the_built_in_network_and_its_heirs_are_refined_unless_they_are_widened() {
        let (settings, built_in) = (Settings::default(), Network::built_in());
        let mut parameters = built_in.parameters();
        parameters.output_biases[0] += 1.0;
        let other = Network::quantise(&parameters, built_in.wdl_model());
        let mut winner = round(&settings, true);
        assert_eq!(worth(&settings, &built_in, None), Some(BUILT_IN_WORTH));
        assert_eq!(worth(&settings, &other, None), None);
        assert_eq!(worth(&settings, &other, Some(&winner)), None);
        winner.plan.worth = Some(BUILT_IN_WORTH);
        assert_eq!(worth(&settings, &other, Some(&winner)), Some(BUILT_IN_WORTH + 700_000));
        let wider = Settings { width: Width::new(2048).ok(), ..settings };
        assert_eq!(worth(&wider, &built_in, None), None);
    }

    #[test]
    fn training_is_gentler_after_each_loss() {
        let settings = Settings::default();
        assert_eq!(boldness(None, false), 1.0);
        let mut last = round(&settings, true);
        for (accepted, rate, epochs) in [
            (true, 0.003, 8),
            (false, 0.0015, 4),
            (true, 0.0015, 4),
            (false, 0.00075, 2),
            (false, 0.000375, 1),
            (false, 0.0001875, 1),
            (false, 0.0001, 1),
            (false, 0.0001, 1),
        ] {
            last.accepted = accepted;
            let (width, boldness) = (last.plan.recipe.width, boldness(Some(&last), false));
            last.plan.recipe = recipe(&settings, POOL, width, boldness, 1);
            assert!((last.plan.recipe.learning_rate / rate - 1.0).abs() < 1e-5, "{last:?}");
            assert_eq!(last.plan.recipe.epochs, epochs);
        }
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
