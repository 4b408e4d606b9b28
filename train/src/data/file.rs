//! A file of games: a journal with the run's settings, then a record for each game.

use std::path::{Path, PathBuf};

use plyometer_files::{Error, Format, Journal, Records, Shard, ensure_same_settings};
use serde::{Deserialize, Serialize};

use super::record::GameRecord;

/// The format of game files.
pub const FORMAT: Format = Format { name: "games", version: 1 };

/// What decides a run's games. A file is only ever extended under the same settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The nodes, on average, after which a search starts no further iteration.
    pub nodes: u64,
    /// Chooses the openings.
    pub seed: u64,
    /// The games that belong to this file.
    pub shard: Shard,
}

/// How much a file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The games.
    pub games: u64,
    /// Their searched positions.
    pub positions: u64,
}

impl Tally {
    pub(super) fn add(&mut self, game: &GameRecord) {
        self.games += 1;
        self.positions += game.moves.len() as u64;
    }
}

/// The settings that the file at `path` was generated with.
pub fn read_settings(path: &Path) -> Result<Settings, Error> {
    Ok(Journal::read(path, FORMAT)?.0)
}

pub(crate) fn read_games(
    path: &Path,
) -> Result<impl Iterator<Item = Result<GameRecord, Error>>, Error> {
    Ok(read_records(path)?.map(move |bytes| decode(path, &bytes?)))
}

pub(crate) fn read_records(path: &Path) -> Result<Records, Error> {
    Ok(Journal::read::<Settings>(path, FORMAT)?.1)
}

pub(crate) fn decode(path: &Path, record: &[u8]) -> Result<GameRecord, Error> {
    GameRecord::decode(record).ok_or_else(|| Error::damaged(path, "a record is not a game"))
}

/// What the file at `path` holds.
pub(crate) fn count(path: &Path) -> Result<Tally, Error> {
    let mut tally = Tally::default();
    read_games(path)?.try_for_each(|game| game.map(|game| tally.add(&game)))?;
    Ok(tally)
}

/// Counts the distinct games in the shards of one run, and with an `output` adds them to that
/// file. Merging again adds only what is new.
pub fn merge(shards: &[PathBuf], output: Option<&Path>) -> Result<Tally, Error> {
    let whole =
        |path| read_settings(path).map(|settings| Settings { shard: Shard::WHOLE, ..settings });
    let Some(first) = shards.first() else { return Ok(Tally::default()) };
    let settings = whole(first)?;
    shards.iter().try_for_each(|path| ensure_same_settings(path, &whole(path)?, &settings))?;

    let mut store = Store::default();
    if let Some(path) = output {
        store = Store::open(path, settings)?;
    }
    for path in shards {
        read_games(path)?.try_for_each(|game| store.add(&game?))?;
    }
    store.close()
}

/// The games of one run, each kept once. Without a journal they are only counted.
#[derive(Default)]
pub(super) struct Store {
    journal: Option<Journal>,
    pub numbers: std::collections::HashSet<u64>,
    pub tally: Tally,
}

impl Store {
    pub fn open(path: &Path, settings: Settings) -> Result<Self, Error> {
        let (journal, mut records) = Journal::open(path, FORMAT, &settings)?;
        let mut store = Self::default();
        records.try_for_each(|bytes| store.add(&decode(path, &bytes?)?))?;
        Ok(Self { journal: Some(journal), ..store })
    }

    pub fn add(&mut self, game: &GameRecord) -> Result<(), Error> {
        if self.numbers.insert(game.number) {
            self.journal.as_mut().map_or(Ok(()), |journal| journal.append(&game.encode()))?;
            self.tally.add(game);
        }
        Ok(())
    }

    pub fn close(self) -> Result<Tally, Error> {
        self.journal.map_or(Ok(()), |journal| journal.sync())?;
        Ok(self.tally)
    }
}
