//! A trainer's state between two batches: a line of JSON, then the optimiser's numbers.

use std::io;
use std::path::Path;

use plyometer_files::{Error, Format, ensure_same_settings};
use serde::{Deserialize, Serialize};

use super::factoriser::{PARAMETER_ROWS, serves_marks};
use super::optimiser::RowState;
use super::{Epoch, Recipe, Target, Trainer};

const FORMAT: Format = Format { name: "training", version: 3 };

#[derive(Serialize, Deserialize)]
struct Settings {
    recipe: Recipe,
    target: Target,
    games_checksum: u32,
    /// Of the network that training started from, if it did.
    start_checksum: Option<u32>,
    /// Of that network, if it is being refined.
    worth: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    settings: Settings,
    #[serde(flatten)]
    progress: Progress,
}

/// How far a run has come. Version 1 was saved only between epochs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    pub steps: u64,
    pub epochs: Vec<Epoch>,
    /// Of the unfinished epoch.
    #[serde(default)]
    pub positions: usize,
    /// Summed over those positions.
    #[serde(default)]
    pub loss: f64,
}

impl Trainer<'_> {
    fn settings(&self) -> Settings {
        Settings {
            recipe: self.recipe,
            target: self.dataset.target,
            games_checksum: self.dataset.checksum,
            start_checksum: self.start_checksum,
            worth: self.refinement.as_ref().map(|refinement| refinement.worth),
        }
    }

    /// Saves the state.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let head = Head { settings: self.settings(), progress: self.progress.clone() };
        let mut bytes = serde_json::to_vec(&head).expect("the head is plain data");
        bytes.push(b'\n');
        let rows = self.optimisers.iter().flat_map(|optimiser| &optimiser.rows);
        let room = bytes.try_reserve_exact(rows.clone().count() * size_of::<RowState>());
        room.map_err(|error| Error::new(path, io::Error::from(error)))?;
        bytes.extend(rows.flatten().flatten().flat_map(|number| number.to_le_bytes()));
        FORMAT.write(path, &bytes)
    }

    /// Goes on from a saved state, unless that is damaged or from other games, another start or another recipe.
    pub fn resume(&mut self, path: &Path) -> Result<(), Error> {
        let bytes = FORMAT.read(path)?;
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let head = serde_json::from_slice::<Head>(parts.next().unwrap_or_default());
        let head = head.map_err(|error| Error::damaged(path, error))?;
        ensure_same_settings(path, &head.settings, &self.settings())?;
        let stored = parts.next().unwrap_or_default();
        let row_bytes = self.optimisers.len() * size_of::<RowState>();
        // Before version 3 there were no marks, whose rows then stay at zero.
        let has_marks = stored.len() == PARAMETER_ROWS * row_bytes;
        let is_stored = |row: &usize| has_marks || !serves_marks(*row);
        if stored.len() != (0..PARAMETER_ROWS).filter(is_stored).count() * row_bytes {
            return Err(Error::damaged(path, "the parameters do not match the width"));
        }
        let rows = self.optimisers.iter_mut().flat_map(|optimiser| (0..).zip(&mut optimiser.rows));
        let numbers = rows.filter(|(row, _)| is_stored(row)).flat_map(|(_, state)| state);
        for (number, &bytes) in numbers.flatten().zip(stored.as_chunks().0) {
            *number = f32::from_le_bytes(bytes);
        }
        self.progress = head.progress;
        self.export();
        Ok(())
    }
}
