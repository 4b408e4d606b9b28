//! What a folder's rounds have done, kept in a journal from which any phase resumes.

use std::path::Path;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use plyometer_files::{Error, Format, Journal};
use plyometer_stats::Pentanomial;
use serde::{Deserialize, Serialize};

use crate::trainer::{Epoch, Recipe, Target};

const FORMAT: Format = Format { name: "learning", version: 1 };
/// A kill loses the record of at most this much work.
const ACCOUNTING_INTERVAL: Duration = Duration::from_secs(60);

/// What a round trains on, and how. It is fixed once the round's games are played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The names of the pool's files.
    pub files: Vec<String>,
    /// The positions in them.
    pub pool_positions: u64,
    /// The positions that the pool has ever held, retired ones included.
    pub positions: u64,
    /// The nodes a move in the round's own games, if it played any.
    pub nodes: Option<u64>,
    /// The trainer's recipe.
    pub recipe: Recipe,
    /// The positions that the best network counts for, if it is refined on the files that it has
    /// not learned. Otherwise it is trained on them all.
    pub worth: Option<u64>,
    /// The trainer's target.
    pub target: Target,
    /// The nodes a move in the match, the challenger's first.
    pub gate_nodes: [u64; 2],
}

/// The processor's time in each phase, over all threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CoreSeconds {
    /// For the games.
    pub generating: f64,
    /// For the network.
    pub training: f64,
    /// For the match.
    pub testing: f64,
}

impl CoreSeconds {
    /// The sum.
    pub fn total(self) -> f64 {
        self.generating + self.training + self.testing
    }
}

/// A finished round: more games, a network, and its match against the best so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Round {
    /// It counts from 1.
    pub number: usize,
    /// What was trained.
    #[serde(flatten)]
    pub plan: Plan,
    /// The losses.
    pub epochs: Vec<Epoch>,
    /// The new network's results.
    pub pairs: Pentanomial,
    /// Whether it became the best.
    pub accepted: bool,
    /// What the round cost.
    pub core_seconds: CoreSeconds,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The processor's seconds since the last such entry, all in the phase at hand.
    Worked(f64),
    Planned(Plan),
    Trained(Vec<Epoch>),
    Played(Pentanomial),
    Judged {
        accepted: bool,
    },
}

/// The round at hand. What it lacks tells its phase.
#[derive(Default)]
pub struct Unfinished {
    pub plan: Option<Plan>,
    pub epochs: Option<Vec<Epoch>>,
    pub pairs: Pentanomial,
    core_seconds: CoreSeconds,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    seed: u64,
}

pub struct History {
    journal: Journal,
    accounted: (Instant, Option<ProcessTime>),
    pub seed: u64,
    pub rounds: Vec<Round>,
    pub current: Unfinished,
}

impl History {
    /// Without a `seed` it takes the journal's, or else a fresh one.
    pub fn open(path: &Path, seed: Option<u64>) -> Result<Self, Error> {
        let stored = || Journal::read::<Settings>(path, FORMAT).ok().map(|(stored, _)| stored.seed);
        let seed = seed.or_else(stored).unwrap_or_else(plyometer_engine::fresh_seed);
        let (journal, records) = Journal::open(path, FORMAT, &Settings { seed })?;
        let accounted = (Instant::now(), ProcessTime::try_now().ok());
        let mut history =
            Self { journal, accounted, seed, rounds: Vec::new(), current: Unfinished::default() };
        for entry in records.json() {
            history.apply(entry?).ok_or_else(|| Error::damaged(path, "a round lacks a phase"))?;
        }
        Ok(history)
    }

    /// The number of the round at hand.
    pub fn round(&self) -> usize {
        self.rounds.len() + 1
    }

    /// The round whose network is the best, unless that is the one that learning started from.
    pub fn winner(&self) -> Option<&Round> {
        self.rounds.iter().rfind(|round| round.accepted)
    }

    pub fn record(&mut self, entry: Entry) -> Result<(), Error> {
        self.account()?;
        self.append(entry)?;
        self.journal.sync()
    }

    /// Accounts for the work done, if that is due. A failure shows at the next [`Self::record`].
    pub fn tick(&mut self) {
        if self.accounted.0.elapsed() >= ACCOUNTING_INTERVAL {
            let _ = self.account();
        }
    }

    pub fn account(&mut self) -> Result<(), Error> {
        let (_, since) =
            std::mem::replace(&mut self.accounted, (Instant::now(), ProcessTime::try_now().ok()));
        let worked = since.zip(self.accounted.1).map(|(since, now)| now.duration_since(since));
        self.append(Entry::Worked(worked.unwrap_or_default().as_secs_f64()))
    }

    fn append(&mut self, entry: Entry) -> Result<(), Error> {
        self.journal.append_json(&entry)?;
        self.apply(entry).expect("the phases come in order");
        Ok(())
    }

    fn apply(&mut self, entry: Entry) -> Option<()> {
        let current = &mut self.current;
        match entry {
            Entry::Worked(seconds) if current.plan.is_none() => {
                current.core_seconds.generating += seconds
            }
            Entry::Worked(seconds) if current.epochs.is_none() => {
                current.core_seconds.training += seconds
            }
            Entry::Worked(seconds) => current.core_seconds.testing += seconds,
            Entry::Planned(plan) => current.plan = Some(plan),
            Entry::Trained(epochs) => current.epochs = Some(epochs),
            Entry::Played(pairs) => {
                current.pairs.0.iter_mut().zip(pairs.0).for_each(|(sum, more)| *sum += more)
            }
            Entry::Judged { accepted } => {
                let Unfinished { plan, epochs, pairs, core_seconds } = std::mem::take(current);
                let (number, plan, epochs) = (self.round(), plan?, epochs?);
                self.rounds.push(Round { number, plan, epochs, pairs, accepted, core_seconds });
            }
        }
        Some(())
    }
}
