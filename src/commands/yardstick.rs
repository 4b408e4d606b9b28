//! `plyometer yardstick`: which network foresees some slower games best?

use std::path::PathBuf;
use std::sync::Arc;

use plyometer_engine::nnue::Network;
use plyometer_train::trainer::{Reading, Yardstick};
use serde::Serialize;
use serde_json::json;

use crate::console::{Outcome, print_json, say};
use crate::report::Table;

const BUILT_IN: &str = "built in";

/// Rank networks against the built-in one by their loss on slower games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer yardstick slow.games a.network b.network")]
pub struct Args {
    /// A datagen file that none of the networks has learned from
    games: PathBuf,
    /// The networks to measure
    #[arg(value_name = "NETWORK")]
    networks: Vec<PathBuf>,
    /// Compare with this network instead of the built-in one
    #[arg(long, value_name = "NETWORK")]
    against: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    network: String,
    #[serde(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (mut names, mut networks) = (Vec::new(), Vec::new());
    for path in
        [args.against.as_deref()].into_iter().chain(args.networks.iter().map(|it| Some(&**it)))
    {
        names.push(path.map_or(BUILT_IN.to_owned(), |path| path.display().to_string()));
        networks
            .push(path.map(Network::read).transpose()?.map_or_else(Network::built_in, Arc::new));
    }
    let yardstick = Yardstick::load(&args.games)?;
    let rows = names.into_iter().zip(yardstick.measure(&networks)?);
    let rows = Vec::from_iter(rows.map(|(network, reading)| Row { network, reading }));
    if args.json {
        print_json(&json!({ "positions": yardstick.positions(), "networks": rows }));
    } else {
        say!("{}\n\nLower is better. {} positions.", table(&rows), yardstick.positions());
    }
    Ok(Outcome::Success)
}

fn table(rows: &[Row]) -> Table {
    let mut table = Table::new(["Network", "Loss", "Scale", "Change", "Standard error"]);
    for (index, Row { network, reading }) in rows.iter().enumerate() {
        let Reading { loss, scale, change, change_error, .. } = reading;
        let own = [network.clone(), format!("{loss:.6}"), format!("{scale:.2}")];
        let compared = [format!("{change:+.6}"), format!("{change_error:.6}")];
        table.row(own.into_iter().chain(compared.into_iter().filter(|_| index > 0)));
    }
    table
}
