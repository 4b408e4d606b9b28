//! How a match stands: a verdict for two engines, a ranking and a crosstable for more.

use anyhow::Result;
use plyometer_bench::arena::{Outcome, Scoreboard, Tournament};
use plyometer_bench::stats::{Decision, GameCounts, LlrPath, Score};
use serde_json::{Map, Value, json};

use super::request::Request;
use crate::console::{print_json, say};
use crate::report::{Page, Table};
use crate::statistics::{Verdict, score_line};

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
            names: tournament.entrants.iter().map(|entrant| &*entrant.name).collect(),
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
        let GameCounts { wins, losses, draws } = games;
        let (share, total) = (games.estimate().score?, games.total());
        let [first, second] = self.names[..] else { return None };
        Some(format!(
            "Score of {first} vs {second}: {wins} - {losses} - {draws}  [{share:.3}] {total}"
        ))
    }

    /// Prints the results, and writes their page.
    pub fn publish(&self, seconds: f64, is_complete: bool) -> Result<()> {
        let Request { sprt, priors, .. } = self.request;
        let opponent = if self.is_duel() { self.names[1] } else { "the others" };
        let verdict = Verdict::new([self.names[0], opponent], self.score(), *sprt, priors, None);
        let endings = self.scoreboard.endings().map(|(how, count)| (how.label().to_owned(), count));
        let endings: Vec<_> = endings.collect();
        if self.request.json {
            let mut value = verdict.json();
            value["games"] = json!(self.scoreboard.played());
            value["complete"] = json!(is_complete);
            value["seconds"] = json!(seconds);
            value["seed"] = json!(self.request.seed);
            value["endings"] = endings.iter().cloned().collect();
            value["standings"] =
                self.ranked().into_iter().map(|at| self.entrant_json(at)).collect();
            print_json(&value);
        } else {
            say!();
            match self.is_duel() {
                true => verdict.print(),
                false => say!("{}\n\n{}", self.ranking(), self.crosstable()),
            }
            let counts = endings.iter().map(|(how, count)| format!("{count} {how}"));
            if !endings.is_empty() {
                say!("\nEndings: {}.", counts.collect::<Vec<_>>().join(", "));
            }
            self.forfeits().for_each(|line| say!("{line}"));
        }
        let Some(path) = &self.request.html else { return Ok(()) };
        let mut page =
            if self.is_duel() { verdict.page(&self.path, &endings) } else { self.page(&endings) };
        self.forfeits().for_each(|line| _ = page.warning(&line));
        if !is_complete {
            page.warning("The match was stopped before its end.");
        }
        page.write(path)
    }

    fn forfeits(&self) -> impl Iterator<Item = String> {
        self.scoreboard.forfeits().map(|(entrant, ending, count)| {
            format!("{} lost {count} by {}.", self.names[entrant], ending.label())
        })
    }

    fn page(&self, endings: &[(String, u64)]) -> Page {
        let mut page = Page::new(&format!("A tournament of {} engines", self.names.len()));
        let (leader, played) = (self.names[self.ranked()[0]], self.scoreboard.played());
        page.lead(&format!("After {played} games, no engine scores better than {leader}."));
        page.table(&self.ranking()).paragraph("Each Elo is against that engine's opponents.");
        page.heading("Crosstable").table(&self.crosstable());
        let endings: Vec<_> = endings.iter().map(|(how, n)| (how.clone(), *n as f64)).collect();
        page.shares("How the games ended", &endings);
        page
    }

    fn ranked(&self) -> Vec<usize> {
        let share = |&entrant: &usize| self.scoreboard.total(entrant).games.estimate().score;
        let mut order: Vec<usize> = (0..self.names.len()).collect();
        order.sort_by(|a, b| share(b).unwrap_or(-1.0).total_cmp(&share(a).unwrap_or(-1.0)));
        order
    }

    fn ranking(&self) -> Table {
        let header =
            ["Rank", "Name", "Elo", "Error", "Games", "Points", "Score", "Won", "Lost", "Drawn"];
        let mut table = Table::new(header);
        for (entrant, rank) in self.ranked().into_iter().zip(1..) {
            let score = self.scoreboard.total(entrant);
            let (games, estimate) = (score.games, score.estimate());
            let or_none = |text: Option<String>| text.unwrap_or_else(|| "n/a".to_owned());
            table.row([
                u32::to_string(&rank),
                self.names[entrant].to_owned(),
                or_none(estimate.elo.map(|elo| format!("{:+.1}", elo + 0.0))),
                or_none(estimate.elo_error.map(|error| format!("±{error:.1}"))),
                games.total().to_string(),
                points(games).to_string(),
                or_none(games.estimate().score.map(|share| format!("{:.1}%", 100.0 * share))),
                games.wins.to_string(),
                games.losses.to_string(),
                games.draws.to_string(),
            ]);
        }
        table
    }

    fn crosstable(&self) -> Table {
        let order = self.ranked();
        let names = order.iter().map(|&entrant| self.names[entrant]);
        let mut table = Table::new(["Points against"].into_iter().chain(names));
        for &entrant in &order {
            let cells = order.iter().map(|&opponent| {
                match self.scoreboard.between(entrant, opponent).games {
                    games if games.total() == 0 => "-".to_owned(),
                    games => format!("{}/{}", points(games), games.total()),
                }
            });
            table.row([self.names[entrant].to_owned()].into_iter().chain(cells));
        }
        table
    }

    fn entrant_json(&self, entrant: usize) -> Value {
        let score = self.scoreboard.total(entrant);
        let opponents = (0..self.names.len()).filter_map(|opponent| {
            let games = self.scoreboard.between(entrant, opponent).games;
            (games.total() > 0).then(|| (self.names[opponent].to_owned(), json!(games)))
        });
        let forfeits = self.scoreboard.forfeits().filter(|forfeit| forfeit.0 == entrant);
        json!({
            "name": self.names[entrant],
            "games": score.games.total(),
            "wins": score.games.wins,
            "losses": score.games.losses,
            "draws": score.games.draws,
            "points": points(score.games),
            "elo": score.estimate().elo,
            "elo_error": score.estimate().elo_error,
            "forfeits": forfeits.map(|(_, ending, count)| (ending.label(), count)).collect::<Value>(),
            "against": opponents.collect::<Map<_, _>>(),
        })
    }
}

fn points(games: GameCounts) -> f64 {
    games.wins as f64 + games.draws as f64 / 2.0
}
