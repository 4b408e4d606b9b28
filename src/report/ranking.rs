//! The standings of several players, as `match` and `stats` give them.

use plyometer_stats::{Score, Trinomial};
use serde_json::{Value, json};

use crate::report::Table;
use crate::report::figures::{percent, with_error};

pub fn points(games: Trinomial) -> f64 {
    games.wins as f64 + games.draws as f64 / 2.0
}

/// Lists the players in the order given. Each Elo is against that player's opponents.
pub fn table<'a>(players: impl Iterator<Item = (&'a str, Score)>) -> Table {
    let header = ["Rank", "Name", "Elo", "Games", "Points", "Score", "Won", "Lost", "Drawn"];
    let mut table = Table::new(header);
    for ((name, score), rank) in players.zip(1_u64..) {
        let (games, estimate) = (score.games, score.estimate());
        table.row([
            rank.to_string(),
            name.to_owned(),
            with_error(estimate.elo, estimate.elo_error),
            games.total().to_string(),
            format!("{:.1}", points(games)),
            percent(games.estimate().score),
            games.wins.to_string(),
            games.losses.to_string(),
            games.draws.to_string(),
        ]);
    }
    table
}

/// A JSON object, to which a command may add fields of its own.
pub fn json(name: &str, score: Score) -> Value {
    let (games, estimate) = (score.games, score.estimate());
    json!({
        "name": name,
        "games": games.total(),
        "wins": games.wins,
        "losses": games.losses,
        "draws": games.draws,
        "points": points(games),
        "score": games.estimate().score,
        "elo": estimate.elo,
        "elo_error": estimate.elo_error,
    })
}
