//! `plyometer match`.

mod engines;
mod log;
mod request;
mod results;
mod setup;
mod words;

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::Result;
use plyometer_arena::{Event, Game, Ledger, Tournament};
use serde_json::json;

use crate::console::engines::discard_state;
use crate::console::{
    FileKind, Outcome, Progress, Stage, note, prepare_outputs, say, stop_on_interrupt,
};
use log::Log;
use request::Request;
use results::Standings;

const HELP: &str = include_str!("help.txt");
const DEFAULT_RATING_INTERVAL: u64 = 10;
/// An engine with a fault tends to repeat it in every game.
const MAX_WARNINGS: u64 = 100;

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
    let book = request.book.as_ref().and_then(|book| book.file.clone());
    let mut tournament = setup::tournament(&mut request)?;

    let Request { files, output, log, .. } = &request;
    let outputs = [
        (FileKind::Stored("match"), files.state.as_deref()),
        (FileKind::Page, output.html.as_deref()),
        (FileKind::Pgn, files.pgn.as_ref().map(|file| &*file.path)),
        (FileKind::Epd, files.epd.as_ref().map(|file| &*file.path)),
        (FileKind::Text, log.as_ref().map(|log| &*log.file.path)),
    ];
    prepare_outputs(book.as_deref(), &outputs)?;
    let log = Log::open(&request)?;
    tournament.transcript = log.transcript(&request);

    let new_state = files.state.as_deref().filter(|path| !path.exists());
    let mut standings = Standings::new(&request, &tournament);
    let outcome = play(&request, &tournament, &log, &mut standings);
    // When a file is at fault, the state may hold a game that was never counted.
    let never_began = outcome.as_ref().is_err_and(|error| !error.is::<plyometer_files::Error>());
    discard_state(new_state.filter(|_| never_began && standings.scoreboard.played() == 0));
    outcome
}

fn play(
    request: &Request,
    tournament: &Tournament,
    log: &Log,
    standings: &mut Standings,
) -> Result<Outcome> {
    let pairs = standings.scoreboard.counts_pairs();
    let notes = json!({ "seed": request.seed, "sprt": request.sprt, "pairs": pairs });
    let mut ledger =
        Ledger::open(tournament, &request.files, &notes, |game| standings.record(game))?;
    let (resumed, total) = (standings.scoreboard.played(), tournament.game_count());
    Stage { done: resumed, total, units: "games" }.note_if_resumed();
    if ledger.restored() > 0 {
        note!("Games that the PGN file lacked, now added: {}.", ledger.restored());
    }

    let began = Instant::now();
    let mut live = Live { request, tournament, log, progress: Progress::start(), warnings: 0 };
    live.show_progress(standings);
    let unplayed = standings.scoreboard.unplayed();
    let stopped = if standings.is_decided || resumed == total {
        Ok(None)
    } else {
        tournament.play(unplayed, stop_on_interrupt(), |event| {
            match event {
                Event::Finished(game) => {
                    if let Err(error) = ledger.record(&game) {
                        return ControlFlow::Break(Err(error));
                    }
                    standings.record(game.outcome);
                    live.show_game(&game, standings);
                }
                Event::Warning(warning) => live.warn(&warning),
            }
            match (request.strict && live.warnings > 0, standings.is_decided) {
                (true, _) => ControlFlow::Break(Ok(Outcome::CheckFailed)),
                (false, true) => ControlFlow::Break(Ok(Outcome::Success)),
                (false, false) => ControlFlow::Continue(()),
            }
        })
    };
    drop(live);
    let closed = ledger.close();

    let played = standings.scoreboard.played();
    let is_complete = standings.is_decided || played == total;
    if played > 0 || stopped.is_ok() {
        standings.publish(began.elapsed().as_secs_f64(), is_complete)?;
    }
    let outcome = stopped?.transpose()?;
    closed?;
    if !is_complete {
        Stage { done: played, total, units: "games" }.note_stop(request.files.state.as_deref());
    }
    Ok(outcome.unwrap_or(if is_complete { Outcome::Success } else { Outcome::Interrupted }))
}

/// What is printed while the games are played.
struct Live<'a> {
    request: &'a Request<'a>,
    tournament: &'a Tournament,
    log: &'a Log,
    progress: Progress,
    warnings: u64,
}

impl Live<'_> {
    fn warn(&mut self, warning: &str) {
        self.warnings += 1;
        self.log.write(&format!("warning: {warning}"));
        self.progress.suspend(|| match self.warnings {
            ..MAX_WARNINGS => note!("warning: {warning}"),
            MAX_WARNINGS => note!("warning: further warnings go only to the file of -log"),
            _ => {}
        });
    }

    fn show_game(&mut self, game: &Game, standings: &Standings) {
        let (index, result) = (game.outcome.index, game.outcome.winner.as_str());
        let (pairing, number) = (self.tournament.pairing(index), index + 1);
        let [white, black] =
            [pairing.white, pairing.black].map(|at| &self.tournament.entrants[at].name);
        for warning in &game.warnings {
            self.warn(&format!("game {number}: {warning}"));
        }
        let line =
            format!("Finished game {number} ({white} vs {black}): {result} {{{}}}", game.reason);
        self.log.write(&line);

        let Request { cutechess_output, score_interval, rating_interval, .. } = *self.request;
        let is_due = |interval| standings.scoreboard.played().is_multiple_of(interval);
        let mut lines = vec![line];
        if cutechess_output && is_due(score_interval.unwrap_or(1)) {
            lines.extend(standings.cutechess_line());
        }
        if is_due(rating_interval.unwrap_or(DEFAULT_RATING_INTERVAL)) {
            lines.push(standings.interim());
        }
        if !self.request.output.json {
            self.progress.suspend(|| say!("{}", lines.join("\n")));
        }
        self.show_progress(standings);
    }

    fn show_progress(&self, standings: &Standings) {
        let (played, total) = (standings.scoreboard.played(), self.tournament.game_count());
        self.progress.report(played, total, || standings.summary());
    }
}
