//! Adjudication by Syzygy tables.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use parking_lot::Mutex;
use plyometer_files::Error;
use serde::Serialize;
use shakmaty::{Chess, Position};
use shakmaty_syzygy::{SyzygyError, Tablebase, Wdl};

use crate::Winner;

/// Ends a game as soon as Syzygy tables know its result.
#[derive(Debug, Serialize)]
pub struct TablebaseRule {
    #[serde(skip)]
    tables: Tablebase<Chess>,
    #[serde(skip)]
    skipped: Vec<Error>,
    /// By table, why a probe failed, until that has been reported.
    #[serde(skip)]
    failures: Failures,
    /// Positions with more men are played on.
    pub max_pieces: usize,
    /// Whether a win counts that the fifty-move rule would spoil.
    pub ignore_fifty_moves: bool,
    /// Whether won positions end the game.
    pub wins: bool,
    /// Whether drawn positions end the game.
    pub draws: bool,
}

type Failures = Mutex<BTreeMap<String, Option<String>>>;

impl TablebaseRule {
    /// Uses all the sound tables in `directories`, each of which must hold some.
    pub fn open(directories: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<Self> {
        let (mut tables, mut skipped) = (Tablebase::new(), Vec::new());
        for directory in directories {
            let (mut found, skipped_before) = (0, skipped.len());
            for entry in fs::read_dir(&directory)? {
                let path = entry?.path();
                match tables.add_file(&path) {
                    Ok(()) => found += 1,
                    // Its name is not that of a table.
                    Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                    Err(error) => skipped.push(Error::new(&path, error)),
                }
            }
            if found == 0 {
                let cause =
                    skipped.get(skipped_before).map(|error| format!(" are sound ({error})"));
                let (directory, cause) = (directory.as_ref().display(), cause.unwrap_or_default());
                return Err(io::Error::other(format!("no Syzygy tables in {directory}{cause}")));
            }
        }
        skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self {
            max_pieces: tables.max_pieces(),
            tables,
            skipped,
            failures: Failures::default(),
            ignore_fifty_moves: false,
            wins: true,
            draws: true,
        })
    }

    /// The files that are named like tables but are of no use, such as dangling links.
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// A warning for each table that has failed for the first time since the last call.
    pub(crate) fn take_warnings(&self) -> Vec<String> {
        let warning = |(table, cause): (&String, &mut Option<String>)| {
            Some(format!("the table {table}.rtbw fails ({}), so such games go on", cause.take()?))
        };
        self.failures.lock().iter_mut().filter_map(warning).collect()
    }

    pub(crate) fn probe(&self, position: &Chess) -> Option<Winner> {
        // Without distances, the tables are exact only when the fifty-move count is zero.
        let is_exact = position.halfmoves() == 0 || self.ignore_fifty_moves;
        if !is_exact || position.board().occupied().count() > self.max_pieces {
            return None;
        }
        let wdl = self.tables.probe_wdl_after_zeroing(position);
        if let Err(SyzygyError::ProbeFailed { material, error, .. }) = &wdl {
            self.failures.lock().entry(material.to_string()).or_insert(Some(error.to_string()));
        }
        let winner = match wdl.ok()? {
            Wdl::Win => position.turn(),
            Wdl::Loss => !position.turn(),
            Wdl::CursedWin if self.ignore_fifty_moves => position.turn(),
            Wdl::BlessedLoss if self.ignore_fifty_moves => !position.turn(),
            _ => return self.draws.then_some(Winner::Nobody),
        };
        self.wins.then_some(Winner::of(winner))
    }
}
