//! Polyglot opening books: entries of 16 bytes, sorted by key and searched on the disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use plyometer_files::Error;
use plyometer_movegen::{Move, Position};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Position as _};

use crate::interop::to_shakmaty;

const ENTRY_BYTES: u64 = 16;
/// Enough that no file of another kind is in order by chance.
const ORDER_SAMPLES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Best,
    /// In proportion to the weights, by this random number.
    Weighted(u64),
}

struct Entry {
    key: u64,
    mv: u16,
    weight: u16,
}

pub struct Book {
    path: PathBuf,
    file: File,
    entries: u64,
}

impl Book {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let blame = |error| Error::new(path, error);
        // Opening a pipe would wait for its writer.
        let bytes = Some(path.metadata().map_err(blame)?).filter(|found| found.is_file());
        let bytes = bytes.map_or(0, |found| found.len());
        let not_a_book = || Error::damaged(path, "a Polyglot book is sorted entries of 16 bytes");
        if bytes == 0 || !bytes.is_multiple_of(ENTRY_BYTES) {
            return Err(not_a_book());
        }
        let (file, entries) = (File::open(path).map_err(blame)?, bytes / ENTRY_BYTES);
        let book = Self { path: path.to_owned(), file, entries };
        let keys =
            (0..ORDER_SAMPLES).map(|step| Ok(book.entry(step * entries / ORDER_SAMPLES)?.key));
        let is_sorted = keys.collect::<io::Result<Vec<_>>>().map_err(blame)?.is_sorted();
        if is_sorted { Ok(book) } else { Err(not_a_book()) }
    }

    /// A legal move with a weight above zero, if the book has one.
    pub fn choose(&self, position: &Position, choice: Choice) -> Result<Option<Move>, Error> {
        let moves = self.moves(position).map_err(|error| Error::new(&self.path, error))?;
        let chosen = match choice {
            Choice::Best => moves.iter().rev().max_by_key(|(_, weight)| weight),
            Choice::Weighted(random) => {
                let total: u64 = moves.iter().map(|(_, weight)| weight).sum();
                let (point, mut reached) = (random % total.max(1), 0);
                moves.iter().find(|(_, weight)| {
                    reached += weight;
                    reached > point
                })
            }
        };
        Ok(chosen.map(|&(mv, _)| mv))
    }

    fn moves(&self, position: &Position) -> io::Result<Vec<(Move, u64)>> {
        let Some(converted) = to_shakmaty(position) else { return Ok(Vec::new()) };
        let key = converted.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0;
        let (mut first, mut end) = (0, self.entries);
        while first < end {
            let middle = first.midpoint(end);
            if self.entry(middle)?.key < key { first = middle + 1 } else { end = middle }
        }
        let (legal, mut moves) = (position.legal_moves(), Vec::new());
        for index in first..self.entries.min(first + u64::from(u16::MAX)) {
            let entry = self.entry(index)?;
            if entry.key != key {
                break;
            }
            let mv = legal.iter().find(|&&mv| encode(mv) == entry.mv && entry.weight > 0);
            moves.extend(mv.map(|&mv| (mv, entry.weight.into())));
        }
        Ok(moves)
    }

    fn entry(&self, index: u64) -> io::Result<Entry> {
        let (mut file, mut bytes) = (&self.file, [0; ENTRY_BYTES as usize]);
        file.seek(SeekFrom::Start(index * ENTRY_BYTES))?;
        file.read_exact(&mut bytes)?;
        let bits = u128::from_be_bytes(bytes);
        Ok(Entry { key: (bits >> 64) as u64, mv: (bits >> 48) as u16, weight: (bits >> 32) as u16 })
    }
}

/// Polyglot, like [`Move`], has castling as the king taking its rook.
fn encode(mv: Move) -> u16 {
    let promotion = mv.promotion().map_or(0, |role| role.index());
    (promotion << 12 | mv.from().index() << 6 | mv.to().index()) as u16
}
