//! Provokes a problem again on a fresh engine, with as little as it takes.

use std::mem::discriminant;

use super::session::{Problem, Session, Step, Trouble};
use super::{CheckError, Exchange, Subject};

/// A race may need several tries to show.
const TRIES: usize = 3;
/// A shorter list of moves is there for a purpose.
const LONG_GAME_PLIES: usize = 20;

/// The problem with its shortest transcript, unless it will not come again.
pub(super) fn reproduce(
    subject: Subject,
    seen: &Trouble,
    mut history: &[Exchange],
    exchange: Exchange,
) -> Result<Option<Trouble>, CheckError> {
    let provoke = |history: &[Exchange], exchange: &Exchange| {
        let is_same = |it: &Trouble| discriminant(&it.problem) == discriminant(&seen.problem);
        Ok(first_trouble(subject, history.iter().chain([exchange]))?.filter(is_same))
    };
    // A busy machine can make any engine late once.
    if matches!(seen.problem, Problem::Late { .. }) {
        return match provoke(&[], &exchange)? {
            Some(Trouble { problem: Problem::Late { is_excused: false, .. }, .. }) => {
                provoke(&[], &exchange)
            }
            excused_or_in_time => Ok(excused_or_in_time),
        };
    }
    // Every try of a hang takes seconds, so it is not cut further than this.
    let is_quick = !matches!(seen.problem, Problem::Silent { .. } | Problem::Lingers(_));
    let mut tries = (0..TRIES).map(|_| provoke(&[], &exchange));
    if let Some(alone) = tries.find_map(Result::transpose).transpose()? {
        let shorter =
            if is_quick { with_fewest_moves(&exchange, |it| provoke(&[], it))? } else { None };
        return Ok(shorter.or(Some(alone)));
    }

    let Some(mut shortest) = provoke(history, &exchange)? else { return Ok(None) };
    'halving: while history.len() > 1 && is_quick {
        let (earlier, later) = history.split_at(history.len() / 2);
        for half in [later, earlier] {
            if let Some(trouble) = provoke(half, &exchange)? {
                (shortest, history) = (trouble, half);
                continue 'halving;
            }
        }
        break;
    }
    Ok(Some(shortest))
}

fn first_trouble<'a>(
    subject: Subject,
    mut exchanges: impl Iterator<Item = &'a Exchange>,
) -> Result<Option<Trouble>, CheckError> {
    match Session::start(subject)? {
        Ok(mut session) => exchanges.find_map(|it| session.play(it).transpose()).transpose(),
        Err(trouble) => Ok(Some(trouble)),
    }
}

/// Bisects a long game for the length at which the problem begins.
fn with_fewest_moves(
    exchange: &Exchange,
    provoke: impl Fn(&Exchange) -> Result<Option<Trouble>, CheckError>,
) -> Result<Option<Trouble>, CheckError> {
    let [Step::Position(game), rest @ ..] = &exchange[..] else { return Ok(None) };
    let (mut sound, mut faulty, mut shortest) = (0, game.plies(), None);
    while game.plies() > LONG_GAME_PLIES && faulty - sound > 1 {
        let plies = sound.midpoint(faulty);
        match provoke(&[&[Step::Position(game.cut_to(plies))], rest].concat())? {
            Some(trouble) => (faulty, shortest) = (plies, Some(trouble)),
            None => sound = plies,
        }
    }
    Ok(shortest)
}
