//! The quiet positions of a game, packed for training.

use std::path::Path;

use plyometer_engine::nnue::marks::Marks;
use plyometer_engine::nnue::{Perspective, output_bucket};
use plyometer_files::Error;
use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Color, Piece, Position, Square};

use super::Target;
use super::model::FIRST_MARK_ROW;
use super::trust::Trust;
use crate::data::record::{GameRecord, ScoredMove};

/// Larger scores are mates, or come from the rule for bare kings.
const LARGEST_SCORE: u16 = 2500;
pub const MOST_PIECES: usize = 32;

/// A position with its label, in 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
pub struct Sample {
    occupied: Bitboard,
    /// Four bits for the piece on each occupied square.
    pieces: [u64; 2],
    kings: [Square; 2],
    stm: Color,
    /// The expected points of the side to move.
    pub target: f32,
    pub trust: Trust,
}

impl Sample {
    pub const BLANK: Self = Self {
        occupied: Bitboard::EMPTY,
        pieces: [0; 2],
        kings: [Square::from_index(0); 2],
        stm: Color::White,
        target: 0.0,
        trust: Trust::USUAL,
    };

    #[inline(always)]
    pub fn new(position: &Position, target: f32, trust: Trust) -> Self {
        let (board, mut pieces) = (position.board(), [0; 2]);
        for (index, (piece, _)) in (0..MOST_PIECES).zip(position.pieces()) {
            pieces[index / 16] |= (piece.index() as u64) << (4 * (index % 16));
        }
        let (occupied, kings) = (board.occupied(), Color::ALL.map(|color| board.king(color)));
        Self { occupied, pieces, kings, stm: position.turn(), target, trust }
    }

    #[inline(always)]
    pub fn piece_count(&self) -> usize {
        self.occupied.count() as usize
    }

    #[inline(always)]
    pub fn output_bucket(&self) -> usize {
        output_bucket(self.occupied)
    }

    /// Calls `visit` with the row of each piece and mark, for the side to move (stm) and for the
    /// other (nstm). `marks` is room to work in.
    #[inline(always)]
    pub fn for_each_feature(
        &self,
        cpu: impl Cpu,
        marks: &mut Marks,
        mut visit: impl FnMut([u16; 2]),
    ) {
        let perspective = |side: Color| Perspective::new(side, self.kings[side.index()]);
        let (stm, nstm) = (perspective(self.stm), perspective(!self.stm));
        let mut pieces = [Bitboard::EMPTY; 12];
        for (index, square) in (0..MOST_PIECES).zip(self.occupied) {
            let piece = Piece::ALL[(self.pieces[index / 16] >> (4 * (index % 16)) & 15) as usize];
            pieces[piece.index()] |= square.bitboard();
            visit([stm.feature(piece, square) as u16, nstm.feature(piece, square) as u16]);
        }
        marks.find(
            cpu,
            #[inline(always)]
            |color, role| pieces[Piece::new(color, role).index()],
        );
        let row = |mark: [u16; 2], side: Color| FIRST_MARK_ROW as u16 + mark[side.index()];
        marks.for_each(
            #[inline(always)]
            |mark| visit([row(mark, self.stm), row(mark, !self.stm)]),
        );
    }

    #[cfg(test)]
    pub fn features(&self) -> Vec<[u16; 2]> {
        let (mut features, mut marks) = (Vec::new(), Marks::NONE);
        let cpu = plyometer_movegen::cpu::Portable;
        self.for_each_feature(cpu, &mut marks, |pair| features.push(pair));
        features
    }
}

/// Calls `visit` with each sample of `game`, which is from the file at `path`.
pub fn visit_samples(
    path: &Path,
    game: &GameRecord,
    target: Target,
    mut visit: impl FnMut(Sample),
) -> Result<(), Error> {
    let sample = sampler(game, target);
    visit_quiet_positions(path, game, |ply, position| visit(sample(ply, position)))
}

/// Makes a sample of a position of `game`, given its index among the searched ones.
pub fn sampler(game: &GameRecord, target: Target) -> impl Fn(usize, &Position) -> Sample {
    let targets = targets(game, target);
    let trust = Trust::of_game(game.moves.iter().map(|scored| scored.score));
    move |ply, position| Sample::new(position, targets[ply], trust[ply])
}

/// The label of each searched position of `game`.
pub fn targets(game: &GameRecord, target: Target) -> Vec<f32> {
    let plies = game.opening.len() + game.moves.len();
    let last_mover = if plies % 2 == 1 { Color::White } else { Color::Black };
    let scores: Vec<_> = game.moves.iter().map(|scored| scored.score).collect();
    target.of_game(&scores, f32::from(game.outcome.half_points(last_mover)) / 2.0)
}

/// Calls `visit` with the index among the game's searched moves, and the position. The search
/// never trusts the evaluation in check or with a good capture at hand, so those are left out.
pub fn visit_quiet_positions(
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
