//! Subcommands that analyse results.
#![allow(dead_code, unused_imports)]

mod figures;
mod match_page;
mod verdict;

pub use verdict::{Verdict, score_line};

use crate::console::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}
