//! Subcommands that generate games and learn from them.

pub mod datagen;
mod genfens;
mod train;

use crate::console::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Datagen(datagen::Args),
    Train(train::Args),
    Genfens(genfens::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Datagen(args) => datagen::run(&args),
            Self::Train(args) => train::run(&args),
            Self::Genfens(args) => genfens::run(&args),
        }
    }
}
