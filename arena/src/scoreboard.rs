//! The running score, in memory that does not grow with the games.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Ending, Outcome, Pairing, Tournament, Winner};
use plyometer_stats::{GameResult, Score};

/// Counts a tournament's games, which may end in any order.
///
/// ```no_run
/// use std::{num::NonZeroU32, ops::ControlFlow, sync::atomic::AtomicBool};
/// use plyometer_arena::*;
///
/// let mut limits = Limits::default();
/// limits.time = "1+0.01".parse()?;
/// let engines = ["./new", "./old"].map(|path| EngineConfig::new(path, CommandLine::new(path), limits));
/// let schedule = Schedule::pairs(NonZeroU32::new(50).unwrap());
/// let tournament = Tournament::new(engines.into(), schedule, Openings::generated(1, 8, false));
///
/// let mut scoreboard = Scoreboard::new(&tournament, true);
/// tournament.play(scoreboard.unplayed(), &AtomicBool::new(false), |event| {
///     if let Event::Finished(game) = event {
///         scoreboard.record(game.outcome);
///     }
///     ControlFlow::<()>::Continue(())
/// })?;
/// println!("{:?} Elo", scoreboard.between(0, 1).estimate().elo);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scoreboard<'a> {
    tournament: &'a Tournament,
    counts_pairs: bool,
    /// By two engines, the earlier first, and from that one's side.
    scores: BTreeMap<(usize, usize), Score>,
    /// By the number of their pair, the games whose partner has not ended.
    unpaired: HashMap<u64, GameResult>,
    endings: BTreeMap<Ending, u64>,
    forfeits: BTreeMap<(usize, Ending), u64>,
    /// Every game before this one has been played, and so have those in `played_ahead`.
    first_unplayed: u64,
    played_ahead: BTreeSet<u64>,
}

impl<'a> Scoreboard<'a> {
    /// No games yet. Pairs are counted if `pairs` asks for that and the schedule has them.
    pub fn new(tournament: &'a Tournament, pairs: bool) -> Self {
        Self {
            tournament,
            counts_pairs: pairs && tournament.schedule.is_paired(),
            scores: BTreeMap::new(),
            unpaired: HashMap::new(),
            endings: BTreeMap::new(),
            forfeits: BTreeMap::new(),
            first_unplayed: 0,
            played_ahead: BTreeSet::new(),
        }
    }

    /// Counts a game, unless it has been counted.
    pub fn record(&mut self, Outcome { index, winner, ending }: Outcome) {
        if index < self.first_unplayed || !self.played_ahead.insert(index) {
            return;
        }
        while self.played_ahead.remove(&self.first_unplayed) {
            self.first_unplayed += 1;
        }
        let Pairing { white, black, .. } = self.tournament.pairing(index);
        let (for_white, loser) = match winner {
            Winner::White => (GameResult::Win, Some(black)),
            Winner::Black => (GameResult::Loss, Some(white)),
            Winner::Nobody => (GameResult::Draw, None),
        };
        *self.endings.entry(ending).or_default() += 1;
        if let Some(loser) = loser.filter(|_| ending.is_forfeit()) {
            *self.forfeits.entry((loser, ending)).or_default() += 1;
        }
        let result = if white < black { for_white } else { for_white.reversed() };
        let score = self.scores.entry((white.min(black), white.max(black))).or_default();
        score.games.record(result);
        if self.counts_pairs {
            match self.unpaired.remove(&(index / 2)) {
                Some(partner) => score.pairs.record(partner, result),
                None => _ = self.unpaired.insert(index / 2, result),
            }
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

    /// The score of `engine` against `opponent`.
    pub fn between(&self, engine: usize, opponent: usize) -> Score {
        let key = (engine.min(opponent), engine.max(opponent));
        let score = self.scores.get(&key).copied().unwrap_or_default();
        if engine < opponent { score } else { score.reversed() }
    }

    /// The score of `engine` against all its opponents.
    pub fn total(&self, engine: usize) -> Score {
        let scores = (0..self.tournament.entrants.len()).map(|other| self.between(engine, other));
        scores.fold(Score::default(), |sum, score| sum + score)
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
