//! `plyometer branching`: what each search technique does to the size of the tree.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use plyometer_engine::{Depth, Searcher, Study, Technique, Techniques, bench};
use serde_json::json;

use crate::console::positions;
use crate::console::{Outcome, Progress, print_json, say};
use crate::report::Table;

/// In the order in which they are added. Those after the first [`ADDED_SINGLY`] come all at once.
const TECHNIQUES: [(&str, Technique); 16] = [
    ("alpha-beta", Technique::AlphaBeta),
    ("hash-move", Technique::HashMove),
    ("capture-order", Technique::CaptureOrder),
    ("square-order", Technique::SquareOrder),
    ("killers", Technique::Killers),
    ("history", Technique::History),
    ("quiescence", Technique::Quiescence),
    ("narrow-windows", Technique::NarrowWindows),
    ("hash-cutoffs", Technique::HashCutoffs),
    ("null-move", Technique::NullMove),
    ("reductions", Technique::Reductions),
    ("node-pruning", Technique::NodePruning),
    ("move-pruning", Technique::MovePruning),
    ("singular-extensions", Technique::SingularExtensions),
    ("correction", Technique::Correction),
    ("policy", Technique::Policy),
];
const ADDED_SINGLY: usize = 11;

/// Measure the branching factor while adding one search technique at a time
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer branching --nodes 100000 --without null-move")]
pub struct Args {
    /// An EPD file of positions [default: those of `bench`]
    #[arg(long, value_name = "FILE")]
    suite: Option<PathBuf>,
    /// The greatest depth of any row
    #[arg(long, value_name = "N", default_value_t = Depth::MAX.plies(), value_parser = clap::value_parser!(i32).range(1..=Depth::MAX.plies().into()))]
    depth: i32,
    /// The node budget of each position in each row
    #[arg(long, value_name = "N", default_value_t = 300_000)]
    nodes: u64,
    /// Compare the full search with itself less this technique, or less each one in turn
    #[arg(long, value_name = "TECHNIQUE", num_args = 0.., value_delimiter = ',', value_parser = PossibleValuesParser::new(removable().map(|(name, _)| name)))]
    without: Option<Vec<String>>,
    /// Print the rows as JSON
    #[arg(long)]
    json: bool,
}

fn removable() -> impl Iterator<Item = (&'static str, Technique)> {
    TECHNIQUES.into_iter().filter(|&(_, technique)| Techniques::PLAY.contains(technique))
}

fn configurations(without: Option<&[String]>) -> Vec<(String, Techniques)> {
    let everything = ("everything".to_owned(), Techniques::PLAY);
    if let Some(names) = without {
        let chosen = removable()
            .filter(|(name, _)| names.is_empty() || names.iter().any(|given| given == name));
        let rows = chosen.map(|(name, technique)| {
            (format!("without {name}"), Techniques::PLAY.without(technique))
        });
        return [everything].into_iter().chain(rows).collect();
    }
    let rows = TECHNIQUES[..ADDED_SINGLY].iter().scan(
        Techniques::default(),
        |so_far, &(name, technique)| {
            *so_far = so_far.with(technique);
            Some((format!("+ {name}"), *so_far))
        },
    );
    [("minimax".to_owned(), Techniques::default())]
        .into_iter()
        .chain(rows)
        .chain([everything])
        .collect()
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let positions =
        args.suite.as_deref().map_or_else(|| Ok(bench::positions()), positions::read_epd)?;
    let configurations = configurations(args.without.as_deref());
    let (mut searcher, progress) = (Searcher::new(bench::HASH_MEGABYTES)?, Progress::start());
    let mut rows = Vec::new();
    for (name, techniques) in &configurations {
        progress.report(rows.len() as u64, configurations.len() as u64, || name.clone());
        rows.push((
            name,
            searcher.study(&positions, *techniques, Depth::new(args.depth), args.nodes),
        ));
    }
    drop(progress);

    if args.json {
        let rows = rows.iter().map(|(name, study)| {
            json!({
                "configuration": name,
                "depth": study.depth.plies(),
                "nodes": study.nodes,
                "branching_factor": study.branching_factor,
                "first_move_cutoff_rate": study.first_move_cutoff_rate,
            })
        });
        print_json(&rows.collect::<Vec<_>>());
        return Ok(Outcome::Success);
    }
    let mut table =
        Table::new(["Search", "Depth", "Nodes", "Branching factor", "First-move cutoffs"]);
    for (name, Study { depth, nodes, branching_factor, first_move_cutoff_rate, .. }) in rows {
        let factor = branching_factor.map_or("-".into(), |factor| format!("{factor:.2}"));
        let rate =
            first_move_cutoff_rate.map_or("-".into(), |rate| format!("{:.1}%", 100.0 * rate));
        table.row([name.clone(), depth.to_string(), nodes.to_string(), factor, rate]);
    }
    say!("{table}");
    Ok(Outcome::Success)
}
