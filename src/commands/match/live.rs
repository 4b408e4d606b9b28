//! What is printed while the games are played.

use std::time::{Duration, Instant};

use indicatif::HumanDuration;
use plyometer_arena::{Game, Tournament};

use super::dialect::Dialect;
use super::log::Log;
use super::request::Request;
use super::results::Standings;
use crate::console::{Progress, note, say};

const DEFAULT_RATING_INTERVAL: u64 = 10;
/// An engine with a fault tends to repeat it in every game.
const MAX_WARNINGS: u64 = 100;
/// Fitting a large tournament's ratings after every fast game would hold up the next.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// What `tune` prints too: warnings, notes and progress.
pub struct Remarks<'a> {
    tournament: &'a Tournament,
    log: &'a Log,
    pub progress: Progress,
    pub warnings: u64,
    is_book_used_up: bool,
}

impl<'a> Remarks<'a> {
    pub fn new(tournament: &'a Tournament, log: &'a Log, progress: Progress) -> Self {
        let is_book_used_up = tournament.openings.count() == Some(1);
        if is_book_used_up && tournament.opening_count() > 1 {
            note!(
                "warning: all games have one opening, so they may repeat; \
                 give `-openings file=BOOK` or `-openings generate`"
            );
        }
        Self { tournament, log, progress, warnings: 0, is_book_used_up }
    }

    pub fn warn(&mut self, warning: &str) {
        self.warnings += 1;
        self.log.write(&format!("warning: {warning}"));
        self.progress.suspend(|| match self.warnings {
            ..MAX_WARNINGS => note!("warning: {warning}"),
            MAX_WARNINGS => note!("warning: further warnings go only to the file of -log"),
            _ => {}
        });
    }

    pub fn note(&self, text: &str) {
        self.log.write(text);
        self.progress.suspend(|| note!("{text}"));
    }

    pub fn game_starts(&mut self, index: u64) {
        self.log.drop_old_contents();
        if !self.is_book_used_up && self.tournament.is_book_used_up(index) {
            self.is_book_used_up = true;
            let count = self.tournament.openings.count().unwrap_or_default();
            self.note(&format!("warning: the book starts over after its {count} openings"));
        }
    }

    /// Gives the game's warnings, and returns the line that is logged for it.
    pub fn game_ends(&mut self, game: &Game) -> String {
        let (index, result) = (game.outcome.index, game.outcome.winner.as_str());
        let (number, players) = (index + 1, self.players(index));
        for warning in &game.warnings {
            self.warn(&format!("game {number}: {warning}"));
        }
        let line = format!("Finished game {number} ({players}): {result} {{{}}}", game.reason);
        self.log.write(&line);
        line
    }

    fn players(&self, index: u64) -> String {
        let pairing = self.tournament.pairing(index);
        [pairing.white, pairing.black].map(|at| &*self.tournament.entrants[at].name).join(" vs ")
    }
}

pub struct Live<'a> {
    request: &'a Request<'a>,
    pub remarks: Remarks<'a>,
    /// When this run began, and the games that it resumed.
    began: (Instant, u64),
    last_progress: Option<Instant>,
}

impl<'a> Live<'a> {
    pub fn new(standings: &Standings<'a>, log: &'a Log) -> Self {
        let Standings { request, tournament, .. } = *standings;
        // An SPRT ends when it decides, whatever the rounds.
        let progress =
            if request.sprt.is_some() { Progress::open_ended() } else { Progress::start() };
        let began = (Instant::now(), standings.scoreboard.played());
        Self {
            request,
            remarks: Remarks::new(tournament, log, progress),
            began,
            last_progress: None,
        }
    }

    fn say(&self, text: &str) {
        if !self.request.output.json {
            self.remarks.progress.suspend(|| say!("{text}"));
        }
    }

    pub fn game_starts(&mut self, index: u64, standings: &Standings) {
        self.remarks.game_starts(index);
        if self.request.dialect.is_some() {
            let (total, players) = (standings.tournament.game_count(), self.remarks.players(index));
            self.say(&format!("Started game {} of {total} ({players})", index + 1));
        }
        self.show_progress(standings);
    }

    /// After the `last` game the results follow anyway.
    pub fn game_ends(&mut self, game: &Game, standings: &Standings, is_last: bool) {
        let Request { dialect, score_interval, rating_interval, .. } = *self.request;
        let is_due = |interval| !is_last && standings.scoreboard.played().is_multiple_of(interval);
        let mut lines = vec![self.remarks.game_ends(game)];
        if is_due(score_interval.unwrap_or(1)) {
            lines.extend(dialect.and_then(|dialect| dialect.score(standings)));
        }
        let goes_by_pairs =
            dialect == Some(Dialect::Fastchess) && standings.scoreboard.counts_pairs();
        let interval = rating_interval.unwrap_or(DEFAULT_RATING_INTERVAL);
        if is_due(interval.saturating_mul(if goes_by_pairs { 2 } else { 1 })) {
            lines.push(standings.interim());
        }
        self.say(&lines.join("\n"));
        self.show_progress(standings);
    }

    fn show_progress(&mut self, standings: &Standings) {
        if self.last_progress.is_some_and(|last| last.elapsed() < PROGRESS_INTERVAL) {
            return;
        }
        self.last_progress = Some(Instant::now());
        let (played, total) = (standings.scoreboard.played(), standings.tournament.game_count());
        let Some(sprt) = self.request.sprt else {
            return self.remarks.progress.report(played, total, || standings.summary());
        };
        self.remarks.progress.describe(|| {
            let pace = self.began.0.elapsed().as_secs_f64() / (played - self.began.1) as f64;
            let games = sprt.outlook(standings.score()).map(|outlook| outlook.games);
            let seconds = games.map(|games| pace * games.min((total - played) as f64));
            let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            let time = time.map(|time| format!(" ({})", HumanDuration(time))).unwrap_or_default();
            format!("{played} games: {}{time}", standings.summary())
        });
    }
}
