//! Subcommands that run other engines.

mod play;

use std::path::{self, Path};

use anyhow::{Context, ensure};
use plyometer_bench::arena::Skipped;

use crate::console::{Outcome, note};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play UCI engines against each other, with the flags of fastchess or cutechess-cli
    #[command(override_help = play::HELP, disable_help_flag = true)]
    Match(play::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Match(args) => play::run(&args),
        }
    }
}

fn warn_of_skipped(path: &Path, skipped: &Skipped) {
    for (line, cause) in &skipped.first {
        note!("warning: {}: line {line}: {cause}", path.display());
    }
    if skipped.count > 0 {
        note!("warning: {}: unusable entries left out: {}", path.display(), skipped.count);
    }
}

/// Finds out before hours of work that a result would overwrite another file, or has nowhere to go.
fn prepare_outputs(input: Option<&Path>, outputs: &[Option<&Path>]) -> anyhow::Result<()> {
    let resolve = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path));
    let mut taken = Vec::from_iter(input.and_then(|input| resolve(input).ok()));
    for &path in outputs.iter().flatten() {
        let name = path.display();
        let resolved = resolve(path).with_context(|| format!("cannot write to `{name}`"))?;
        ensure!(!resolved.is_dir(), "{name} is a directory");
        let is_device = resolved.exists() && !resolved.is_file();
        ensure!(is_device || !taken.contains(&resolved), "{name} is given for two purposes");
        if let Some(folder) = resolved.parent() {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot write to {name}"))?;
        }
        taken.push(resolved);
    }
    Ok(())
}
