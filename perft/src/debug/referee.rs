//! shakmaty's second opinion, so that a fault of ours is never blamed on someone else.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::Variant;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Position, PositionError};

use super::{Case, Error, Setup, Symptom};
use crate::exact;

/// A few seconds of shakmaty's time.
const MAX_LEAVES: u128 = 1_000_000_000;

/// Whether the position is one that any engine should take.
pub(super) fn accepts(setup: &Setup) -> bool {
    read(setup).is_some()
}

/// Checks the moves and counts on which `case` rests. `false` means that shakmaty cannot tell.
pub(super) fn confirm(case: &Case, stop: &AtomicBool) -> Result<bool, Error> {
    let end = case.query.end();
    let Some(position) = read(&end) else { return Ok(false) };
    let moves = position.legal_moves();
    let name = |mv: &shakmaty::Move| mv.to_uci(castling_mode(&end)).to_string();
    let ours: BTreeSet<_> = end.position().legal_moves().iter().map(|&mv| end.name(mv)).collect();
    if ours != moves.iter().map(name).collect() {
        return Err(Error::Disputed(end.fen()));
    }
    let plies = case.query.depth().plies();
    let (position, plies, ours) = match &case.symptom {
        Symptom::Counts(counts) => {
            let mv = moves.iter().find(|mv| name(mv) == counts[0].name);
            (after(&position, *mv.expect("the move lists are equal")), plies - 1, counts[0].ours)
        }
        Symptom::Total { ours, .. } => (position, plies, *ours),
        Symptom::MoveList { .. } | Symptom::Crash(_) | Symptom::Hang(_) => return Ok(true),
    };
    if ours <= MAX_LEAVES && leaves(&position, plies, stop)? != ours {
        return Err(Error::Disputed(end.fen()));
    }
    Ok(ours <= MAX_LEAVES)
}

fn leaves(position: &Chess, plies: u32, stop: &AtomicBool) -> Result<u128, exact::Error> {
    match plies {
        _ if stop.load(Ordering::Relaxed) => Err(exact::Error::Stopped),
        0..=3 => Ok(shakmaty::perft(position, plies).into()),
        _ => {
            let below = |mv| leaves(&after(position, mv), plies - 1, stop);
            position.legal_moves().into_iter().map(below).sum()
        }
    }
}

fn after(position: &Chess, mv: shakmaty::Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(mv);
    next
}

fn read(setup: &Setup) -> Option<Chess> {
    let fen: Fen = setup.fen().parse().ok()?;
    fen.into_position(castling_mode(setup)).or_else(PositionError::ignore_too_much_material).ok()
}

fn castling_mode(setup: &Setup) -> CastlingMode {
    CastlingMode::from_chess960(setup.variant() == Variant::Chess960)
}
