//! `plyometer clock`: where the time goes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use plyometer_bench::stats::clock::{PolicyUse, Spending, Usage};
use serde_json::{Value, json};

use super::figures::percent;
use crate::console::{Outcome, print_json, say};
use crate::report::{Axis, Chart, Page, Table};

/// The first move of each stage of a game that the table shows.
const STAGES: [u32; 6] = [1, 11, 21, 31, 41, 61];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer clock games.pgn --html clock.html")]
pub struct Args {
    /// Files that the option `Time Log` wrote, or PGN with move times
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the tables and plots as an HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        let mut usage = Usage::default();
        self.files.iter().try_for_each(|path| usage.read(path))?;
        let (tables, charts) = (tables(&usage), charts(&usage));
        if self.json {
            print_json(&to_json(&usage));
        } else {
            tables.iter().for_each(|(title, table)| say!("{title}\n{table}\n"));
            say!("{}", charts[0]);
        }
        if let Some(path) = &self.html {
            let mut page = Page::new("Where the clock goes");
            for (title, table) in &tables {
                page.heading(title).table(table);
            }
            charts.iter().fold(&mut page, |page, chart| page.chart(chart)).write(path)?;
        }
        Ok(Outcome::Success)
    }
}

fn mean_seconds<'a>(spendings: impl Iterator<Item = &'a Spending>) -> Option<f64> {
    let (moves, seconds) =
        spendings.fold((0, 0.0), |sum, spent| (sum.0 + spent.moves, sum.1 + spent.seconds));
    (moves > 0).then(|| seconds / moves as f64)
}

fn by_move_number(spendings: &BTreeMap<u32, Spending>) -> impl Iterator<Item = (u32, f64)> {
    spendings.iter().map(|(&number, spent)| (number, spent.seconds / spent.moves as f64))
}

fn tables(usage: &Usage) -> Vec<(&'static str, Table)> {
    let (has_logs, has_games) = (!usage.policies.is_empty(), !usage.players.is_empty());
    let tables = [
        has_logs.then(|| ("Time policies", policy_table(usage))),
        has_games.then(|| ("Mean seconds a move, by move number", player_table(usage))),
        (!usage.closest_calls.is_empty()).then(|| ("Closest calls", call_table(usage))),
    ];
    tables.into_iter().flatten().collect()
}

fn policy_table(usage: &Usage) -> Table {
    let mut table = Table::new([
        "Policy",
        "Moves",
        "Seconds",
        "Of target",
        "Thrown away",
        "Branching",
        "Median miss",
        "Stopped by",
    ]);
    for (&name, policy) in &usage.policies {
        let share = |(stop, &count)| {
            format!(
                "{} {:.0}%",
                json!(stop).as_str().unwrap_or_default(),
                100.0 * count as f64 / policy.moves as f64
            )
        };
        table.row([
            name.to_owned(),
            policy.moves.to_string(),
            format!("{:.1}", policy.seconds),
            percent((policy.target > 0.0).then(|| policy.seconds / policy.target)),
            percent((policy.seconds > 0.0).then(|| policy.wasted / policy.seconds)),
            format!("{:.2}", policy.branching_factor),
            policy.median_miss().map_or("-".into(), |miss| format!("{miss:.2}x")),
            policy.stops.iter().map(share).collect::<Vec<_>>().join(", "),
        ]);
    }
    table
}

fn player_table(usage: &Usage) -> Table {
    let ends = STAGES[1..].iter().copied().chain([u32::MAX]);
    let stages: Vec<_> = STAGES.into_iter().zip(ends).map(|(start, end)| start..end).collect();
    let names = stages.iter().map(|stage| match stage.end {
        u32::MAX => format!("{}+", stage.start),
        end => format!("{}-{}", stage.start, end - 1),
    });
    let mut table = Table::new(["Player".to_owned(), "Moves".to_owned()].into_iter().chain(names));
    for (player, spendings) in &usage.players {
        let moves: u64 = spendings.values().map(|spent| spent.moves).sum();
        let means = stages
            .iter()
            .map(|stage| mean_seconds(spendings.range(stage.clone()).map(|(_, spent)| spent)));
        let cells = means.map(|mean| mean.map_or("-".into(), |mean| format!("{mean:.3}")));
        table.row([player.clone(), moves.to_string()].into_iter().chain(cells));
    }
    table
}

fn call_table(usage: &Usage) -> Table {
    let mut table = Table::new(["Player", "Seconds left", "Move", "Game"]);
    for call in &usage.closest_calls {
        let game = format!("{}, line {}", call.file.display(), call.line);
        table.row([
            call.player.clone(),
            format!("{:.3}", call.seconds_left),
            call.move_number.to_string(),
            game,
        ]);
    }
    table
}

/// There is at least one, since a file without timed moves is refused.
fn charts(usage: &Usage) -> Vec<Chart> {
    let mut charts = Vec::new();
    if !usage.players.is_empty() {
        let chart = Chart::new(
            "Clock use",
            Axis::linear("Move number"),
            Axis::linear("Mean seconds").including(0.0),
        );
        charts.push(usage.players.iter().fold(chart, |chart, (player, spendings)| {
            chart
                .line(player, by_move_number(spendings).map(|(number, mean)| (number.into(), mean)))
        }));
    }
    for (name, policy) in &usage.policies {
        let bars = policy
            .tenths_of_target
            .iter()
            .map(|(&tenths, &moves)| (f64::from(tenths) / 10.0, moves as f64));
        let (x, y) = (Axis::linear("Time over target"), Axis::linear("Moves").including(0.0));
        charts.push(Chart::new(format!("Time a move: {name}"), x, y).bars("", bars));
        if !policy.predictions.is_empty() {
            let chart = Chart::new(
                format!("Iterations: {name}"),
                Axis::log("Predicted seconds"),
                Axis::log("Real seconds"),
            );
            let predicted = || policy.predictions.iter().map(|&(predicted, _)| predicted);
            let ends = [predicted().fold(f64::MAX, f64::min), predicted().fold(0.0, f64::max)];
            charts.push(
                chart
                    .scatter("", policy.predictions.clone())
                    .dashed("As predicted", ends.map(|time| (time, time))),
            );
        }
    }
    charts
}

fn to_json(usage: &Usage) -> Value {
    let policy = |(name, policy): (_, &PolicyUse)| {
        json!({
            "policy": name,
            "moves": policy.moves,
            "seconds": policy.seconds,
            "target": policy.target,
            "wasted_share": policy.wasted / policy.seconds,
            "branching_factor": policy.branching_factor,
            "median_miss": policy.median_miss(),
            "stops": policy.stops,
        })
    };
    let player = |(name, spendings)| json!({ "player": name, "seconds_by_move": by_move_number(spendings).collect::<BTreeMap<_, _>>() });
    json!({
        "moves": usage.moves(),
        "wasted_share": usage.wasted_share(),
        "policies": usage.policies.iter().map(policy).collect::<Vec<_>>(),
        "players": usage.players.iter().map(player).collect::<Vec<_>>(),
        "closest_calls": usage.closest_calls,
    })
}
