//! The decisions during one move's search.

use std::time::Duration;

use crate::branching::BranchingFactor;
use crate::tuned::{self, percent};
use crate::{Budget, IterationRecord, Policy, Record, Stop};

/// The iterations whose best score a fall is measured from.
const REMEMBERED_SCORES: usize = 3;

/// Percentages at points that are joined by straight lines, and level beyond the ends.
type Curve = [(f64, i32)];

/// The position to be searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    /// The moves to choose from.
    pub moves: usize,
    /// Whether the mover is in check, which makes the tree untypical.
    pub in_check: bool,
}

/// A completed iteration. Totals count from the start of the search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Iteration {
    /// The total time.
    pub elapsed: Duration,
    /// The total nodes.
    pub nodes: u64,
    /// The best score, with a pawn at about 100.
    pub score: i32,
    /// Whether the best move differs from the last iteration's.
    pub best_move_changed: bool,
    /// The part of all nodes that went to the best move, from 0 to 1.
    pub best_move_share: f64,
}

/// What one move's search passes on to the next. A new game starts from the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Experience {
    branching: BranchingFactor,
    score: Option<i32>,
}

impl Experience {
    /// The estimated effective branching factor.
    pub fn branching_factor(&self) -> f64 {
        self.branching.get()
    }
}

/// Decides when one search stops.
#[derive(Clone, Debug)]
pub struct Manager {
    policy: Policy,
    budget: Budget,
    root: Root,
    experience: Experience,
    iterations: Vec<IterationRecord>,
    last: Option<Iteration>,
    prediction: Option<f64>,
    last_result_at: Duration,
}

impl Manager {
    /// Starts managing a search.
    pub fn new(policy: Policy, budget: Budget, root: Root, experience: Experience) -> Self {
        Self {
            policy,
            budget: budget.scaled(policy.target_scale()),
            root,
            experience,
            iterations: Vec::new(),
            last: None,
            prediction: None,
            last_result_at: Duration::ZERO,
        }
    }

    /// When the caller must abort the search, with [`Stop::Timer`].
    pub fn deadline(&self) -> Duration {
        match self.policy {
            Policy::Deadline => self.budget.target(),
            _ => self.budget.hard_limit(),
        }
    }

    /// Hears of a completed iteration, and says whether to stop rather than start another.
    pub fn after_iteration(&mut self, iteration: Iteration) -> Option<Stop> {
        let prediction = self.learn_from(iteration);
        let (elapsed, target) =
            (iteration.elapsed.as_secs_f64(), self.budget.target().as_secs_f64());
        let first_result_at = elapsed + percent(tuned::tm_first_result_percent()) * prediction;
        let has_had_enough = match self.policy {
            _ if self.budget.is_fixed => false,
            _ if self.root.moves <= 1 => return Some(Stop::Forced),
            Policy::Deadline => false,
            Policy::Half => elapsed >= target / 2.0,
            Policy::Predict => first_result_at >= target,
            Policy::Adaptive => first_result_at >= self.allowed(iteration.score),
        };
        has_had_enough.then_some(Stop::Iteration)
    }

    /// Hears that a root move has been searched, and says whether to stop rather than start
    /// another. `best_score` is the iteration's best so far, or the bound that it failed low at.
    pub fn after_root_move(&mut self, elapsed: Duration, best_score: i32) -> Option<Stop> {
        self.last_result_at = elapsed;
        let decides =
            self.policy == Policy::Adaptive && !self.budget.is_fixed && self.last.is_some();
        (decides
            && elapsed.as_secs_f64()
                >= percent(tuned::tm_overrun_percent()) * self.allowed(best_score))
        .then_some(Stop::RootMove)
    }

    /// Ends the search, and returns its record and what the next search should know.
    pub fn finish(self, elapsed: Duration, stop: Stop) -> (Record, Experience) {
        let was_aborted = matches!(stop, Stop::Timer | Stop::External);
        let wasted = elapsed.saturating_sub(self.last_result_at).as_secs_f64();
        // A forced move's score is too shallow to measure a fall from, and a stopped search may
        // have been pondering a position that never came.
        let score = self
            .last
            .filter(|_| !matches!(stop, Stop::Forced | Stop::External))
            .map(|last| last.score);
        let record = Record {
            policy: self.policy,
            target: self.budget.target().as_secs_f64(),
            hard_limit: self.deadline().as_secs_f64(),
            seconds: elapsed.as_secs_f64(),
            wasted: if was_aborted { wasted } else { 0.0 },
            branching_factor: self.experience.branching_factor(),
            stop,
            iterations: self.iterations,
        };
        (record, Experience { score: score.or(self.experience.score), ..self.experience })
    }

    /// Returns the predicted time of the next iteration.
    fn learn_from(&mut self, iteration: Iteration) -> f64 {
        let (since, nodes_before) = self.last.map_or((Duration::ZERO, 0), |i| (i.elapsed, i.nodes));
        let seconds = iteration.elapsed.saturating_sub(since).as_secs_f64();
        let nodes = iteration.nodes.saturating_sub(nodes_before);
        let seconds_before = self.iterations.last().map(|record| record.seconds);
        let Iteration { score, best_move_changed, best_move_share, .. } = iteration;
        self.iterations.push(IterationRecord {
            predicted: self.prediction,
            seconds,
            nodes,
            score,
            best_move_changed,
            best_move_share,
        });
        if let Some(recent) = self.iterations.last_chunk().filter(|_| !self.root.in_check) {
            self.experience.branching.observe(recent.map(|record| record.nodes));
        }
        self.last = Some(iteration);
        self.last_result_at = iteration.elapsed;
        *self.prediction.insert(self.experience.branching.predict(seconds_before, seconds))
    }

    /// The seconds that the adaptive policy grants while the best score is `score`.
    fn allowed(&self, score: i32) -> f64 {
        let share = self.last.map_or(0.0, |iteration| iteration.best_move_share);
        let stable = self.iterations.iter().rev().take_while(|record| !record.best_move_changed);
        let by_stability =
            [(0.0, tuned::tm_unstable_percent()), (10.0, tuned::tm_stable_percent())];
        // Against a deeper search, a move that takes under a third of the nodes loses ten times as
        // much as one that takes nearly all.
        let by_share = [
            (0.0, tuned::tm_share_0_percent()),
            (0.5, tuned::tm_share_50_percent()),
            (0.85, tuned::tm_share_85_percent()),
            (1.0, tuned::tm_share_100_percent()),
        ];
        let calm = read(&by_stability, stable.count() as f64) * read(&by_share, share);
        let scale = (calm * (1.0 + self.budget.extension * self.alarm(score)))
            .min(percent(tuned::tm_largest_scale_percent()));
        (self.budget.target().as_secs_f64() * scale).min(self.budget.hard_limit().as_secs_f64())
    }

    /// From 0 to 1, how far `score` is below the last move's and the recent iterations'.
    fn alarm(&self, score: i32) -> f64 {
        let recent =
            self.iterations.iter().rev().take(REMEMBERED_SCORES).map(|record| record.score);
        let expected = recent.chain(self.experience.score).max().unwrap_or(score);
        let alarm = [(tuned::tm_alarm_start().into(), 0), (tuned::tm_alarm_full().into(), 100)];
        read(&alarm, f64::from(expected) - f64::from(score))
    }
}

fn read(curve: &Curve, at: f64) -> f64 {
    let rise = |pair: &Curve| {
        let ((start, from), (end, to)) = (pair[0], pair[1]);
        percent(to - from) * ((at - start) / (end - start)).clamp(0.0, 1.0)
    };
    percent(curve[0].1) + curve.windows(2).map(rise).sum::<f64>()
}
