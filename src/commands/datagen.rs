//! `plyometer datagen`: self-play games to train on.

use std::path::PathBuf;
use std::sync::Arc;

use plyometer_engine::nnue::Network;
use plyometer_files::Shard;
use plyometer_train::data::{self, Job, Settings, Tally};

use crate::console::flags::{Threads, fresh_seed};
use crate::console::{
    FileKind, Outcome, Progress, note, prepare_outputs, print_json, say, stop_on_interrupt,
};

/// Play self-play games into a file of training data
#[derive(clap::Args)]
#[command(after_help = "The same command resumes the file, and a larger --games extends it.\n\n\
    Example:\n  plyometer datagen round-1.games --games 1000 --seed 1")]
pub struct Args {
    /// The file to create or extend
    file: PathBuf,
    /// The games of the whole run, over all shards
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    games: u64,
    /// The nodes, on average, after which a move's search starts no further iteration
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    nodes: u64,
    /// The network that plays [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Chooses the openings; shards must share it [default: the file's, or else random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Play only every Nth game, starting from the Ith
    #[arg(long, value_name = "I/N", requires = "seed")]
    shard: Option<Shard>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    prepare_outputs(args.network.as_deref(), &[(FileKind::Stored("games"), Some(&args.file))])?;
    let stored_seed = || data::read_settings(&args.file).ok().map(|settings| settings.seed);
    let seed = args.seed.or_else(stored_seed).unwrap_or_else(fresh_seed);
    note!("seed {seed}");
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let settings = Settings { nodes: args.nodes, seed, shard };
    let network = args.network.as_deref().map(Network::read).transpose()?;
    let network = network.map_or_else(Network::built_in, Arc::new);
    let job = Job { settings, games: args.games, threads: args.threads.count(), network };
    let own_games = shard.share_of(args.games);

    let progress = Progress::start();
    let tally = data::generate(&args.file, job, stop_on_interrupt(), |tally| {
        progress.report(tally.games, own_games, || describe(tally));
    })?;
    drop(progress);
    print(tally, args.json);
    Ok(if tally.games < own_games { Outcome::Interrupted } else { Outcome::Success })
}

pub fn describe(tally: Tally) -> String {
    format!("{} games, {} positions", tally.games, tally.positions)
}

fn print(tally: Tally, json: bool) {
    if json { print_json(&tally) } else { say!("{}", describe(tally)) }
}
