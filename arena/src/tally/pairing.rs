//! Finds the two games of each colour-reversed pair, in bounded memory.
//!
//! Runners write games as they finish, so partners need not be neighbours. A game first waits for
//! one of the same round and opening, then for any of the same opening.

use std::collections::BTreeMap;

use plyometer_stats::GameResult;

/// How many games may wait for a partner, at each of the two stages.
const MAX_WAITING: usize = 10_000;

/// A player's place in the order of first appearance.
pub type PlayerId = usize;

#[derive(Clone, Copy)]
pub struct Game {
    pub white: PlayerId,
    pub black: PlayerId,
    /// White's result.
    pub result: GameResult,
    /// A hash of the round and the book line, if the round is known.
    pub round: Option<u64>,
    /// A hash of the opening, if it is known.
    pub opening: Option<u64>,
    /// Its place in the list of endings, if that counts it.
    pub ending: Option<usize>,
    pub is_forfeit: bool,
    pub is_repeat: bool,
}

pub enum Group {
    Single(Game),
    /// In the order of the file.
    Pair(Game, Game),
}

type Key = (u64, PlayerId, PlayerId);

#[derive(Default)]
struct WaitingRoom {
    by_key: BTreeMap<(Key, u64), Game>,
    by_arrival: BTreeMap<u64, Key>,
    arrivals: u64,
}

impl WaitingRoom {
    /// Pairs `game` with its longest-waiting partner, or seats it, which may push another out.
    fn admit(&mut self, game: Game, link: Option<u64>) -> Option<Group> {
        let Some(link) = link else { return Some(Group::Single(game)) };
        let wanted = (link, game.black, game.white);
        let partner = self.by_key.range((wanted, 0)..=(wanted, u64::MAX)).next();
        if let Some((&(_, arrival), &partner)) = partner {
            self.by_key.remove(&(wanted, arrival));
            self.by_arrival.remove(&arrival);
            return Some(Group::Pair(partner, game));
        }
        let key = (link, game.white, game.black);
        self.arrivals += 1;
        self.by_key.insert((key, self.arrivals), game);
        self.by_arrival.insert(self.arrivals, key);
        if self.by_key.len() > MAX_WAITING { self.dismiss().map(Group::Single) } else { None }
    }

    fn dismiss(&mut self) -> Option<Game> {
        let (arrival, key) = self.by_arrival.pop_first()?;
        self.by_key.remove(&(key, arrival))
    }
}

#[derive(Default)]
pub struct Pairing {
    same_round: WaitingRoom,
    same_opening: WaitingRoom,
}

impl Pairing {
    /// Takes a game, and gives back any whose fate is now settled.
    pub fn add(&mut self, game: Game) -> Option<Group> {
        match self.same_round.admit(game, game.round)? {
            Group::Single(game) => self.same_opening.admit(game, game.opening),
            pair => Some(pair),
        }
    }

    /// Settles one more waiting game or pair, once no more games will come.
    pub fn drain(&mut self) -> Option<Group> {
        while let Some(game) = self.same_round.dismiss() {
            if let Some(group) = self.same_opening.admit(game, game.opening) {
                return Some(group);
            }
        }
        self.same_opening.dismiss().map(Group::Single)
    }
}
