//! The top of a tree, from which walks start.

use std::sync::atomic::AtomicBool;

use super::allocation::LEAST_WALKS;
use super::line::{Line, LineCells};
use super::random::Seed;
use super::round::{self, Cells, Finding, Watch};
use super::tree::{Tree, TreeCells};
use super::walk::Route;

/// A tree's guides learn from uncounted rounds, each this fraction of the round to come.
const PILOT_FRACTION: u64 = 24;
const MAX_PILOTS: u64 = 4;

pub enum Top {
    Line(Line),
    Tree(Tree),
}

impl Top {
    /// Whether a round of `walks` can reach every part of it.
    pub fn suits(&self, walks: u64) -> bool {
        match self {
            Self::Line(_) => true,
            Self::Tree(tree) => tree.leaves() * LEAST_WALKS <= walks,
        }
    }

    /// Freezes the cells of a round. The `route` is from the root.
    pub fn cells<'a>(
        &'a mut self,
        route: Route<'a>,
        walks: u64,
        usual_count: u64,
    ) -> Box<dyn Cells + 'a> {
        match self {
            Self::Line(line) => {
                let route = Route { plies: route.plies - line.plies, ..route };
                Box::new(LineCells { line, route, walks, usual_count })
            }
            Self::Tree(tree) => {
                tree.freeze(walks);
                Box::new(TreeCells { tree, route })
            }
        }
    }

    pub fn learn(&mut self, findings: &[Finding]) {
        if let Self::Tree(tree) = self {
            tree.learn(findings);
        }
    }

    /// Grows a tree to suit a round of `walks`, with a pilot round to inform each new level. Returns
    /// the move generations spent, or nothing if it is stopped.
    pub fn cultivate(
        &mut self,
        route: Route,
        walks: u64,
        seed: Seed,
        stop: &AtomicBool,
    ) -> Option<u64> {
        let Self::Tree(tree) = self else { return Some(0) };
        let mut spent = 0;
        for pilot in 0..MAX_PILOTS {
            let nodes = tree.grow(walks, route.tail_plies);
            if nodes == 0 && pilot > 0 {
                break;
            }
            tree.freeze(walks / PILOT_FRACTION);
            let (cells, watch) = (TreeCells { tree, route }, Watch { stop, deadline: None });
            let findings = round::sample(&[&cells], seed.branch(pilot), watch)?.0.concat();
            tree.learn(&findings);
            spent += nodes + findings.iter().map(|finding| finding.nodes).sum::<u64>();
        }
        Some(spent)
    }
}
