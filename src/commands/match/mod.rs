//! `plyometer match`.

pub(super) mod conditions;
mod dialect;
pub(super) mod engines;
pub(super) mod keys;
pub(super) mod live;
pub(super) mod log;
pub(super) mod request;
mod results;
mod schedule;
pub(super) mod setup;
pub(super) mod words;

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::{Result, ensure};
use plyometer_arena::{Ledger, Update};
use serde_json::json;

use crate::console::engines::discard_state;
use crate::console::flags::fresh_seed;
use crate::console::{FileKind, Outcome, Stage, note, say, stop_on_interrupt};
use live::Live;
use log::Log;
use request::Request;
use results::Standings;

const HELP: &str = include_str!("help.txt");

/// Play UCI engines against each other, with the flags of fastchess or cutechess-cli
#[derive(clap::Args)]
#[command(override_help = HELP, disable_help_flag = true)]
pub struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

#[cfg(test)]
impl Args {
    /// Reads the flags and the engines' keys, and touches no file.
    pub fn check(&self) -> Result<()> {
        let request = Request::read(&words::split(&self.words)?)?;
        engines::configs(&request.engines, &request.each).map(drop)
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let flags = words::split(&args.words)?;
    if flags.iter().any(|flag| matches!(flag.name(), "h" | "help")) {
        say!("{}", HELP.trim_end());
        return Ok(Outcome::Success);
    }
    let mut request = Request::read(&flags)?;
    let engines = engines::configs(&request.engines, &request.each)?;
    let count = engines.len();
    ensure!(request.sprt.is_none() || count == 2, "-sprt compares two engines, not {count}");
    let state = request.files.state.clone();
    setup::check_files(&request, &engines, None, &[(FileKind::Stored("match"), state.as_deref())])?;

    // A match that chose its own seed resumes with the same.
    let stored = state.as_deref().and_then(Ledger::stored_notes);
    let seed =
        request.seed.or_else(|| stored.as_ref()?["seed"].as_u64()).unwrap_or_else(fresh_seed);
    let mut schedule = schedule::schedule(&request, count);
    // The first release never carried an opening into the next round, and its matches go on so.
    schedule.repeat_spans_rounds &= stored.is_none_or(|notes| notes["spans_rounds"] == true);
    let mut tournament = setup::tournament(&mut request, engines, schedule, seed)?;
    schedule::note_readings(&request, &tournament);
    let log = Log::open(&request)?;
    tournament.transcript = log.transcript(&request);

    let new_state = state.as_deref().filter(|path| !path.exists());
    let mut standings = Standings::new(&request, &tournament);
    let outcome = play(&mut standings, &log);
    // When a file is at fault, the state may hold a game that was never counted.
    let never_began = outcome.as_ref().is_err_and(|error| !error.is::<plyometer_files::Error>());
    discard_state(new_state.filter(|_| never_began && standings.scoreboard.played() == 0));
    outcome
}

fn play(standings: &mut Standings, log: &Log) -> Result<Outcome> {
    let Standings { request, tournament, .. } = *standings;
    let pairs = standings.scoreboard.counts_pairs();
    let spans = tournament.schedule.repeat_spans_rounds.then_some(true);
    let notes = json!({ "seed": request.seed, "sprt": request.sprt, "pairs": pairs, "spans_rounds": spans });
    let mut ledger =
        Ledger::open(tournament, &request.files, &notes, |game| standings.record(game))?;
    let total = tournament.game_count();
    // The rounds of an SPRT that plays until it decides are no goal.
    let goal = (request.sprt.is_none() || request.rounds.is_some()).then_some(total);
    let stage = |done| Stage { done, total: goal, units: "games" };
    stage(standings.scoreboard.played()).note_if_resumed();
    if ledger.restored() > 0 {
        note!("Games that the PGN file lacked, now added: {}.", ledger.restored());
    }

    let is_complete =
        |standings: &Standings| standings.is_decided || standings.scoreboard.played() == total;
    let is_over =
        |standings: &Standings| is_complete(standings) || standings.scoreboard.only_repeats();
    let (began, mut live) = (Instant::now(), Live::new(standings, log));
    let stopped = if is_over(standings) {
        Ok(None)
    } else {
        tournament.run(standings.scoreboard.unplayed(), stop_on_interrupt(), |update| {
            match update {
                Update::Started(index) => live.game_starts(index, standings),
                Update::Finished(game) => {
                    if let Err(error) = ledger.record(&game) {
                        return ControlFlow::Break(Err(error));
                    }
                    standings.record(game.outcome);
                    live.game_ends(&game, standings, is_over(standings));
                }
                Update::Warning(warning) => {
                    live.remarks.warn(&warning);
                    standings.setup_warnings.push(warning);
                }
                Update::Note(text) => live.remarks.note(&text),
                _ => {}
            }
            match (request.strict && live.remarks.warnings > 0, is_over(standings)) {
                (true, _) => ControlFlow::Break(Ok(Outcome::CheckFailed)),
                (false, true) => ControlFlow::Break(Ok(Outcome::Success)),
                (false, false) => ControlFlow::Continue(()),
            }
        })
    };
    drop(live);
    let closed = ledger.close();

    let (played, is_complete) = (standings.scoreboard.played(), is_complete(standings));
    if played > 0 || stopped.is_ok() {
        standings.publish(began.elapsed().as_secs_f64(), is_complete)?;
    }
    let outcome = stopped?.transpose()?;
    closed?;
    if is_complete {
        return Ok(outcome.unwrap_or(Outcome::Success));
    }
    ensure!(
        !standings.scoreboard.only_repeats(),
        "stopped after {played} games, since these engines play the same game whenever an opening \
         comes again; give more openings, with `-openings file=BOOK` or `-openings generate`"
    );
    stage(played).note_stop(request.files.state.as_deref());
    Ok(outcome.unwrap_or(Outcome::Interrupted))
}
