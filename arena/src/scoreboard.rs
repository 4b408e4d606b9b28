//! The running score, with and without the games that only repeat earlier ones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use plyometer_stats::ratings::Crosstable;
use plyometer_stats::{GameResult, Pentanomial, Score};

use crate::{Ending, Outcome, Pairing, Tournament, Winner};

/// Engines that can vary their play do not repeat this many games in a row.
const REPEATS_IN_A_ROW: u64 = 20;

/// Counts a tournament's games, which may end in any order.
pub struct Scoreboard<'a> {
    tournament: &'a Tournament,
    counts_pairs: bool,
    all: Crosstable,
    evidence: Evidence,
    /// By the number of their pair, the games whose partner has not ended.
    unpaired: HashMap<u64, Entry>,
    endings: BTreeMap<Ending, u64>,
    forfeits: BTreeMap<(usize, Ending), u64>,
    /// Every game before this one has been played, and so have those in `played_ahead`.
    first_unplayed: u64,
    played_ahead: BTreeSet<u64>,
    /// White, Black and the digest of each distinct game.
    seen: HashSet<(u16, u16, u64)>,
    /// The latest games that were repeats, and on openings that the schedule has had before.
    repeats_in_a_row: u64,
}

/// The games that say something new. One that has the players and positions of an earlier game is
/// left out, unless its partner in a pair is new.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// Their results.
    pub crosstable: Crosstable,
    /// How many of them are repeats.
    pub repeats_counted: u64,
    /// How many games are left out.
    pub repeats_left_out: u64,
    /// By the loser and the winner, those that were lost by a failure.
    pub forfeits: BTreeMap<(usize, usize), u64>,
}

#[derive(Clone, Copy)]
struct Entry {
    white: usize,
    black: usize,
    for_white: GameResult,
    is_forfeit: bool,
    is_repeat: bool,
}

impl Entry {
    /// The loser and the winner, if one lost by failing.
    fn forfeit(self) -> Option<(usize, usize)> {
        match self.for_white {
            GameResult::Win if self.is_forfeit => Some((self.black, self.white)),
            GameResult::Loss if self.is_forfeit => Some((self.white, self.black)),
            _ => None,
        }
    }
}

impl Evidence {
    /// The score of `engine` against all its opponents.
    pub fn total(&self, engine: usize) -> Score {
        total(&self.crosstable, engine)
    }

    fn add(&mut self, game: Entry) {
        self.crosstable.record(game.white, game.black, game.for_white);
        if let Some(engines) = game.forfeit() {
            *self.forfeits.entry(engines).or_default() += 1;
        }
    }
}

fn total(crosstable: &Crosstable, engine: usize) -> Score {
    let scores = (0..crosstable.totals().len()).map(|other| crosstable.between(engine, other));
    scores.fold(Score::default(), |sum, score| sum + score)
}

impl<'a> Scoreboard<'a> {
    /// No games yet. Pairs are counted if `pairs` asks for that and the schedule has them.
    pub fn new(tournament: &'a Tournament, pairs: bool) -> Self {
        let Tournament { schedule, entrants, .. } = tournament;
        // Among more engines, the game after an odd one is between others.
        let is_paired =
            schedule.is_paired() && (entrants.len() == 2 || schedule.games.get().is_multiple_of(2));
        Self {
            tournament,
            counts_pairs: pairs && is_paired,
            all: Crosstable::default(),
            evidence: Evidence::default(),
            unpaired: HashMap::new(),
            endings: BTreeMap::new(),
            forfeits: BTreeMap::new(),
            first_unplayed: 0,
            played_ahead: BTreeSet::new(),
            seen: HashSet::new(),
            repeats_in_a_row: 0,
        }
    }

    /// Counts a game, unless it has been counted.
    pub fn record(&mut self, Outcome { index, winner, ending, digest }: Outcome) {
        if index < self.first_unplayed || !self.played_ahead.insert(index) {
            return;
        }
        while self.played_ahead.remove(&self.first_unplayed) {
            self.first_unplayed += 1;
        }
        let Pairing { white, black, .. } = self.tournament.pairing(index);
        let for_white = match winner {
            Winner::White => GameResult::Win,
            Winner::Black => GameResult::Loss,
            Winner::Nobody => GameResult::Draw,
        };
        let is_repeat =
            digest.is_some_and(|it| !self.seen.insert((white as u16, black as u16, it)));
        let game = Entry { white, black, for_white, is_forfeit: ending.is_forfeit(), is_repeat };
        let has_new_openings =
            self.tournament.openings.count().is_some() && !self.tournament.is_book_used_up(index);
        self.repeats_in_a_row =
            if is_repeat && !has_new_openings { self.repeats_in_a_row + 1 } else { 0 };

        *self.endings.entry(ending).or_default() += 1;
        if let Some((loser, _)) = game.forfeit() {
            *self.forfeits.entry((loser, ending)).or_default() += 1;
        }
        self.all.record(white, black, for_white);
        if is_repeat {
            self.evidence.repeats_left_out += 1;
        } else {
            self.evidence.add(game);
        }
        if self.counts_pairs {
            match self.unpaired.remove(&(index / 2)) {
                Some(partner) => self.record_pair(partner, game),
                None => _ = self.unpaired.insert(index / 2, game),
            }
        }
    }

    fn record_pair(&mut self, first: Entry, second: Entry) {
        let mut pair = Pentanomial::default();
        pair.record(first.for_white, second.for_white.reversed());
        self.all.record_pairs(first.white, first.black, pair);
        if first.is_repeat && second.is_repeat {
            return;
        }
        self.evidence.crosstable.record_pairs(first.white, first.black, pair);
        for game in [first, second].into_iter().filter(|game| game.is_repeat) {
            self.evidence.repeats_left_out -= 1;
            self.evidence.repeats_counted += 1;
            self.evidence.add(game);
        }
    }

    /// Whether games are counted in pairs too.
    pub fn counts_pairs(&self) -> bool {
        self.counts_pairs
    }

    /// The number of games counted.
    pub fn played(&self) -> u64 {
        self.first_unplayed + self.played_ahead.len() as u64
    }

    /// The indices of the games that have not been counted so far, in order.
    pub fn unplayed(&self) -> impl Iterator<Item = u64> + Send + use<> {
        let played = self.played_ahead.clone();
        (self.first_unplayed..self.tournament.game_count()).filter(move |at| !played.contains(at))
    }

    /// The score of `engine` against `opponent`, repeats included.
    pub fn between(&self, engine: usize, opponent: usize) -> Score {
        self.all.between(engine, opponent)
    }

    /// The score of `engine` against all its opponents, repeats included.
    pub fn total(&self, engine: usize) -> Score {
        total(&self.all, engine)
    }

    /// What a verdict may rest on.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// Whether the openings have run out and the engines only play the same games again.
    pub fn only_repeats(&self) -> bool {
        let Tournament { schedule, openings, entrants, .. } = self.tournament;
        // Another opening or another opponent may still bring something new within a round.
        let round = match (openings.count(), entrants.len()) {
            (Some(_), 2) => 0,
            _ => self.tournament.game_count() / u64::from(schedule.rounds.get()),
        };
        self.repeats_in_a_row >= REPEATS_IN_A_ROW + round
    }

    /// How many games ended in each way.
    pub fn endings(&self) -> impl Iterator<Item = (Ending, u64)> {
        self.endings.iter().map(|(&ending, &count)| (ending, count))
    }

    /// How many games an engine lost by each kind of failure.
    pub fn forfeits(&self) -> impl Iterator<Item = (usize, Ending, u64)> {
        self.forfeits.iter().map(|(&(engine, ending), &count)| (engine, ending, count))
    }
}
