//! The time manager on simulated clocks and searches.

use std::num::NonZeroU32;
use std::time::Duration;

use plyometer_timeman::{
    Budget, Clock, Experience, Iteration, Manager, Policy, Record, Root, Stop,
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const OVERHEAD: Duration = Duration::from_millis(20);
const OPEN: Root = Root { moves: 30, in_check: false };

fn clock(milliseconds: u64, increment: u64, moves_to_go: u32) -> Clock {
    Clock {
        remaining: Duration::from_millis(milliseconds),
        increment: Duration::from_millis(increment),
        moves_to_go: NonZeroU32::new(moves_to_go),
    }
}

fn manager(clock: Clock, root: Root, experience: Experience) -> Manager {
    Manager::new(Policy::default(), Budget::from_clock(clock, OVERHEAD), root, experience)
}

/// Searches at a node a microsecond. `plan` gives each depth's nodes and score.
fn search(mut manager: Manager, mut plan: impl FnMut(i32) -> (u64, i32)) -> (Record, Experience) {
    let mut nodes = 0;
    for depth in 1..200 {
        let (cost, score) = plan(depth);
        for tenths in [6, 1, 1, 1, 1] {
            nodes += cost * tenths / 10;
            let (elapsed, deadline) = (Duration::from_micros(nodes), manager.deadline());
            if elapsed >= deadline {
                return manager.finish(deadline, Stop::Timer);
            }
            if let Some(stop) = manager.after_root_move(elapsed, score) {
                return manager.finish(elapsed, stop);
            }
        }
        let elapsed = Duration::from_micros(nodes);
        let iteration =
            Iteration { elapsed, nodes, score, best_move_changed: false, best_move_share: 0.6 };
        if let Some(stop) = manager.after_iteration(iteration) {
            return manager.finish(elapsed, stop);
        }
    }
    manager.finish(Duration::from_micros(nodes), Stop::External)
}

fn growing(factor: f64, depth: i32) -> u64 {
    (20.0 * factor.powi(depth)) as u64
}

/// The experience of thirty moves whose iterations cost `cost`.
fn learn(root: Root, start: Experience, cost: impl Fn(i32) -> u64) -> Experience {
    let play = |known, _| search(manager(clock(600_000, 0, 0), root, known), |d| (cost(d), 0)).1;
    (0..30).fold(start, play)
}

#[test]
fn the_target_spreads_the_clock_over_the_moves_to_go_plus_one() {
    let target = |clock, overhead| Budget::from_clock(clock, overhead).target().as_millis();
    assert_eq!(target(clock(10_000, 0, 9), Duration::ZERO), 1000);
    assert_eq!(target(clock(10_000, 0, 9), OVERHEAD), 980);
    assert_eq!(target(clock(10_000, 500, 9), Duration::ZERO), 1400);
    assert_eq!(target(clock(1, 2000, 0), OVERHEAD), 0);
}

#[test]
fn a_fixed_move_time_is_used_whole() {
    let budget = Budget::fixed(Duration::from_millis(1020), OVERHEAD);
    for &policy in Policy::ALL {
        let manager = Manager::new(policy, budget, OPEN, Experience::default());
        let (record, _) = search(manager, |depth| (growing(2.0, depth), 0));
        assert_eq!((record.seconds, record.stop), (1.0, Stop::Timer));
        assert!(record.wasted > 0.0);
    }
}

#[test]
fn a_forced_move_is_played_after_one_iteration() {
    let forced =
        manager(clock(60_000, 0, 0), Root { moves: 1, in_check: true }, Experience::default());
    let (record, _) = search(forced, |depth| (growing(2.0, depth), 0));
    assert_eq!((record.iterations.len(), record.stop), (1, Stop::Forced));
}

#[test]
fn the_branching_factor_is_learned_through_odd_and_even_depths() {
    let uneven = |depth| growing(3.0, depth) * if depth % 2 == 0 { 2 } else { 1 };
    let factor = learn(OPEN, Experience::default(), uneven).branching_factor();
    assert!((factor - 3.0).abs() < 0.05, "{factor}");
}

#[test]
fn evasions_and_hash_filled_starts_do_not_move_the_branching_factor() {
    let known = learn(OPEN, Experience::default(), |depth| growing(2.0, depth));
    let evasions = learn(Root { moves: 3, in_check: true }, known, |depth| growing(5.0, depth));
    assert_eq!(evasions.branching_factor(), known.branching_factor());

    let hash_filled = learn(OPEN, known, |depth| match depth {
        ..12 => 40,
        12..15 => 400 << (depth - 12),
        _ => growing(2.0, depth),
    });
    assert!((hash_filled.branching_factor() - 2.0).abs() < 0.02, "{hash_filled:?}");
}

#[test]
fn a_hopeless_iteration_is_not_started() {
    let known = learn(OPEN, Experience::default(), |depth| growing(6.0, depth));
    for seconds in 10..200 {
        let manager = manager(clock(seconds * 1000, 0, 0), OPEN, known);
        let (record, _) = search(manager, |depth| (growing(6.0, depth), 0));
        assert_eq!(record.wasted, 0.0);
        assert!(record.seconds < 2.2 * record.target, "{record:?}");
    }
}

#[test]
fn an_iteration_that_runs_long_ends_between_root_moves() {
    let manager = manager(clock(22_000, 0, 0), OPEN, Experience::default());
    let (record, _) = search(manager, |depth| (if depth < 5 { 100 } else { 2_600_000 }, 0));
    assert_eq!((record.stop, record.wasted), (Stop::RootMove, 0.0));
}

#[test]
fn a_doubtful_move_gets_many_times_as_long_as_an_obvious_one() {
    let stopped_at = |best_move_changed, best_move_share| {
        let mut manager = manager(clock(22_000, 0, 0), OPEN, Experience::default());
        let stops = |&milliseconds: &u64| {
            let (elapsed, nodes) = (Duration::from_millis(milliseconds), 1000 * milliseconds);
            let iteration =
                Iteration { elapsed, nodes, score: 0, best_move_changed, best_move_share };
            manager.after_iteration(iteration).is_some()
        };
        (1..).find(stops).unwrap()
    };
    assert!(stopped_at(false, 0.3) > 4 * stopped_at(false, 0.99));
    assert!(stopped_at(true, 0.6) > 3 * stopped_at(false, 0.6));
}

#[test]
fn a_falling_score_doubles_the_time_until_it_recovers_and_less_before_a_control() {
    let targets_used = |moves_to_go, fallen: std::ops::Range<i32>| {
        let clock = clock(60_000, 0, moves_to_go);
        let (_, known) =
            search(manager(clock, OPEN, Experience::default()), |d| (growing(1.2, d), 0));
        let plan = |depth| (growing(1.2, depth), if fallen.contains(&depth) { -100 } else { 0 });
        let (record, _) = search(manager(clock, OPEN, known), plan);
        record.seconds / record.target
    };
    let steady = targets_used(0, 0..0);
    assert!((0.6..0.9).contains(&steady), "{steady}");
    assert!((1.7..2.3).contains(&(targets_used(0, 20..200) / steady)));
    assert_eq!(targets_used(0, 20..30), steady);
    assert!((1.1..1.6).contains(&(targets_used(2, 20..200) / steady)));
}

#[test]
fn no_policy_loses_on_time_however_uneven_the_iterations() {
    let controls = [
        clock(500, 5, 0),
        clock(1000, 0, 40),
        clock(1000, 0, 0),
        clock(200, 0, 1),
        clock(60_000, 1000, 0),
    ];
    for seed in 0..400 {
        let random = &mut Random::seed_from_u64(seed);
        let (control, policy) = (controls[seed as usize % 5], Policy::ALL[seed as usize % 4]);
        let (mut clock, mut known) = (control, Experience::default());
        for move_number in 1..=150 {
            let manager = Manager::new(policy, Budget::from_clock(clock, OVERHEAD), OPEN, known);
            let record;
            (record, known) = search(manager, |depth| {
                let luck = random.random_range(-3.0..3.0f64).exp();
                ((growing(1.7, depth) as f64 * luck) as u64, random.random_range(-150..150))
            });
            let spent = Duration::from_secs_f64(record.seconds + random.random_range(0.0..0.004));
            assert!(spent < clock.remaining, "{policy:?} at {control:?}, move {move_number}");
            clock.remaining = clock.remaining - spent + clock.increment;
            if let Some(moves) = clock.moves_to_go {
                clock.moves_to_go = NonZeroU32::new(moves.get() - 1).or_else(|| {
                    clock.remaining += control.remaining;
                    control.moves_to_go
                });
            }
        }
    }
}
