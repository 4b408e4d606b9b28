//! How probable a match's results are at each difference in Elo.

use std::f64::consts::FRAC_PI_2;

use crate::elo::ELO_LIMIT;
use crate::mle::profile_log_likelihood;
use crate::numeric::{gauss_legendre, weighted_ln};
use crate::{DrawRate, EloModel, Pentanomial, Score, Trinomial, score_from_elo};

/// How far below its peak the logarithm of the integrand over the draw rate is followed.
const LOG_DEPTH: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
pub enum Likelihood {
    /// Independent games, drawn at an unknown rate.
    Games(Trinomial),
    GamesAtRate(Trinomial, DrawRate),
    /// Pairs, under their likeliest distribution at each difference. This allows for the
    /// advantage of the first move and for unbalanced openings.
    Pairs(Pentanomial),
}

impl Likelihood {
    pub fn of(score: Score, draw_rate: Option<DrawRate>) -> Self {
        match draw_rate {
            _ if score.is_paired() => Self::Pairs(score.pairs),
            Some(draw_rate) => Self::GamesAtRate(score.games, draw_rate),
            None => Self::Games(score.games),
        }
    }

    /// The logarithm, but for a constant.
    pub fn ln_at(self, elo: f64) -> f64 {
        match self {
            Self::Games(games) if elo < 0.0 => ln_over_draw_rates(games.reversed(), -elo),
            Self::Games(games) => ln_over_draw_rates(games, elo),
            Self::GamesAtRate(games, draw_rate) => {
                let win = draw_rate.win_chance(elo);
                weighted_ln(games.wins as f64, win) + weighted_ln(games.losses as f64, 1.0 - win)
            }
            Self::Pairs(pairs) => profile_log_likelihood(pairs.sample(), EloModel::Logistic, elo),
        }
    }

    /// The range of the differences that are possible.
    pub fn support(self) -> (f64, f64) {
        let limit = match self {
            Self::GamesAtRate(_, draw_rate) => draw_rate.elo_limit(),
            Self::Games(_) | Self::Pairs(_) => ELO_LIMIT,
        };
        (-limit, limit)
    }
}

/// The likelihood of the stronger side's `games`, averaged over the share of the weaker side's
/// points that come from draws. That share has Jeffreys' prior: it is sin²θ for a uniform θ.
fn ln_over_draw_rates(games: Trinomial, lead: f64) -> f64 {
    let [wins, losses, draws] = [games.wins, games.losses, games.draws].map(|count| count as f64);
    let (total, conceded) = (wins + losses + draws, score_from_elo(-lead));
    if total == 0.0 {
        return 0.0;
    }
    let ln_chance = |angle: f64| {
        let (sin, cos) = angle.sin_cos();
        let (draw, loss) = (2.0 * conceded * sin * sin, conceded * cos * cos);
        let win = 1.0 - 2.0 * conceded + loss;
        weighted_ln(wins, win) + weighted_ln(losses, loss) + weighted_ln(draws, draw)
    };
    // The likeliest share is the lesser root of a quadratic.
    let odds = (1.0 - conceded) / conceded;
    let (linear, constant) = (wins + draws + (draws + losses) * odds, draws * odds);
    let root = (linear * linear - 4.0 * total * constant).max(0.0).sqrt();
    let mode = (2.0 * constant / (linear + root)).min(1.0).sqrt().asin();
    let height = ln_chance(mode);

    let area_towards = |end: f64| {
        let mut reach = (end - mode).clamp(-3.0 / total.sqrt(), 3.0 / total.sqrt());
        while reach.abs() < (end - mode).abs() && ln_chance(mode + reach) > height - LOG_DEPTH {
            reach *= 2.0;
        }
        let far = (mode + reach).clamp(0.0, FRAC_PI_2);
        let near = mode + 0.4 * (far - mode);
        let points = [(mode, near), (near, far)].into_iter().flat_map(gauss_legendre);
        points.map(|(angle, weight)| weight.abs() * (ln_chance(angle) - height).exp()).sum::<f64>()
    };
    height + (area_towards(0.0) + area_towards(FRAC_PI_2)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_average_over_draw_rates_equals_a_plain_sum() {
        const STEPS: u32 = 20_000;
        for [wins, losses, draws] in [[50, 0, 50], [0, 0, 9], [3, 1, 0], [0, 40, 2], [90, 70, 140]]
        {
            for elo in [-600.0, -30.0, 0.0, 5.0, 190.0, 1500.0] {
                let score = score_from_elo(elo);
                let ln_terms = (0..STEPS).map(|step| {
                    let angle = FRAC_PI_2 * (f64::from(step) + 0.5) / f64::from(STEPS);
                    let draw = 2.0 * score.min(1.0 - score) * angle.sin().powi(2);
                    weighted_ln(wins as f64, score - draw / 2.0)
                        + weighted_ln(losses as f64, 1.0 - score - draw / 2.0)
                        + weighted_ln(draws as f64, draw)
                });
                let found = Likelihood::Games(Trinomial { wins, losses, draws }).ln_at(elo);
                let sum: f64 = ln_terms.map(|ln_term| (ln_term - found).exp()).sum();
                let ratio = sum * FRAC_PI_2 / f64::from(STEPS);
                assert!((ratio - 1.0).abs() < 1e-3, "+{wins} -{losses} ={draws} at {elo}: {ratio}");
            }
        }
    }
}
