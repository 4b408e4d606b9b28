//! The match that a new network must win: pairs of games at fixed nodes, within this process.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use plyometer_engine::nnue::{Network, Width};
use plyometer_engine::{Limits, ResourceError, STACK_BYTES, Searcher, Signals};
use plyometer_movegen::Color;
use plyometer_stats::Pentanomial;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::data::opening::plausible_opening;
use crate::data::selfplay::{play_out, search};

/// The rest of a node costs as much time as this many neurons.
const NODE_COST_IN_NEURONS: u64 = 1800;
/// Finding marks costs as much as this many, and each neuron that they feed as much as this many more.
const MARK_COSTS_IN_NEURONS: (u64, u64) = (700, 2);
const HASH_MEGABYTES: usize = 1;

/// The nodes that a new network of width `own` searches in the time that `other` needs for `nodes`.
pub fn equal_time_nodes(nodes: u64, own: Width, other: &Network) -> u64 {
    let cost = |width: Width, has_marks: bool| {
        let (neurons, (finding, each)) = (width.get() as u64, MARK_COSTS_IN_NEURONS);
        NODE_COST_IN_NEURONS + neurons + u64::from(has_marks) * (finding + each * neurons)
    };
    (nodes * cost(other.width(), other.has_marks()) / cost(own, true)).max(1)
}

pub struct Gate {
    /// The challenger first, each with its nodes a move.
    players: [(Arc<Network>, u64); 2],
    seed: u64,
    pool: ThreadPool,
}

impl Gate {
    pub fn new(
        players: [(Arc<Network>, u64); 2],
        seed: u64,
        threads: NonZeroUsize,
    ) -> Result<Self, ResourceError> {
        let pool = ThreadPoolBuilder::new().num_threads(threads.get()).stack_size(STACK_BYTES);
        Ok(Self { players, seed, pool: pool.build().map_err(ResourceError::ThreadPool)? })
    }

    /// The challenger's results in these pairs, each of which depends on its number alone.
    pub fn play(&self, pairs: Range<u64>) -> Result<Pentanomial, ResourceError> {
        let play = |number| self.play_pair(number);
        let half_points: Vec<_> =
            self.pool.install(|| pairs.into_par_iter().map(play).collect::<Result<_, _>>())?;
        let mut counts = Pentanomial::default();
        half_points.into_iter().for_each(|sum| counts.0[usize::from(sum)] += 1);
        Ok(counts)
    }

    fn play_pair(&self, number: u64) -> Result<u8, ResourceError> {
        let mut sides = Vec::new();
        for (network, nodes) in &self.players {
            let (mut searcher, mut limits) = (Searcher::new(HASH_MEGABYTES)?, Limits::default());
            searcher.set_network(Arc::clone(network));
            (limits.nodes, limits.skips_mate_hunt) = (Some(*nodes), true);
            sides.push((searcher, limits));
        }
        let start = plausible_opening(&mut sides[1].0, self.players[1].1, self.seed, number).game;
        let play = |challenger: Color| {
            sides.iter_mut().for_each(|(searcher, _)| searcher.clear());
            let (outcome, _) = play_out(start.clone(), |game| {
                let (searcher, limits) =
                    &mut sides[usize::from(game.position().turn() != challenger)];
                search(searcher, &Signals::default(), game, limits)
            });
            outcome.half_points(challenger)
        };
        Ok(Color::ALL.map(play).iter().sum())
    }
}

#[cfg(test)]
mod tests {
    use plyometer_engine::nnue::marks::MARKS;
    use plyometer_engine::nnue::{Parameters, WdlModel};

    use super::*;

    fn result(challenger_nodes: u64) -> Pentanomial {
        let players = [challenger_nodes, 60].map(|nodes| (Network::built_in(), nodes));
        Gate::new(players, 1, NonZeroUsize::MIN).unwrap().play(0..8).unwrap()
    }

    #[test]
    fn equal_players_split_every_pair_and_a_stronger_challenger_wins() {
        assert_eq!(result(60), Pentanomial([0, 0, 8, 0, 0]));
        assert!(result(1000).estimate().score > Some(0.8));
    }

    #[test]
    fn a_wider_network_gets_fewer_nodes_and_so_does_one_that_adds_marks() {
        let [narrow, wide] = [256, 512].map(|width| Width::new(width).unwrap());
        let [plain, marked] = [Parameters::ROWS, Parameters::ROWS + MARKS].map(|rows| {
            let (rows, output_biases) = (vec![0.1; rows * narrow.get()], Default::default());
            Network::quantise(
                &Parameters { width: narrow, rows, output_biases },
                WdlModel::default(),
            )
        });
        assert_eq!(equal_time_nodes(2000, narrow, &marked), 2000);
        assert!((1500..1900).contains(&equal_time_nodes(2000, wide, &marked)));
        assert!((1100..1400).contains(&equal_time_nodes(2000, narrow, &plain)));
    }
}
