//! Fits the chances of a win, a draw and a loss to search scores.

use std::path::PathBuf;

use plyometer_engine::nnue::WdlModel;
use plyometer_files::Error;

use super::sample::visit_quiet_positions;
use crate::data::read_games;

/// One position's score, share of material and result in half points.
type Observation = (i32, f32, u8);

const MOST_GAMES_PER_FILE: usize = 5000;
const MOST_OBSERVATIONS: usize = 50_000;
const SMALLEST_STEP: f32 = 0.5;
/// Very fast games are hardly ever drawn, which would make the slightest edge an even chance to win.
const LEAST_EVEN_SCORE: f32 = 100.0;

/// The chances of a win, a draw and a loss that the scores in these games turned out to mean.
pub fn fit_wdl(paths: &[PathBuf]) -> Result<WdlModel, Error> {
    let mut observations = Vec::new();
    for path in paths {
        for game in read_games(path)?.take(MOST_GAMES_PER_FILE) {
            let game = game?;
            visit_quiet_positions(path, &game, |ply, position| {
                let result = game.outcome.half_points(position.turn());
                let material = WdlModel::material(position.board());
                observations.push((game.moves[ply].score.into(), material, result));
            })?;
        }
    }
    let stride = observations.len().div_ceil(MOST_OBSERVATIONS).max(1);
    Ok(fit(&observations.into_iter().step_by(stride).collect::<Vec<_>>()))
}

/// The likeliest model, found by trying ever smaller steps along each number.
fn fit(observations: &[Observation]) -> WdlModel {
    let surprise = |model: WdlModel| -> f64 {
        let chance = |&(units, material, half_points): &Observation| {
            model.at(material).chances(units)[2 - usize::from(half_points)].max(1e-6)
        };
        observations.iter().map(|observation| -f64::from(chance(observation).ln())).sum()
    };
    let mut best = (surprise(WdlModel::default()), WdlModel::default());
    let mut step = 64.0;
    while step >= SMALLEST_STEP {
        let before = best.0;
        for (index, change) in (0..4).flat_map(|index| [(index, step), (index, -step)]) {
            let mut model = best.1;
            model.0[index] += change;
            if let Some(cost) = (model.is_valid() && model.0[0].min(model.0[1]) >= LEAST_EVEN_SCORE)
                .then(|| surprise(model))
                .filter(|&cost| cost < best.0)
            {
                best = (cost, model);
            }
        }
        if best.0 == before {
            step /= 2.0;
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_known_model_is_recovered() {
        let (mut random, truth) = (
            rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1),
            WdlModel([250.0, 140.0, 70.0, 180.0]),
        );
        let observe = |_| {
            let (units, material, luck) =
                (random.random_range(-500..500), random.random(), random.random::<f32>());
            let [win, draw, _] = truth.at(material).chances(units);
            (units, material, u8::from(luck < win) + u8::from(luck < win + draw))
        };
        let fitted = fit(&(0..20_000).map(observe).collect::<Vec<_>>());
        assert!(
            fitted.0.iter().zip(truth.0).all(|(found, real)| (found - real).abs() < 12.0),
            "{fitted:?}"
        );
    }
}
