//! Results counted by game and by colour-reversed pair.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::Estimate;
use crate::numeric::normal_cdf;

/// How a game came out for the engine being measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GameResult {
    /// No points.
    Loss,
    /// Half a point.
    Draw,
    /// One point.
    Win,
}

impl GameResult {
    /// The same game as the opponent sees it.
    pub fn reversed(self) -> Self {
        match self {
            Self::Loss => Self::Win,
            Self::Draw => Self::Draw,
            Self::Win => Self::Loss,
        }
    }

    fn half_points(self) -> usize {
        self as usize
    }
}

/// Games counted by result: the WDL (win, draw, loss) counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trinomial {
    /// Games won.
    pub wins: u64,
    /// Games lost.
    pub losses: u64,
    /// Games drawn.
    pub draws: u64,
}

impl Trinomial {
    /// The largest count for which the figures keep their precision.
    pub const MAX_COUNT: u64 = 1_000_000_000;

    /// Counts one more game.
    pub fn record(&mut self, result: GameResult) {
        match result {
            GameResult::Loss => self.losses += 1,
            GameResult::Draw => self.draws += 1,
            GameResult::Win => self.wins += 1,
        }
    }

    /// The number of games.
    pub fn total(self) -> u64 {
        self.wins + self.losses + self.draws
    }

    /// The points scored.
    pub fn points(self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }

    /// The same games as the opponent sees them.
    pub fn reversed(self) -> Self {
        Self { wins: self.losses, losses: self.wins, draws: self.draws }
    }

    /// Elo and its error, taking the games to be independent.
    pub fn estimate(self) -> Estimate {
        Estimate::new(self.sample())
    }

    /// The usual likelihood of superiority, which looks at decisive games alone.
    pub fn classic_los(self) -> f64 {
        let (wins, losses) = (self.wins as f64, self.losses as f64);
        normal_cdf((wins - losses) / (wins + losses).max(1.0).sqrt())
    }

    pub(crate) fn sample(self) -> Sample {
        Sample::new(&[self.losses, self.draws, self.wins])
    }
}

impl Add for Trinomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            wins: self.wins + other.wins,
            losses: self.losses + other.losses,
            draws: self.draws + other.draws,
        }
    }
}

/// Colour-reversed pairs of games that scored 0, ½, 1, 1½ and 2 points: `Ptnml(0-2)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pentanomial(pub [u64; 5]);

impl Pentanomial {
    /// Counts one more pair.
    pub fn record(&mut self, first: GameResult, second: GameResult) {
        self.0[first.half_points() + second.half_points()] += 1;
    }

    /// The number of pairs.
    pub fn total(self) -> u64 {
        self.0.iter().sum()
    }

    /// The same pairs as the opponent sees them.
    pub fn reversed(mut self) -> Self {
        self.0.reverse();
        self
    }

    /// Elo and its error, taking the pairs to be independent.
    pub fn estimate(self) -> Estimate {
        Estimate::new(self.sample())
    }

    pub(crate) fn sample(self) -> Sample {
        Sample::new(&self.0)
    }
}

impl Add for Pentanomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

/// What is known of a match. Either set of counts may be empty; figures prefer the pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Every finished game, paired or not.
    pub games: Trinomial,
    /// Every finished pair.
    pub pairs: Pentanomial,
}

impl Score {
    /// The number of games.
    pub fn total_games(self) -> u64 {
        self.games.total().max(2 * self.pairs.total())
    }

    /// Whether figures rest on pairs.
    pub fn is_paired(self) -> bool {
        self.pairs.total() > 0
    }

    /// Whether three games in four are paired. Otherwise the pairs are there by chance.
    pub fn is_mostly_paired(self) -> bool {
        self.is_paired() && 8 * self.pairs.total() >= 3 * self.games.total()
    }

    /// The same match as the opponent sees it.
    pub fn reversed(self) -> Self {
        Self { games: self.games.reversed(), pairs: self.pairs.reversed() }
    }

    /// Elo and its error.
    pub fn estimate(self) -> Estimate {
        Estimate::new(self.sample())
    }

    /// The standard error of the share of points.
    pub fn standard_error(self) -> f64 {
        let sample = self.sample();
        (sample.central_moment(2) / sample.total()).sqrt()
    }

    /// The score if `count` of its wins had been draws. They are taken from the best pairs.
    pub fn with_wins_drawn(mut self, count: u64) -> Self {
        let drawn = count.min(self.games.wins);
        (self.games.wins, self.games.draws) = (self.games.wins - drawn, self.games.draws + drawn);
        let mut left = count;
        for half_points in [4, 3, 2] {
            let moved = left.min(self.pairs.0[half_points]);
            self.pairs.0[half_points] -= moved;
            self.pairs.0[half_points - 1] += moved;
            left -= moved;
        }
        self
    }

    pub(crate) fn sample(self) -> Sample {
        if self.is_paired() { self.pairs.sample() } else { self.games.sample() }
    }
}

impl From<Trinomial> for Score {
    fn from(games: Trinomial) -> Self {
        Self { games, ..Self::default() }
    }
}

impl From<Pentanomial> for Score {
    fn from(pairs: Pentanomial) -> Self {
        Self { pairs, ..Self::default() }
    }
}

impl Add for Score {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { games: self.games + other.games, pairs: self.pairs + other.pairs }
    }
}

/// Weights on evenly spaced scores from 0 to 1: three for games, five for pairs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    weights: [f64; 5],
    outcomes: usize,
}

impl Sample {
    fn new(counts: &[u64]) -> Self {
        let weights = std::array::from_fn(|i| counts.get(i).map_or(0.0, |&count| count as f64));
        Self { weights, outcomes: counts.len() }
    }

    pub fn games_per_trial(&self) -> f64 {
        (self.outcomes / 2) as f64
    }

    /// Each score with its weight.
    pub fn cells(&self) -> impl Iterator<Item = (f64, f64)> {
        let step = 1.0 / (self.outcomes - 1) as f64;
        let weights = self.weights[..self.outcomes].iter();
        weights.enumerate().map(move |(i, &weight)| (i as f64 * step, weight))
    }

    /// Gives each score the weight `change(score, weight)`.
    pub fn reweighted(&self, change: impl Fn(f64, f64) -> f64) -> Self {
        let mut changed = *self;
        for (slot, (score, weight)) in changed.weights.iter_mut().zip(self.cells()) {
            *slot = change(score, weight);
        }
        changed
    }

    pub fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    pub fn mean(&self) -> f64 {
        self.cells().map(|(score, weight)| score * weight).sum::<f64>() / self.total()
    }

    pub fn central_moment(&self, order: i32) -> f64 {
        let mean = self.mean();
        let terms = self.cells().map(|(score, weight)| (score - mean).powi(order) * weight);
        terms.sum::<f64>() / self.total()
    }
}
