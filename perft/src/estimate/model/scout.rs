//! Takes some walks down the tree, and makes an example of each step.

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Board, with_cpu};

use super::Model;
use super::contents::Contents;
use super::features::Scene;
use super::learner::Example;
use super::survey::Survey;
use crate::estimate::choice::Choices;
use crate::estimate::legal::LegalMoves;
use crate::estimate::random::Stream;
use crate::estimate::resampling::{Crowd, draw, is_uneven, total};
use crate::estimate::tail::Tails;
use crate::estimate::weighed::WeighedMoves;

/// The logarithm that stands for no leaves at all.
const BARREN: f32 = -1e4;
/// The λ of TD(λ): how much of each later surprise goes into a step's target.
const LAMBDA: f32 = 0.7;

/// Walks that are on the same board.
#[derive(Clone, Copy)]
struct Party {
    board: Board,
    crowd: Crowd,
    /// The index of the step that led here.
    step: Option<usize>,
}

struct Step {
    /// Its target is at first the sum for the replies, or not a number if its walks died here.
    example: Example,
    walks: u16,
    predicted: f32,
    parent: Option<usize>,
}

impl Step {
    fn miss(&self) -> f32 {
        self.example.target - self.predicted
    }
}

pub struct Scout<'a> {
    model: &'a Model,
    stream: Stream,
    legal: Box<LegalMoves>,
    weighed: Box<WeighedMoves>,
    /// From the top ply down.
    steps: Vec<Step>,
    nodes: u64,
}

impl<'a> Scout<'a> {
    pub fn new(model: &'a Model, stream: Stream) -> Self {
        let (legal, weighed) = (Box::new(LegalMoves::new()), Box::new(WeighedMoves::new()));
        Self { model, stream, legal, weighed, steps: Vec::new(), nodes: 0 }
    }

    /// The examples, and the move generations that they cost.
    pub fn explore(
        mut self,
        root: &Board,
        depth: u32,
        tail: u32,
        walks: u16,
    ) -> (Vec<Example>, u64) {
        let mut parties =
            vec![Party { board: *root, crowd: Crowd { mass: 1.0, walks }, step: None }];
        for plies_left in (tail + 1..=depth).rev() {
            let mut next = Vec::with_capacity(walks.into());
            with_cpu!(Path::best(), cpu => cpu.run_wide(#[inline(always)] |_| {
                for party in &parties {
                    self.advance(cpu, party, plies_left, &mut next);
                }
            }));
            let crowds = Vec::from_iter(next.iter().map(|party| party.crowd));
            if is_uneven(&crowds, walks) {
                for (party, walks) in next.iter_mut().zip(draw(&crowds, walks, &mut self.stream)) {
                    party.crowd = Crowd { mass: 1.0, walks };
                }
                next.retain(|party| party.crowd.walks > 0);
            } else {
                let total = total(&crowds);
                next.iter_mut().for_each(|party| party.crowd.mass /= total);
            }
            parties = next;
        }
        let boards = Vec::from_iter(parties.iter().map(|party| party.board));
        for (party, leaves) in
            parties.iter().zip(Tails::new().count(&boards, tail, &mut self.nodes))
        {
            self.settle(party, (leaves as f32).ln().max(BARREN));
        }
        (examples(self.steps), self.nodes)
    }

    /// Notes the `sum` below a party, and returns how far that exceeds the prediction.
    fn settle(&mut self, party: &Party, sum: f32) -> f32 {
        party.step.map_or(0.0, |step| {
            self.steps[step].example.target = sum;
            self.steps[step].miss()
        })
    }

    #[inline(always)]
    fn advance(&mut self, cpu: impl Cpu, party: &Party, plies_left: u32, next: &mut Vec<Party>) {
        let Party { board, crowd, step: parent } = party;
        self.nodes += 2;
        self.legal.generate(cpu, board);
        if self.legal.count() == 0 {
            self.settle(party, BARREN);
            return;
        }
        let mut survey = Survey::BLANK;
        survey.fill(cpu, board);
        let scene = Scene { cpu, board, survey: &survey };
        self.model.weigh_scene(scene, plies_left, &self.legal, &mut self.weighed, &mut self.nodes);
        let surprise = self.settle(party, self.weighed.prospect()).clamp(-30.0, 30.0).exp();
        let (mass, mut comb) = (crowd.mass * f64::from(surprise), self.stream.comb(crowd.walks));
        let mut previous = None;
        for _ in 0..crowd.walks {
            let chosen = self.weighed.at(comb.take());
            if previous.replace(chosen.mv) != Some(chosen.mv) {
                let (crowd, step) = (Crowd { mass, walks: 0 }, Some(self.steps.len()));
                next.push(Party { board: board.after(chosen.mv), crowd, step });
                let example = Example {
                    before: Contents::of(board),
                    mover: board.turn(),
                    change: scene.change(chosen.mv, &mut self.nodes),
                    plies_left: plies_left as u16 - 1,
                    target: f32::NAN,
                };
                self.steps.push(Step {
                    example,
                    walks: 0,
                    predicted: chosen.prospect,
                    parent: *parent,
                });
            }
            if let (Some(child), Some(step)) = (next.last_mut(), self.steps.last_mut()) {
                child.crowd.walks += 1;
                step.walks += 1;
            }
        }
    }
}

/// Works out the targets from the leaves up.
fn examples(steps: Vec<Step>) -> Vec<Example> {
    // For each step, the sum of its children's surprises, and their walks.
    let mut below = vec![(0.0f32, 0.0f32); steps.len()];
    let is_settled = |(_, step): &(usize, Step)| !step.example.target.is_nan();
    let mut steps = Vec::from_iter(steps.into_iter().enumerate().filter(is_settled));
    for ply in steps.chunk_by_mut(|a, b| a.1.example.plies_left == b.1.example.plies_left).rev() {
        for (index, Step { example, .. }) in ply.iter_mut() {
            if let (surprises, walks @ 0.5..) = below[*index] {
                example.target += (1.0 - LAMBDA + LAMBDA * surprises / walks).ln();
            }
        }
        // Only differences within a ply matter, so the usual surprise is taken out.
        let most = ply.iter().map(|(_, step)| step.miss()).fold(BARREN / 2.0, f32::max);
        let sum: f32 = ply.iter().map(|(_, step)| (step.miss() - most).exp()).sum();
        let usual = most + (sum / ply.len() as f32).max(1e-9).ln();
        for (_, step) in ply {
            step.example.target -= usual;
            if let Some(parent) = step.parent {
                below[parent].0 += step.miss().exp() * f32::from(step.walks);
                below[parent].1 += f32::from(step.walks);
            }
        }
    }
    steps.into_iter().map(|(_, step)| step.example).collect()
}
