//! Builds each method from the shared layers: a tree or a line of full plies, selective plies,
//! walks and an exact tail.

use std::sync::atomic::AtomicBool;

use plyometer_movegen::Board;

use super::allocation::LEAST_WALKS;
use super::choice::Policy;
use super::distribution::Histogram;
use super::line::{Extent, Line};
use super::model::Model;
use super::random::{Purpose, Seed, Stream};
use super::round::{self, Cells, Finding, MAX_CELL_WALKS, Watch, even_part};
use super::schedule::Plan;
use super::tally::Tally;
use super::tree::{Tree, TreeCells};
use super::walk::{Party, Route};
use super::{Design, Distribution, Error, Method};

/// The cells that a round has unless it is tiny or huge: enough to measure its variance well.
const CELLS: u64 = 512;
/// Steering is prepared anew when the horizon has grown this many times.
const REFRESH: u64 = 3;
/// A tree's guides learn from uncounted rounds, each this fraction of the round to come.
const PILOT_FRACTION: u64 = 24;
const MAX_PILOTS: u64 = 4;
/// Rounds with more walks than this are taken to be no better, walk for walk.
const MATURE_WALKS: u64 = 1 << 26;

/// A method with whatever it has learnt about one tree.
pub struct Sampler {
    root: Board,
    depth: u32,
    design: Design,
    seed: Seed,
    steering: Option<Steering>,
    /// Move generations spent on steering, which the next round will account for.
    nodes: u64,
}

struct Steering {
    horizon: u64,
    policy: Policy,
    top: Top,
}

enum Top {
    Line(Line),
    Tree(Tree),
}

impl Sampler {
    pub fn new(root: Board, depth: u32, design: Design, seed: Seed) -> Self {
        Self { root, depth, design, seed, steering: None, nodes: 0 }
    }

    /// Refuses full plies that do not fit in memory.
    pub fn check(&mut self) -> Result<(), Error> {
        let Some(asked) = self.design.full_plies else { return Ok(()) };
        let extent = Extent { plies: asked.min(self.walked_plies()), boards: u64::MAX };
        let never = AtomicBool::new(false);
        match Line::new(&self.root, self.depth, &Policy::Uniform, extent, &mut self.nodes, &never) {
            Some(Line { plies, .. }) if plies < extent.plies => {
                Err(Error::TooManyFullPlies { asked, possible: plies })
            }
            _ => Ok(()),
        }
    }

    /// Fits, enumerates or grows what will steer the round. Returns nothing if it is stopped.
    pub fn prepare(&mut self, plan: Plan, stop: &AtomicBool) -> Option<()> {
        let old = self.steering.take().filter(|old| match &old.top {
            Top::Tree(tree) => tree.leaves() * LEAST_WALKS <= plan.walks,
            Top::Line(_) => true,
        });
        if old.as_ref().is_some_and(|old| plan.horizon / REFRESH < old.horizon) {
            self.steering = old;
            return Some(());
        }
        let seed = self.seed.serving(Purpose::Steering).branch(plan.horizon);
        let policy = match self.design.method {
            Method::Guided => {
                Model::fit(&self.root, self.depth, plan.horizon, seed, &mut self.nodes, stop)?
            }
            _ => Policy::of(&self.design),
        };
        let mut top = match old.map(|old| old.top).filter(|top| matches!(top, Top::Tree(_))) {
            Some(tree) => tree,
            None => self.plant(&policy, plan, stop)?,
        };
        if let Top::Tree(tree) = &mut top {
            self.cultivate(tree, &policy, plan.walks, seed, stop)?;
        }
        self.steering = Some(Steering { horizon: plan.horizon, policy, top });
        Some(())
    }

    /// Runs the round numbered `index`, once it is prepared. Returns nothing if it is stopped.
    pub fn round(&mut self, index: u64, walks: u64, watch: Watch) -> Option<(Tally, Distribution)> {
        let seed = self.seed.serving(Purpose::Rounds).branch(index);
        let mut steering = self.steering.take()?;
        let route = self.route(&steering.policy);
        let (findings, histogram) = match &mut steering.top {
            Top::Tree(tree) => sample_tree(tree, route, walks, seed, watch)?,
            Top::Line(line) => {
                let route = Route { plies: self.depth - line.plies, ..route };
                round::sample(&LineCells { line, route, walks }, seed, watch)?
            }
        };
        self.steering = Some(steering);
        let mut tally = Tally::of_round(&findings, self.weight(walks));
        tally.nodes += std::mem::take(&mut self.nodes);
        Some((tally, histogram.finish(tally.samples)))
    }

    /// A guess at one over a round's variance. Larger rounds are steered better, walk for walk.
    fn weight(&self, walks: u64) -> f64 {
        let gain = match self.design.method {
            Method::Walk => 0.0,
            Method::Stratified | Method::Selective | Method::Tree => 0.15,
            Method::Guided => 0.3,
        };
        walks as f64 * (walks.min(MATURE_WALKS) as f64).powf(gain)
    }

    fn walked_plies(&self) -> u32 {
        self.depth.saturating_sub(self.design.tail_plies())
    }

    fn route<'a>(&self, policy: &'a Policy) -> Route<'a> {
        let usual = match self.design.method {
            Method::Walk | Method::Stratified => 0,
            Method::Selective | Method::Tree => 2,
            Method::Guided => self.depth,
        };
        Route {
            policy,
            plies: self.depth,
            selective_plies: self.design.selective_plies.unwrap_or(usual),
            tail_plies: self.design.tail_plies(),
            antithetic: self.design.antithetic,
        }
    }

    fn plant(&mut self, policy: &Policy, plan: Plan, stop: &AtomicBool) -> Option<Top> {
        let Design { method, full_plies, allocation, .. } = self.design;
        let (plies, boards) = match (method, full_plies) {
            // Every leaf of a tree must be walked from, even in the smallest round.
            (Method::Tree, plies) => (plies.unwrap_or(0), plan.walks / LEAST_WALKS),
            (_, Some(plies)) => (plies, u64::MAX),
            (Method::Walk, None) => (0, 0),
            (Method::Selective, None) => (self.depth, plan.horizon / 16),
            (Method::Stratified | Method::Guided, None) => (self.depth, plan.horizon / 2),
        };
        let extent = Extent { plies: plies.min(self.walked_plies()), boards };
        let line = Line::new(&self.root, self.depth, policy, extent, &mut self.nodes, stop)?;
        Some(match method {
            Method::Tree => Top::Tree(Tree::new(&line, self.depth, allocation.unwrap_or_default())),
            _ => Top::Line(line),
        })
    }

    /// Grows the tree to suit a round of `walks`, with a pilot round to inform each new level.
    fn cultivate(
        &mut self,
        tree: &mut Tree,
        policy: &Policy,
        walks: u64,
        seed: Seed,
        stop: &AtomicBool,
    ) -> Option<()> {
        for pilot in 0..MAX_PILOTS {
            let nodes = tree.grow(walks, self.design.tail_plies());
            if nodes == 0 && pilot > 0 {
                break;
            }
            let (route, watch) = (self.route(policy), Watch { stop, deadline: None });
            let (findings, _) =
                sample_tree(tree, route, walks / PILOT_FRACTION, seed.branch(pilot), watch)?;
            self.nodes += nodes + findings.iter().map(|finding| finding.nodes).sum::<u64>();
        }
        Some(())
    }
}

fn sample_tree(
    tree: &mut Tree,
    route: Route,
    walks: u64,
    seed: Seed,
    watch: Watch,
) -> Option<(Vec<Finding>, Histogram)> {
    let allotments = tree.freeze(walks);
    let sampled = round::sample(&TreeCells { tree, allotments: &allotments, route }, seed, watch)?;
    tree.learn(&allotments, &sampled.0);
    Some(sampled)
}

/// Equal parts of the line, with equal numbers of walks.
struct LineCells<'a> {
    line: &'a Line,
    route: Route<'a>,
    walks: u64,
}

impl Cells for LineCells<'_> {
    fn count(&self) -> usize {
        (self.walks / LEAST_WALKS).min(CELLS).max(self.walks.div_ceil(MAX_CELL_WALKS)) as usize
    }

    fn walks(&self, cell: usize) -> u64 {
        even_part(self.walks, self.count() as u64, cell as u64)
    }

    fn start(
        &self,
        cell: usize,
        walks: [u16; 2],
        stream: &mut Stream,
        parties: &mut Vec<Party>,
    ) -> (Route<'_>, f64) {
        self.line.start((cell, self.count()), walks, stream, parties);
        (self.route, 1.0 / self.count() as f64)
    }
}
