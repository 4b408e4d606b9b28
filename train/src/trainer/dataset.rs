//! An index of stored games, from which each epoch replays a window of positions at a time. Memory
//! thus stays flat however many games there are.

use std::ops::Range;
use std::path::PathBuf;

use plyometer_files::Error;
use plyometer_movegen::cpu::prefetch;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use super::repeats::Endings;
use super::sample::{Sample, sampler, visit_quiet_positions, visit_samples};
use super::{Target, TrainError, ensure_share};
use crate::data::record::GameRecord;
use crate::data::{decode, read_records};

/// The positions that are in memory and shuffled together: 256 MB.
const WINDOW_POSITIONS: usize = 1 << 23;
/// The positions that are read from the disk in one piece.
const CHUNK_POSITIONS: usize = 1 << 14;
/// An epoch of several windows goes over the games this many times, for a share of their
/// positions. Neighbouring positions say much the same, so a window is better for having more games.
const MOST_SWEEPS: usize = 4;
/// At most one game in this many is held out. Whole games are, as their positions share a result.
const VALIDATION_PERIOD: u64 = 32;
/// Fewer games are held out as the files grow, so that they take no more than this on the disk.
const VALIDATION_BYTES: u64 = 8 << 20;

/// Consecutive games of one file.
#[derive(Clone, Copy)]
struct Chunk {
    file: usize,
    offset: u64,
    /// Its place among the games of all files.
    first_game: usize,
    games: usize,
    /// Those to train on.
    positions: usize,
}

/// Every `sweeps`th position of a chunk, from number `sweep` on.
#[derive(Clone, Copy)]
struct Slice {
    chunk: Chunk,
    sweep: usize,
    sweeps: usize,
}

impl Slice {
    fn positions(self) -> usize {
        self.chunk.positions.saturating_sub(self.sweep).div_ceil(self.sweeps)
    }
}

/// Which games are held out. It goes by opening, so that games that start alike are on one side.
struct Holdout {
    period: u64,
    /// The first opening with a quiet position, so that there always is one.
    first: Option<u64>,
}

impl Holdout {
    fn opening(game: &GameRecord) -> u64 {
        let mix = |hash: u64, bits: u16| hash.wrapping_mul(31).wrapping_add(bits.into());
        game.opening.iter().map(|mv| mv.to_bits()).fold(0, mix)
    }

    fn holds(&self, game: &GameRecord) -> bool {
        let opening = Self::opening(game);
        (opening % 1_000_003).is_multiple_of(self.period) || self.first == Some(opening)
    }
}

/// Positions to learn from, and others to judge the learning by.
pub struct Dataset {
    files: Vec<PathBuf>,
    chunks: Vec<Chunk>,
    /// By game, whether it is neither held out nor a repeat.
    is_learned: Vec<bool>,
    pub(super) window_positions: usize,
    pub(super) validation: Vec<Sample>,
    pub(super) checksum: u32,
    pub(super) target: Target,
}

/// Some of an epoch's positions.
pub(super) struct Window {
    slices: Vec<Slice>,
    seed: u64,
    /// Its place among the epoch's positions.
    pub positions: Range<usize>,
}

impl Dataset {
    /// Checks and indexes the game files at `paths`. Training reads them again in each epoch, so
    /// they must stay. Games that are added meanwhile are not used, nor are those that repeat others.
    pub fn load(paths: &[PathBuf], target: Target) -> Result<Self, TrainError> {
        ensure_share("result weight", target.result_weight)?;
        ensure_share("lookahead", target.lookahead)?;
        let bytes: u64 = paths.iter().flat_map(|path| path.metadata()).map(|file| file.len()).sum();
        let period = (bytes / VALIDATION_BYTES).next_power_of_two().max(VALIDATION_PERIOD);
        let mut dataset = Self {
            files: paths.to_vec(),
            chunks: Vec::new(),
            is_learned: Vec::new(),
            window_positions: WINDOW_POSITIONS,
            validation: Vec::new(),
            checksum: 0,
            target,
        };
        let (mut holdout, mut endings) = (Holdout { period, first: None }, Endings::default());
        (0..paths.len()).try_for_each(|file| dataset.index(file, &mut holdout, &mut endings))?;
        if dataset.training_positions() == 0 {
            return Err(TrainError::TooFewGames);
        }
        Ok(dataset)
    }

    fn index(
        &mut self,
        file: usize,
        holdout: &mut Holdout,
        endings: &mut Endings,
    ) -> Result<(), Error> {
        let path = &self.files[file];
        let mut records = read_records(path)?;
        let mut checksum = crc32fast::Hasher::new_with_initial(self.checksum);
        let start = |offset, first_game| Chunk { file, offset, first_game, games: 0, positions: 0 };
        let mut chunk = start(records.whole_bytes(), self.is_learned.len());
        while let Some(bytes) = records.next().transpose()? {
            checksum.update(&bytes);
            let game = decode(path, &bytes)?;
            if self.validation.is_empty() {
                holdout.first = Some(Holdout::opening(&game));
            }
            let (is_new, is_held) = (!endings.is_repeat(&game), holdout.holds(&game));
            if is_new && is_held {
                visit_samples(path, &game, self.target, |sample| self.validation.push(sample))?;
            } else {
                // Replaying a repeat too finds any damage in it.
                visit_quiet_positions(path, &game, |_, _| chunk.positions += usize::from(is_new))?;
            }
            self.is_learned.push(is_new && !is_held);
            chunk.games += 1;
            if chunk.positions >= CHUNK_POSITIONS {
                self.chunks.push(chunk);
                chunk = start(records.whole_bytes(), self.is_learned.len());
            }
        }
        self.chunks.extend((chunk.positions > 0).then_some(chunk));
        self.checksum = checksum.finalize();
        Ok(())
    }

    /// The positions to learn from.
    pub fn training_positions(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.positions).sum()
    }

    /// The positions held out.
    pub fn validation_positions(&self) -> usize {
        self.validation.len()
    }

    /// The most positions that a window can have.
    pub(super) fn window_capacity(&self) -> usize {
        let largest = self.chunks.iter().map(|chunk| chunk.positions).max().unwrap_or(0);
        self.training_positions().min(self.window_positions + largest)
    }

    /// One pass over all positions, in windows of about equal size.
    pub(super) fn windows(&self, seed: u64) -> Vec<Window> {
        let (mut random, mut chunks) = (Random::seed_from_u64(seed), self.chunks.clone());
        let total = self.training_positions();
        let count = total.div_ceil(self.window_positions);
        let (size, sweeps) = (total.div_ceil(count), count.min(MOST_SWEEPS));
        let (mut windows, mut taken) = (Vec::<Window>::new(), 0);
        for sweep in 0..sweeps {
            chunks.shuffle(&mut random);
            for slice in chunks.iter().map(|&chunk| Slice { chunk, sweep, sweeps }) {
                let positions = taken..taken + slice.positions();
                taken = positions.end;
                match windows.last_mut().filter(|window| window.positions.len() < size) {
                    Some(window) => {
                        window.slices.push(slice);
                        window.positions.end = taken;
                    }
                    None => windows.push(Window {
                        slices: vec![slice],
                        seed: random.random(),
                        positions,
                    }),
                }
            }
        }
        windows
    }

    /// Replaces `samples` with the window's, shuffled.
    pub(super) fn fill(&self, window: &Window, samples: &mut Vec<Sample>) -> Result<(), Error> {
        samples.resize(window.positions.len(), Sample::BLANK);
        let mut rest = &mut samples[..];
        let places = window.slices.iter().map(|slice| rest.split_off_mut(..slice.positions()));
        let places: Vec<_> = places.flatten().collect();
        (&window.slices, places)
            .into_par_iter()
            .try_for_each(|(&slice, to)| self.replay(slice, to))?;
        shuffle(samples, &mut Random::seed_from_u64(window.seed));
        Ok(())
    }

    fn replay(&self, slice: Slice, samples: &mut [Sample]) -> Result<(), Error> {
        let Slice { chunk, sweep, sweeps } = slice;
        let (path, mut places) = (&self.files[chunk.file], samples.iter_mut());
        let (mut records, mut count, mut wanted) = (read_records(path)?, 0, sweep);
        records.seek(chunk.offset)?;
        for (&is_learned, bytes) in
            self.is_learned[chunk.first_game..][..chunk.games].iter().zip(records)
        {
            let game = decode(path, &bytes?)?;
            if is_learned {
                let sample = sampler(&game, self.target);
                visit_quiet_positions(path, &game, |ply, position| {
                    if count == wanted
                        && let Some(place) = places.next()
                    {
                        (*place, wanted) = (sample(ply, position), wanted + sweeps);
                    }
                    count += 1;
                })?;
            }
        }
        if count == chunk.positions {
            Ok(())
        } else {
            Err(Error::damaged(path, "it changed during training"))
        }
    }
}

/// Fisher and Yates's shuffle, drawing a run of partners ahead so that their cache misses overlap.
fn shuffle(samples: &mut [Sample], random: &mut Random) {
    let mut partners = [0; 64];
    for start in (0..samples.len()).step_by(partners.len()) {
        let run = start..samples.len().min(start + partners.len());
        for (index, partner) in run.clone().zip(&mut partners) {
            *partner = random.random_range(0..=index);
            prefetch(&samples[*partner]);
        }
        run.zip(partners).for_each(|(index, partner)| samples.swap(index, partner));
    }
}
