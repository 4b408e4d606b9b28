//! Walks down the tree, many at a time and a ply at a time. Neighbouring walks see similar boards,
//! which suits the branch predictor, and one ply's model stays in the cache.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Board, with_cpu};

use super::Resampling;
use super::choice::{Choice, Choices, Policy};
use super::legal::LegalMoves;
use super::random::{Comb, Stream};
use super::tail::Tails;
use super::tally::shifted;
use super::weighed::WeighedMoves;

/// Resampling, a step and the tail together multiply a weight by less than 10⁵⁰.
const HEAVIEST: f64 = 1e240;
/// The powers of ten that are then taken out of the weights.
const RELIEF: u32 = 100;

/// Walks that have so far played the same moves.
#[derive(Clone, Copy, Debug)]
pub struct Party {
    pub board: Board,
    /// The leaves that each leaf below `board` stands for: one over the probability of coming here.
    pub weight: f64,
    /// How many walks belong to each of two independent halves.
    pub walks: [u16; 2],
    /// As in [`Choice`], for the move that led here.
    pub prospect: f32,
}

/// The layers that walks pass through.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub policy: &'a Policy,
    /// The plies from the first boards to the leaves.
    pub plies: u32,
    /// The first plies, in which a party spreads evenly over the moves. Then each walk is alone.
    pub selective_plies: u32,
    /// The last plies, which are counted.
    pub tail_plies: u32,
    pub antithetic: bool,
    pub resampling: Resampling,
}

/// What came of [`Walker::walk`], besides the parties.
#[derive(Clone, Copy, Default)]
pub struct Journey {
    /// The move generations that it cost.
    pub nodes: u64,
    /// The parties' weights are in units of ten to this.
    pub exponent: u32,
    /// Whether the walks have ceased to be estimates each by itself.
    pub is_resampled: bool,
}

/// One thread's working memory.
pub struct Walker {
    /// Before [`walk`](Self::walk), where the walks start. Afterwards, those that met no dead end,
    /// each with its estimate as its weight.
    pub parties: Vec<Party>,
    next: Vec<Party>,
    legal: Box<LegalMoves>,
    weighed: Box<WeighedMoves>,
    /// What weighing has cost besides the policy's usual move generations.
    extra_nodes: u64,
    tails: Tails,
    path: Path,
}

impl Walker {
    pub fn new() -> Self {
        Self {
            parties: Vec::new(),
            next: Vec::new(),
            legal: Box::new(LegalMoves::new()),
            weighed: Box::new(WeighedMoves::new()),
            extra_nodes: 0,
            tails: Tails::new(),
            path: Path::best(),
        }
    }

    /// Takes the parties, which are `walks` in all, to the leaves. Returns nothing if it is stopped.
    pub fn walk(
        &mut self,
        route: Route,
        walks: [u16; 2],
        stream: &mut Stream,
        stop: &AtomicBool,
    ) -> Option<Journey> {
        let (mut journey, walked) =
            (Journey::default(), route.plies.saturating_sub(route.tail_plies));
        for ply in 0..walked {
            if stop.load(Ordering::Relaxed) {
                return None;
            }
            if ply == route.selective_plies {
                self.disband();
            }
            if ply > 0 && matches!(route.policy, Policy::Fitted(_)) {
                journey.exponent += self.rescale();
                journey.is_resampled |= route.resampling.apply(&mut self.parties, walks, stream);
            }
            journey.nodes += self.step(route, route.plies - ply, stream);
        }
        let boards = Vec::from_iter(self.parties.iter().map(|party| party.board));
        let counts = self.tails.count(&boards, route.plies - walked, &mut journey.nodes);
        self.parties
            .iter_mut()
            .zip(counts)
            .for_each(|(party, leaves)| party.weight *= leaves as f64);
        Some(journey)
    }

    /// Keeps the weights from overflowing, and returns the powers of ten that it took out.
    fn rescale(&mut self) -> u32 {
        if self.parties.iter().all(|party| party.weight < HEAVIEST) {
            return 0;
        }
        self.parties.iter_mut().for_each(|party| party.weight = shifted(party.weight, RELIEF));
        RELIEF
    }

    /// Plays one ply with `plies_left` to go, and returns the move generations that this cost.
    fn step(&mut self, route: Route, plies_left: u32, stream: &mut Stream) -> u64 {
        let mut dice = Dice { stream, antithetic: route.antithetic, mirrored: [None; 2] };
        self.next.clear();
        with_cpu!(self.path, cpu => match route.policy {
            Policy::Uniform => self.step_uniformly(cpu, &mut dice),
            policy => self.step_by_weight(cpu, policy, plies_left, &mut dice),
        });
        mem::swap(&mut self.parties, &mut self.next);
        self.next.len() as u64 * route.policy.generations() + self.take_extra_generations()
    }

    /// The moves of a board with `plies_left` to go, as the `policy` weighs them.
    pub fn weigh(&mut self, policy: &Policy, board: &Board, plies_left: u32) -> &WeighedMoves {
        with_cpu!(self.path, cpu => cpu.run_wide(#[inline(always)] |_| {
            self.legal.generate(cpu, board);
            self.weigh_legal(cpu, policy, board, plies_left);
        }));
        &self.weighed
    }

    /// The move generations that weighing has cost besides the policy's usual ones, since last asked.
    pub fn take_extra_generations(&mut self) -> u64 {
        mem::take(&mut self.extra_nodes)
    }

    fn disband(&mut self) {
        self.next.clear();
        for party in &self.parties {
            for (count, walks) in party.walks.into_iter().zip([[1, 0], [0, 1]]) {
                self.next.extend((0..count).map(|_| Party { walks, ..*party }));
            }
        }
        mem::swap(&mut self.parties, &mut self.next);
    }

    fn step_uniformly(&mut self, cpu: impl Cpu, dice: &mut Dice) {
        cpu.run(
            #[inline(always)]
            || {
                for party in &self.parties {
                    self.legal.generate(cpu, &party.board);
                    if self.legal.count() > 0 {
                        advance(party, &*self.legal, dice, &mut self.next);
                    }
                }
            },
        );
    }

    fn step_by_weight(&mut self, cpu: impl Cpu, policy: &Policy, plies_left: u32, dice: &mut Dice) {
        cpu.run_wide(
            #[inline(always)]
            |_| {
                for index in 0..self.parties.len() {
                    let party = self.parties[index];
                    self.legal.generate(cpu, &party.board);
                    if self.legal.count() > 0 {
                        self.weigh_legal(cpu, policy, &party.board, plies_left);
                        advance(&party, &*self.weighed, dice, &mut self.next);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn weigh_legal(&mut self, cpu: impl Cpu, policy: &Policy, board: &Board, plies_left: u32) {
        let Self { legal, weighed, extra_nodes, .. } = self;
        match policy {
            Policy::Fitted(model) => {
                model.weigh(cpu, (board, plies_left), legal, weighed, extra_nodes)
            }
            Policy::Classes(weights) => weighed.fill(
                #[inline(always)]
                |scales| weights.weigh(cpu, board, legal, scales),
            ),
            Policy::Uniform => weighed.fill(|scales| {
                for set in legal.sets() {
                    set.targets.into_iter().for_each(|to| scales.add(set.move_to(to), 1));
                }
            }),
        }
    }
}

/// Sends each of a party's walks to a child. Taken alone, each is an ordinary random step.
#[inline(always)]
fn advance(party: &Party, choices: &impl Choices, dice: &mut Dice, next: &mut Vec<Party>) {
    let [first, second] = party.walks;
    if first + second == 1 {
        let Choice { mv, odds, prospect } = choices.at(dice.roll(second.into()));
        next.push(Party {
            board: party.board.after(mv),
            weight: party.weight * odds,
            prospect,
            ..*party
        });
        return;
    }
    let mut combs = [dice.stream.comb(first), dice.stream.comb(second)];
    let mut previous = None;
    for _ in 0..first + second {
        let (half, point) = Comb::take_lowest(&mut combs);
        let Choice { mv, odds, prospect } = choices.at(point);
        if previous.replace(mv) != Some(mv) {
            let (board, weight) = (party.board.after(mv), party.weight * odds);
            next.push(Party { board, weight, walks: [0; 2], prospect });
        }
        if let Some(child) = next.last_mut() {
            child.walks[half] += 1;
        }
    }
}

/// Random numbers for one ply. Antithetic partners share a half, so the halves stay independent.
struct Dice<'a> {
    stream: &'a mut Stream,
    antithetic: bool,
    mirrored: [Option<f64>; 2],
}

impl Dice<'_> {
    #[inline(always)]
    fn roll(&mut self, half: usize) -> f64 {
        if !self.antithetic {
            return self.stream.unit();
        }
        self.mirrored[half].take().unwrap_or_else(|| {
            let point = self.stream.unit();
            self.mirrored[half] = Some(1.0 - point);
            point
        })
    }
}
