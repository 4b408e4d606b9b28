//! Plays one game of the engine against itself.

use plyometer_engine::{Game, Limits, Searcher, Signals};
use plyometer_movegen::Color;
use rand::Rng;

use super::opening::{Opening, dice, plausible_opening};
use super::record::{GameRecord, Outcome, ScoredMove};

/// One iteration may run this many times past the soft limit.
const HARD_LIMIT_FACTOR: u64 = 10;

const WINNING_SCORE: i16 = 1300;
const WINNING_PLIES: usize = 6;
const DRAWN_SCORE: i16 = 6;
const DRAWN_PLIES: usize = 12;
const EARLIEST_DRAW_PLY: usize = 60;
const LONGEST_GAME_PLIES: usize = 400;

/// The limits of one move in a game to learn from.
pub(super) fn soft_limits(soft_nodes: u64) -> Limits {
    let mut limits = Limits::default();
    limits.soft_nodes = Some(soft_nodes);
    limits.nodes = Some(soft_nodes.saturating_mul(HARD_LIMIT_FACTOR));
    // Won games are adjudicated, so the way to mate is of no interest.
    limits.skips_mate_hunt = true;
    limits
}

pub(crate) fn search(
    searcher: &mut Searcher,
    signals: &Signals,
    game: &Game,
    limits: &Limits,
) -> Option<ScoredMove> {
    let line = searcher.search_silently(game, limits, signals).best?;
    Some(ScoredMove { mv: line.moves[0], score: line.score.units() as i16 })
}

pub(crate) fn play_game(
    searcher: &mut Searcher,
    signals: &Signals,
    soft_nodes: u64,
    seed: u64,
    number: u64,
) -> GameRecord {
    let Opening { moves: opening, game } = plausible_opening(searcher, soft_nodes, seed, number);
    let (outcome, moves) = play_on(searcher, signals, game, soft_nodes, dice(!seed, number));
    GameRecord { number, outcome, opening, moves }
}

/// Each move has from a half to one and a half times `soft_nodes`. With a fixed limit, games that
/// reach the same position would go on alike.
fn play_on(
    searcher: &mut Searcher,
    signals: &Signals,
    game: Game,
    soft_nodes: u64,
    mut random: impl Rng,
) -> (Outcome, Vec<ScoredMove>) {
    let nodes = soft_nodes.div_ceil(2)..=soft_nodes.saturating_add(soft_nodes / 2);
    play_out(game, |game| {
        search(searcher, signals, game, &soft_limits(random.random_range(nodes.clone())))
    })
}

/// Plays the moves that `choose` gives, until the game ends or is adjudicated.
pub(crate) fn play_out(
    mut game: Game,
    mut choose: impl FnMut(&Game) -> Option<ScoredMove>,
) -> (Outcome, Vec<ScoredMove>) {
    let mut moves = Vec::new();
    let outcome = loop {
        let mover = game.position().turn();
        if game.is_claimable_draw() || game.position().has_insufficient_material() {
            break Outcome::Draw;
        }
        let Some(best) = choose(&game) else {
            break if game.position().is_check() { Outcome::WonBy(!mover) } else { Outcome::Draw };
        };
        game.play(best.mv);
        moves.push(best);
        if let Some(outcome) = adjudicate(&moves, mover) {
            break outcome;
        }
    };
    (outcome, moves)
}

/// Ends a game whose result both sides have agreed on for a while. `mover` made the last move.
fn adjudicate(moves: &[ScoredMove], mover: Color) -> Option<Outcome> {
    let lately = |plies: usize, holds: fn(i16) -> bool| {
        let for_mover =
            moves.iter().rev().zip([1, -1].into_iter().cycle()).map(|(mv, sign)| sign * mv.score);
        moves.len() >= plies && for_mover.take(plies).all(holds)
    };
    if lately(WINNING_PLIES, |score| score >= WINNING_SCORE) {
        Some(Outcome::WonBy(mover))
    } else if lately(WINNING_PLIES, |score| score <= -WINNING_SCORE) {
        Some(Outcome::WonBy(!mover))
    } else {
        let is_dead = moves.len() >= EARLIEST_DRAW_PLY
            && lately(DRAWN_PLIES, |score| score.abs() <= DRAWN_SCORE);
        (is_dead || moves.len() >= LONGEST_GAME_PLIES).then_some(Outcome::Draw)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use plyometer_movegen::Position;

    use super::*;

    #[test]
    fn games_from_one_position_part_ways() {
        let mut searcher = Searcher::new(1).unwrap();
        let play = |number| {
            searcher.clear();
            let (game, signals) = (Game::new(Position::start()), Signals::default());
            let moves = play_on(&mut searcher, &signals, game, 40, dice(1, number)).1;
            Vec::from_iter(moves.iter().map(|scored| scored.mv))
        };
        let distinct = HashSet::<_>::from_iter((0..20).map(play)).len();
        // A fixed limit gives one game. How near all 20 come depends on the network.
        assert!(distinct > 10, "only {distinct} games differ");
    }
}
