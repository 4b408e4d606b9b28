//! `plyometer merge`: joins the files of a job that was split into shards.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use plyometer_files::{Journal, Shard, ensure_all_shards};
use plyometer_train::data::{self, Settings};

use super::{datagen, estimate, perft};
use crate::console::{FileKind, Outcome, note, prepare_outputs, print_json, say};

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
    /// The --games of the datagen run, which its files do not record, to check that all are there
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let first = &args.files[0];
    match plyometer_files::format_name(first)?.as_str() {
        "games" => merge_games(&args),
        _ if args.output.is_some() => bail!("--output applies only to datagen files"),
        _ if args.games.is_some() => bail!("--games applies only to datagen files"),
        "perft" => perft::merge(&args.files, args.json),
        "distinct" => perft::distinct::merge(&args.files, args.json),
        "estimate" => estimate::merge(&args.files, args.json),
        other => bail!("{}: {other} files cannot be merged", first.display()),
    }
}

pub fn warn_of_unfinished(path: &Path, shard: Shard) {
    note!("warning: {}: shard {shard} is unfinished; its command resumes it", path.display());
}

fn merge_games(Args { files, output, games, json }: &Args) -> Result<Outcome> {
    let mut shards = Vec::new();
    for path in files {
        let (settings, records) = Journal::read::<Settings>(path, data::FORMAT)?;
        shards.push((&**path, settings.shard, records.count() as u64));
    }
    ensure_all_shards(shards.iter().map(|&(path, shard, _)| (path, shard)))?;
    prepare_outputs([], &[(FileKind::Stored("games"), output.as_deref())])?;
    let tally = data::merge(files, output.as_deref())?;

    // The run has at least as many games as the shard that is furthest on implies.
    let implied = shards.iter().filter_map(|&(_, shard, held)| {
        Some(held.checked_sub(1)? * u64::from(shard.count()) + u64::from(shard.number()))
    });
    let wanted = games.or(implied.max()).unwrap_or(u64::MAX);
    shards.retain(|&(_, shard, held)| held < shard.share_of(wanted));
    shards.iter().for_each(|&(path, shard, _)| warn_of_unfinished(path, shard));

    if *json {
        let mut fields = serde_json::to_value(tally)?;
        let is_known = games.is_some() || !shards.is_empty();
        fields["complete"] = is_known.then_some(shards.is_empty()).into();
        print_json(&fields);
    } else {
        say!("{}{}", datagen::describe(tally), if shards.is_empty() { "" } else { ", unfinished" });
    }
    if output.is_none() {
        note!("nothing was written: give --output, or pass the shards to `train` as they are");
    }
    Ok(Outcome::Success)
}
