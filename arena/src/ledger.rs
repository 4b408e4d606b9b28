//! Keeps finished games: in a state file that a match resumes from, and in PGN and EPD files.

use std::path::{Path, PathBuf};

use plyometer_files::{Error, Format, Journal};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::archive::Archive;
use crate::{Game, Outcome, Tournament, notation};

const FORMAT: Format = Format { name: "match", version: 1 };

/// A file of games.
#[derive(Clone, Debug)]
pub struct OutputFile {
    /// Where it is.
    pub path: PathBuf,
    /// Whether what it holds already is kept. If not, that goes when the first game is written.
    pub append: bool,
}

/// Where a [`Ledger`] writes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LedgerFiles {
    /// The state file.
    pub state: Option<PathBuf>,
    /// The games.
    pub pgn: Option<OutputFile>,
    /// Their final positions.
    pub epd: Option<OutputFile>,
}

/// A game counts once its record is stored. The record has the game's text, so that whatever a
/// crash keeps from reaching the other files can be added later.
#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pgn: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    epd: Option<String>,
}

/// Writes each finished game to every file exactly once, however often the match is killed.
pub struct Ledger<'a> {
    tournament: &'a Tournament,
    journal: Option<Journal>,
    pgn: Option<Archive>,
    epd: Option<Archive>,
    restored: u64,
}

impl<'a> Ledger<'a> {
    /// The `notes` that the state file at `path` was opened with, if it is a readable one.
    pub fn stored_notes(path: &Path) -> Option<Value> {
        let (settings, _) = Journal::read::<Value>(path, FORMAT).ok()?;
        settings.get("notes").cloned()
    }

    /// Opens the files, and shows `replay` the games of earlier runs in the order that they ended.
    ///
    /// A state file is refused if the tournament's engines, schedule, openings or adjudication
    /// have changed, or the `notes`, which are the caller's further settings.
    pub fn open(
        tournament: &'a Tournament,
        files: &LedgerFiles,
        notes: &Value,
        mut replay: impl FnMut(Outcome),
    ) -> Result<Self, Error> {
        let stored =
            files.state.as_ref().and_then(|path| Journal::read::<Value>(path, FORMAT).ok());
        if let Some(openings) =
            stored.as_ref().and_then(|(settings, _)| settings["openings"].as_str())
        {
            tournament.openings.match_former_reading(openings);
        }
        drop(stored);
        let settings = json!({
            "engines": tournament.entrants,
            "schedule": tournament.schedule,
            "notes": notes,
            "chess960": tournament.openings.mode().is_chess960(),
            "openings": tournament.openings.fingerprint(),
            "adjudication": tournament.adjudication,
            "pgnout": files.pgn.is_some(),
        });
        let state = files.state.as_ref().map(|path| Journal::open(path, FORMAT, &settings));
        let (journal, records) = state.transpose()?.unzip();
        let pgn =
            files.pgn.as_ref().map(|file| Archive::pgn(&file.path, file.append)).transpose()?;
        let epd =
            files.epd.as_ref().map(|file| Archive::epd(&file.path, file.append)).transpose()?;
        let mut ledger = Self { tournament, journal, pgn, epd, restored: 0 };
        if let Some((path, records)) = files.state.as_ref().zip(records) {
            for record in records.json() {
                let record: Record = record?;
                if record.outcome.index >= tournament.game_count() {
                    return Err(Error::damaged(path, "a game lies beyond the schedule"));
                }
                ledger.restore(&record)?;
                replay(record.outcome);
            }
        }
        ledger.pgn.iter_mut().chain(&mut ledger.epd).for_each(Archive::end_restoring);
        Ok(ledger)
    }

    fn restore(&mut self, record: &Record) -> Result<(), Error> {
        if let Some((archive, text)) = self.pgn.as_mut().zip(record.pgn.as_ref()) {
            self.restored += u64::from(archive.restore(text)?);
        }
        if let Some((archive, text)) = self.epd.as_mut().zip(record.epd.as_ref()) {
            archive.restore(text)?;
        }
        Ok(())
    }

    /// How many games of earlier runs the PGN file lacked, and has been given.
    pub fn restored(&self) -> u64 {
        self.restored
    }

    /// Stores a finished game.
    pub fn record(&mut self, game: &Game) -> Result<(), Error> {
        let record = Record {
            outcome: game.outcome,
            pgn: self.pgn.as_ref().map(|_| self.tournament.pgn(game)),
            epd: self.epd.as_ref().map(|_| final_position(game)),
        };
        if let Some(journal) = &mut self.journal {
            journal.append_json(&record)?;
        }
        for (archive, text) in [(&mut self.pgn, &record.pgn), (&mut self.epd, &record.epd)] {
            if let (Some(archive), Some(text)) = (archive, text) {
                archive.append(text)?;
            }
        }
        Ok(())
    }

    /// Waits until the state file is on the disk.
    pub fn close(self) -> Result<(), Error> {
        self.journal.as_ref().map_or(Ok(()), Journal::sync)
    }
}

fn final_position(game: &Game) -> String {
    let fen = notation::fen(&game.end);
    let fields: Vec<_> = fen.split(' ').collect();
    format!("{} hmvc {}; fmvn {};\n", fields[..4].join(" "), fields[4], fields[5])
}
