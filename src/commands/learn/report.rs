//! The rounds of a folder, as text, JSON and a page.

use plyometer_train::learn::{Learner, Round};
use serde_json::{Value, json};

use crate::console::say;
use crate::report::figures::{counted, significant, whole_elo};
use crate::report::{Axis, Chart, Page, Table};

pub fn gain(round: &Round) -> String {
    let estimate = round.pairs.estimate();
    match (estimate.elo, estimate.elo_error) {
        (Some(elo), Some(error)) => format!("{} ± {error:.0}", whole_elo(elo)),
        (elo, _) => whole_elo(elo),
    }
}

pub fn decision(round: &Round) -> &'static str {
    if round.accepted { "accepted" } else { "rejected" }
}

pub struct Report<'a> {
    learner: &'a Learner,
    positions: u64,
}

impl<'a> Report<'a> {
    pub fn of(learner: &'a Learner) -> anyhow::Result<Self> {
        Ok(Self { learner, positions: learner.pool_positions()? })
    }

    /// Each round's Elo over the first network, by adding up the gains that led to it.
    fn ladder(&self) -> impl Iterator<Item = (&Round, f64)> {
        self.learner.rounds().iter().scan(0.0, |best, round| {
            // A perfect score counts as if one game had been drawn.
            let (games, score) = (2.0 * round.pairs.total() as f64, round.pairs.estimate().score);
            let score = score.unwrap_or(0.5).clamp(0.5 / games, 1.0 - 0.5 / games);
            let elo = *best + plyometer_stats::elo_from_score(score).unwrap_or(0.0);
            *best = if round.accepted { elo } else { *best };
            Some((round, elo))
        })
    }

    fn best(&self) -> Option<(&Round, f64)> {
        self.ladder().filter(|(round, _)| round.accepted).last()
    }

    fn answer(&self) -> String {
        let path = self.learner.best_path();
        let network = match self.best() {
            Some((round, elo)) => format!(
                "is round {}'s, {} Elo over the first by the sum of its matches",
                round.number,
                whole_elo(elo)
            ),
            None => "is still the first".to_owned(),
        };
        let rounds = counted(self.learner.rounds().len() as u64, "round");
        format!(
            "{} {network}.\nAfter {rounds} the pool holds {} positions.",
            path.display(),
            self.positions
        )
    }

    fn table(&self) -> Table {
        let mut table = Table::new([
            "Round",
            "Positions",
            "Width",
            "Epochs",
            "Loss",
            "Games",
            "Elo",
            "",
            "Core-hours",
        ]);
        for round in self.learner.rounds() {
            table.row([
                round.number.to_string(),
                round.plan.pool_positions.to_string(),
                round.plan.recipe.width.to_string(),
                round.plan.recipe.epochs.to_string(),
                round
                    .epochs
                    .last()
                    .map_or(String::new(), |epoch| format!("{:.6}", epoch.validation_loss)),
                (2 * round.pairs.total()).to_string(),
                gain(round),
                decision(round).to_owned(),
                significant(round.core_seconds.total() / 3600.0),
            ]);
        }
        table
    }

    pub fn print(&self) {
        say!("{}", self.answer());
        if !self.learner.rounds().is_empty() {
            say!("\n{}", self.table());
        }
    }

    pub fn json(&self) -> Value {
        let row = |(round, total): (&Round, f64)| {
            let (mut row, estimate) = (json!(round), round.pairs.estimate());
            (row["elo"], row["elo_low"], row["elo_high"]) =
                (json!(estimate.elo), json!(estimate.elo_low), json!(estimate.elo_high));
            row["total_elo"] = json!(total);
            row
        };
        json!({
            "rounds": self.learner.rounds().len(),
            "positions": self.positions,
            "network": self.learner.best_path().to_string_lossy(),
            "elo": self.best().map_or(0.0, |(_, elo)| elo),
            "seed": self.learner.seed(),
            "history": self.ladder().map(row).collect::<Vec<_>>(),
        })
    }

    pub fn page(&self) -> Page {
        let mut page = Page::new("Learning");
        page.lead(&self.answer());
        if !self.learner.rounds().is_empty() {
            let points = |accepted: bool| {
                let rounds = self.ladder().filter(move |(round, _)| round.accepted == accepted);
                rounds.map(|(round, elo)| (round.plan.positions as f64 / 1e6, elo))
            };
            let (x, y) =
                (Axis::log("Millions of positions"), Axis::linear("Elo over the first network"));
            let chart =
                Chart::new("Strength", x, y.including(0.0)).line("Best so far", points(true));
            let chart = chart.scatter("Accepted", points(true)).same_colour();
            page.chart(&chart.scatter("Rejected", points(false))).table(&self.table());
        }
        page
    }
}
