//! What a report records of how its games were played.

use plyometer_arena::{DrawRule, ResignRule, Tournament};

use super::request::Request;
use super::setup::GENERATED_PLIES;
use crate::report::{Conditions, EngineConditions};

pub fn conditions(request: &Request, tournament: &Tournament) -> Conditions {
    let book = request.book.as_ref().map(|book| match &book.file {
        Some(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        None => format!("generated ({} plies)", book.plies.unwrap_or(GENERATED_PLIES)),
    });
    let rules = &tournament.adjudication;
    let draw = |DrawRule { move_number, move_count, score }| {
        format!("-draw movenumber={move_number} movecount={move_count} score={score}")
    };
    let resign = |ResignRule { move_count, score, two_sided }| {
        format!("-resign movecount={move_count} score={score} twosided={two_sided}")
    };
    let cut = request.book.as_ref().filter(|book| book.file.is_some()).and_then(|book| book.plies);
    let other = [
        cut.map(|plies| format!("its lines cut to {plies} plies")),
        request.chess960.then(|| "Chess960".to_owned()),
        rules.draw.map(draw),
        rules.resign.map(resign),
        rules.max_moves.map(|moves| format!("-maxmoves {moves}")),
        rules.tablebase.as_ref().map(|rule| format!("tablebases of {} men", rule.max_pieces)),
        Some(format!("concurrency {}", tournament.concurrency)),
    ];
    Conditions {
        engines: tournament.entrants.iter().map(EngineConditions::from).collect(),
        book,
        seed: request.seed,
        other: other.into_iter().flatten().collect(),
    }
}
