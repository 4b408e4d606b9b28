//! Fits the model to one root, a layer at a time from the leaves up.
//!
//! A layer learns from boards that walks from the root pass at its depth. Each move of such a board
//! is measured by one walk to the leaves, which the layers below guide.

use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::Board;
use plyometer_movegen::cpu::Portable;
use rayon::prelude::*;

use super::features::{LIFTING, describe};
use super::interplay::for_each_change;
use super::regression::{Described, Example, add_multiple, regress};
use super::terms::TERMS;
use super::{Layer, Model};
use crate::estimate::choice::{LegalMoves, Policy};
use crate::estimate::random::Seed;
use crate::estimate::walk::{Party, Route, Walker};

/// The plies that fitting may walk, for each walk that the model will guide, in each layer.
const EFFORT: f64 = 0.14;
/// A rough model, fitted with this share of the effort, finds the boards for the final one.
const ROUGH_SHARE: f64 = 1.0 / 12.0;
/// What regressing on a move costs, in plies walked.
const REGRESSION_PLIES: f64 = 1.0;
const TYPICAL_MOVES: f64 = 30.0;
/// The boards that a layer learns from. More would add little, and fewer teach nothing.
const BOARDS: (f64, f64) = (4.0, 30_000.0);
/// The share of its effort that a layer gets if sampling will try nearly all its moves anyway.
const TOP_SHARE: f64 = 0.25;
/// The boards whose moves are measured together.
const BATCH: usize = 8;

struct Fitting<'a> {
    root: &'a Board,
    depth: u32,
    /// The walks that the model will guide.
    horizon: f64,
    nodes: &'a mut u64,
    stop: &'a AtomicBool,
}

impl Model {
    /// A policy for the tree `depth` plies below `root`, fitted with an effort that suits `horizon`
    /// walks. Adds the move generations to `nodes`. Returns nothing if it is stopped.
    pub fn fit(
        root: &Board,
        depth: u32,
        horizon: u64,
        seed: Seed,
        nodes: &mut u64,
        stop: &AtomicBool,
    ) -> Option<Policy> {
        let mut fitting = Fitting { root, depth, horizon: horizon as f64, nodes, stop };
        let layers = (2..=depth).map(|plies_left| Layer::new(&TERMS.guess(plies_left)));
        let mut policy = Policy::Fitted(Self { root: *root, layers: layers.collect() });
        let effort = EFFORT * fitting.horizon;
        for (stage, effort) in (0..).zip([effort * ROUGH_SHARE, effort]) {
            fitting.refit(&mut policy, effort, seed.branch(stage))?;
        }
        Some(policy)
    }
}

impl Fitting<'_> {
    fn refit(&mut self, policy: &mut Policy, effort: f64, seed: Seed) -> Option<()> {
        if self.boards_for(2, effort) == 0 {
            return Some(());
        }
        let boards = self.visit(policy, effort, seed.branch(0))?;
        // Each side's layers start from its last, moved as the guess moves.
        let mut by_side = [TERMS.guess(0), TERMS.guess(1)];
        for (plies_left, boards) in (2..).zip(boards.iter().rev()) {
            let examples =
                self.measure(policy, boards, plies_left, seed.branch(plies_left.into()))?;
            let parameters = &mut by_side[plies_left as usize % 2];
            add_multiple(parameters, 1.0, &TERMS.guess(plies_left));
            add_multiple(parameters, -1.0, &TERMS.guess(plies_left - 2));
            regress(&examples, parameters, self.stop)?;
            if let Policy::Fitted(model) = policy {
                model.layers[plies_left as usize - 2] = Layer::new(parameters);
            }
        }
        Some(())
    }

    fn boards_for(&self, plies_left: u32, effort: f64) -> usize {
        let is_top = TYPICAL_MOVES.powi((self.depth - plies_left + 1) as i32) < self.horizon;
        let share = if is_top { TOP_SHARE } else { 1.0 };
        let cost = TYPICAL_MOVES * (f64::from(plies_left - 2) + REGRESSION_PLIES);
        let boards = (effort * share / cost).min(BOARDS.1 * share);
        if boards < BOARDS.0 { 0 } else { boards as usize }
    }

    /// The boards for each layer, from the root down.
    fn visit(&mut self, policy: &Policy, effort: f64, seed: Seed) -> Option<Vec<Vec<Board>>> {
        let (mut walker, mut stream) = (Walker::new(), seed.stream());
        let start = Party { board: *self.root, weight: 1.0, walks: [1, 0], tag: 0 };
        walker.parties.resize(self.boards_for(2, effort), start);
        let depth = self.depth;
        let layer = |plies_left| {
            let boards = walker.parties.iter().take(self.boards_for(plies_left, effort));
            let boards = boards.map(|party| party.board).collect();
            *self.nodes += walker.step(route(policy, plies_left), plies_left, &mut stream);
            (!self.stop.load(Ordering::Relaxed)).then_some(boards)
        };
        (2..=depth).rev().map(layer).collect()
    }

    fn measure(
        &mut self,
        policy: &Policy,
        boards: &[Board],
        plies_left: u32,
        seed: Seed,
    ) -> Option<Vec<Example>> {
        let batch = |walker: &mut Walker, (index, boards): (usize, &[Board])| {
            let is_wanted = !self.stop.load(Ordering::Relaxed);
            let route = route(policy, plies_left - 1);
            is_wanted
                .then(|| measure_batch(walker, self.root, boards, route, seed.branch(index as u64)))
        };
        let batches = boards.par_chunks(BATCH).enumerate().map_init(Walker::new, batch);
        let batches: Vec<(Vec<Example>, u64)> = batches.collect::<Option<_>>()?;
        *self.nodes += batches.iter().map(|(_, nodes)| nodes).sum::<u64>();
        Some(batches.into_iter().flat_map(|(examples, _)| examples).collect())
    }
}

fn route(policy: &Policy, plies: u32) -> Route<'_> {
    Route { policy, plies, selective_plies: plies, tail_plies: 1, antithetic: false }
}

/// The examples from some boards, and the move generations that they cost.
fn measure_batch(
    walker: &mut Walker,
    root: &Board,
    boards: &[Board],
    route: Route,
    seed: Seed,
) -> (Vec<Example>, u64) {
    let mut legal = LegalMoves::new();
    walker.parties.clear();
    let start_walks = |board: &Board| {
        let mut example = Example::default();
        for_each_change(root, board, |change| example.changes.push(change as u8));
        legal.generate(Portable, board);
        let lift = |_, entries| entries;
        describe(Portable, board, &legal, lift, |mv, lifting, landing| {
            let entry =
                |table| if table < LIFTING { lifting[table] } else { landing[table - LIFTING] };
            let entries = std::array::from_fn(|table| entry(table) as u16);
            example.moves.push(Described { entries, mv });
            let tag = walker.parties.len() as u32;
            walker.parties.push(Party { board: board.after(mv), weight: 1.0, walks: [1, 0], tag });
        });
        example
    };
    let mut examples: Vec<Example> = boards.iter().map(start_walks).collect();

    let mut sizes = vec![0.0; walker.parties.len()];
    let nodes = walker.walk(route, &mut seed.stream());
    walker.parties.iter().for_each(|party| sizes[party.tag as usize] = party.weight);

    let mut rest = &sizes[..];
    examples.retain_mut(|example| {
        let own;
        (own, rest) = rest.split_at(example.moves.len());
        let total: f64 = own.iter().sum();
        example.shares = own.iter().map(|size| (size / total) as f32).collect();
        total.is_normal()
    });
    (examples, nodes + boards.len() as u64 * route.policy.generations())
}
