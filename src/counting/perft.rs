//! `plyometer perft`: counts a move tree.

use plyometer_perft::Depth;
use plyometer_perft::exact::{self, Settings};

use super::position_flags::PositionFlags;
use crate::console::{Outcome, say, stop_on_interrupt};

/// Count the leaves of the move tree exactly
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plyometer perft 6")]
pub struct Args {
    /// Plies to count
    depth: Depth,
    #[command(flatten)]
    position: PositionFlags,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let position = args.position.position()?;
    let settings = Settings::default();
    say!("{}", exact::count(position.board(), args.depth, &settings, stop_on_interrupt())?);
    Ok(Outcome::Success)
}
