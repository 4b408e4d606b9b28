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

mod ending;
mod flaw;
mod opening;
mod pairing;
mod repeats;

pub use flaw::{Flaw, Skipped};

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use plyometer_files::TextLines;

use crate::pgn;
use pairing::{Game, Group, Pairing, PlayerId};
use plyometer_stats::ratings::Crosstable;
use plyometer_stats::{GameResult, LlrPath, Pentanomial, ReadError, Score};
use repeats::Repeats;

const MAX_PLAYERS: usize = 100_000;
const MAX_SAMPLE_NAMES: usize = 10;
const MAX_ENDINGS: usize = 24;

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
    /// The players, by their numbers in `crosstable`.
    pub names: Vec<String>,
    /// Who scored what against whom, for ratings.
    pub crosstable: Crosstable,
    /// The games that `player` forfeited, and those that its opponents forfeited to it.
    pub forfeits: [u64; 2],
    /// The forfeits in everyone's games.
    pub forfeits_in_all: u64,
    /// The games that repeat an earlier one, and count nowhere.
    pub repeats_left_out: u64,
    /// The repeats that count in `score`, because their partner in a pair is new.
    pub repeats_counted: u64,
}

/// Counts the results in one PGN file after another.
#[derive(Default)]
pub struct Tally {
    player: Option<String>,
    opponent: Option<String>,
    ids: HashMap<String, PlayerId>,
    standings: Vec<(String, Score)>,
    pairing: Pairing,
    /// Of the first player to be given an id, as are the next three.
    path: LlrPath,
    endings: Vec<(String, u64)>,
    forfeits: [u64; 2],
    repeats_counted: u64,
    forfeits_in_all: u64,
    repeats_left_out: u64,
    repeats: Repeats,
    counts_repeats: bool,
    ignores_pairs: bool,
    crosstable: Crosstable,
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

    /// Counts a game even if an earlier one had the same players and moves.
    pub fn with_repeats(self) -> Self {
        Self { counts_repeats: true, ..self }
    }

    /// Takes the games one by one, even if they form pairs.
    pub fn without_pairs(self) -> Self {
        Self { ignores_pairs: true, ..self }
    }

    /// Streams a file, calling `progress` with the number of games read after each one.
    pub fn read(&mut self, path: &Path, mut progress: impl FnMut(u64)) -> Result<(), ReadError> {
        let games_before = self.games_read;
        let mut has_end_marks = false;
        self.repeats.begin_file(path);
        pgn::scan(path, TextLines::open(path)?, |mut game| {
            let is_stray_text = game.tags.is_empty() && !game.is_over;
            if is_stray_text {
                return Ok(());
            }
            self.games_read += 1;
            progress(self.games_read);
            // People may type games without the mark, but a program that writes it always does.
            game.is_cut_off |= has_end_marks && !game.is_over;
            has_end_marks |= game.is_over;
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
            if !score.is_mostly_paired() {
                score.pairs = Pentanomial::default();
            }
        }
        let names = self.standings.iter().map(|(name, _)| name.clone()).collect();
        // When games run at once, the file may begin with the second game of the first pair.
        let is_free = self.player.is_none() && self.opponent.is_none();
        if is_free && self.standings.len() == 2 && self.first_white_lead < 0 {
            self.standings.reverse();
            self.path.reverse_sides();
            self.forfeits.reverse();
        }
        let (player, score) = self.standings.first()?.clone();
        let share = |score: &Score| score.games.estimate().score.unwrap_or(0.0);
        self.standings.sort_by(|a, b| share(&b.1).total_cmp(&share(&a.1)));
        self.endings.retain(|&(_, games)| games > 0);
        self.endings.sort();
        let Self {
            path,
            endings,
            standings,
            crosstable,
            forfeits,
            forfeits_in_all,
            repeats_left_out,
            repeats_counted,
            ..
        } = self;
        Some(Summary {
            player,
            score,
            path,
            endings,
            standings,
            names,
            crosstable,
            forfeits,
            forfeits_in_all,
            repeats_left_out,
            repeats_counted,
        })
    }

    fn skip(&mut self, flaw: Flaw, path: &Path, line: u64) {
        match self.skipped.iter_mut().find(|skipped| skipped.flaw == flaw) {
            Some(skipped) => skipped.games += 1,
            None => self.skipped.push(Skipped { flaw, games: 1, path: path.to_owned(), line }),
        }
    }

    fn add(&mut self, raw: &pgn::Game) -> Result<(), Flaw> {
        let is_cut_off = raw.is_cut_off && !raw.is_over;
        let name = |side| raw.value(side).filter(|name| !name.chars().all(|c| "?-*".contains(c)));
        let nameless = if is_cut_off { Flaw::CutOff } else { Flaw::Nameless };
        let (white, black) = name("white").zip(name("black")).ok_or(nameless)?;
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
            _ if is_cut_off => return Err(Flaw::CutOff),
            (Some(tagged), Some(marked)) if tagged != marked => return Err(Flaw::TwoResults),
            (tagged, marked) => tagged.or(marked).ok_or(Flaw::Unfinished)?,
        };
        if white == black {
            return Err(Flaw::SameName);
        }
        if self.player.as_deref() == Some(black) || self.opponent.as_deref() == Some(white) {
            self.id(black);
        }
        let round = raw.known("round");
        // Some runners number the games of round 7 as 7.1 and 7.2.
        let round = round.and_then(|round| round.split('.').next());
        let book = opening::book_line(raw);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let (white, black) = (self.id(white), self.id(black));
        let game = Game {
            white,
            black,
            ending: (white == 0 || black == 0)
                .then(|| self.ending_id(ending::describe(raw, result))),
            is_forfeit: ending::is_forfeit(raw, result),
            is_repeat: !self.counts_repeats && self.repeats.is_repeat(raw, result),
            result,
            round: round.map(|round| hasher.hash_one((round, book))),
            opening: book.or_else(|| opening::first_moves(raw)),
        };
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

    fn ending_id(&mut self, ending: String) -> usize {
        let place = |name: &str| self.endings.iter().position(|(known, _)| known == name);
        let has_room = self.endings.len() < MAX_ENDINGS || place(&ending).is_some();
        let ending = if has_room { ending } else { "Other".to_owned() };
        place(&ending).unwrap_or_else(|| {
            self.endings.push((ending, 0));
            self.endings.len() - 1
        })
    }

    fn count(&mut self, group: Group) {
        let games = match &group {
            Group::Single(game) => std::slice::from_ref(game),
            Group::Pair(game, second) => &[*game, *second],
        };
        let repeats = games.iter().filter(|game| game.is_repeat).count();
        if repeats == games.len() {
            self.repeats_left_out += repeats as u64;
            return;
        }
        for game in games {
            self.crosstable.record(game.white, game.black, game.result);
            let (winner, loser) = match game.result {
                GameResult::Loss => (game.black, game.white),
                _ => (game.white, game.black),
            };
            self.forfeits_in_all += u64::from(game.is_forfeit);
            if let Some(ending) = game.ending {
                self.endings[ending].1 += 1;
                self.repeats_counted += u64::from(game.is_repeat);
                self.forfeits[0] += u64::from(game.is_forfeit && loser == 0);
                self.forfeits[1] += u64::from(game.is_forfeit && winner == 0);
            }
        }
        let game = games[0];
        let mut whites = Score::default();
        whites.games.record(game.result);
        if let Group::Pair(_, second) = group {
            whites.games.record(second.result.reversed());
            if !self.ignores_pairs {
                whites.pairs.record(game.result, second.result.reversed());
                self.crosstable.record_pairs(game.white, game.black, whites.pairs);
            }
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
