//! Ranks networks by how well they foresee slower games, which is much cheaper than matches.

use std::path::Path;
use std::sync::Arc;

use plyometer_engine::nnue::Network;
use plyometer_engine::{ResourceError, Searcher};
use plyometer_movegen::Position;
use serde::Serialize;

use super::sample::{targets, visit_quiet_positions};
use super::target::points;
use super::{Target, TrainError};
use crate::data::read_games;

/// Looking far ahead leaves the network that played the games little advantage.
const TARGET: Target = Target { result_weight: 0.0, lookahead: 0.9 };
/// More would take long, and hardly narrow the error.
const MOST_GAMES: usize = 10_000;
const SCALES: (f32, f32) = (0.25, 4.0);
const SCALE_TOLERANCE: f32 = 0.002;

/// Quiet positions, each with the points that the rest of its game promised.
pub struct Yardstick {
    games: Vec<Vec<(Position, f32)>>,
}

/// How well a network did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The mean squared error in points.
    pub loss: f64,
    /// The factor that its scores need for that. Play hardly depends on it.
    pub scale: f32,
    /// Its loss less the first network's.
    pub change: f64,
    /// The standard error of that. Games count as independent, and their positions do not.
    pub change_error: f64,
}

impl Yardstick {
    /// Reads the first 10,000 games of a file.
    pub fn load(path: &Path) -> Result<Self, TrainError> {
        let mut games = Vec::new();
        for game in read_games(path)?.take(MOST_GAMES) {
            let (game, mut labelled) = (game?, Vec::new());
            let targets = targets(&game, TARGET);
            visit_quiet_positions(path, &game, |ply, at| labelled.push((*at, targets[ply])))?;
            games.extend((!labelled.is_empty()).then_some(labelled));
        }
        if games.len() < 2 { Err(TrainError::TooFewToMeasure) } else { Ok(Self { games }) }
    }

    /// The positions that it judges by.
    pub fn positions(&self) -> usize {
        self.games.iter().map(Vec::len).sum()
    }

    /// A reading for each of the `networks`.
    pub fn measure(&self, networks: &[Arc<Network>]) -> Result<Vec<Reading>, ResourceError> {
        let (mut searcher, positions) = (Searcher::new(1)?, self.positions() as f64);
        let mut first = None;
        let read = |network: &Arc<Network>| {
            searcher.set_network(Arc::clone(network));
            let (scale, losses) = self.losses(&mut searcher);
            let first: &Vec<_> = first.get_or_insert_with(|| losses.clone());
            let changes = Vec::from_iter(losses.iter().zip(first).map(|(own, first)| own - first));
            let change = changes.iter().sum::<f64>() / positions;
            let misses = changes.iter().zip(&self.games);
            let squares = misses.map(|(own, game)| (own - change * game.len() as f64).powi(2));
            let change_error = squares.sum::<f64>().sqrt() / positions;
            Reading { loss: losses.iter().sum::<f64>() / positions, scale, change, change_error }
        };
        Ok(networks.iter().map(read).collect())
    }

    /// The best scale for the `searcher`'s scores, and each game's summed loss with it.
    fn losses(&self, searcher: &mut Searcher) -> (f32, Vec<f64>) {
        let mut score = |(at, target): &(_, f32)| (searcher.evaluate(at).units() as f32, *target);
        let scored = self.games.iter().map(|game| Vec::from_iter(game.iter().map(&mut score)));
        let scored = Vec::from_iter(scored);
        let losses = |scale: f32| {
            let loss = move |(units, target): &(f32, f32)| points(scale * units) - target;
            scored.iter().map(move |game| game.iter().map(|it| f64::from(loss(it)).powi(2)).sum())
        };
        let (mut low, mut high) = SCALES;
        while high - low > SCALE_TOLERANCE {
            let thirds = [(2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0];
            let [left, right]: [f64; 2] = thirds.map(|scale| losses(scale).sum());
            if left < right { high = thirds[1] } else { low = thirds[0] }
        }
        (low.midpoint(high), losses(low.midpoint(high)).collect())
    }
}
