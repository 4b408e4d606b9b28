//! What an engine made of a suite, as text, JSON and HTML.

use plyometer_arena::EngineConfig;
use plyometer_arena::solve::{Attempt, Problem, Worksheet};
use plyometer_stats::InvalidValue;
use plyometer_stats::solve_time::{self, Answer};
use serde::Serialize;
use serde_json::{Value, json};

use crate::console::say;
use crate::report::figures::wrapped;
use crate::report::{Conditions, FitReport, Page, Table};

/// Ids with more stems than this are names, not themes.
const MAX_THEMES: usize = 40;
const MISSES_SHOWN: usize = 30;
const MAX_LISTED_MISSES: usize = 2000;

#[derive(Default, Serialize)]
pub struct Tally {
    pub positions: u64,
    pub solved: u64,
    points: Option<u64>,
    max_points: Option<u64>,
    faults: u64,
}

impl Tally {
    pub fn of<'a>(attempts: impl Iterator<Item = (&'a Problem, &'a Attempt)>) -> Self {
        let mut tally = Self::default();
        attempts.for_each(|(problem, attempt)| tally.add(problem, attempt));
        tally
    }

    pub fn add(&mut self, problem: &Problem, attempt: &Attempt) {
        self.positions += 1;
        self.solved += u64::from(attempt.result == Answer::Correct);
        self.faults += u64::from(attempt.fault.is_some());
        if let Some((points, most)) = attempt.points.zip(problem.max_points()) {
            *self.points.get_or_insert_default() += u64::from(points);
            *self.max_points.get_or_insert_default() += u64::from(most);
        }
    }

    fn solved_share(&self) -> String {
        share(self.solved, self.positions)
    }

    fn points_share(&self) -> Option<String> {
        Some(share(self.points?, self.max_points?))
    }
}

fn share(part: u64, whole: u64) -> String {
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
}

pub fn line(problem: &Problem, attempt: &Attempt) -> String {
    let (id, played) = (problem.id(), attempt.played.as_deref().unwrap_or("no move"));
    let Attempt { seconds, nodes, .. } = attempt;
    match attempt.result {
        Answer::Correct => format!("solved  {id}: {played} from {seconds:.3} s, {nodes} nodes"),
        _ => {
            let score = attempt.score.as_ref().map(|score| format!(" ({score})"));
            format!(
                "missed  {id}: {played}{}; wanted {}",
                score.unwrap_or_default(),
                problem.goal()
            )
        }
    }
}

pub struct Results<'a> {
    name: &'a str,
    sheet: &'a Worksheet<'a>,
    skipped: u64,
    conditions: Conditions,
    tally: Tally,
    fit: Result<FitReport, InvalidValue>,
}

impl<'a> Results<'a> {
    pub fn new(engine: &'a EngineConfig, sheet: &'a Worksheet, skipped: u64) -> Self {
        let name = &engine.name;
        let conditions = Conditions { engines: vec![engine.into()], ..Conditions::default() };
        let times = sheet.attempts().map(|(problem, attempt)| solve_time::Attempt {
            problem: problem.id().to_owned(),
            seconds: attempt.seconds,
            answer: attempt.result,
        });
        let fit = FitReport::of_engine(name, times.collect());
        Self { name, sheet, skipped, conditions, tally: Tally::of(sheet.attempts()), fit }
    }

    pub fn print(&self, verbose: bool) {
        say!("{}", self.summary());
        self.misses(if verbose { usize::MAX } else { MISSES_SHOWN })
            .iter()
            .for_each(|table| say!("\n{table}"));
        self.theme_table().iter().for_each(|table| say!("\n{table}"));
        say!();
        match &self.fit {
            Ok(fit) if verbose => fit.print(verbose),
            Ok(fit) => say!("{}", wrapped(&fit.brief())),
            Err(why) => say!("No curve: {why}."),
        }
        self.conditions.line().iter().for_each(|line| say!("Setup: {line}"));
    }

    pub fn json(&self) -> Value {
        let no_fit =
            |_| json!({ "name": self.name, "a": null, "b": null, "expected_seconds": null });
        let mut value = self.fit.as_ref().map_or_else(no_fit, FitReport::json);
        if let (Value::Object(fields), Value::Object(counts)) = (&mut value, json!(self.tally)) {
            fields.extend(counts);
        }
        value["skipped"] = json!(self.skipped);
        value["conditions"] = json!(self.conditions);
        value["complete"] = json!(self.sheet.remaining().is_empty());
        value["themes"] =
            self.themes().into_iter().map(|(name, tally)| (name, json!(tally))).collect();
        value
    }

    pub fn page(&self) -> Page {
        let mut page = Page::new(&format!("{} on a test suite", self.name));
        page.lead(&self.summary());
        self.misses(MAX_LISTED_MISSES).iter().for_each(|table| _ = page.table(table));
        self.theme_table().iter().for_each(|table| _ = page.table(table));
        if let Ok(fit) = &self.fit {
            fit.add_curves_to(page.heading("Solve times").paragraph(&fit.brief()));
        }
        self.conditions.add_to(&mut page);
        page
    }

    fn misses(&self, most: usize) -> Option<Table> {
        let mut table = Table::new(["Missed", "Wanted", "Played", "Score"]);
        let mut misses =
            self.sheet.attempts().filter(|(_, attempt)| attempt.result != Answer::Correct);
        for (problem, attempt) in misses.by_ref().take(most) {
            let [played, score] =
                [&attempt.played, &attempt.score].map(|text| text.as_deref().unwrap_or(""));
            table.row([problem.id(), &problem.goal(), played, score]);
        }
        if let more @ 1.. = misses.count() {
            table.row([format!("and {more} more")]);
        }
        (self.tally.solved < self.tally.positions).then_some(table)
    }

    fn summary(&self) -> String {
        let mut text = format!("{} solved {}", self.name, self.tally.solved_share());
        text.extend(self.tally.points_share().map(|points| format!(", with points {points}")));
        for (what, count) in
            [("Engine failures", self.tally.faults), ("Unusable lines", self.skipped)]
        {
            text.extend((count > 0).then(|| format!(". {what}: {count}")));
        }
        text + "."
    }

    /// Positions whose ids differ only in a final number, such as `Undermine.001`, share a theme.
    fn themes(&self) -> Vec<(&str, Tally)> {
        let mut themes: Vec<(&str, Tally)> = Vec::new();
        for (problem, attempt) in self.sheet.attempts() {
            let stem = problem.id().trim_end_matches(|c: char| c.is_ascii_digit());
            let stem = stem.trim_end_matches(['.', ' ', '-', '_']);
            let place = themes.iter().position(|(name, _)| *name == stem).unwrap_or(themes.len());
            if place == MAX_THEMES {
                return Vec::new();
            }
            if place == themes.len() {
                themes.push((stem, Tally::default()));
            }
            themes[place].1.add(problem, attempt);
        }
        if themes.len() < 2 || themes.iter().any(|(_, tally)| tally.positions < 2) {
            themes.clear();
        }
        themes
    }

    fn theme_table(&self) -> Option<Table> {
        let themes = self.themes();
        let points = self.tally.points.map(|_| "Points");
        let mut table = Table::new(["Theme", "Solved"].into_iter().chain(points));
        for (name, tally) in &themes {
            table.row([
                (*name).to_owned(),
                tally.solved_share(),
                tally.points_share().unwrap_or_default(),
            ]);
        }
        (!themes.is_empty()).then_some(table)
    }
}
