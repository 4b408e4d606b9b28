//! Scores from the PGN of any match runner, with colour-reversed pairs recognised.
//!
//! ```
//! use plyometer_stats::Pentanomial;
//! use plyometer_arena::tally::Tally;
//!
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, r#"
//!     [Round "1"] [White "new"] [Black "old"] [Result "1-0"] 1. e4 1-0
//!     [Round "1"] [White "old"] [Black "new"] [Result "1/2-1/2"] 1. e4 1/2-1/2
//! "#)?;
//! let mut tally = Tally::new(None, None);
//! tally.read(file.path(), |_games_so_far| {})?;
//! let summary = tally.finish().expect("there are games");
//! assert_eq!(summary.player, "new");
//! assert_eq!(summary.score.pairs, Pentanomial([0, 0, 0, 1, 0]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod opening;
mod pairing;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use plyometer_files::TextLines;

use crate::pgn;
use pairing::{Game, Group, Pairing, PlayerId};
use plyometer_stats::{GameResult, LlrPath, Pentanomial, ReadError, Score};

const MAX_PLAYERS: usize = 100_000;
const MAX_SAMPLE_NAMES: usize = 10;
const MAX_ENDINGS: usize = 24;
/// If a smaller share of the games have a partner, the match was not played in pairs.
const PAIRED_SHARE: f64 = 0.75;

/// Why a game was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// It has no result.
    Unfinished,
    /// Its `Result` tag and the mark after its moves disagree.
    TwoResults,
    /// It lacks a `White` or `Black` tag.
    Nameless,
    /// Both sides have one name, so that there is no telling who won.
    SameName,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unfinished => "no result",
            Self::TwoResults => "a Result tag that contradicts the result after the moves",
            Self::Nameless => "no White or Black tag",
            Self::SameName => "the same name for White and Black",
        })
    }
}

/// The games left out for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// The reason.
    pub flaw: Flaw,
    /// How many there were.
    pub games: u64,
    /// The file of the first.
    pub path: PathBuf,
    /// The line on which the first starts.
    pub line: u64,
}

/// What the games say about one player.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The player asked for; failing that, whoever had White first.
    pub player: String,
    /// That player's score against all others. It has pairs if three games in four are paired.
    pub score: Score,
    /// How that score came about.
    pub path: LlrPath,
    /// That player's games, counted by how they ended.
    pub endings: Vec<(String, u64)>,
    /// Every player's score in the games that were counted, best first.
    pub standings: Vec<(String, Score)>,
}

/// Counts the results in one PGN file after another.
#[derive(Default)]
pub struct Tally {
    player: Option<String>,
    opponent: Option<String>,
    ids: HashMap<String, PlayerId>,
    standings: Vec<(String, Score)>,
    pairing: Pairing,
    /// Of the first player to be given an id, as are `endings`.
    path: LlrPath,
    endings: BTreeMap<String, u64>,
    /// Pairs in which the first player had White first, less those in which it had Black first.
    first_white_lead: i64,
    games_read: u64,
    sample_names: Vec<String>,
    skipped: Vec<Skipped>,
}

impl Tally {
    /// Counts only the games that each named side took part in.
    pub fn new(player: Option<&str>, opponent: Option<&str>) -> Self {
        let (player, opponent) = (player.map(str::to_owned), opponent.map(str::to_owned));
        Self { player, opponent, ..Self::default() }
    }

    /// Streams a file, calling `progress` with the number of games read after each one.
    pub fn read(&mut self, path: &Path, mut progress: impl FnMut(u64)) -> Result<(), ReadError> {
        let games_before = self.games_read;
        pgn::scan(path, TextLines::open(path)?, |game| {
            let is_stray_text = game.tags.is_empty() && !game.is_over;
            if is_stray_text {
                return Ok(());
            }
            self.games_read += 1;
            progress(self.games_read);
            if let Err(flaw) = self.add(&game) {
                self.skip(flaw, path, game.line);
            }
            if self.ids.len() > MAX_PLAYERS {
                let cause = format!("more than {MAX_PLAYERS} players; choose one");
                return Err(ReadError::content(path, Some(game.line), cause));
            }
            Ok(())
        })?;
        if self.games_read == games_before {
            return Err(ReadError::content(path, None, "no PGN game found"));
        }
        Ok(())
    }

    /// The games left out so far.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// The first few players in the files, whether or not their games were counted.
    pub fn sample_names(&self) -> &[String] {
        &self.sample_names
    }

    /// The outcome, unless no game was counted.
    pub fn finish(mut self) -> Option<Summary> {
        while let Some(group) = self.pairing.drain() {
            self.count(group);
        }
        for (_, score) in &mut self.standings {
            if ((2 * score.pairs.total()) as f64) < PAIRED_SHARE * score.games.total() as f64 {
                score.pairs = Pentanomial::default();
            }
        }
        // When games run at once, the file may begin with the second game of the first pair.
        let is_free = self.player.is_none() && self.opponent.is_none();
        if is_free && self.standings.len() == 2 && self.first_white_lead < 0 {
            self.standings.reverse();
            self.path.reverse_sides();
        }
        let (player, score) = self.standings.first()?.clone();
        let share = |score: &Score| score.games.estimate().score.unwrap_or(0.0);
        self.standings.sort_by(|a, b| share(&b.1).total_cmp(&share(&a.1)));
        let endings = self.endings.into_iter().collect();
        Some(Summary { player, score, path: self.path, endings, standings: self.standings })
    }

    fn skip(&mut self, flaw: Flaw, path: &Path, line: u64) {
        match self.skipped.iter_mut().find(|skipped| skipped.flaw == flaw) {
            Some(skipped) => skipped.games += 1,
            None => self.skipped.push(Skipped { flaw, games: 1, path: path.to_owned(), line }),
        }
    }

    fn add(&mut self, raw: &pgn::Game) -> Result<(), Flaw> {
        let (white, black) = raw.value("white").zip(raw.value("black")).ok_or(Flaw::Nameless)?;
        for name in [white, black] {
            let names = &mut self.sample_names;
            if names.len() < MAX_SAMPLE_NAMES && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        if self.player.iter().chain(&self.opponent).any(|name| name != white && name != black) {
            return Ok(());
        }
        let result = match (raw.tagged_result(), raw.marked_result) {
            (Some(tagged), Some(marked)) if tagged != marked => return Err(Flaw::TwoResults),
            (tagged, marked) => tagged.or(marked).ok_or(Flaw::Unfinished)?,
        };
        if white == black {
            return Err(Flaw::SameName);
        }
        if self.player.as_deref() == Some(black) || self.opponent.as_deref() == Some(white) {
            self.id(black);
        }
        let round = raw.value("round").filter(|round| !["", "?", "-"].contains(round));
        // Some runners number the games of round 7 as 7.1 and 7.2.
        let round = round.and_then(|round| round.split('.').next());
        let book = opening::book_line(raw);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let game = Game {
            white: self.id(white),
            black: self.id(black),
            result,
            round: round.map(|round| hasher.hash_one((round, book))),
            opening: book.or_else(|| opening::first_moves(raw)),
        };
        if game.white == 0 || game.black == 0 {
            let ending = ending(raw, result);
            let has_room = self.endings.len() < MAX_ENDINGS || self.endings.contains_key(&ending);
            *self.endings.entry(if has_room { ending } else { "Other".into() }).or_default() += 1;
        }
        if let Some(group) = self.pairing.add(game) {
            self.count(group);
        }
        Ok(())
    }

    fn id(&mut self, name: &str) -> PlayerId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        self.ids.insert(name.to_owned(), self.standings.len());
        self.standings.push((name.to_owned(), Score::default()));
        self.standings.len() - 1
    }

    fn count(&mut self, group: Group) {
        let (Group::Single(game) | Group::Pair(game, _)) = group;
        let mut whites = Score::default();
        whites.games.record(game.result);
        if let Group::Pair(_, second) = group {
            whites.games.record(second.result.reversed());
            whites.pairs.record(game.result, second.result.reversed());
            self.first_white_lead += if game.white == 0 { 1 } else { -1 };
        }
        for (id, gained) in [(game.white, whites), (game.black, whites.reversed())] {
            let score = &mut self.standings[id].1;
            *score = *score + gained;
            if id == 0 {
                self.path.record(*score);
            }
        }
    }
}

/// Runners end the last comment with a reason, as in `{+M1/2 0.1s, White mates}`.
fn ending(game: &pgn::Game, result: GameResult) -> String {
    let is_reason = |part: &&str| ["White", "Black", "Draw"].iter().any(|w| part.starts_with(w));
    if let Some(reason) = game.closing_comment().rsplit(',').map(str::trim).find(is_reason) {
        let general = reason.split([':', '(']).next().unwrap_or(reason);
        return general.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let outcome = match result {
        GameResult::Win => "White wins",
        GameResult::Draw => "Draw",
        GameResult::Loss => "Black wins",
    };
    game.value("termination").map_or(outcome.to_owned(), |how| format!("{outcome} ({how})"))
}
