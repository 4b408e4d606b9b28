//! Runs rounds until a limit is met.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use plyometer_movegen::Board;

use super::method::Sampler;
use super::random::Seed;
use super::round::Watch;
use super::schedule::{Plan, Schedule};
use super::state::State;
use super::tally::Tallies;
use super::{Design, Distribution, Error, Estimate, Job, Settings};
use crate::Depth;

/// The round that answers a run that was stopped before it had finished any.
const HASTY: Plan = Plan { walks: 64, horizon: 64, practice: 0, is_paced: false };

/// Estimates the leaves `depth` plies below `board`. This is short for [`Job::run`].
pub fn estimate(
    board: &Board,
    depth: Depth,
    settings: &Settings,
    stop: &AtomicBool,
    progress: impl FnMut(&Estimate),
) -> Result<Estimate, Error> {
    Job::new(*board, depth).run(settings, stop, progress)
}

impl Job {
    /// Estimates the leaves, or counts them if that takes only a moment.
    ///
    /// `progress` is given the estimate so far after each round but the last. Raising `stop`
    /// abandons the round in hand and returns the estimate from the others: there is always one.
    pub fn run(
        &self,
        settings: &Settings,
        stop: &AtomicBool,
        mut progress: impl FnMut(&Estimate),
    ) -> Result<Estimate, Error> {
        let started = Instant::now();
        settings.check()?;
        self.check(&settings.design)?;
        let seed = Seed::new(settings.seed).branch(settings.shard.number().into());
        let mut sampler = Sampler::new(*self, settings.design, seed);
        sampler.check()?;
        let (mut state, mut done) = State::open(self, settings)?;
        if let Some(counted) = self.count_if_small() {
            return Ok(Estimate { time: started.elapsed(), ..counted });
        }
        let threads = rayon::ThreadPoolBuilder::new().num_threads(settings.threads.get()).build();
        let threads = threads.map_err(Error::ThreadPool)?;

        let schedule = Schedule::new(settings, self.depth.plies());
        let earlier = done.whole.time;
        let elapsed = || earlier.saturating_add(started.elapsed());
        let deadline =
            settings.limits.time.and_then(|time| started.checked_add(time.saturating_sub(earlier)));
        let mut distribution = Distribution::default();
        let mut next = schedule.next(&done.whole, None);
        if next.is_some() {
            state.mark(false)?;
        }
        while let Some(plan) = next {
            let watch = Watch { stop, deadline: deadline.filter(|_| plan.is_paced) };
            let sampled = threads.install(|| {
                sampler.prepare(plan, stop)?;
                let began = Instant::now();
                Some((sampler.round(done.whole.rounds, plan, watch)?, began.elapsed()))
            });
            let Some(((mut round, sizes), sampling_time)) = sampled else { break };
            round.whole.time = elapsed().saturating_sub(done.whole.time);
            state.record(&round)?;
            done = done.join(&round);
            if sizes.samples() >= distribution.samples() {
                distribution = sizes;
            }
            let speed = round.whole.samples as f64 / sampling_time.as_secs_f64();
            next = schedule.next(&done.whole, Some(speed));
            if next.is_some() {
                progress(&Estimate { distribution: distribution.clone(), ..self.estimate(&done) });
            }
        }
        // A round is also dropped when the time is up.
        let complete = next.is_none() || !stop.load(Ordering::Relaxed);
        state.mark(complete)?;
        if done.whole.rounds == 0 {
            let sampler = Sampler::new(*self, Design { full_plies: None, ..settings.design }, seed);
            (done, distribution) = threads.install(|| hasty_round(sampler));
        }
        let found = Estimate { distribution, time: elapsed(), ..self.estimate(&done) };
        Ok(found.ended(complete, schedule.precision()))
    }
}

/// It is not recorded, so that a resumed run has the rounds of one that was never stopped.
fn hasty_round(mut sampler: Sampler) -> (Tallies, Distribution) {
    let watch = Watch { stop: &AtomicBool::new(false), deadline: None };
    let prepared = sampler.prepare(HASTY, watch.stop);
    prepared.and_then(|()| sampler.round(0, HASTY, watch)).expect("nothing can stop this round")
}
