//! Attacks that do not depend on the other pieces. Slider attacks come from a
//! [`Cpu`](crate::cpu::Cpu).

#[allow(deprecated)]
pub use crate::compat::{diagonal_rays, straight_rays};
use crate::{Bitboard, Color, File, Square};

type Step = (i32, i32);

const DIAGONAL: [Step; 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
const STRAIGHT: [Step; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
const AROUND: [Step; 8] = [(1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (0, 1), (-1, 0), (0, -1)];
const JUMPS: [Step; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

static PAWN: [[u64; 64]; 2] = [reach(&[(-1, 1), (1, 1)], 1), reach(&[(-1, -1), (1, -1)], 1)];
static KNIGHT: [u64; 64] = reach(&JUMPS, 1);
static KING: [u64; 64] = reach(&AROUND, 1);
static DIAGONAL_RAYS: [u64; 64] = reach(&DIAGONAL, 7);
static STRAIGHT_RAYS: [u64; 64] = reach(&STRAIGHT, 7);
static BETWEEN: [[u64; 64]; 64] = between_table();
static BEYOND: [[u64; 64]; 64] = beyond_table();

/// The squares that a `color` pawn on `square` attacks.
#[inline(always)]
pub fn pawn(color: Color, square: Square) -> Bitboard {
    Bitboard(PAWN[color.index()][square.index()])
}

/// The squares that `color`'s `pawns` attack towards the a-file.
#[inline(always)]
pub fn pawns_west(color: Color, pawns: Bitboard) -> Bitboard {
    (pawns & !File::A.squares()).shift(color.forward() - 1)
}

/// The squares that `color`'s `pawns` attack towards the h-file.
#[inline(always)]
pub fn pawns_east(color: Color, pawns: Bitboard) -> Bitboard {
    (pawns & !File::H.squares()).shift(color.forward() + 1)
}

/// The squares that `color`'s `pawns` attack.
#[inline(always)]
pub fn pawns(color: Color, pawns: Bitboard) -> Bitboard {
    pawns_west(color, pawns) | pawns_east(color, pawns)
}

/// The squares that a knight on `square` attacks.
#[inline(always)]
pub fn knight(square: Square) -> Bitboard {
    Bitboard(KNIGHT[square.index()])
}

/// The squares that a king on `square` attacks.
#[inline(always)]
pub fn king(square: Square) -> Bitboard {
    Bitboard(KING[square.index()])
}

/// The squares that a bishop on `square` attacks on an empty board.
#[inline(always)]
pub fn bishop_rays(square: Square) -> Bitboard {
    Bitboard(DIAGONAL_RAYS[square.index()])
}

/// The squares that a rook on `square` attacks on an empty board.
#[inline(always)]
pub fn rook_rays(square: Square) -> Bitboard {
    Bitboard(STRAIGHT_RAYS[square.index()])
}

/// The squares strictly between two that share a line; otherwise nothing.
#[inline(always)]
pub fn between(from: Square, to: Square) -> Bitboard {
    Bitboard(BETWEEN[from.index()][to.index()])
}

/// The squares that lie behind `through`, seen from `from` along a line that the two share.
#[inline(always)]
pub fn beyond(from: Square, through: Square) -> Bitboard {
    Bitboard(BEYOND[from.index()][through.index()])
}

const fn travel(square: usize, step: Step, distance: i32) -> Option<usize> {
    let file = square as i32 % 8 + step.0 * distance;
    let rank = square as i32 / 8 + step.1 * distance;
    match (file, rank) {
        (0..8, 0..8) => Some((rank * 8 + file) as usize),
        _ => None,
    }
}

const fn reach(steps: &[Step], range: i32) -> [u64; 64] {
    let mut table = [0; 64];
    let mut pair = 0;
    while pair < 64 * steps.len() {
        let (square, step, mut distance) = (pair % 64, steps[pair / 64], 1);
        while distance <= range
            && let Some(target) = travel(square, step, distance)
        {
            table[square] |= 1 << target;
            distance += 1;
        }
        pair += 1;
    }
    table
}

const fn between_table() -> [[u64; 64]; 64] {
    let mut table = [[0; 64]; 64];
    let mut pair = 0;
    while pair < 64 * AROUND.len() {
        let (square, step, mut distance, mut passed) = (pair % 64, AROUND[pair / 64], 1, 0);
        while let Some(target) = travel(square, step, distance) {
            table[square][target] = passed;
            passed |= 1 << target;
            distance += 1;
        }
        pair += 1;
    }
    table
}

const fn beyond_table() -> [[u64; 64]; 64] {
    let mut table = [[0; 64]; 64];
    let mut pair = 0;
    while pair < 64 * AROUND.len() {
        let (square, step, mut distance, mut behind) = (pair % 64, AROUND[pair / 64], 7, 0);
        while distance > 0 {
            if let Some(target) = travel(square, step, distance) {
                table[square][target] = behind;
                behind |= 1 << target;
            }
            distance -= 1;
        }
        pair += 1;
    }
    table
}
