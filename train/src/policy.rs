//! Teaches the engine's policy which quiet moves were played, by a softmax over those of a position.

use std::path::PathBuf;

use plyometer_engine::policy::{self, FEATURES, FEATURES_OF_A_MOVE, Feature, UNIT, WIDTH};
use plyometer_files::Error;
use plyometer_movegen::cpu::{Cpu, Path, Vectors};
use plyometer_movegen::{GenType, Move, MoveList, Position, with_cpu};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::data::read_games;
use crate::trainer::TrainError;

/// Beyond this score, any move will do.
const LARGEST_SCORE: u16 = 800;
/// The games whose positions are shuffled together.
const WINDOW: usize = 4096;
/// It falls to nothing in a straight line.
const LEARNING_RATE: f32 = 0.05;
/// Stands in for a row's earlier squared gradients, so that its first steps are short.
const FIRST_ENERGY: f32 = 20.0;
/// Positive on the whole, so that no neuron starts dead.
const FIRST_WEIGHTS: std::ops::Range<f32> = -0.02..0.08;
/// Where the engine's sums saturate.
const LARGEST_VALUE: f32 = i8::MAX as f32 / UNIT as f32;

type Row = [f32; WIDTH];

/// A trained policy.
pub struct Fitted {
    /// The contents of `engine/built-in.policy`.
    pub weights: Vec<u8>,
    /// The cross-entropy of the last games' moves, each before it was learned.
    pub loss: f64,
}

/// Makes one pass over the games in these files.
pub fn fit(paths: &[PathBuf]) -> Result<Fitted, TrainError> {
    let (mut games, mut random) = (Vec::new(), Random::seed_from_u64(1));
    for path in paths {
        for game in read_games(path)? {
            games.push((path, game?));
        }
    }
    games.shuffle(&mut random);
    let (mut model, mut examples, mut loss) = (Model::random(&mut random), Vec::new(), None);
    // From the end, so that the last window is a whole one.
    for (left, window) in games.chunks(WINDOW).enumerate().rev() {
        examples.clear();
        for (path, game) in window {
            let replayed = game.replay(|position, played| {
                if !position.is_noisy(played.mv) && played.score.unsigned_abs() < LARGEST_SCORE {
                    examples.push((*position, played.mv));
                }
            });
            replayed.ok_or_else(|| Error::damaged(path, "a game has an illegal move"))?;
        }
        examples.shuffle(&mut random);
        let rate = LEARNING_RATE * (left as f32 + 0.5) / games.len().div_ceil(WINDOW) as f32;
        let sum = with_cpu!(Path::best(), cpu => model.learn_all(cpu, &examples, rate));
        loss = (!examples.is_empty()).then(|| sum / examples.len() as f64);
    }
    let round = |weight: &f32| ((weight * UNIT as f32).round() as i8).cast_unsigned();
    let weights = model.rows.as_flattened().iter().map(round).collect();
    Ok(Fitted { weights, loss: loss.ok_or(TrainError::TooFewGames)? })
}

struct Model {
    rows: Vec<Row>,
    /// By row, the sum of its squared gradients.
    energies: Vec<f32>,
}

/// One move's pass through the model.
struct Guess {
    features: [Feature; FEATURES_OF_A_MOVE],
    /// The logit's slope by each hidden value.
    slopes: Row,
    odds: f32,
}

impl Model {
    fn random(random: &mut Random) -> Self {
        let row = |_| std::array::from_fn(|_| random.random_range(FIRST_WEIGHTS));
        Self { rows: (0..FEATURES).map(row).collect(), energies: vec![FIRST_ENERGY; FEATURES] }
    }

    /// Returns the sum of the losses.
    fn learn_all(&mut self, cpu: impl Cpu, examples: &[(Position, Move)], rate: f32) -> f64 {
        cpu.run_wide(
            #[inline(always)]
            |vectors| {
                let (mut guesses, mut loss) = (Vec::new(), 0.0);
                for (position, played) in examples {
                    let mut moves = MoveList::new();
                    position.for_each_move(cpu, GenType::Quiet, |mv| moves.push(mv));
                    self.guess_all(cpu, vectors, position, &moves, &mut guesses);
                    let total: f32 = guesses.iter().map(|guess| guess.odds).sum();
                    for (guess, mv) in guesses.iter().zip(&moves) {
                        let chance = guess.odds / total;
                        self.step(guess, chance - f32::from(mv == played), rate);
                        if mv == played {
                            loss -= f64::from(chance.ln());
                        }
                    }
                }
                loss
            },
        )
    }

    #[inline(always)]
    fn guess_all(
        &self,
        cpu: impl Cpu,
        vectors: Vectors,
        position: &Position,
        moves: &[Move],
        guesses: &mut Vec<Guess>,
    ) {
        guesses.clear();
        policy::for_each_features(
            cpu,
            vectors,
            position,
            moves,
            #[inline(always)]
            |features| {
                let (mut hidden, mut slopes, mut logit) = ([0.0; WIDTH], [0.0; WIDTH], 0.0);
                for feature in features {
                    hidden.iter_mut().zip(self.rows[feature]).for_each(|(sum, term)| *sum += term);
                }
                for (lane, value) in hidden.into_iter().enumerate() {
                    let sign = if lane < WIDTH / 2 { 1.0 } else { -1.0 };
                    let clipped = value.clamp(0.0, LARGEST_VALUE);
                    slopes[lane] = sign * f32::from(clipped == value);
                    logit += sign * clipped;
                }
                guesses.push(Guess { features, slopes, odds: logit.exp() });
            },
        );
    }

    /// Halfway between AdaGrad, which starves the common rows, and plain descent, the rare ones.
    #[inline(always)]
    fn step(&mut self, guess: &Guess, gradient: f32, rate: f32) {
        for feature in guess.features {
            self.energies[feature] += gradient * gradient;
            let stride = rate * gradient / self.energies[feature].sqrt().sqrt();
            let weights = self.rows[feature].iter_mut();
            weights.zip(guess.slopes).for_each(|(weight, slope)| *weight -= stride * slope);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;
    use std::sync::atomic::AtomicBool;

    use plyometer_engine::bench;
    use plyometer_engine::nnue::Network;
    use plyometer_files::Shard;
    use plyometer_movegen::cpu::Portable;

    use super::*;
    use crate::data::{self, Job, Settings};

    #[test]
    fn the_built_in_weights_give_the_engines_logits_here_too() {
        let real = |row: [i8; WIDTH]| row.map(|weight| f32::from(weight) / UNIT as f32);
        let model = Model { rows: policy::WEIGHTS.0.map(real).into(), energies: Vec::new() };
        let (mut guesses, mut errors) = (Vec::new(), Vec::new());
        for position in bench::positions() {
            let (moves, mut logits) = (position.legal_moves(), [0; 256]);
            policy::judge(Portable, &position, &moves, &mut logits);
            Portable.run_wide(|vectors| {
                model.guess_all(Portable, vectors, &position, &moves, &mut guesses);
            });
            let error =
                |(guess, logit): (&Guess, i32)| guess.odds.ln() * UNIT as f32 - logit as f32;
            errors.extend(guesses.iter().zip(logits).map(error));
        }
        // A sum that saturates on the way is the only cause of a difference.
        let exact = errors.iter().filter(|error| error.abs() < 0.01).count();
        assert!(exact * 100 >= errors.len() * 98, "{exact} of {}", errors.len());
    }

    #[test]
    fn a_few_games_teach_it_much_and_none_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("few.games");
        let settings = Settings { nodes: 30, seed: 1, shard: Shard::WHOLE };
        let (threads, network) = (NonZeroUsize::MIN, Network::built_in());
        let job = Job { settings, games: 200, threads, network };
        data::generate(&path, job, &AtomicBool::new(false), |_| {}).unwrap();
        let fitted = fit(&[path]).unwrap();
        assert_eq!(fitted.weights.len(), size_of_val(&policy::WEIGHTS));
        // Guessing loses about three nats.
        assert!((1.0..2.6).contains(&fitted.loss), "{}", fitted.loss);
        assert!(matches!(fit(&[]), Err(TrainError::TooFewGames)));
    }
}
