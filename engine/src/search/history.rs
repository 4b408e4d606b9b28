//! What the search has learned about which moves tend to cause cutoffs.

use plyometer_movegen::{Bitboard, Move, Piece, Position, Role, Square};

use crate::depth::Depth;
use crate::tunables as tuned;

const LIMIT: i32 = 16_384;
const PIECE_SQUARES: usize = 12 * 64;

/// A piece arriving on a square, or nothing: the index of the continuation tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival(u16);

impl Arrival {
    /// Stands for a null move, and for the plies before the root.
    pub const NONE: Self = Self(PIECE_SQUARES as u16);

    #[inline(always)]
    pub fn new(piece: Piece, square: Square) -> Self {
        Self((piece.index() * 64 + square.index()) as u16)
    }
}

/// What a quiet move's history is looked up by, besides the move.
#[derive(Clone, Copy)]
pub struct QuietContext {
    /// The squares that the opponent attacks.
    pub threats: Bitboard,
    /// The moves one and two plies ago.
    pub earlier: [Arrival; 2],
}

pub struct History {
    /// By colour, whether origin and destination are attacked, origin and destination.
    quiet: Box<[[[i16; 64]; 64]; 8]>,
    /// By an earlier arrival, then piece and destination.
    continuation: Box<[[[i16; 64]; 12]; PIECE_SQUARES + 1]>,
    /// By victim, piece and destination.
    noisy: Box<[[[i16; 64]; 12]; 6]>,
}

impl History {
    pub fn new() -> Self {
        Self {
            quiet: bytemuck::zeroed_box(),
            continuation: bytemuck::zeroed_box(),
            noisy: bytemuck::zeroed_box(),
        }
    }

    #[inline(always)]
    pub fn quiet(&self, position: &Position, context: &QuietContext, mv: Move) -> i32 {
        let (piece, to) = (position.mover(mv).index(), mv.to().index());
        let [last, before_last] = context.earlier;
        i32::from(self.quiet[situation(position, context, mv)][mv.from().index()][to])
            + i32::from(self.continuation[usize::from(last.0)][piece][to])
            + i32::from(self.continuation[usize::from(before_last.0)][piece][to])
    }

    #[inline(always)]
    pub fn reward_quiet(
        &mut self,
        position: &Position,
        context: &QuietContext,
        mv: Move,
        bonus: i32,
    ) {
        let (piece, to) = (position.mover(mv).index(), mv.to().index());
        nudge(&mut self.quiet[situation(position, context, mv)][mv.from().index()][to], bonus);
        for earlier in context.earlier {
            if earlier != Arrival::NONE {
                nudge(&mut self.continuation[usize::from(earlier.0)][piece][to], bonus);
            }
        }
    }

    #[inline(always)]
    pub fn noisy(&self, position: &Position, mv: Move) -> i32 {
        self.noisy[victim_index(position, mv)][position.mover(mv).index()][mv.to().index()].into()
    }

    #[inline(always)]
    pub fn reward_noisy(&mut self, position: &Position, mv: Move, bonus: i32) {
        let by_piece = &mut self.noisy[victim_index(position, mv)];
        nudge(&mut by_piece[position.mover(mv).index()][mv.to().index()], bonus);
    }
}

/// What a cutoff at `depth` is worth.
#[inline(always)]
pub fn bonus(depth: Depth) -> i32 {
    (tuned::history_bonus_slope() * depth.plies() - tuned::history_bonus_offset())
        .min(tuned::history_bonus_limit())
}

/// Adds `bonus`, less a pull towards zero that keeps the counter within its limit.
#[inline(always)]
pub fn nudge(counter: &mut i16, bonus: i32) {
    let (value, bonus) = (i32::from(*counter), bonus.clamp(-LIMIT / 4, LIMIT / 4));
    *counter = (value + bonus - value * bonus.abs() / LIMIT) as i16;
}

#[inline(always)]
fn situation(position: &Position, context: &QuietContext, mv: Move) -> usize {
    4 * position.turn().index()
        + 2 * usize::from(context.threats.contains(mv.from()))
        + usize::from(context.threats.contains(mv.to()))
}

/// Kings are never captured, so their row serves promotions that capture nothing.
#[inline(always)]
fn victim_index(position: &Position, mv: Move) -> usize {
    position.victim(mv).unwrap_or(Role::King).index()
}
