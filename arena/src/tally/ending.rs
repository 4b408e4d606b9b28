//! How a game ended, by its last comment and its `Termination` tag.

use plyometer_stats::GameResult;

use crate::pgn::Game;

/// How runners, GUIs and servers say that the loser failed, as opposed to being outplayed.
const FORFEIT_WORDS: [&str; 13] = [
    "forfeit",
    "on time",
    "timeout",
    "time out",
    "illegal",
    "infraction",
    "false claim",
    "abandon",
    "disconnect",
    "stall",
    "crash",
    "exited",
    "flood",
];

/// Runners end the last comment with a reason, as in `{+M1/2 0.1s, White mates}`.
pub fn describe(game: &Game, result: GameResult) -> String {
    let is_reason = |part: &&str| ["White", "Black", "Draw"].iter().any(|w| part.starts_with(w));
    if let Some(reason) = game.closing_comment().rsplit(',').map(str::trim).find(is_reason) {
        let general = reason.split([':', '(']).next().unwrap_or(reason);
        return general.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let outcome = match result {
        GameResult::Win => "White wins",
        GameResult::Draw => "Draw",
        GameResult::Loss => "Black wins",
    };
    game.known("termination").map_or(outcome.to_owned(), |how| format!("{outcome} ({how})"))
}

pub fn is_forfeit(game: &Game, result: GameResult) -> bool {
    let says_so = |text: &str| {
        let mut text = text.to_ascii_lowercase();
        // A player's name is no reason, as in `Crashburn won by checkmate`.
        for name in ["white", "black"].into_iter().filter_map(|side| game.known(side)) {
            if text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)) {
                text.replace_range(..name.len(), "");
            }
        }
        FORFEIT_WORDS.iter().any(|word| text.contains(word))
    };
    let reasons =
        [game.value("termination"), game.value("terminationdetails"), Some(game.closing_comment())];
    result != GameResult::Draw && reasons.into_iter().flatten().any(says_so)
}
