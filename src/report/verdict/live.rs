//! How a match stands while it is played. All of it is cheap enough to show after every game.

use plyometer_stats::{Score, Sprt};

use crate::report::figures::with_error;

/// The score and Elo in one line, and the way that an SPRT has gone.
pub fn score_line(score: Score, sprt: Option<Sprt>) -> String {
    let (games, estimate) = (score.games, score.estimate());
    let mut parts = vec![format!("+{} -{} ={}", games.wins, games.losses, games.draws)];
    parts.push(format!("Elo {}", with_error(estimate.elo, estimate.elo_error)));
    parts.extend(sprt.map(|sprt| format!("LLR {}", llr_with_bounds(sprt, score))));
    parts.extend(sprt.and_then(|sprt| sprt_outlook(sprt, score)));
    parts.join(", ")
}

pub(super) fn llr_with_bounds(sprt: Sprt, score: Score) -> String {
    let (lower, upper) = sprt.bounds();
    // Adding zero drops the sign of a negative zero.
    format!("{:.2} ({lower:.2}, {upper:.2})", (100.0 * sprt.llr(score)).round() / 100.0 + 0.0)
}

/// Such as `41% of the way to passing, about 3400 more games`, unless the test is decided.
pub(super) fn sprt_outlook(sprt: Sprt, score: Score) -> Option<String> {
    let games = sprt.outlook(score)?.games;
    let (llr, (lower, upper)) = (sprt.llr(score), sprt.bounds());
    let (bound, end) = if llr < 0.0 { (lower, "failing") } else { (upper, "passing") };
    // Two digits are more than the forecast can promise.
    let unit = 10_f64.powf((games.log10().floor() - 1.0).max(0.0));
    let (way, games) = ((100.0 * llr / bound).floor().abs(), (games / unit).round() * unit);
    Some(format!("{way}% of the way to {end}, about {games} more games"))
}
