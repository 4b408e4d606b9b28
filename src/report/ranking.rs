//! The standings of several players, as `match` and `stats` give them.

use plyometer_stats::Score;
use serde_json::{Value, json};

/// A JSON object, to which a command may add fields of its own.
pub fn json(name: &str, score: Score) -> Value {
    let (games, estimate) = (score.games, score.estimate());
    json!({
        "name": name,
        "games": games.total(),
        "wins": games.wins,
        "losses": games.losses,
        "draws": games.draws,
        "points": games.points(),
        "score": games.estimate().score,
        "elo": estimate.elo,
        "elo_error": estimate.elo_error,
    })
}
