//! Correction history: how far the search has tended to disagree with the evaluation, in
//! positions that have something in common with this one.

use plyometer_movegen::{Bitboard, Board, Color, Role};

use super::history::{PieceTo, apply_gravity};
use crate::depth::Depth;
use crate::tunables as tuned;

const TABLES: usize = 6;
const INDEX_BITS: u32 = 14;
const WEIGHT_DIVISOR: i32 = 16_384;

/// Where a position's corrections are kept: by pawns, by White's pieces, by Black's, by kings and
/// minor pieces, by the last two moves, and by the last one.
#[derive(Clone, Copy, Default)]
pub struct CorrectionKeys([u16; TABLES]);

impl CorrectionKeys {
    #[inline(always)]
    pub fn of(board: &Board, last_moves: [PieceTo; 2]) -> Self {
        let pawns = board.role(Role::Pawn);
        let slot = |first: Bitboard, second: Bitboard| {
            let mixed = fold(first.0 ^ 0x243f_6a88_85a3_08d3, second.0 ^ 0x1319_8a2e_0370_7344);
            let hash = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (65 - INDEX_BITS);
            (hash as u16) << 1 | board.turn().index() as u16
        };
        let pieces = |color| {
            let own = board.side(color) & !pawns;
            slot(own, own & board.straight_sliders())
        };
        let minor = board.occupied() & !pawns & !board.straight_sliders();
        let [last, before] = last_moves.map(|piece_to| Bitboard(piece_to.index() as u64));
        Self([
            slot(pawns, pawns & board.side(Color::White)),
            pieces(Color::White),
            pieces(Color::Black),
            slot(minor, minor & board.side(Color::White)),
            slot(last, before),
            last.0 as u16,
        ])
    }

    /// A number that positions with the same pawns and mover share.
    #[inline(always)]
    pub fn pawns(self) -> u16 {
        self.0[0]
    }

    #[inline(always)]
    fn index(self, table: usize) -> usize {
        usize::from(self.0[table]) % (1 << INDEX_BITS)
    }
}

#[inline(always)]
fn fold(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

/// What the history says of one position.
#[derive(Clone, Copy)]
pub struct Correction {
    pub keys: CorrectionKeys,
    /// What to add to the evaluation.
    pub units: i32,
}

pub struct CorrectionHistory(Box<[[i16; 1 << INDEX_BITS]; TABLES]>);

impl CorrectionHistory {
    /// Gives nothing if there is no memory for it.
    pub fn new() -> Option<Self> {
        bytemuck::try_zeroed_box().ok().map(Self)
    }

    pub fn clear(&mut self) {
        bytemuck::write_zeroes(&mut *self.0);
    }

    /// What to add to the evaluation.
    #[inline(always)]
    pub fn get(&self, keys: CorrectionKeys) -> i32 {
        let read = |table: usize| i32::from(self.0[table][keys.index(table)]);
        (tuned::correction_pawn_weight() * read(0)
            + tuned::correction_piece_weight() * (read(1) + read(2))
            + tuned::correction_minor_weight() * read(3)
            + tuned::correction_sequence_weight() * read(4)
            + tuned::correction_move_weight() * read(5))
            / WEIGHT_DIVISOR
    }

    /// Records that a search to `depth` exceeded the corrected evaluation by `error`.
    #[inline(always)]
    pub fn learn(&mut self, keys: CorrectionKeys, depth: Depth, error: i32) {
        let bonus = error * (depth.plies() + 2) * tuned::correction_rate() / 16;
        for (table, counters) in self.0.iter_mut().enumerate() {
            apply_gravity(&mut counters[keys.index(table)], bonus);
        }
    }
}
