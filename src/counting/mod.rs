//! Subcommands that count move trees exactly.

mod perft;
pub mod position_flags;

use crate::console::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Perft(perft::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Perft(args) => perft::run(args),
        }
    }
}

pub fn merge(files: &[std::path::PathBuf], _json: bool) -> anyhow::Result<Outcome> {
    anyhow::bail!("{}: no command writes this format", files[0].display())
}
