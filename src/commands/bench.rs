//! `plyometer bench`: the search's signature and speed.

use anyhow::{Context, anyhow};
use plyometer_engine::{Depth, Searcher, Signals, bench};
use plyometer_movegen::cpu::Path;

use crate::console::{Outcome, note, print_json, say};

/// Search a fixed set of positions, and print the nodes and the speed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer bench --cpu portable")]
pub struct Args {
    /// The depth of each search
    #[arg(default_value_t = bench::DEPTH.plies(), value_parser = clap::value_parser!(i32).range(1..=Depth::MAX.plies().into()))]
    depth: i32,
    /// The instructions to use: portable, avx2 or pext [default: the fastest]
    #[arg(long, value_name = "PATH", value_parser = parse_path)]
    cpu: Option<Path>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn parse_path(name: &str) -> anyhow::Result<Path> {
    let available = Path::available();
    available.iter().copied().find(|path| path.name() == name).ok_or_else(|| {
        let names: Vec<_> = available.iter().map(|path| path.name()).collect();
        anyhow!("this machine runs {}", names.join(", "))
    })
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let path = args.cpu.unwrap_or_else(Path::best);
    let mut searcher = Searcher::new(bench::HASH_MEGABYTES)?;
    searcher.set_cpu_path(path);
    note!("depth {}, {} instructions", args.depth, path.name());
    let measurement = bench::run(&mut searcher, Depth::new(args.depth), &Signals::default())
        .context("stopped")?;
    if args.json {
        let seconds = measurement.elapsed.as_secs_f64();
        print_json(
            &serde_json::json!({ "nodes": measurement.nodes, "seconds": seconds, "cpu": path.name() }),
        );
    } else {
        say!("{measurement}");
    }
    Ok(Outcome::Success)
}
