//! `plyometer perftree`: a divide as perftree expects it from a script.

use plyometer_perft::Depth;
use plyometer_perft::exact::{Error, Job};

use super::perft::by_name;
use crate::console::flags::{PositionFlags, ResourceFlags};
use crate::console::{Outcome, say, stop_on_interrupt};

/// Print a divide in the format of a perftree script
#[derive(clap::Args)]
#[command(after_help = "Example:
  plyometer perftree 2 \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\" \"e1g1 e8d8\"")]
pub struct Args {
    /// Plies to count after the moves
    depth: Depth,
    /// The position to start from
    fen: String,
    /// Moves to play first
    moves: Vec<String>,
    /// Read KQkq as the outermost rooks, and write castling as king takes rook
    #[arg(long)]
    chess960: bool,
    #[command(flatten)]
    resources: ResourceFlags,
}

pub fn run(Args { depth, fen, moves, chess960, resources }: Args) -> anyhow::Result<Outcome> {
    let flags = PositionFlags { fen: Some(fen), moves, chess960 };
    let job = Job::new(*flags.position()?.board(), depth);
    let counts = match job.run(&resources.settings(0), None, stop_on_interrupt(), &|_| {}) {
        Err(Error::Stopped) => return Ok(Outcome::Interrupted),
        counts => counts?,
    };
    for (name, leaves) in by_name(&counts.moves, flags.variant()) {
        say!("{name} {leaves}");
    }
    say!("\n{}", counts.nodes);
    Ok(Outcome::Success)
}
