//! The phases of a round.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use std::{fs, io};

use plyometer_engine::nnue::Network;
use plyometer_files::{Error, Lock, Problem, Shard};

use super::gate::{self, Gate};
use super::history::{Entry, History};
use super::{LearnError, Phase, Plan, Round, Settings, Watch, pool, schedule};
use crate::data::{self, Job};
use crate::trainer::{Dataset, TrainError, Trainer};

const HISTORY: &str = "learn.state";
const CHECKPOINT: &str = "training.state";
const BEST: &str = "best.network";
/// For each thread, the pairs of games between two entries of the history.
const PAIRS_AT_A_TIME: u64 = 20;
/// A challenger that trails by this many 95% margins is not worth the rest of its match.
const HOPELESS_MARGINS: f64 = 1.5;

/// A folder of games and networks, which it holds locked.
pub struct Learner {
    folder: PathBuf,
    settings: Settings,
    history: History,
    _best_lock: Lock,
}

impl Learner {
    /// Creates or resumes `folder`. A new one builds on `start`, or else on the built-in network.
    pub fn open(
        folder: &Path,
        start: Option<&Network>,
        settings: Settings,
    ) -> Result<Self, LearnError> {
        crate::trainer::ensure_share("result weight", settings.result_weight)?;
        fs::create_dir_all(folder).map_err(|error| Error::new(folder, error))?;
        if !folder.join(HISTORY).exists() {
            ensure_no_strays(folder)?;
        }
        let history = History::open(&folder.join(HISTORY), settings.seed)?;
        let learner = Self {
            folder: folder.to_owned(),
            settings,
            history,
            _best_lock: Lock::take(&folder.join(BEST))?,
        };
        if learner.rounds().is_empty() && !learner.network_path(0).exists() {
            start.unwrap_or(&Network::built_in()).write(&learner.network_path(0))?;
        }
        if start.is_some_and(|start| !learner.has_led(start)) {
            return Err(LearnError::OtherStart(folder.to_owned()));
        }
        let width = learner.best()?.width();
        if learner.settings.width.is_some_and(|wanted| wanted < width) {
            return Err(TrainError::Narrower(width).into());
        }
        learner.publish_best()?;
        Ok(learner)
    }

    /// The folder's seed.
    pub fn seed(&self) -> u64 {
        self.history.seed
    }

    /// The finished rounds.
    pub fn rounds(&self) -> &[Round] {
        &self.history.rounds
    }

    /// The file that always holds the best network so far.
    pub fn best_path(&self) -> PathBuf {
        self.folder.join(BEST)
    }

    /// The positions of the games in the folder.
    pub fn pool_positions(&self) -> Result<u64, LearnError> {
        Ok(pool::survey(&self.folder)?.iter().map(|file| file.positions).sum())
    }

    /// Plays or finishes a round. Gives nothing if the run ends first.
    pub fn run_round(&mut self, watch: &mut Watch) -> Result<Option<&Round>, LearnError> {
        let rounds = self.rounds().len();
        while self.rounds().len() == rounds && !watch.is_over() {
            match (self.history.current.plan.clone(), &self.history.current.epochs) {
                (None, _) => self.generate(watch)?,
                (Some(plan), None) => self.train(&plan, watch)?,
                (Some(plan), Some(_)) => self.test(&plan, watch)?,
            }
        }
        self.history.account()?;
        Ok(self.rounds().get(rounds))
    }

    fn generate(&mut self, watch: &mut Watch) -> Result<(), LearnError> {
        let (round, best, last) =
            (self.history.round(), self.best()?, self.rounds().last().cloned());
        let (name, mut files) = (pool::games_name(round), pool::survey(&self.folder)?);
        let mut added =
            files.extract_if(.., |file| file.name == name).map(|file| file.positions).sum();
        pool::retire(
            &mut files,
            &Vec::from_iter((1..round).map(|round| self.seed_of(round))),
            schedule::kept_bytes(&self.settings),
        )?;
        let kept: u64 = files.iter().map(|file| file.positions).sum();
        let growth = schedule::growth(&self.settings, last.as_ref(), kept);

        let (path, seed) = (self.folder.join(&name), self.seed_of(self.history.round()));
        let worth = schedule::worth(&self.settings, &best, self.history.winner());
        let nodes = schedule::nodes(&self.settings, worth);
        let fresh = data::Settings { nodes, seed, shard: Shard::WHOLE };
        let settings = data::read_settings(&path).unwrap_or(fresh);
        if settings.seed != seed {
            return Err(LearnError::Stray(path));
        }
        if added < growth {
            let (threads, enough) = (self.settings.threads, AtomicBool::new(false));
            let job = Job { settings, games: u64::MAX, threads, network: Arc::clone(&best) };
            let tally = data::generate(&path, job, &enough, |tally| {
                (watch.progress)(Phase::Generating, tally.positions, growth);
                self.history.tick();
                let is_last_call =
                    last.as_ref().zip(watch.deadline).is_some_and(|(last, deadline)| {
                        let left = (deadline - Instant::now()).as_secs_f64() * threads.get() as f64;
                        schedule::is_last_call(&self.settings, last, kept + tally.positions, left)
                    });
                enough.store(tally.positions >= growth || is_last_call || watch.is_over(), Relaxed);
            })?;
            added = tally.positions;
        }
        if watch.is_over() {
            return Ok(());
        }

        let is_new = |file: &&pool::PoolFile| {
            last.as_ref().is_none_or(|last| !last.plan.files.contains(&file.name))
        };
        let given: u64 = files.iter().filter(is_new).map(|file| file.positions).sum();
        let positions = last.as_ref().map_or(0, |last| last.plan.positions) + given + added;
        let boldness = schedule::boldness(last.as_ref(), *best == *Network::built_in());
        let recipe = match worth {
            Some(_) => schedule::refining_recipe(&self.settings, best.width(), seed),
            None => schedule::recipe(&self.settings, kept + added, best.width(), boldness, seed),
        };
        let gate_nodes = self.settings.gate_nodes;
        let plan = Plan {
            files: files
                .into_iter()
                .map(|file| file.name)
                .chain((added > 0).then_some(name))
                .collect(),
            pool_positions: kept + added,
            positions: positions.max(kept + added),
            nodes: (added > 0).then_some(settings.nodes),
            recipe,
            worth,
            target: schedule::target(&self.settings),
            gate_nodes: [gate::equal_time_nodes(gate_nodes, recipe.width, &best), gate_nodes],
        };
        self.discard_checkpoint()?;
        Ok(self.history.record(Entry::Planned(plan))?)
    }

    fn train(&mut self, plan: &Plan, watch: &mut Watch) -> Result<(), LearnError> {
        let learned =
            plan.worth.and(self.history.winner()).map_or(&[][..], |round| &round.plan.files);
        let names: Vec<_> = plan.files.iter().filter(|name| !learned.contains(name)).collect();
        let files = names.iter().map(|name| self.folder.join(name));
        let files: Vec<_> = files.filter(|path| path.exists()).collect();
        let dataset = match Dataset::load(&files, plan.target) {
            // The games were deleted.
            Err(TrainError::TooFewGames) if files.len() < names.len() => {
                return self.generate(watch);
            }
            dataset => dataset?,
        };
        let (best, checkpoint) = (self.best()?, self.folder.join(CHECKPOINT));
        let mut trainer = Trainer::new(&dataset, plan.recipe, self.settings.threads)?;
        match plan.worth {
            Some(worth) => trainer.refine(&best, worth)?,
            None => trainer.start_from(&best)?,
        }
        match checkpoint.exists().then(|| trainer.resume(&checkpoint)) {
            // The pool has changed since, so the training starts again.
            Some(Err(Error { problem: Problem::OtherSettings(_), .. })) | None => {}
            Some(resumed) => resumed?,
        }
        let (positions, epochs) =
            (dataset.training_positions() as u64, u64::from(plan.recipe.epochs));
        for epoch in trainer.epochs().len() as u64..epochs {
            let pause = AtomicBool::new(watch.is_over());
            let report = |done| {
                (watch.progress)(
                    Phase::Training,
                    epoch * positions + done as u64,
                    epochs * positions,
                );
                self.history.tick();
                pause.store(watch.is_over(), Relaxed);
            };
            if trainer.train_epoch(Some(&checkpoint), &pause, report)?.is_none() {
                return Ok(());
            }
        }
        trainer.network(best.wdl_model()).write(&self.network_path(self.history.round()))?;
        self.history.record(Entry::Trained(trainer.epochs().to_vec()))?;
        Ok(self.discard_checkpoint()?)
    }

    fn test(&mut self, plan: &Plan, watch: &mut Watch) -> Result<(), LearnError> {
        let challenger = Arc::new(Network::read(&self.network_path(self.history.round()))?);
        let players = [(challenger, plan.gate_nodes[0]), (self.best()?, plan.gate_nodes[1])];
        // The pool's own openings would flatter the network that has just learned them.
        let (threads, seed) = (self.settings.threads, !self.seed_of(self.history.round()));
        let (gate, wanted) =
            (Gate::new(players, seed, threads)?, self.settings.gate_games.div_ceil(2));
        while !watch.is_over() {
            let (played, so_far) =
                (self.history.current.pairs.total(), self.history.current.pairs.estimate());
            (watch.progress)(Phase::Testing, 2 * played, 2 * wanted);
            let is_hopeless = so_far.score == Some(0.0)
                || so_far
                    .elo
                    .zip(so_far.elo_error)
                    .is_some_and(|(elo, margin)| elo < -HOPELESS_MARGINS * margin);
            if played >= wanted || is_hopeless {
                self.history.record(Entry::Judged { accepted: so_far.score > Some(0.5) })?;
                return self.publish_best();
            }
            let pairs =
                gate.play(played..wanted.min(played + PAIRS_AT_A_TIME * threads.get() as u64))?;
            self.history.record(Entry::Played(pairs))?;
        }
        Ok(())
    }

    fn seed_of(&self, round: usize) -> u64 {
        self.history.seed ^ (round as u64) << 32
    }

    fn network_path(&self, round: usize) -> PathBuf {
        self.folder.join(format!("round-{round:03}.network"))
    }

    fn best(&self) -> Result<Arc<Network>, Error> {
        let round = self.history.winner().map_or(0, |round| round.number);
        Network::read(&self.network_path(round)).map(Arc::new)
    }

    fn publish_best(&self) -> Result<(), LearnError> {
        let (best, path) = (self.best()?, self.best_path());
        match path.exists().then(|| Network::read(&path)).transpose()? {
            Some(found) if found == *best => Ok(()),
            Some(found) if !self.has_led(&found) => Err(LearnError::Stray(path)),
            _ => Ok(best.write(&path)?),
        }
    }

    /// Whether `network` is or was the best.
    fn has_led(&self, network: &Network) -> bool {
        let winners = self.rounds().iter().filter(|round| round.accepted).map(|round| round.number);
        winners
            .chain([0])
            .any(|round| Network::read(&self.network_path(round)).is_ok_and(|it| it == *network))
    }

    fn discard_checkpoint(&self) -> Result<(), Error> {
        let path = self.folder.join(CHECKPOINT);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::new(&path, error)),
            _ => Ok(()),
        }
    }
}

fn ensure_no_strays(folder: &Path) -> Result<(), LearnError> {
    for entry in fs::read_dir(folder).map_err(|error| Error::new(folder, error))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_ours =
            name.starts_with("round-") && (name.ends_with(".network") || name.ends_with(".games"));
        if is_ours || name == BEST || name == CHECKPOINT {
            return Err(LearnError::Stray(entry.path()));
        }
    }
    Ok(())
}
