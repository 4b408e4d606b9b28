//! Where games start: a book, or openings made up from a seed.

mod generate;
mod pgn;
mod polyglot;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use plyometer_files::{Capacity, TextLines};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::notation::{self, NotationError};

/// A position, and moves from it that are played for the engines.
#[derive(Clone, Debug, Default)]
pub(crate) struct Opening {
    pub start: Chess,
    pub moves: Vec<Move>,
}

/// The lines of a book or suite that could not be used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// How many there were.
    pub count: u64,
    /// The first hundred, by line number and cause.
    pub first: Vec<(u64, String)>,
}

impl Skipped {
    pub(crate) fn add(&mut self, line: u64, cause: impl ToString) {
        self.count += 1;
        if self.first.len() < 100 {
            self.first.push((line, cause.to_string()));
        }
    }

    pub(crate) fn first_cause(&self) -> String {
        let describe = |(line, cause): &(u64, String)| format!("line {line}: {cause}");
        self.first.first().map_or("the file is empty".to_owned(), describe)
    }
}

/// A book that no match can be played from.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BookError {
    /// The file cannot be read as text.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// Not one opening is usable.
    #[error("{}: no usable opening ({})", .0.display(), .1)]
    Empty(PathBuf, String),
    /// A Polyglot book has no move for the starting position.
    #[error("{}: this Polyglot book has no move for the starting position", .0.display())]
    NoFirstMove(PathBuf),
    /// Most of its positions are of Chess960, and the match is not.
    #[error("{}: this is a Chess960 book, which needs `-variant fischerandom`", .0.display())]
    Chess960(PathBuf),
}

/// An endless sequence of openings. A book starts over when it runs out.
pub struct Openings {
    source: Source,
    mode: CastlingMode,
    first: u64,
}

enum Source {
    Start,
    Generated { seed: u64, plies: usize },
    Book(Box<Book>),
}

/// A line `FEN|moves` for each opening, which for millions is far smaller than parsed positions.
#[derive(Default)]
struct Book {
    text: String,
    starts: Vec<usize>,
    skipped: Skipped,
    needing_chess960: usize,
    /// Lets lines run to the end of a game, as the first release did.
    keeps_game_ends: bool,
    /// What it takes to read the book again: its file, its plies and the seeds of its shuffles.
    origin: (PathBuf, usize, Vec<u64>),
    /// That release's reading, once a match that it stored is resumed.
    former: OnceLock<Box<Book>>,
}

impl Book {
    fn add_text(
        &mut self,
        path: &Path,
        max_plies: usize,
        mode: CastlingMode,
    ) -> Result<(), BookError> {
        let mut lines = TextLines::open(path)?.within(Capacity::BOOK);
        while let Some(line) = lines.next().transpose()? {
            let Some(text) = line.content() else { continue };
            if self.starts.is_empty() && crate::pgn::begins(text) {
                crate::pgn::scan(path, [Ok(line)].into_iter().chain(lines), |game| {
                    self.add_game(&game, max_plies, mode);
                    Ok::<_, BookError>(())
                })?;
                break;
            }
            let read = notation::read_position(text, mode);
            self.add(
                line.number,
                read.map(|(start, _)| Opening { start, moves: Vec::new() }),
                mode,
            );
        }
        Ok(())
    }

    fn add(&mut self, line: u64, opening: Result<Opening, NotationError>, mode: CastlingMode) {
        let Opening { start, moves } = match opening {
            Ok(opening) => opening,
            Err(error) => {
                self.needing_chess960 += usize::from(error == NotationError::NeedsChess960);
                return self.skipped.add(line, error);
            }
        };
        let mut end = start.clone();
        moves.iter().for_each(|&played| end.play_unchecked(played));
        if end.legal_moves().is_empty() {
            return self.skipped.add(line, "the game is over already");
        }
        self.starts.push(self.text.len());
        let _ = write!(self.text, "{}|", notation::fen(&start));
        for played in moves {
            let _ = write!(self.text, " {}", played.to_uci(mode));
        }
        self.text.push('\n');
    }

    fn current(&self) -> &Self {
        self.former.get().map_or(self, |former| former)
    }

    fn entry(&self, index: usize) -> &str {
        self.text[self.starts[index]..].lines().next().unwrap_or_default()
    }

    fn opening(&self, index: usize, mode: CastlingMode) -> Option<Opening> {
        let (fen, moves) = self.entry(index).split_once('|')?;
        let (start, _) = notation::read_position(fen, mode).ok()?;
        let mut position = start.clone();
        let moves = moves.split_whitespace().map(|text| {
            let played = notation::read_engine_move(&position, text, mode)?;
            position.play_unchecked(played);
            Some(played)
        });
        Some(Opening { moves: moves.collect::<Option<_>>()?, start })
    }
}

impl Openings {
    /// Every game begins at the standard starting position.
    pub fn start_position() -> Self {
        Self { source: Source::Start, mode: CastlingMode::Standard, first: 0 }
    }

    /// Random but quiet lines of `plies` half-moves, in Chess960 from a random starting position.
    pub fn generated(seed: u64, plies: usize, chess960: bool) -> Self {
        let mode = CastlingMode::from_chess960(chess960);
        Self { source: Source::Generated { seed, plies }, mode, first: 0 }
    }

    /// Reads an EPD or PGN book, whichever the file holds, or a Polyglot book if its name ends in
    /// `.bin`. Lines are cut off after `max_plies`.
    pub fn read(
        path: &Path,
        max_plies: usize,
        chess960: bool,
    ) -> Result<(Self, Skipped), BookError> {
        let mode = CastlingMode::from_chess960(chess960);
        let mut book = Book { origin: (path.to_owned(), max_plies, Vec::new()), ..Book::default() };
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("bin")) {
            polyglot::lines(path, max_plies)?.for_each(|line| book.add(0, Ok(line), mode));
            if book.starts.is_empty() {
                return Err(BookError::NoFirstMove(path.to_owned()));
            }
        } else {
            book.add_text(path, max_plies, mode)?;
        }
        if book.needing_chess960 > book.starts.len() {
            return Err(BookError::Chess960(path.to_owned()));
        }
        if book.starts.is_empty() {
            return Err(BookError::Empty(path.to_owned(), book.skipped.first_cause()));
        }
        let skipped = std::mem::take(&mut book.skipped);
        Ok((Self { source: Source::Book(Box::new(book)), mode, first: 0 }, skipped))
    }

    /// Puts a book in a random order, which depends on nothing but `seed`.
    pub fn shuffle(&mut self, seed: u64) {
        if let Source::Book(book) = &mut self.source {
            book.origin.2.push(seed);
            shuffle(&mut book.starts, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        }
    }

    /// Passes over the first `count` openings.
    pub fn skip(&mut self, count: u32) {
        self.first += u64::from(count);
    }

    /// How many openings come before the first repeats, unless they are generated.
    pub fn count(&self) -> Option<usize> {
        match &self.source {
            Source::Start => Some(1),
            Source::Generated { .. } => None,
            Source::Book(book) => Some(book.current().starts.len()),
        }
    }

    pub(crate) fn mode(&self) -> CastlingMode {
        self.mode
    }

    pub(crate) fn get(&self, index: u64) -> Opening {
        let index = self.first + index;
        match &self.source {
            Source::Start => Opening::default(),
            Source::Generated { seed, plies } => generate::opening(*seed, index, *plies, self.mode),
            Source::Book(book) => {
                let book = book.current();
                let index = (index % book.starts.len() as u64) as usize;
                book.opening(index, self.mode).expect("the opening was checked when it was read")
            }
        }
    }

    /// Reads the book as the first release did, if that gives the `stored` fingerprint.
    pub(crate) fn match_former_reading(&self, stored: &str) {
        let Source::Book(book) = &self.source else { return };
        let (path, max_plies, seeds) = &book.origin;
        let mut former = Box::new(Book { keeps_game_ends: true, ..Book::default() });
        if stored != self.fingerprint() && former.add_text(path, *max_plies, self.mode).is_ok() {
            let mut openings = Self { source: Source::Book(former), ..*self };
            seeds.iter().for_each(|&seed| openings.shuffle(seed));
            if stored == openings.fingerprint()
                && let Source::Book(former) = openings.source
            {
                let _ = book.former.set(former);
            }
        }
    }

    /// Differs between any two sequences, so that a match resumes only on the same openings.
    pub(crate) fn fingerprint(&self) -> String {
        let source = match &self.source {
            Source::Start => "the starting position".to_owned(),
            Source::Generated { seed, plies } => format!("{plies} random plies, seed {seed}"),
            Source::Book(book) => {
                let (book, mut checksum) = (book.current(), crc32fast::Hasher::new());
                (0..book.starts.len()).for_each(|at| checksum.update(book.entry(at).as_bytes()));
                format!("{} with checksum {:08x}", book.starts.len(), checksum.finalize())
            }
        };
        format!("{source}, from number {}", self.first + 1)
    }
}

/// Stored matches depend on these choices, so they must not change with the `rand` crate.
fn pick(count: usize, random: &mut Xoshiro256PlusPlus) -> usize {
    ((u128::from(random.next_u64()) * count as u128) >> 64) as usize
}

fn shuffle<T>(items: &mut [T], random: &mut Xoshiro256PlusPlus) {
    for last in (1..items.len()).rev() {
        items.swap(last, pick(last + 1, random));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn read(bytes: &[u8], max_plies: usize) -> Result<(Vec<String>, Skipped), BookError> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        let (openings, skipped) = Openings::read(file.path(), max_plies, false)?;
        let Source::Book(book) = &openings.source else { unreachable!() };
        let start = notation::fen(&Chess::default());
        Ok((book.text.replace(&start, "").lines().map(str::to_owned).collect(), skipped))
    }

    #[test]
    fn pgn_is_read_as_programs_and_people_write_it() {
        let pgn = "[Event \"a [b] {\"]\r\n\r\n[Site \"?\"]\r\n\r\n1.e4 {a (\r\n[%eval 1]} e5 $1 \
            (1... c5 (1... e6) {)}) 2. g1f3!? ; Nc6\r\n1/2-1/2\r\n\
            [Event \"b\"]\n1. e4 e4 2. d4 *\n\
            [Event \"c\"][FEN \"4k3/8/8/8/8/8/8/R3K3 b Q - 3 9\"]\n9... Kf7 10. 0-0-0\n\
            [Event \"d\"]\n1. d4 d5 2. c4 e6 * 1. c4 *";
        let (entries, skipped) = read(pgn.as_bytes(), 3).unwrap();
        let endgame = "4k3/8/8/8/8/8/8/R3K3 b Q - 3 9| e8f7 e1c1";
        assert_eq!(entries, ["| e2e4 e7e5 g1f3", endgame, "| d2d4 d7d5 c2c4", "| c2c4"]);
        assert_eq!(skipped.first, [(9, "`e4` is not a legal move".to_owned())]);
    }

    #[test]
    fn an_unclosed_comment_does_not_swallow_the_book() {
        let (entries, skipped) = read(b"1. e4 { e5 *\n\n[Event \"b\"]\n1. d4 *", 9).unwrap();
        assert_eq!((entries, skipped.count), (vec!["| d2d4".to_owned()], 1));
    }

    #[test]
    fn a_line_stops_short_of_the_move_that_ends_the_game() {
        let pgn = b"1. f3 e5 2. g4 Qh4# 0-1\n1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4 *";
        let (entries, skipped) = read(pgn, 99).unwrap();
        assert_eq!(entries, ["| f2f3 e7e5 g2g4", "| g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1"]);
        assert_eq!(skipped.count, 0);
    }

    #[test]
    fn packed_epd_is_read_and_bad_lines_are_named() {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        let lines = "# book\n7k/8/8/8/8/8/8/R3K3 w Q - 5 6;\nnonsense\n7k/5Q2/8/8/8/8/8/K7 b\n";
        packed.write_all(lines.as_bytes()).unwrap();
        let (entries, skipped) = read(&packed.finish().unwrap(), 9).unwrap();
        assert_eq!(entries, ["7k/8/8/8/8/8/8/R3K3 w Q - 5 6|"]);
        assert_eq!(skipped.first.iter().map(|fault| fault.0).collect::<Vec<_>>(), [3, 4]);
    }

    #[test]
    fn useless_books_are_refused() {
        assert!(matches!(read(b"", 9), Err(BookError::Empty(..))));
        let chess960 = b"bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf - 0 1;";
        assert!(matches!(read(chess960, 9), Err(BookError::Chess960(_))));
    }
}
