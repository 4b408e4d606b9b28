//! Runs rounds until a limit is met.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use plyometer_movegen::Board;

use super::method::Sampler;
use super::random::Seed;
use super::round::Watch;
use super::schedule::{Plan, Schedule};
use super::state::State;
use super::tail::count_if_small;
use super::tally::Tally;
use super::{Design, Distribution, Error, Estimate, Settings};
use crate::Depth;

/// The round that answers a run that was stopped before it had finished any.
const HASTY: Plan = Plan { walks: 64, horizon: 64, is_paced: false };

/// Estimates the leaves `depth` plies below `board`, or counts them if that takes only a moment.
///
/// `progress` is given the estimate so far after each round but the last. Raising `stop` abandons
/// the round in hand and returns the estimate from the others: there is always one.
pub fn estimate(
    board: &Board,
    depth: Depth,
    settings: &Settings,
    stop: &AtomicBool,
    mut progress: impl FnMut(&Estimate),
) -> Result<Estimate, Error> {
    let started = Instant::now();
    settings.check()?;
    let seed = Seed::new(settings.seed).branch(settings.shard.number().into());
    let mut sampler = Sampler::new(*board, depth.plies(), settings.design, seed);
    sampler.check()?;
    let (mut state, mut done) = State::open(board, depth, settings)?;
    if let Some((leaves, nodes)) = count_if_small(board, depth.plies()) {
        return Ok(Estimate::counted(leaves, nodes, started.elapsed()));
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(settings.threads.get()).build();
    let threads = threads.map_err(Error::ThreadPool)?;

    let schedule = Schedule::new(settings.limits, settings.shard, depth.plies());
    let earlier = done.time;
    let deadline =
        settings.limits.time.and_then(|time| started.checked_add(time.saturating_sub(earlier)));
    let mut distribution = Distribution::default();
    let mut next = schedule.next(&done, None);
    if next.is_some() {
        state.mark(false)?;
    }
    while let Some(plan) = next {
        let watch = Watch { stop, deadline: deadline.filter(|_| plan.is_paced) };
        let sampled = threads.install(|| {
            sampler.prepare(plan, stop)?;
            let began = Instant::now();
            Some((sampler.round(done.rounds, plan.walks, watch)?, began.elapsed()))
        });
        let Some(((mut round, sizes), sampling_time)) = sampled else { break };
        round.time = earlier.saturating_add(started.elapsed()).saturating_sub(done.time);
        state.record(&round)?;
        done = done.join(round);
        if sizes.samples() >= distribution.samples() {
            distribution = sizes;
        }
        next = schedule.next(&done, Some(round.samples as f64 / sampling_time.as_secs_f64()));
        if next.is_some() {
            progress(&done.estimate(distribution.clone()));
        }
    }
    // A round is also dropped when the time is up.
    let complete = next.is_none() || !stop.load(Ordering::Relaxed);
    state.mark(complete)?;
    if done.rounds == 0 {
        let design = Design { full_plies: None, ..settings.design };
        let sampler = Sampler::new(*board, depth.plies(), design, seed);
        (done, distribution) = threads.install(|| hasty_round(sampler));
    }
    done.time = earlier.saturating_add(started.elapsed());
    Ok(done.estimate(distribution).ended(complete, schedule.precision()))
}

/// It is not recorded, so that a resumed run has the rounds of one that was never stopped.
fn hasty_round(mut sampler: Sampler) -> (Tally, Distribution) {
    let watch = Watch { stop: &AtomicBool::new(false), deadline: None };
    let prepared = sampler.prepare(HASTY, watch.stop);
    prepared
        .and_then(|()| sampler.round(0, HASTY.walks, watch))
        .expect("nothing can stop this round")
}
