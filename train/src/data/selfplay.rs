//! Plays one game of the engine against itself.

use plyometer_engine::{Game, Limits, Searcher, Signals};
use plyometer_movegen::{Color, Move};

use super::line::Line;
use super::opening::{Opening, plausible_opening};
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

pub(super) fn play_game(
    searcher: &mut Searcher,
    signals: &Signals,
    soft_nodes: u64,
    seed: u64,
    number: u64,
) -> GameRecord {
    let Opening { moves: opening, game } = plausible_opening(searcher, soft_nodes, seed, number);
    let mut best_of = |game: &Game, moves: &[Move]| {
        let mut limits = soft_limits(soft_nodes);
        limits.root_moves = moves.to_vec();
        search(searcher, signals, game, &limits)
    };
    let mut line = Line::new(game);
    let outcome = play_out(&mut line, |line| {
        line.play(best_of(line.game(), &[])?);
        line.take_back_blunders(&mut best_of);
        Some(())
    });
    GameRecord { number, outcome, opening, moves: line.moves().to_vec() }
}

/// Calls `advance` until the game is drawn or adjudicated, or it finds no move.
pub(crate) fn play_out(
    line: &mut Line,
    mut advance: impl FnMut(&mut Line) -> Option<()>,
) -> Outcome {
    loop {
        let (game, position) = (line.game(), *line.game().position());
        let last_mover = !position.turn();
        if let Some(outcome) = adjudicate(line.moves(), last_mover) {
            return outcome;
        }
        if game.is_claimable_draw() || position.has_insufficient_material() {
            return Outcome::Draw;
        }
        if advance(line).is_none() {
            return if position.is_check() { Outcome::WonBy(last_mover) } else { Outcome::Draw };
        }
    }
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
