//! Subcommands that estimate move trees by sampling.

use crate::console::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}

pub fn merge(files: &[std::path::PathBuf], _json: bool) -> anyhow::Result<Outcome> {
    anyhow::bail!("{}: no command writes this format", files[0].display())
}
