//! A trainer's state between epochs: a line of JSON, then the optimiser's numbers.

use std::path::Path;

use plyometer_files::{Error, Format, ensure_same_settings};
use serde::{Deserialize, Serialize};

use super::{Epoch, Recipe, Target, Trainer};

const FORMAT: Format = Format { name: "training", version: 1 };

#[derive(Serialize, Deserialize)]
struct Settings {
    recipe: Recipe,
    target: Target,
    games_checksum: u32,
    /// Of the network that training started from, if it did.
    start_checksum: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    settings: Settings,
    steps: u64,
    epochs: Vec<Epoch>,
}

impl Trainer<'_> {
    fn settings(&self) -> Settings {
        Settings {
            recipe: self.recipe,
            target: self.dataset.target,
            games_checksum: self.dataset.checksum,
            start_checksum: self.start_checksum,
        }
    }

    /// Saves the state after a whole epoch.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let head =
            Head { settings: self.settings(), steps: self.steps, epochs: self.epochs.clone() };
        let mut bytes = serde_json::to_vec(&head).expect("the head is plain data");
        bytes.push(b'\n');
        let rows = self.optimisers.iter().flat_map(|optimiser| &optimiser.rows);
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
        if stored.len() != self.optimisers.len() * size_of_val(&*self.optimisers[0].rows) {
            return Err(Error::damaged(path, "the parameters do not match the width"));
        }
        let rows = self.optimisers.iter_mut().flat_map(|optimiser| &mut optimiser.rows);
        for (number, &bytes) in rows.flatten().flatten().zip(stored.as_chunks().0) {
            *number = f32::from_le_bytes(bytes);
        }
        (self.steps, self.epochs) = (head.steps, head.epochs);
        self.export();
        Ok(())
    }
}
