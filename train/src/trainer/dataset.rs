//! The quiet positions of stored games, packed for training.

use std::path::{Path, PathBuf};

use plyometer_engine::nnue::{Perspective, output_bucket};
use plyometer_files::Error;
use plyometer_movegen::{Bitboard, Color, Piece, Position, Square};

use super::{Target, TrainError, ensure_share};
use crate::data::read_games;
use crate::data::record::{GameRecord, ScoredMove};

/// One game in this many is held out. Whole games are, as a game's positions share their result.
const VALIDATION_PERIOD: u64 = 32;
/// Larger scores are mates, or come from the rule for bare kings.
const LARGEST_SCORE: u16 = 2500;
const MOST_PIECES: usize = 32;

/// A position with its label, in 32 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Sample {
    occupied: Bitboard,
    /// Four bits for the piece on each occupied square.
    pieces: [u8; MOST_PIECES / 2],
    kings: [Square; 2],
    stm: Color,
    /// The mover's expected points.
    pub target: f32,
}

/// The features that are on in a position, as the side to move (stm) and the other (nstm) see it.
pub(super) struct Features {
    rows: [[u16; MOST_PIECES]; 2],
    count: usize,
    pub output_bucket: usize,
}

impl Features {
    #[inline(always)]
    pub fn of_side(&self, side: usize) -> &[u16] {
        &self.rows[side][..self.count]
    }
}

impl Sample {
    pub fn new(position: &Position, target: f32) -> Self {
        let (board, mut pieces) = (position.board(), [0; MOST_PIECES / 2]);
        for (index, (piece, _)) in position.pieces().enumerate() {
            pieces[index / 2] |= (piece.index() as u8) << (4 * (index % 2));
        }
        let (occupied, kings) = (board.occupied(), Color::ALL.map(|color| board.king(color)));
        Self { occupied, pieces, kings, stm: position.turn(), target }
    }

    #[inline(always)]
    pub fn features(&self) -> Features {
        let perspective = |side: Color| Perspective::new(side, self.kings[side.index()]);
        let (stm, nstm) = (perspective(self.stm), perspective(!self.stm));
        let mut features = Features {
            rows: [[0; MOST_PIECES]; 2],
            count: self.occupied.count() as usize,
            output_bucket: output_bucket(self.occupied),
        };
        for (index, square) in (0..MOST_PIECES).zip(self.occupied) {
            let piece = Piece::ALL[usize::from(self.pieces[index / 2] >> (4 * (index % 2)) & 15)];
            features.rows[0][index] = stm.feature(piece, square) as u16;
            features.rows[1][index] = nstm.feature(piece, square) as u16;
        }
        features
    }
}

/// Positions to learn from, and others to judge the learning by.
pub struct Dataset {
    pub(super) training: Vec<Sample>,
    pub(super) validation: Vec<Sample>,
    pub(super) checksum: u32,
    pub(super) target: Target,
}

impl Dataset {
    /// Reads the game files at `paths`, at 32 bytes of memory for each position that is kept.
    pub fn load(paths: &[PathBuf], target: Target) -> Result<Self, TrainError> {
        ensure_share("result weight", target.result_weight)?;
        ensure_share("lookahead", target.lookahead)?;
        let (mut training, mut validation, mut checksum) =
            (Vec::new(), Vec::new(), crc32fast::Hasher::new());
        for path in paths {
            for game in read_games(path)? {
                let game = game?;
                checksum.update(&game.encode());
                // By opening, so that a game that is in two files cannot be on both sides.
                let hash = game.opening.iter().fold(0, |hash: u64, mv| {
                    hash.wrapping_mul(31).wrapping_add(mv.to_bits().into())
                });
                let is_held_out =
                    (hash % 1_000_003).is_multiple_of(VALIDATION_PERIOD) || validation.is_empty();
                let samples = if is_held_out { &mut validation } else { &mut training };
                let targets = targets(&game, target);
                visit_quiet_positions(path, &game, |ply, position| {
                    samples.push(Sample::new(position, targets[ply]));
                })?;
            }
        }
        if training.is_empty() {
            return Err(TrainError::TooFewGames);
        }
        Ok(Self { training, validation, checksum: checksum.finalize(), target })
    }

    /// The positions to learn from.
    pub fn training_positions(&self) -> usize {
        self.training.len()
    }

    /// The positions held out.
    pub fn validation_positions(&self) -> usize {
        self.validation.len()
    }
}

fn targets(game: &GameRecord, target: Target) -> Vec<f32> {
    let plies = game.opening.len() + game.moves.len();
    let last_mover = if plies % 2 == 1 { Color::White } else { Color::Black };
    let scores: Vec<_> = game.moves.iter().map(|scored| scored.score).collect();
    target.of_game(&scores, f32::from(game.outcome.half_points(last_mover)) / 2.0)
}

/// Calls `visit` with the index among the game's searched moves, and the position. The search
/// never trusts the evaluation in check or with a good capture at hand, so those are left out.
pub(super) fn visit_quiet_positions(
    path: &Path,
    game: &GameRecord,
    mut visit: impl FnMut(usize, &Position),
) -> Result<(), Error> {
    let mut ply = 0;
    let replayed = game.replay(|position, ScoredMove { mv, score }| {
        if !position.is_check() && !position.is_noisy(mv) && score.unsigned_abs() <= LARGEST_SCORE {
            visit(ply, position);
        }
        ply += 1;
    });
    replayed
        .ok_or_else(|| Error::damaged(path, format!("game {} has an illegal move", game.number)))
}
