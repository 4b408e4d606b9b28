//! `plyometer clock`: where the time goes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use plyometer_arena::usage::{Doubted, PlayerUse, PolicyUse, Spending, Usage};
use serde_json::{Value, json};

use crate::console::{Outcome, note, say};
use crate::report::OutputFlags;
use crate::report::figures::{counted, percent};
use crate::report::{Axis, Chart, Page, Table};

/// The first move of each stage of a game that the table shows.
const STAGES: [u32; 6] = [1, 11, 21, 31, 41, 61];

/// Show where the clock goes, from time logs or PGN
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer clock games.pgn --html clock.html")]
pub struct Args {
    /// Files that the option `Time Log` wrote, or PGN with move times
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

impl Args {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        let mut usage = Usage::default();
        self.files.iter().try_for_each(|path| usage.read(path))?;
        let (tables, charts) = (tables(&usage), charts(&usage));
        let warnings = warnings(&usage);
        warnings.iter().for_each(|warning| note!("warning: {warning}"));
        let print = || {
            tables.iter().for_each(|(title, table)| say!("{title}\n{table}\n"));
            say!(
                "{}",
                charts.first().map_or("No move time can be trusted.".into(), Chart::to_string)
            );
        };
        let page = || {
            let mut page = Page::new("Where the clock goes");
            warnings.iter().for_each(|warning| _ = page.warning(warning));
            tables.iter().for_each(|(title, table)| _ = page.heading(title).table(table));
            charts.iter().for_each(|chart| _ = page.chart(chart));
            page
        };
        self.output.deliver(print, || to_json(&usage), page)
    }
}

fn warnings(usage: &Usage) -> Vec<String> {
    let warning = |(doubt, Doubted { games, path, line, .. }): (_, &Doubted)| {
        let (games, path) = (counted(*games, "game"), path.display());
        format!("left out times of {games} in which {doubt}, first at {path}, line {line}")
    };
    usage.doubts.iter().map(warning).collect()
}

fn by_move_number(player: &PlayerUse) -> impl Iterator<Item = (u32, f64)> {
    player.by_move.iter().filter_map(|(&number, spent)| Some((number, spent.mean()?)))
}

fn all_seconds(usage: &Usage) -> f64 {
    usage.players.values().map(|player| player.total().seconds).sum()
}

fn mean_cell(spending: Spending) -> String {
    spending.mean().map_or("-".into(), |mean| format!("{mean:.4}"))
}

fn tables(usage: &Usage) -> Vec<(&'static str, Table)> {
    let (has_logs, has_games) = (!usage.policies.is_empty(), !usage.players.is_empty());
    let tables = [
        has_logs.then(|| ("Time policies", policy_table(usage))),
        has_logs.then(|| ("Why searches stopped", stop_table(usage))),
        has_games.then(|| ("Clock use, in seconds", player_table(usage))),
        has_games.then(|| ("Mean seconds a move, by move number", stage_table(usage))),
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
    ]);
    for (&name, policy) in &usage.policies {
        table.row([
            name.to_owned(),
            policy.moves.to_string(),
            format!("{:.1}", policy.seconds),
            percent((policy.target > 0.0).then(|| policy.seconds / policy.target)),
            percent((policy.seconds > 0.0).then(|| policy.wasted / policy.seconds)),
            format!("{:.2}", policy.branching_factor),
            policy.median_miss().map_or("-".into(), |miss| format!("{miss:.2}x")),
        ]);
    }
    table
}

fn stop_table(usage: &Usage) -> Table {
    let stops: BTreeSet<_> =
        usage.policies.values().flat_map(|policy| policy.stops.keys()).collect();
    let names = stops.iter().map(|stop| json!(stop).as_str().unwrap_or_default().to_owned());
    let mut table = Table::new(["Policy".to_owned()].into_iter().chain(names));
    for (&name, policy) in &usage.policies {
        let counts = stops.iter().map(|stop| policy.stops.get(stop).copied().unwrap_or(0));
        let cells = counts.map(|count| percent(count as f64 / policy.moves as f64));
        table.row([name.to_owned()].into_iter().chain(cells));
    }
    table
}

fn player_table(usage: &Usage) -> Table {
    let header = ["Player", "Games", "Moves", "Total", "Share", "A game", "A move", "Lost on time"];
    let (mut table, all) = (Table::new(header), all_seconds(usage));
    for (name, player) in &usage.players {
        let total = player.total();
        table.row([
            name.clone(),
            player.games.to_string(),
            total.moves.to_string(),
            format!("{:.1}", total.seconds),
            percent((all > 0.0).then(|| total.seconds / all)),
            format!("{:.3}", total.seconds / player.games as f64),
            mean_cell(total),
            player.time_losses.to_string(),
        ]);
    }
    table
}

fn stage_table(usage: &Usage) -> Table {
    let ends = STAGES[1..].iter().copied().chain([u32::MAX]);
    let stages: Vec<_> = STAGES.into_iter().zip(ends).map(|(start, end)| start..end).collect();
    let names = stages.iter().map(|stage| match stage.end {
        u32::MAX => format!("{}+", stage.start),
        end => format!("{}-{}", stage.start, end - 1),
    });
    let mut table = Table::new(["Player".to_owned()].into_iter().chain(names));
    for (name, player) in &usage.players {
        let spending = |stage| player.by_move.range(stage).map(|(_, spent)| spent).sum();
        let cells = stages.iter().cloned().map(spending).map(mean_cell);
        table.row([name.clone()].into_iter().chain(cells));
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

fn charts(usage: &Usage) -> Vec<Chart> {
    let mut charts = Vec::new();
    if !usage.players.is_empty() {
        let chart = Chart::new(
            "Clock use",
            Axis::linear("Move number"),
            Axis::linear("Mean seconds").including(0.0),
        );
        charts.push(usage.players.iter().fold(chart, |chart, (name, player)| {
            chart.line(name, by_move_number(player).map(|(number, mean)| (number.into(), mean)))
        }));
    }
    for (name, policy) in &usage.policies {
        let bars = policy
            .tenths_of_target
            .iter()
            .map(|(&tenths, &moves)| (f64::from(tenths) / 10.0, moves as f64));
        let (x, y) = (
            Axis::linear("Time over target (5 stands for 5 or more)"),
            Axis::linear("Moves").including(0.0),
        );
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
    let all = all_seconds(usage);
    let player = |(name, player): (_, &PlayerUse)| {
        let total = player.total();
        let by_move = by_move_number(player).map(|(number, mean)| (number.to_string(), mean));
        json!({
            "player": name,
            "games": player.games,
            "moves": total.moves,
            "seconds": total.seconds,
            "share": total.seconds / all,
            "seconds_per_game": total.seconds / player.games as f64,
            "seconds_per_move": total.mean(),
            "time_losses": player.time_losses,
            "seconds_by_move": by_move.collect::<Value>(),
        })
    };
    json!({
        "moves": usage.moves(),
        "wasted_share": usage.wasted_share(),
        "policies": usage.policies.iter().map(policy).collect::<Vec<_>>(),
        "players": usage.players.iter().map(player).collect::<Vec<_>>(),
        "closest_calls": usage.closest_calls,
        "warnings": warnings(usage),
    })
}
