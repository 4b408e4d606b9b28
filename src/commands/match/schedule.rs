//! The schedule that a command line means, and a word on what other runners would make of it.

use std::num::NonZeroU32;

use plyometer_arena::{DrawRule, Schedule, Tournament};

use super::request::Request;
use crate::console::note;

const ONE: NonZeroU32 = NonZeroU32::MIN;
const TWO: NonZeroU32 = NonZeroU32::new(2).unwrap();
const SELF_PLAY_ROUNDS: NonZeroU32 = NonZeroU32::new(20).unwrap();
const SPRT_ROUNDS: NonZeroU32 = NonZeroU32::new(500_000).unwrap();

pub fn schedule(request: &Request, engines: usize) -> Schedule {
    let games = request.games.or(request.repeat).unwrap_or(TWO);
    let (default_rounds, why) = match request.sprt {
        _ if games > TWO && request.games.is_some() => (ONE, "as in Cute Chess"),
        Some(_) => (SPRT_ROUNDS, ""),
        None if request.engines.is_empty() => (SELF_PLAY_ROUNDS, "for a short demonstration"),
        None => (TWO, "as in fastchess"),
    };
    if request.rounds.is_none() && default_rounds != SPRT_ROUNDS {
        note!("Assumed, {why}: -rounds {default_rounds}.");
    }
    match (request.games, request.overridden_games) {
        (None, Some(few)) => {
            assumed(&format!("-repeat after -games {few} plays {games} games a round"))
        }
        (None, None) => assumed(&format!("{games} games a round (-games), on the same opening")),
        _ if request.repeat.is_none() && games > ONE => {
            assumed("each opening is played twice (-repeat)")
        }
        _ => {}
    }
    if request.games > Some(TWO) {
        note!("Assumed, as in Cute Chess: {games} games a round. fastchess has no more than 2.");
    }
    let mut schedule = Schedule::pairs(request.rounds.unwrap_or(default_rounds));
    schedule.games = games;
    schedule.repeat = request.repeat.unwrap_or(TWO);
    schedule.repeat_spans_rounds =
        engines == 2 && request.repeat.is_some_and(|repeat| games.get() % repeat != 0);
    schedule.gauntlet_seeds = request.is_gauntlet.then(|| request.seeds.unwrap_or(ONE));
    schedule.policy = request.book.as_ref().map(|book| book.policy).unwrap_or_default();
    schedule.swap = !request.no_swap;
    schedule.reverse = request.reverse;
    schedule
}

/// Names the flags given whose meaning the two runners disagree on.
pub fn note_readings(request: &Request, tournament: &Tournament) {
    if let Some(sprt) = request.sprt.filter(|_| request.sprt_keys.model.is_none()) {
        assumed(&format!("the SPRT's bounds are {} Elo (model=)", sprt.model()));
    }
    if tournament.schedule.gauntlet_seeds > Some(ONE) {
        assumed("the gauntlet's seeds also play each other");
    }
    let has_book = request.book.as_ref().is_some_and(|book| book.file.is_some());
    if has_book && tournament.adjudication.max_moves.is_some() {
        assumed("-maxmoves does not count the book's moves");
    }
    match tournament.adjudication.draw {
        Some(DrawRule { move_number: 0, move_count: 0, .. }) => {
            note!("Assumed, as in Cute Chess: -draw movenumber=0 movecount=0 draws no game.");
        }
        Some(DrawRule { move_number: 0, .. }) => {
            assumed("-draw movenumber=0 applies from the first move")
        }
        Some(_) if has_book => {
            assumed("-draw movenumber= goes by the move number in the book's FEN")
        }
        _ => {}
    }
    if tournament.adjudication.resign.is_some_and(|rule| rule.move_count == 0) {
        note!("Assumed, as in Cute Chess: -resign movecount=0 ends no game.");
    }
    for flag in &request.ignored {
        note!("{flag} is accepted, but changes nothing that Plyometer prints.");
    }
}

fn assumed(reading: &str) {
    note!("Assumed, as in fastchess: {reading}.");
}
