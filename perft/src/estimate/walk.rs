//! Walks down the tree, many at a time and a ply at a time. Neighbouring walks see similar boards,
//! which suits the branch predictor, and one ply's model stays in the cache.

use std::mem;

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Board, with_cpu};

use super::choice::{Choices, LegalMoves, Policy, WeighedMoves};
use super::random::{Comb, Stream};
use super::tail::Tails;

/// Walks that have so far played the same moves.
#[derive(Clone, Copy, Debug)]
pub struct Party {
    pub board: Board,
    /// The leaves that each leaf below `board` stands for: one over the probability of coming here.
    pub weight: f64,
    /// How many walks belong to each of two independent halves.
    pub walks: [u16; 2],
    /// The caller's mark, which the walks keep.
    pub tag: u32,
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
}

/// One thread's working memory.
pub struct Walker {
    /// Before [`walk`](Self::walk), where the walks start. Afterwards, those that met no dead end,
    /// each with its estimate as its weight.
    pub parties: Vec<Party>,
    next: Vec<Party>,
    legal: Box<LegalMoves>,
    weighed: Box<WeighedMoves>,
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
            tails: Tails::default(),
            path: Path::best(),
        }
    }

    /// Takes the parties to the leaves, and returns the move generations that this cost.
    pub fn walk(&mut self, route: Route, stream: &mut Stream) -> u64 {
        let mut nodes = 0;
        for ply in 0..route.plies.saturating_sub(route.tail_plies) {
            if ply == route.selective_plies {
                self.disband();
            }
            nodes += self.step(route, route.plies - ply, stream);
        }
        let plies = route.plies.min(route.tail_plies);
        with_cpu!(self.path, cpu => for party in &mut self.parties {
            party.weight *= self.tails.count(cpu, &party.board, plies, &mut nodes) as f64;
        });
        nodes
    }

    /// Plays one ply with `plies_left` to go, and returns the move generations that this cost.
    pub fn step(&mut self, route: Route, plies_left: u32, stream: &mut Stream) -> u64 {
        let nodes = self.parties.len() as u64 * route.policy.generations();
        let mut dice = Dice { stream, antithetic: route.antithetic, mirrored: [None; 2] };
        self.next.clear();
        with_cpu!(self.path, cpu => match route.policy {
            Policy::Uniform => self.step_uniformly(cpu, &mut dice),
            policy => self.step_by_weight(cpu, policy, plies_left, &mut dice),
        });
        mem::swap(&mut self.parties, &mut self.next);
        nodes
    }

    /// The moves of a board with `plies_left` to go, as the `policy` weighs them.
    pub fn weigh(&mut self, policy: &Policy, board: &Board, plies_left: u32) -> &WeighedMoves {
        with_cpu!(self.path, cpu => {
            self.legal.generate(cpu, board);
            weigh(cpu, policy, board, plies_left, &self.legal, &mut self.weighed);
        });
        &self.weighed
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
        cpu.run(
            #[inline(always)]
            || {
                for party in &self.parties {
                    self.legal.generate(cpu, &party.board);
                    if self.legal.count() > 0 {
                        weigh(
                            cpu,
                            policy,
                            &party.board,
                            plies_left,
                            &self.legal,
                            &mut self.weighed,
                        );
                        advance(party, &*self.weighed, dice, &mut self.next);
                    }
                }
            },
        );
    }
}

#[inline(never)]
fn weigh(
    cpu: impl Cpu,
    policy: &Policy,
    board: &Board,
    plies_left: u32,
    legal: &LegalMoves,
    weighed: &mut WeighedMoves,
) {
    cpu.run(
        #[inline(always)]
        || {
            weighed.fill(
                #[inline(always)]
                |scales| match policy {
                    Policy::Fitted(model) => model.weigh(cpu, board, plies_left, legal, scales),
                    Policy::Classes(weights) => weights.weigh(cpu, board, legal, scales),
                    Policy::Uniform => {
                        for set in legal.sets() {
                            set.targets.into_iter().for_each(|to| scales.add(set.move_to(to), 1));
                        }
                    }
                },
            );
        },
    );
}

/// Sends each of a party's walks to a child. Taken alone, each is an ordinary random step.
#[inline(always)]
fn advance(party: &Party, choices: &impl Choices, dice: &mut Dice, next: &mut Vec<Party>) {
    let [first, second] = party.walks;
    if first + second == 1 {
        let (mv, odds) = choices.at(dice.roll(second.into()));
        next.push(Party { board: party.board.after(mv), weight: party.weight * odds, ..*party });
        return;
    }
    let mut combs = [dice.stream.comb(first), dice.stream.comb(second)];
    let mut previous = None;
    for _ in 0..first + second {
        let (half, point) = Comb::take_lowest(&mut combs);
        let (mv, odds) = choices.at(point);
        if previous.replace(mv) != Some(mv) {
            let (board, weight) = (party.board.after(mv), party.weight * odds);
            next.push(Party { board, weight, walks: [0; 2], tag: party.tag });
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
