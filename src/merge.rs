//! `plyometer merge`: joins the files of a job that was split into shards.

use std::path::PathBuf;

use anyhow::bail;

use crate::console::Outcome;
use crate::{counting, sampling};

/// Join the files of a job that was split with --shard
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer merge part-1.state part-2.state")]
pub struct Args {
    /// The --state files of all shards
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let first = &args.files[0];
    match plyometer_files::format_name(first)?.as_str() {
        "perft" => counting::merge(&args.files, args.json),
        "estimate" => sampling::merge(&args.files, args.json),
        other => bail!("{}: {other} files cannot be merged", first.display()),
    }
}
