//! Reads the positions of an EPD file, for commands that need no operations.

use std::path::Path;

use anyhow::ensure;
use plyometer_files::{Capacity, TextLines};
use plyometer_movegen::{Epd, Position, Variant};

use crate::console::warn_of_unusable;

/// The positions that have a legal move. Other lines are named and counted.
pub fn read_epd(path: &Path) -> anyhow::Result<Vec<Position>> {
    let (mut positions, mut unusable) = (Vec::new(), Vec::new());
    for line in TextLines::open(path)?.within(Capacity::BOOK) {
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
        unusable.push((line.number, fault));
    }
    let count = unusable.len() as u64;
    warn_of_unusable(path, unusable, count);
    ensure!(!positions.is_empty(), "{}: no usable position", path.display());
    Ok(positions)
}
