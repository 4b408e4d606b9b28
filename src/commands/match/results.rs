//! How a match stands: a verdict for two engines, a ranking and a crosstable for more.

use anyhow::Result;
use plyometer_arena::{Outcome, Scoreboard, Tournament};
use plyometer_stats::{Decision, LlrPath, Score, Trinomial};
use serde_json::{Value, json};

use super::request::Request;
use crate::console::say;
use crate::report::{Page, Table};
use crate::report::{Verdict, ranking, score_line};

pub struct Standings<'a> {
    request: &'a Request<'a>,
    names: Vec<&'a str>,
    pub scoreboard: Scoreboard<'a>,
    path: LlrPath,
    pub is_decided: bool,
}

impl<'a> Standings<'a> {
    pub fn new(request: &'a Request, tournament: &'a Tournament) -> Self {
        Self {
            request,
            names: tournament.entrants.iter().map(|engine| &*engine.name).collect(),
            scoreboard: Scoreboard::new(
                tournament,
                !request.ignores_pairs && !request.cutechess_output,
            ),
            path: LlrPath::default(),
            is_decided: false,
        }
    }

    pub fn record(&mut self, outcome: Outcome) {
        let pairs_before = self.score().pairs;
        self.scoreboard.record(outcome);
        let score = self.score();
        if !self.scoreboard.counts_pairs() || score.pairs != pairs_before {
            self.path.record(score);
            let decision = self.request.sprt.map(|sprt| sprt.decide(sprt.llr(score)));
            self.is_decided = decision.is_some_and(|decision| decision != Decision::Continue);
        }
    }

    fn score(&self) -> Score {
        self.scoreboard.total(0)
    }

    fn is_duel(&self) -> bool {
        self.names.len() == 2
    }

    /// The first engine's score in a line.
    pub fn summary(&self) -> String {
        format!("{} {}", self.names[0], score_line(self.score(), self.request.sprt))
    }

    pub fn interim(&self) -> String {
        let played = self.scoreboard.played();
        match self.is_duel() {
            true => format!("After {played} games: {}", self.summary()),
            false => format!("After {played} games:\n{}", self.ranking()),
        }
    }

    /// The line that scripts written for Cute Chess look for.
    pub fn cutechess_line(&self) -> Option<String> {
        let games = self.score().games;
        let Trinomial { wins, losses, draws } = games;
        let (share, total) = (games.estimate().score?, games.total());
        let [first, second] = self.names[..] else { return None };
        Some(format!(
            "Score of {first} vs {second}: {wins} - {losses} - {draws}  [{share:.3}] {total}"
        ))
    }

    /// Prints the results, and writes their page.
    pub fn publish(&self, seconds: f64, is_complete: bool) -> Result<()> {
        let Request { sprt, priors, output, .. } = self.request;
        let opponent = if self.is_duel() { self.names[1] } else { "the field" };
        let verdict = Verdict::new([self.names[0], opponent], self.score(), *sprt, priors, None);
        let json = || {
            let mut value = verdict.json();
            value["games"] = json!(self.scoreboard.played());
            value["complete"] = json!(is_complete);
            value["seconds"] = json!(seconds);
            value["seed"] = json!(self.request.seed);
            value["endings"] = self.endings().into_iter().collect();
            value["standings"] = self.ranked().into_iter().map(|at| self.engine_json(at)).collect();
            value
        };
        output.deliver(|| self.print(&verdict), json, || self.page(&verdict, is_complete)).map(drop)
    }

    fn print(&self, verdict: &Verdict) {
        say!();
        match self.is_duel() {
            true => verdict.print(),
            false => say!("{}\n\n{}", self.ranking(), self.crosstable()),
        }
        let counts: Vec<_> =
            self.endings().iter().map(|(how, count)| format!("{count} {how}")).collect();
        if !counts.is_empty() {
            say!("\nEndings: {}.", counts.join(", "));
        }
        self.forfeits().for_each(|line| say!("{line}"));
    }

    fn page(&self, verdict: &Verdict, is_complete: bool) -> Page {
        let mut page = match self.is_duel() {
            true => verdict.page(&self.path, &self.endings()),
            false => self.tournament_page(),
        };
        self.forfeits().for_each(|line| _ = page.warning(&line));
        if !is_complete {
            page.warning("The match was stopped before its end.");
        }
        page
    }

    fn endings(&self) -> Vec<(String, u64)> {
        self.scoreboard.endings().map(|(how, count)| (how.label().to_owned(), count)).collect()
    }

    fn forfeits(&self) -> impl Iterator<Item = String> {
        self.scoreboard.forfeits().map(|(engine, ending, count)| {
            format!("{} lost {count} by {}.", self.names[engine], ending.label())
        })
    }

    fn tournament_page(&self) -> Page {
        let mut page = Page::new(&format!("A tournament of {} engines", self.names.len()));
        let (leader, played) = (self.names[self.ranked()[0]], self.scoreboard.played());
        page.lead(&format!("After {played} games, no engine scores better than {leader}."));
        page.table(&self.ranking()).paragraph("Each Elo is against that engine's opponents.");
        page.heading("Crosstable").table(&self.crosstable());
        let endings: Vec<_> = self.endings().into_iter().map(|(how, n)| (how, n as f64)).collect();
        page.shares("How the games ended", &endings);
        page
    }

    fn ranked(&self) -> Vec<usize> {
        let share = |&engine: &usize| self.scoreboard.total(engine).games.estimate().score;
        let mut order: Vec<usize> = (0..self.names.len()).collect();
        order.sort_by(|a, b| share(b).unwrap_or(-1.0).total_cmp(&share(a).unwrap_or(-1.0)));
        order
    }

    fn ranking(&self) -> Table {
        let standing = |engine: usize| (self.names[engine], self.scoreboard.total(engine));
        ranking::table(self.ranked().into_iter().map(standing))
    }

    fn crosstable(&self) -> Table {
        let order = self.ranked();
        let names = order.iter().map(|&engine| self.names[engine]);
        let mut table = Table::new(["Points against"].into_iter().chain(names));
        for &engine in &order {
            let cells = order.iter().map(|&opponent| {
                match self.scoreboard.between(engine, opponent).games {
                    games if games.total() == 0 => "-".to_owned(),
                    games => format!("{}/{}", ranking::points(games), games.total()),
                }
            });
            table.row([self.names[engine].to_owned()].into_iter().chain(cells));
        }
        table
    }

    fn engine_json(&self, engine: usize) -> Value {
        let opponents = (0..self.names.len()).filter_map(|opponent| {
            let games = self.scoreboard.between(engine, opponent).games;
            (games.total() > 0).then(|| (self.names[opponent].to_owned(), json!(games)))
        });
        let forfeits = self.scoreboard.forfeits().filter(|forfeit| forfeit.0 == engine);
        let mut value = ranking::json(self.names[engine], self.scoreboard.total(engine));
        value["forfeits"] = forfeits.map(|(_, ending, count)| (ending.label(), count)).collect();
        value["against"] = opponents.collect();
        value
    }
}
