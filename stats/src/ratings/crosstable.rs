//! Who scored what against whom, and with which colour.

use std::collections::HashMap;

use crate::{GameResult, Pentanomial, Score, Trinomial};

/// The results among players who are numbered from zero.
#[derive(Clone, Debug, Default)]
pub struct Crosstable {
    pub(super) players: usize,
    pub(super) encounters: Vec<Encounter>,
    places: HashMap<(usize, usize), usize>,
}

/// The games of two players, from the side of the one with the lower number.
#[derive(Clone, Debug, Default)]
pub(super) struct Encounter {
    pub players: [usize; 2],
    pub as_white: Trinomial,
    pub as_black: Trinomial,
    pub pairs: Pentanomial,
}

impl Crosstable {
    /// Counts a game with this `result` for White. One of a player against itself says nothing.
    pub fn record(&mut self, white: usize, black: usize, result: GameResult) {
        if white < black {
            self.encounter(white, black).as_white.record(result);
        } else if black < white {
            self.encounter(black, white).as_black.record(result.reversed());
        }
    }

    /// Says that some games, which are also given to [`Self::record`], form these `pairs` for
    /// `player`. Pairs leave the ratings as they are, and make the intervals allow for the book.
    pub fn record_pairs(&mut self, player: usize, opponent: usize, pairs: Pentanomial) {
        if player != opponent && pairs.total() > 0 {
            let encounter = self.encounter(player.min(opponent), player.max(opponent));
            encounter.pairs =
                encounter.pairs + if player < opponent { pairs } else { pairs.reversed() };
        }
    }

    /// The score of `player` against `opponent`.
    pub fn between(&self, player: usize, opponent: usize) -> Score {
        let place = self.places.get(&(player.min(opponent), player.max(opponent)));
        let score = place.map(|&place| self.encounters[place].score()).unwrap_or_default();
        if player < opponent { score } else { score.reversed() }
    }

    /// The games of each player, up to the last that has any.
    pub fn totals(&self) -> Vec<Trinomial> {
        let mut totals = vec![Trinomial::default(); self.players];
        for encounter in &self.encounters {
            let ([first, second], games) = (encounter.players, encounter.score().games);
            totals[first] = totals[first] + games;
            totals[second] = totals[second] + games.reversed();
        }
        totals
    }

    fn encounter(&mut self, first: usize, second: usize) -> &mut Encounter {
        self.players = self.players.max(second + 1);
        let place = *self.places.entry((first, second)).or_insert(self.encounters.len());
        if place == self.encounters.len() {
            self.encounters.push(Encounter { players: [first, second], ..Encounter::default() });
        }
        &mut self.encounters[place]
    }
}

impl Encounter {
    pub fn score(&self) -> Score {
        Score { games: self.as_white + self.as_black, pairs: self.pairs }
    }

    /// The first player's games with each colour, and the sign of White's advantage in them.
    pub fn by_colour(&self) -> impl Iterator<Item = (Trinomial, f64)> {
        [(self.as_white, 1.0), (self.as_black, -1.0)]
            .into_iter()
            .filter(|(games, _)| games.total() > 0)
    }
}
