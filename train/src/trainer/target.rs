//! What the network is taught to say of a position.

use plyometer_engine::nnue::OUTPUT_SCALE;
use serde::{Deserialize, Serialize};

/// How a position's expected points are made from what happened in its game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    /// The share that is the game's result, the rest being the outlook.
    pub result_weight: f32,
    /// The share of the outlook that is the next position's, the rest being the search's score.
    pub lookahead: f32,
}

impl Default for Target {
    fn default() -> Self {
        Self { result_weight: 0.0, lookahead: 0.5 }
    }
}

impl Target {
    /// The mover's expected points in each position of a game, given each mover's score and the
    /// points that the last mover got.
    pub(super) fn of_game(self, scores: &[i16], last_result: f32) -> Vec<f32> {
        let (mut outlook, mut result) = (last_result, last_result);
        let mut targets = vec![0.0; scores.len()];
        for (target, &score) in targets.iter_mut().zip(scores).rev() {
            outlook = blend(points(score.into()), outlook, self.lookahead);
            *target = blend(outlook, result, self.result_weight);
            (outlook, result) = (1.0 - outlook, 1.0 - result);
        }
        targets
    }
}

/// The expected points at an evaluation of `units`.
#[inline(always)]
pub fn points(units: f32) -> f32 {
    1.0 / (1.0 + (-units / OUTPUT_SCALE).exp())
}

fn blend(first: f32, second: f32, second_share: f32) -> f32 {
    first + (second - first) * second_share
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_win_fades_with_distance_and_changes_sides_with_the_mover() {
        let level = [0; 3];
        let fading = Target { result_weight: 0.0, lookahead: 0.5 }.of_game(&level, 1.0);
        assert_eq!(fading, [0.5625, 0.375, 0.75]);
        let constant = Target { result_weight: 0.5, lookahead: 0.0 }.of_game(&level, 1.0);
        assert_eq!(constant, [0.75, 0.25, 0.75]);
    }
}
