//! `plyometer tune`.

mod flags;
mod results;

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use plyometer_arena::tune::{Parameter, ParameterError, Spec, Tuner};
use plyometer_arena::{Ledger, Schedule, Tournament, Update};
use plyometer_files::write_atomically;
use serde_json::Value;

use super::r#match::conditions::conditions;
use super::r#match::live::Remarks;
use super::r#match::log::Log;
use super::r#match::request::Request;
use super::r#match::{setup, words};
use crate::console::engines::discard_state;
use crate::console::flags::fresh_seed;
use crate::console::{FileKind, Outcome, Progress, Stage, note, say, stop_on_interrupt};
use flags::Flags;
use results::Results;

const HELP: &str = include_str!("help.txt");
/// A side that is 20 Elo stronger wins this many games more than it loses in a pair.
const TELLING_MARGIN: f64 = 0.115;
/// Steps are too small for a run if that margin would move a parameter by less than this share.
const LEAST_REACH: f64 = 0.05;

/// Tune a UCI engine's numeric options by playing it against itself (SPSA)
#[derive(clap::Args)]
#[command(override_help = HELP, disable_help_flag = true)]
pub struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

#[cfg(test)]
impl Args {
    /// Reads the flags and the engine's keys, and touches no file.
    pub fn check(&self) -> Result<()> {
        let flags = Flags::read(words::split(&self.words)?)?;
        if flags.request.engines.is_empty() { Ok(()) } else { flags.engine().map(drop) }
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let flags = words::split(&args.words)?;
    if flags.iter().any(|flag| matches!(flag.name(), "h" | "help")) {
        say!("{}", HELP.trim_end());
        return Ok(Outcome::Success);
    }
    let mut flags = Flags::read(flags)?;
    if let Some(path) = &flags.list {
        flags.specs.extend(Spec::read_list(path)?);
    }
    ensure!(!flags.specs.is_empty(), "say what to tune, with `--param NAME` or `--params FILE`");
    let engine = flags.engine()?;
    // The tuner has the state file, so the ledger of games gets none.
    let state = flags.request.files.state.take();
    let outputs =
        [(FileKind::Stored("tune"), state.as_deref()), (FileKind::Text, flags.output.as_deref())];
    setup::check_files(
        &flags.request,
        std::slice::from_ref(&engine),
        flags.list.as_deref(),
        &outputs,
    )?;
    flags.output.as_deref().map_or(Ok(()), check_replaceable)?;

    let stored_seed = || Tuner::stored_seed(state.as_ref()?);
    let seed = flags.request.seed.or_else(stored_seed).unwrap_or_else(fresh_seed);
    let mut engines = vec![engine.clone(), engine];
    engines.iter_mut().zip(["+", "-"]).for_each(|(engine, side)| engine.name += side);
    let schedule = Schedule::pairs(flags.pairs);
    let mut tournament = setup::tournament(&mut flags.request, engines, schedule, seed)?;
    if flags.request.seed.replace(seed).is_none() {
        note!("The directions are random, with seed {seed} (--seed).");
    }
    let parameters = parameters(&flags, &tournament)?;
    let log = Log::open(&flags.request)?;
    tournament.transcript = log.transcript(&flags.request);

    let new_state = state.as_deref().filter(|path| !path.exists());
    let tuner = Tuner::open(&tournament, parameters.clone(), seed, state.as_deref())?;
    let mut warnings = Vec::from_iter(small_steps(&parameters, flags.pairs.get()));
    warnings.iter().for_each(|warning| note!("warning: {warning}"));
    let stopped = play(&flags.request, &tournament, &tuner, &log, &mut warnings);
    let (progress, total) = (tuner.progress(), tournament.game_count());
    let stage = Stage { done: progress.games, total: Some(total), units: "games" };
    drop(tuner);
    if stage.done == 0 && stopped.is_err() {
        discard_state(new_state);
        return stopped.map(|_| Outcome::Success);
    }

    let tuned: Vec<_> = progress.tracks.iter().map(|track| track.result()).collect();
    let confirming_command = flags.confirming_command(&parameters, &tuned)?;
    let mut conditions = conditions(&flags.request, &tournament);
    conditions.engines.truncate(1);
    conditions.engines[0].name.pop();
    let is_complete = stage.done == total;
    let results = Results { progress, is_complete, seed, conditions, warnings, confirming_command };
    // An unfinished run must not replace the result of a finished one.
    let output =
        flags.output.as_deref().filter(|path| is_complete || stage.done > 0 && !has_text(path));
    let written = output.map_or(Ok(()), |path| write_atomically(path, results.list().as_bytes()));
    flags.request.output.deliver(|| results.print(), || results.json(), || results.page())?;
    written?;
    let outcome = stopped?;
    if !is_complete {
        stage.note_stop(state.as_deref());
    }
    Ok(outcome.unwrap_or(if is_complete { Outcome::Success } else { Outcome::Interrupted }))
}

/// The result replaces an earlier list of parameters, but no other text.
fn check_replaceable(path: &Path) -> Result<()> {
    ensure!(
        !has_text(path)
            || Spec::read_list(path).is_ok_and(|specs| specs.iter().all(Spec::has_range)),
        "{} is no list of parameters, so it is left alone",
        path.display()
    );
    Ok(())
}

fn has_text(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

fn parameters(flags: &Flags, tournament: &Tournament) -> Result<Vec<Parameter>> {
    Parameter::resolve(&flags.specs, tournament).map_err(|error| match error {
        ParameterError::Undeclared(_) if flags.is_own_engine() => anyhow!(
            "{error}; Plyometer declares what `plyometer tunables` lists only in a build with \
             `--features tune`"
        ),
        _ => error.into(),
    })
}

/// Lists that were written for a cluster's hundred thousand games go nowhere in a short run.
fn small_steps(parameters: &[Parameter], pairs: u32) -> Option<String> {
    let reach = |it: &Parameter| TELLING_MARGIN * f64::from(pairs) * it.r_end * it.c_end;
    let is_stuck = |it: &Parameter| reach(it) < LEAST_REACH * (it.max - it.min);
    parameters.iter().all(is_stuck).then(|| {
        "These steps are too small to move a parameter far in this many games. Play more, and \
         if the list gives c_end and r_end, leave them out to have them fitted."
            .to_owned()
    })
}

fn play(
    request: &Request,
    tournament: &Tournament,
    tuner: &Tuner,
    log: &Log,
    warnings: &mut Vec<String>,
) -> Result<Option<Outcome>> {
    let total = tournament.game_count();
    Stage { done: tuner.games(), total: Some(total), units: "games" }.note_if_resumed();
    if tuner.games() == total {
        return Ok(None);
    }
    let mut files = request.files.clone();
    // The games of earlier runs are nowhere else.
    for file in files.pgn.iter_mut().chain(&mut files.epd) {
        file.append |= tuner.games() > 0;
    }
    let mut ledger = Ledger::open(tournament, &files, &Value::Null, drop)?;
    let mut remarks = Remarks::new(tournament, log, Progress::start());
    let stopped = tuner.run(stop_on_interrupt(), |update| {
        match update {
            Update::Started(pair) => remarks.game_starts(2 * pair),
            Update::Finished(games) => {
                games.iter().for_each(|game| _ = remarks.game_ends(game));
                if let Err(error) = games.iter().try_for_each(|game| ledger.record(game)) {
                    return ControlFlow::Break(Err(error));
                }
            }
            Update::Warning(warning) => {
                remarks.warn(&warning);
                warnings.push(warning);
            }
            Update::Note(text) => remarks.note(&text),
            _ => {}
        }
        remarks.progress.report(tuner.games(), total, || results::line(&tuner.progress()));
        match request.strict && remarks.warnings > 0 {
            true => ControlFlow::Break(Ok(Outcome::CheckFailed)),
            false => ControlFlow::Continue(()),
        }
    });
    Ok(stopped?.transpose()?)
}
