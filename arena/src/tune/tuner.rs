//! Plays the pairs of a tuning run, and stores their results.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use plyometer_files::{Error, Format, Journal};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::spsa::Spsa;
use super::{Parameter, Track};
use crate::pool::{Pool, Worker};
use crate::{Game, PlayError, Tournament, Update, Winner};

const FORMAT: Format = Format { name: "tune", version: 1 };

/// The values follow from these, taken in the order in which they were stored.
#[derive(Serialize, Deserialize)]
struct Record {
    pair: u64,
    /// The first engine's wins less its losses.
    margin: i8,
    forfeits: u8,
}

/// How a run stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The games that have been counted.
    pub games: u64,
    /// Those of them that an engine lost by failing.
    pub forfeits: u64,
    /// The parameters.
    pub tracks: Vec<Track>,
}

/// A tuning run. No board waits for another: each pair starts from the latest values.
pub struct Tuner<'a> {
    tournament: &'a Tournament,
    state: Mutex<State>,
}

struct State {
    spsa: Spsa,
    is_played: Vec<bool>,
    forfeits: u64,
    journal: Option<Journal>,
}

impl State {
    fn count(&mut self, Record { pair, margin, forfeits }: Record) {
        self.is_played[pair as usize] = true;
        self.forfeits += u64::from(forfeits);
        self.spsa.update(pair, margin);
    }
}

impl<'a> Tuner<'a> {
    /// The seed of the run in the state file at `path`, if it is a readable one.
    pub fn stored_seed(path: &Path) -> Option<u64> {
        Journal::read::<Value>(path, FORMAT).ok()?.0["seed"].as_u64()
    }

    /// Starts afresh, or resumes from a `state` file of the same settings. The `tournament` is of
    /// one engine entered twice, on a schedule of [`pairs`](crate::Schedule::pairs).
    pub fn open(
        tournament: &'a Tournament,
        parameters: Vec<Parameter>,
        seed: u64,
        state: Option<&Path>,
    ) -> Result<Self, Error> {
        let pairs = tournament.game_count() / 2;
        let settings = json!({
            "engine": tournament.entrants[0],
            "games": 2 * pairs,
            "parameters": parameters,
            "seed": seed,
            "chess960": tournament.openings.mode().is_chess960(),
            "openings": tournament.openings.fingerprint(),
            "adjudication": tournament.adjudication,
        });
        let (spsa, is_played) = (Spsa::new(parameters, pairs, seed), vec![false; pairs as usize]);
        let mut resumed = State { spsa, is_played, forfeits: 0, journal: None };
        if let Some(path) = state {
            let (journal, records) = Journal::open(path, FORMAT, &settings)?;
            for record in records.json() {
                let record: Record = record?;
                if resumed.is_played.get(record.pair as usize) != Some(&false) {
                    return Err(Error::damaged(path, "a pair is beyond the schedule, or repeated"));
                }
                resumed.count(record);
            }
            resumed.journal = Some(journal);
        }
        Ok(Self { tournament, state: Mutex::new(resumed) })
    }

    /// The games that have been counted.
    pub fn games(&self) -> u64 {
        2 * self.state.lock().spsa.played
    }

    /// How the run stands.
    pub fn progress(&self) -> Progress {
        let State { spsa, forfeits, .. } = &*self.state.lock();
        Progress { games: 2 * spsa.played, forfeits: *forfeits, tracks: spsa.tracks.clone() }
    }

    /// Plays the remaining pairs as [`Tournament::run`] plays games. Each has been stored and
    /// counted by the time that `listen` hears of it.
    pub fn run<B>(
        &self,
        stop: &AtomicBool,
        listen: impl FnMut(Update<[Game; 2]>) -> ControlFlow<B>,
    ) -> Result<Option<B>, PlayError> {
        let is_played = self.state.lock().is_played.clone();
        let unplayed = (0..).zip(is_played).filter_map(|(pair, played)| (!played).then_some(pair));
        let work = |worker: &Worker, pair| self.play_pair(worker, pair);
        let stopped = Pool::run(self.tournament.roster(), unplayed, work, stop, listen);
        self.state.lock().journal.as_ref().map_or(Ok(()), Journal::sync)?;
        stopped
    }

    fn play_pair(&self, worker: &Worker, pair: u64) -> Result<Option<[Game; 2]>, PlayError> {
        let settings = {
            let spsa = &self.state.lock().spsa;
            let names = || spsa.tracks.iter().map(|track| track.parameter().name.clone());
            let values = spsa.probe(pair);
            values.map(|values| Vec::from_iter(names().zip(values.iter().map(f64::to_string))))
        };
        let play = |index| self.tournament.play_game(worker, index, |side| &settings[side]);
        let Some(first) = play(2 * pair)? else { return Ok(None) };
        let Some(second) = play(2 * pair + 1)? else { return Ok(None) };

        let mut record = Record { pair, margin: 0, forfeits: 0 };
        for outcome in [first.outcome, second.outcome] {
            let sign = if self.tournament.pairing(outcome.index).white == 0 { 1 } else { -1 };
            record.margin += match outcome.winner {
                Winner::White => sign,
                Winner::Black => -sign,
                Winner::Nobody => 0,
            };
            record.forfeits += u8::from(outcome.ending.is_forfeit());
        }
        let mut state = self.state.lock();
        if let Some(journal) = &mut state.journal {
            journal.append_json(&record)?;
        }
        state.count(record);
        Ok(Some([first, second]))
    }
}
