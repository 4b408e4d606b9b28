//! How a match stands: a verdict for two engines, ratings and a crosstable for more.

use anyhow::Result;
use plyometer_arena::{Outcome, Scoreboard, Tournament};
use plyometer_stats::ratings::Settings;
use plyometer_stats::{Decision, LlrPath, Score};
use serde_json::{Value, json};

use super::conditions::conditions;
use super::dialect::Dialect;
use super::request::Request;
use crate::console::{note, say};
use crate::report::{Conditions, Page, RatingList, Repeats, Verdict, ranking, score_line};

pub struct Standings<'a> {
    pub request: &'a Request<'a>,
    pub tournament: &'a Tournament,
    pub names: Vec<&'a str>,
    pub conditions: Conditions,
    pub scoreboard: Scoreboard<'a>,
    /// What the engines said against their options, which bears on every game.
    pub setup_warnings: Vec<String>,
    /// Whether the LLR has reached a bound.
    pub is_decided: bool,
    path: LlrPath,
}

impl<'a> Standings<'a> {
    pub fn new(request: &'a Request, tournament: &'a Tournament) -> Self {
        let pairs = !request.ignores_pairs && request.dialect != Some(Dialect::Cutechess);
        Self {
            request,
            tournament,
            names: tournament.entrants.iter().map(|engine| &*engine.name).collect(),
            conditions: conditions(request, tournament),
            scoreboard: Scoreboard::new(tournament, pairs),
            setup_warnings: Vec::new(),
            is_decided: false,
            path: LlrPath::default(),
        }
    }

    pub fn record(&mut self, outcome: Outcome) {
        let before = self.score();
        self.scoreboard.record(outcome);
        let score = self.score();
        let has_grown = match self.scoreboard.counts_pairs() {
            true => score.pairs != before.pairs,
            false => score.games != before.games,
        };
        if has_grown {
            self.path.record(score);
            let decision = self.request.sprt.map(|sprt| sprt.decide(sprt.llr(score)));
            self.is_decided = decision.is_some_and(|decision| decision != Decision::Continue);
        }
    }

    /// The first engine's score, without repeated games.
    pub fn score(&self) -> Score {
        self.scoreboard.evidence().total(0)
    }

    fn is_duel(&self) -> bool {
        self.names.len() == 2
    }

    /// The first engine's score in a line, or the ratings of more than two.
    pub fn summary(&self) -> String {
        let line = match self.is_duel() {
            true => format!("{} {}", self.names[0], score_line(self.score(), self.request.sprt)),
            false => self.ratings().line(),
        };
        match self.scoreboard.evidence().repeats_left_out {
            0 => line,
            repeats => format!("{line} (repeats left out: {repeats})"),
        }
    }

    pub fn interim(&self) -> String {
        let played = self.scoreboard.played();
        match self.request.dialect {
            Some(dialect) => dialect.results(self, None),
            None if self.is_duel() => format!("After {played} games: {}", self.summary()),
            None => format!("After {played} games:\n{}", self.ratings().table(usize::MAX)),
        }
    }

    fn ratings(&self) -> RatingList<'_> {
        RatingList::new(&self.names, &self.scoreboard.evidence().crosstable, Settings::default())
    }

    fn verdict(&self) -> Verdict {
        let (Request { sprt, priors, .. }, evidence) = (self.request, self.scoreboard.evidence());
        let verdict = match self.names[..] {
            [first, second] => Verdict::new([first, second], self.score(), *sprt, priors, None),
            _ => Verdict::against_field(self.names[0], self.score(), None, priors, None),
        };
        let mut forfeits = [0; 2];
        for (&(loser, winner), count) in &evidence.forfeits {
            forfeits[usize::from(loser != 0)] += if loser.min(winner) == 0 { *count } else { 0 };
        }
        let (counted, left_out) = (evidence.repeats_counted, evidence.repeats_left_out);
        let repeats =
            if self.is_duel() { Repeats { counted, left_out } } else { Repeats::default() };
        verdict
            .with_conditions(self.conditions.clone())
            .with_forfeits(forfeits)
            .with_repeats(repeats)
    }

    /// The warnings that neither a verdict nor the ratings give.
    fn warnings(&self) -> Vec<String> {
        let mut warnings = self.setup_warnings.clone();
        let (played, distinct) = (self.scoreboard.played(), self.distinct_games());
        let forfeits: u64 = self.scoreboard.forfeits().map(|(_, _, count)| count).sum();
        if !self.is_duel() && distinct < played {
            warnings.push(format!(
                "Only {distinct} of {played} games are distinct, and the ratings leave out repeats."
            ));
        }
        if !self.is_duel() && forfeits > 0 {
            warnings.push(format!(
                "Forfeits decided {forfeits} of {played} games, and count in the ratings."
            ));
        }
        warnings
    }

    fn distinct_games(&self) -> u64 {
        let evidence = self.scoreboard.evidence();
        self.scoreboard.played() - evidence.repeats_counted - evidence.repeats_left_out
    }

    /// Prints the results, and writes their page.
    pub fn publish(&self, seconds: f64, is_complete: bool) -> Result<()> {
        let verdict = self.verdict();
        let print = || match self.request.dialect {
            Some(dialect) => self.print_as(dialect, &verdict),
            None => self.print(&verdict),
        };
        let json = || {
            let mut value = self.json(&verdict);
            (value["complete"], value["seconds"]) = (json!(is_complete), json!(seconds));
            value
        };
        self.request.output.deliver(print, json, || self.page(&verdict, is_complete)).map(drop)
    }

    fn json(&self, verdict: &Verdict) -> Value {
        let (mut value, played) = (verdict.json(), self.scoreboard.total(0));
        // The counts are of all games, and only the figures that follow from them leave out repeats.
        value["games"] = json!(self.scoreboard.played());
        value["distinct_games"] = json!(self.distinct_games());
        value["repeats_left_out"] = json!(self.scoreboard.evidence().repeats_left_out);
        value["wins"] = json!(played.games.wins);
        value["losses"] = json!(played.games.losses);
        value["draws"] = json!(played.games.draws);
        value["pairs"] = json!(played.is_paired().then_some(played.pairs));
        value["seed"] = json!(self.request.seed);
        value["endings"] = self.endings().into_iter().collect();
        value["standings"] = self.ranked().into_iter().map(|at| self.engine_json(at)).collect();
        let own = value["warnings"].as_array().filter(|_| self.is_duel()).into_iter().flatten();
        value["warnings"] =
            self.warnings().into_iter().map(Value::from).chain(own.cloned()).collect();
        self.ratings().add_to_json(&mut value);
        value
    }

    fn print(&self, verdict: &Verdict) {
        say!();
        let counts: Vec<_> =
            self.endings().iter().map(|(how, count)| format!("{count} {how}")).collect();
        let endings = (self.request.verbose && !counts.is_empty())
            .then(|| format!("Endings: {}.", counts.join(", ")));
        let lines: Vec<_> = endings.into_iter().chain(self.forfeits()).collect();
        if !lines.is_empty() {
            say!("{}\n", lines.join("\n"));
        }
        self.warnings().iter().for_each(|warning| note!("warning: {warning}"));
        if self.is_duel() {
            if self.request.verbose {
                verdict.print_details();
            }
            return verdict.print();
        }
        self.ratings().print(usize::MAX);
        say!();
        match self.request.verbose {
            true => self.conditions.print(),
            false => say!("Setup: {}", self.conditions.line().unwrap_or_default()),
        }
    }

    fn print_as(&self, dialect: Dialect, verdict: &Verdict) {
        let warnings = &self.json(verdict)["warnings"];
        for warning in warnings.as_array().into_iter().flatten().filter_map(Value::as_str) {
            note!("warning: {warning}");
        }
        let sprt = self.request.sprt.filter(|_| verdict.doubt().is_none());
        let decision = sprt.map(|sprt| sprt.decide(sprt.llr(self.score())));
        let lines = dialect.score(self).into_iter().chain([dialect.results(self, decision)]);
        let lines = lines.chain(self.forfeits()).chain(self.is_duel().then(|| verdict.sentence()));
        lines.for_each(|line| say!("{line}"));
        say!("Finished match");
    }

    fn page(&self, verdict: &Verdict, is_complete: bool) -> Page {
        let mut page = match self.is_duel() {
            true => verdict.page(&self.path, &self.endings()),
            false => {
                let mut page = self.ratings().page();
                let endings = self.endings().into_iter().map(|(how, count)| (how, count as f64));
                page.shares("How the games ended", &Vec::from_iter(endings));
                self.conditions.add_to(&mut page);
                page
            }
        };
        self.warnings().into_iter().chain(self.forfeits()).for_each(|line| _ = page.warning(&line));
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

    /// The engines by their share of the points.
    pub fn ranked(&self) -> Vec<usize> {
        let share = |engine| self.scoreboard.total(engine).games.estimate().score.unwrap_or(-1.0);
        let shares: Vec<_> = (0..self.names.len()).map(share).collect();
        let mut order: Vec<usize> = (0..self.names.len()).collect();
        order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
        order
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
