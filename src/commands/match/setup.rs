//! Turns a request into a tournament, and says what was assumed on the way.

use std::num::{NonZeroU32, NonZeroUsize};
use std::{env, mem};

use anyhow::{Context, Result, ensure};
use plyometer_arena::{
    EngineConfig, Ledger, Openings, Schedule, TablebaseRule, TimeControl, Tournament,
};

use super::engines;
use super::request::{BookRequest, Request, TablebaseRequest};
use crate::console::engines::{warn_of_crowding, warn_of_skipped};
use crate::console::flags::{cores, fresh_seed};
use crate::console::note;

const MAX_CONCURRENCY: i64 = 1024;
const GENERATED_PLIES: usize = 8;
const TWO: NonZeroU32 = NonZeroU32::new(2).unwrap();
const SELF_PLAY_ROUNDS: NonZeroU32 = NonZeroU32::new(20).unwrap();
const SPRT_ROUNDS: NonZeroU32 = NonZeroU32::new(500_000).unwrap();

/// Afterwards `request.seed` is the seed in use, or none if nothing is random.
pub fn tournament(request: &mut Request) -> Result<Tournament> {
    let engines = engines::configs(&request.engines, &request.each)?;
    if let Some(sprt) = request.sprt {
        ensure!(engines.len() == 2, "-sprt compares two engines, not {}", engines.len());
        if !request.has_sprt_model {
            note!("Assumed, as in fastchess: the SPRT's bounds are {} Elo (model=).", sprt.model());
        }
    }
    let concurrency = concurrency(request, &engines)?;
    let mut tournament = Tournament::new(engines, schedule(request), openings(request)?);
    tournament.adjudication = mem::take(&mut request.adjudication);
    tournament.adjudication.tablebase = tablebase(&request.tablebase)?;
    tournament.style = mem::take(&mut request.style);
    tournament.concurrency = concurrency;
    tournament.pause = request.pause;
    tournament.patience = request.timeouts;
    warn_of_repeats(&tournament);
    Ok(tournament)
}

fn schedule(request: &Request) -> Schedule {
    let games = request.games.or(request.repeat).unwrap_or(TWO);
    let (default_rounds, why) = match request.sprt {
        _ if games > TWO && request.games.is_some() => (NonZeroU32::MIN, "as in Cute Chess"),
        Some(_) => (SPRT_ROUNDS, "so that the SPRT can decide"),
        None if request.engines.is_empty() => (SELF_PLAY_ROUNDS, "for a short demonstration"),
        None => (TWO, "as in fastchess"),
    };
    if request.rounds.is_none() {
        note!("Assumed, {why}: -rounds {default_rounds}.");
    }
    if request.games.is_none() {
        note!("Assumed, as in fastchess: {games} games a round (-games), on the same opening.");
    } else if request.repeat.is_none() && games > NonZeroU32::MIN {
        note!("Assumed, as in fastchess: each opening is played twice (-repeat).");
    }
    let mut schedule = Schedule::pairs(request.rounds.unwrap_or(default_rounds));
    schedule.games = games;
    schedule.repeat = request.repeat.unwrap_or(TWO);
    schedule.gauntlet_seeds = request.is_gauntlet.then(|| request.seeds.unwrap_or(NonZeroU32::MIN));
    schedule.policy = request.book.as_ref().map(|book| book.policy).unwrap_or_default();
    schedule.swap = !request.no_swap;
    schedule.reverse = request.reverse;
    schedule
}

fn openings(request: &mut Request) -> Result<Openings> {
    let book = match request.book.take() {
        Some(book) => book,
        None if request.engines.is_empty() => BookRequest::default(),
        None if request.chess960 => BookRequest { plies: Some(0), ..BookRequest::default() },
        None => {
            request.seed = None;
            return Ok(Openings::start_position());
        }
    };
    let is_random = book.is_shuffled || book.file.is_none();
    request.seed = is_random.then(|| seed(request));
    let seed = request.seed.unwrap_or_default();
    let mut openings = match &book.file {
        Some(path) => {
            let plies = book.plies.unwrap_or(usize::MAX);
            let (openings, skipped) = Openings::read(path, plies, request.chess960)?;
            warn_of_skipped(path, &skipped);
            openings
        }
        None => Openings::generated(seed, book.plies.unwrap_or(GENERATED_PLIES), request.chess960),
    };
    if is_random {
        openings.shuffle(seed);
        note!("The openings are random, with seed {seed} (-srand).");
    }
    openings.skip(book.start.map_or(0, |start| start.get() - 1));
    Ok(openings)
}

/// A match that chose its own seed resumes with the same.
fn seed(request: &Request) -> u64 {
    let stored = || Ledger::stored_notes(request.files.state.as_ref()?)?["seed"].as_u64();
    request.seed.or_else(stored).unwrap_or_else(fresh_seed)
}

fn concurrency(request: &Request, engines: &[EngineConfig]) -> Result<NonZeroUsize> {
    let boards = match request.concurrency.unwrap_or(1) {
        spared @ ..=0 => (cores().get() as i64 + spared).max(1),
        boards => boards,
    };
    ensure!(boards <= MAX_CONCURRENCY, "-concurrency is at most {MAX_CONCURRENCY}");
    let is_timed = engines.iter().any(|engine| engine.limits.time != TimeControl::Unlimited);
    let boards = NonZeroUsize::new(boards as usize).unwrap_or(NonZeroUsize::MIN);
    if is_timed && !request.force_concurrency {
        warn_of_crowding(boards, "games");
    }
    Ok(boards)
}

fn tablebase(request: &TablebaseRequest) -> Result<Option<TablebaseRule>> {
    let Some(directories) = request.directories else { return Ok(None) };
    // Cute Chess separates them by semicolons on every system.
    let paths = directories.split(';').filter(|part| !part.is_empty()).flat_map(env::split_paths);
    let mut rule = TablebaseRule::open(paths).with_context(|| format!("-tb {directories}"))?;
    if let Some(most) = request.max_pieces {
        rule.max_pieces = rule.max_pieces.min(most.get() as usize);
    }
    rule.ignore_fifty_moves = request.ignores_fifty_moves;
    (rule.wins, rule.draws) = (!request.plays_on_wins, !request.plays_on_draws);
    Ok(Some(rule))
}

/// Repeated games are not independent, so they make every interval too narrow.
fn warn_of_repeats(tournament: &Tournament) {
    let needed = tournament.opening_count();
    match tournament.openings.count() {
        Some(1) if needed > 1 => note!(
            "warning: all games have one opening, so they may repeat; \
             give `-openings file=BOOK` or `-openings generate`"
        ),
        Some(count) if (count as u64) < needed => {
            note!("warning: the book starts over after its {count} openings");
        }
        _ => {}
    }
}
