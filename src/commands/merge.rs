//! `plyometer merge`: joins the files of a job that was split into shards.

use std::path::PathBuf;

use anyhow::bail;

use super::{datagen, estimate, perft};
use crate::console::Outcome;

/// Join the files of a job that was split with --shard
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer merge part-1.state part-2.state")]
pub struct Args {
    /// The --state files of all shards, or their datagen files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to add the games of datagen files to
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let first = &args.files[0];
    match plyometer_files::format_name(first)?.as_str() {
        "games" => datagen::merge(&args.files, args.output.as_deref(), args.json),
        _ if args.output.is_some() => bail!("--output applies only to datagen files"),
        "perft" => perft::merge(&args.files, args.json),
        "estimate" => estimate::merge(&args.files, args.json),
        other => bail!("{}: {other} files cannot be merged", first.display()),
    }
}
