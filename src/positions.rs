//! Reads the positions of an EPD file, for commands that need no operations.

use std::path::Path;

use anyhow::ensure;
use plyometer_files::TextLines;
use plyometer_movegen::{Epd, Position, Variant};

use crate::console::note;

/// The positions that have a legal move. Other lines are named and counted.
pub fn read_epd(path: &Path) -> anyhow::Result<Vec<Position>> {
    let (mut positions, mut unusable) = (Vec::new(), 0);
    for line in TextLines::open(path)? {
        let line = line?;
        let Some(text) = line.content() else { continue };
        let fault = match Epd::parse(text, Variant::Chess960) {
            Ok(Epd { position, .. }) if position.legal_moves().is_empty() => {
                "there is no legal move".to_owned()
            }
            Ok(Epd { position, .. }) => {
                positions.push(position);
                continue;
            }
            Err(error) => error.to_string(),
        };
        unusable += 1;
        note!("warning: {}, line {}: {fault}", path.display(), line.number);
    }
    if unusable > 0 {
        note!("warning: {unusable} unusable lines were left out");
    }
    ensure!(!positions.is_empty(), "{}: no usable position", path.display());
    Ok(positions)
}
