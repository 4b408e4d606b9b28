//! Builds each method from the shared layers: a tree or a line of full plies, selective plies,
//! walks and an exact tail.

use std::sync::atomic::AtomicBool;

use plyometer_movegen::Board;

use super::allocation::LEAST_WALKS;
use super::choice::Policy;
use super::line::{Extent, Line, MAX_BOARDS};
use super::model::Model;
use super::random::{Purpose, Seed};
use super::round::{self, Watch};
use super::schedule::Plan;
use super::tally::{Tallies, Tally};
use super::top::Top;
use super::tree::Tree;
use super::walk::{Route, Walker};
use super::{Design, Distribution, Error, Job, Method};

/// The cells that a round has unless it is tiny or huge: enough to measure its variance well.
const CELLS: u64 = 512;
/// Fewer and larger cells suit resampling, and rounds that measure many first moves.
const CROWDED_CELLS: u64 = 256;
/// From about this depth on, the weights of guided walks spread enough to be resampled.
const DEEP: u32 = 40;
/// Steering is prepared anew when the horizon has grown this many times.
const REFRESH: u64 = 3;
/// Rounds with more walks than this are taken to be no better, walk for walk.
const MATURE_WALKS: u64 = 1 << 26;
/// The share of the walks that first moves get alike, whatever their size.
const EVEN_SHARE: f64 = 0.25;

/// A method with whatever it has learnt about one tree.
pub struct Sampler {
    job: Job,
    design: Design,
    seed: Seed,
    steering: Option<Steering>,
    /// Move generations spent on steering, which the next round will account for.
    nodes: u64,
}

struct Steering {
    horizon: u64,
    policy: Policy,
    parts: Vec<(Part, Top)>,
}

/// The whole tree or, if that is divided, what lies below a first move.
#[derive(Clone, Copy)]
struct Part {
    root: Board,
    depth: u32,
    /// The stretch of every round's walks that it gets, from 0 to 1.
    span: (f64, f64),
}

impl Part {
    fn share_of(&self, all: u64) -> u64 {
        let cut = |place: f64| (place * all as f64).round() as u64;
        cut(self.span.1) - cut(self.span.0)
    }

    fn walks(&self, all: u64) -> u64 {
        self.share_of(all).max(LEAST_WALKS)
    }
}

impl Sampler {
    pub fn new(job: Job, design: Design, seed: Seed) -> Self {
        Self { job, design, seed, steering: None, nodes: 0 }
    }

    /// Refuses full plies that do not fit in memory.
    pub fn check(&mut self) -> Result<(), Error> {
        let Some(asked) = self.design.full_plies else { return Ok(()) };
        let Part { root, depth, .. } = self.whole();
        let plies = asked.min(depth.saturating_sub(self.design.tail_plies()));
        let (extent, never) = (Extent { plies, boards: u64::MAX }, AtomicBool::new(false));
        match Line::new(&root, depth, &Policy::Uniform, extent, &mut self.nodes, &never) {
            Some(line) if line.plies < plies => {
                Err(Error::TooManyFullPlies { asked, possible: line.plies })
            }
            _ => Ok(()),
        }
    }

    /// Fits, enumerates or grows what will steer the round. Returns nothing if it is stopped.
    pub fn prepare(&mut self, plan: Plan, stop: &AtomicBool) -> Option<()> {
        let suits = |(part, top): &(Part, Top)| top.suits(part.walks(plan.walks));
        let old = self.steering.take().filter(|old| old.parts.iter().all(suits));
        if old.as_ref().is_some_and(|old| plan.horizon / REFRESH < old.horizon) {
            self.steering = old;
            return Some(());
        }
        let kept_trees = old.map(|old| old.parts).filter(|_| self.design.method == Method::Tree);
        let seed = self.seed.serving(Purpose::Steering).branch(plan.horizon);
        let policy = match self.design.method {
            Method::Guided => {
                let (job, tail) = (&self.job, self.design.tail_plies());
                let model = Model::fit(job, tail, plan.practice, seed, &mut self.nodes, stop)?;
                Policy::Fitted(Box::new(model))
            }
            _ => Policy::of(&self.design),
        };
        let mut parts = match kept_trees {
            Some(trees) => trees,
            None => {
                let parts = self.parts(&policy).into_iter();
                let plant = |part| Some((part, self.plant(part, &policy, plan, stop)?));
                parts.map(plant).collect::<Option<_>>()?
            }
        };
        for (part, top) in &mut parts {
            let route = self.route(part, &policy);
            self.nodes += top.cultivate(route, part.walks(plan.walks), seed, stop)?;
        }
        self.steering = Some(Steering { horizon: plan.horizon, policy, parts });
        Some(())
    }

    /// Runs the round numbered `index`, once it is prepared. Returns nothing if it is stopped.
    pub fn round(
        &mut self,
        index: u64,
        Plan { walks, horizon, .. }: Plan,
        watch: Watch,
    ) -> Option<(Tallies, Distribution)> {
        let seed = self.seed.serving(Purpose::Rounds).branch(index);
        let mut steering = self.steering.take()?;
        let is_deep = self.design.method == Method::Guided && self.job.depth.plies() >= DEEP;
        let count = if is_deep || self.job.divide { CROWDED_CELLS } else { CELLS };
        let cells = Vec::from_iter(steering.parts.iter_mut().map(|(part, top)| {
            top.cells(self.route(part, &steering.policy), part.walks(walks), count)
        }));
        let (findings, histogram) =
            round::sample(&Vec::from_iter(cells.iter().map(Box::as_ref)), seed, watch)?;
        drop(cells);
        steering.parts.iter_mut().zip(&findings).for_each(|((_, top), found)| top.learn(found));
        self.steering = Some(steering);

        let weight = self.weight(walks, horizon);
        let mut whole = Tally::of_round(&findings.concat(), weight);
        whole.nodes += std::mem::take(&mut self.nodes);
        let moves = findings.iter().filter(|_| self.job.divide);
        let moves = moves.map(|findings| Tally::of_round(findings, weight)).collect();
        Some((Tallies { whole, moves }, histogram.finish(whole.samples)))
    }

    /// A guess at one over a round's variance. Larger rounds are steered better, walk for walk, and
    /// that counts for more in a deeper tree.
    fn weight(&self, walks: u64, horizon: u64) -> f64 {
        let gain = |walks: u64, power: f64| (walks.min(MATURE_WALKS) as f64).powf(power);
        let depth = f64::from(self.job.depth.plies().min(100));
        walks as f64
            * match self.design.method {
                Method::Walk => 1.0,
                Method::Stratified | Method::Selective | Method::Tree => gain(walks, 0.15),
                Method::Guided => gain(walks, depth / 200.0) * gain(horizon, 0.3 + depth / 200.0),
            }
    }

    fn whole(&self) -> Part {
        Part { root: self.job.board, depth: self.job.depth.plies(), span: (0.0, 1.0) }
    }

    fn parts(&self, policy: &Policy) -> Vec<Part> {
        let (whole, moves) = (self.whole(), self.job.first_moves());
        if !self.job.divide {
            return vec![whole];
        }
        let chances = Vec::from_iter(Walker::new().weigh(policy, &whole.root, whole.depth).iter());
        let mut end = 0.0;
        let part = |&mv| {
            let chance: f64 = chances.iter().filter(|of| of.0 == mv).map(|of| of.1).sum();
            let start = end;
            end += (1.0 - EVEN_SHARE) * chance + EVEN_SHARE / moves.len() as f64;
            Part { root: whole.root.after(mv), depth: whole.depth - 1, span: (start, end) }
        };
        moves.iter().map(part).collect()
    }

    fn route<'a>(&self, part: &Part, policy: &'a Policy) -> Route<'a> {
        let usual = match self.design.method {
            Method::Walk | Method::Stratified => 0,
            Method::Selective | Method::Tree => 2,
            Method::Guided => part.depth,
        };
        Route {
            policy,
            plies: part.depth,
            selective_plies: self.design.selective_plies.unwrap_or(usual),
            tail_plies: self.design.tail_plies(),
            antithetic: self.design.antithetic,
            resampling: self.job.resampling,
        }
    }

    fn plant(&mut self, part: Part, policy: &Policy, plan: Plan, stop: &AtomicBool) -> Option<Top> {
        let Design { method, full_plies, allocation, .. } = self.design;
        let full_plies = full_plies.map(|plies| plies.saturating_sub(self.job.divide.into()));
        // First moves share the memory that one line may have.
        let room = if self.job.divide { MAX_BOARDS } else { u64::MAX };
        let share = |boards: u64| part.share_of(boards.min(room));
        let (plies, boards) = match (method, full_plies) {
            // Every leaf of a tree must be walked from, even in the smallest round.
            (Method::Tree, plies) => (plies.unwrap_or(0), part.walks(plan.walks) / LEAST_WALKS),
            (_, Some(plies)) => (plies, u64::MAX),
            (Method::Walk, None) => (0, 0),
            (Method::Selective, None) => (part.depth, share(plan.horizon / 16)),
            (Method::Stratified, None) => (part.depth, share(plan.horizon / 2)),
            (Method::Guided, None) => (part.depth, share(plan.horizon.saturating_mul(2))),
        };
        let plies = plies.min(part.depth.saturating_sub(self.design.tail_plies()));
        let extent = Extent { plies, boards };
        let line = Line::new(&part.root, part.depth, policy, extent, &mut self.nodes, stop)?;
        Some(match method {
            Method::Tree => Top::Tree(Tree::new(&line, part.depth, allocation.unwrap_or_default())),
            _ => Top::Line(line),
        })
    }
}
