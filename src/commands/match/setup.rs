//! Turns a request into a tournament, and checks the files that it will write.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, mem};

use anyhow::{Context, Result, bail, ensure};
use plyometer_arena::{
    EngineConfig, Openings, Schedule, TablebaseRule, TimeControl, Tournament, processors,
};

use super::keys::BookRequest;
use super::request::{Request, TablebaseRequest};
use crate::console::engines::{files_of, warn_of_crowding, warn_of_skipped};
use crate::console::flags::cores;
use crate::console::{FileKind, note, prepare_outputs};

const MAX_CONCURRENCY: i64 = 1024;
pub const GENERATED_PLIES: usize = 8;

/// Afterwards `request.book` is the book in use, and `request.seed` is `seed` if that is random.
pub fn tournament(
    request: &mut Request,
    engines: Vec<EngineConfig>,
    schedule: Schedule,
    seed: u64,
) -> Result<Tournament> {
    let concurrency = concurrency(request, &engines)?;
    let affinity = affinity(request, &engines, concurrency)?;
    let mut tournament = Tournament::new(engines, schedule, openings(request, seed)?);
    tournament.adjudication = mem::take(&mut request.adjudication);
    tournament.adjudication.tablebase = tablebase(&request.tablebase)?;
    tournament.style = mem::take(&mut request.style);
    (tournament.concurrency, tournament.affinity) = (concurrency, affinity);
    (tournament.pause, tournament.patience) = (request.pause, request.timeouts);
    Ok(tournament)
}

/// Checks the outputs of the request and the command's `own` against each other and all inputs.
pub fn check_files(
    request: &Request,
    engines: &[EngineConfig],
    own_input: Option<&Path>,
    own: &[(FileKind, Option<&Path>)],
) -> Result<()> {
    let Request { files, output, log, book, .. } = request;
    let mut outputs = vec![
        (FileKind::Page, output.html.as_deref()),
        (FileKind::Pgn, files.pgn.as_ref().map(|file| &*file.path)),
        (FileKind::Epd, files.epd.as_ref().map(|file| &*file.path)),
        (FileKind::Log, log.as_ref().map(|log| &*log.file.path)),
    ];
    // Engines may share a file for their stderr.
    let mut shared: Vec<_> = engines.iter().map(|engine| engine.stderr.as_deref()).collect();
    shared.sort();
    shared.dedup();
    outputs.extend(shared.into_iter().map(|path| (FileKind::Text, path)));
    outputs.splice(..0, own.iter().copied());
    let engine_files: Vec<_> = engines.iter().flat_map(files_of).collect();
    let book = book.as_ref().and_then(|book| book.file.as_deref());
    prepare_outputs(
        engine_files.iter().map(PathBuf::as_path).chain(book).chain(own_input),
        &outputs,
    )
}

fn openings(request: &mut Request, seed: u64) -> Result<Openings> {
    if request.book.is_none() && (request.engines.is_empty() || request.chess960) {
        let plies = (!request.engines.is_empty()).then_some(0);
        request.book = Some(BookRequest { plies, ..BookRequest::default() });
    }
    let is_random =
        request.book.as_ref().is_some_and(|book| book.is_shuffled || book.file.is_none());
    request.seed = is_random.then_some(seed);
    let Some(book) = &request.book else { return Ok(Openings::start_position()) };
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

/// Each board gets as many processors as its engines use at once.
fn affinity(
    request: &Request,
    engines: &[EngineConfig],
    boards: NonZeroUsize,
) -> Result<Vec<Vec<usize>>> {
    let Some(listed) = &request.affinity else { return Ok(Vec::new()) };
    let Ok(available) = processors() else {
        note!("warning: -use-affinity: this system cannot pin engines");
        return Ok(Vec::new());
    };
    if let Some(missing) = listed.iter().find(|number| !available.contains(number)) {
        bail!("-use-affinity: processor {missing} is not available");
    }
    let chosen = if listed.is_empty() { &available } else { listed };
    let threads = |engine: &EngineConfig| engine.option("Threads")?.parse::<u16>().ok();
    let most = usize::from(engines.iter().filter_map(threads).fold(1, u16::max));
    let each = if engines.iter().any(|engine| engine.ponder) { 2 * most } else { most };
    let (needed, found) = (boards.get() * each, chosen.len());
    ensure!(
        needed <= found,
        "-use-affinity: these games need {needed} processors, and have {found}"
    );
    Ok(chosen.chunks(each).take(boards.get()).map(<[usize]>::to_vec).collect())
}

fn tablebase(request: &TablebaseRequest) -> Result<Option<TablebaseRule>> {
    let Some(directories) = request.directories else { return Ok(None) };
    // Cute Chess separates them by semicolons on every system.
    let paths = directories.split(';').filter(|part| !part.is_empty()).flat_map(env::split_paths);
    let mut rule = TablebaseRule::open(paths).with_context(|| format!("-tb {directories}"))?;
    rule.skipped().iter().for_each(|error| note!("warning: {error}, so this table is left out"));
    if let Some(most) = request.max_pieces {
        rule.max_pieces = rule.max_pieces.min(most.get() as usize);
    }
    rule.ignore_fifty_moves = request.ignores_fifty_moves;
    (rule.wins, rule.draws) = (!request.plays_on_wins, !request.plays_on_draws);
    Ok(Some(rule))
}
