//! Moving whole sets of pieces in one direction.

use plyometer_movegen::{Bitboard, Color, Square};

use super::unroll;

/// One of eight lines, or of a knight's eight jumps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Direction(u8);

/// Files and ranks. Opposites are neighbours.
#[rustfmt::skip]
const STEPS: [(i8, i8); Direction::COUNT] = [
    (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (-1, 1), (1, -1),
    (1, 2), (-1, -2), (-1, 2), (1, -2), (2, 1), (-2, -1), (-2, 1), (2, -1),
];

/// By direction and target, the squares that a move may have come from.
static ORIGINS: [[Bitboard; 64]; Direction::COUNT] = {
    let mut table = [[Bitboard::EMPTY; 64]; Direction::COUNT];
    let mut pair = 0;
    while pair < 64 * Direction::COUNT {
        let back = Direction((pair / 64) as u8).opposite();
        let (mut square, mut range) =
            (Bitboard(1 << (pair % 64)), if back.is_jump() { 1 } else { 7 });
        while range > 0 {
            square = back.step(square);
            table[pair / 64][pair % 64].0 |= square.0;
            range -= 1;
        }
        pair += 1;
    }
    table
};

impl Direction {
    pub const COUNT: usize = 16;
    /// The file, the rank and the two diagonals.
    pub const AXES: usize = 4;
    const EAST: Self = Self(2);

    #[inline(always)]
    pub const fn from_index(index: u32) -> Self {
        Self(index as u8 % Self::COUNT as u8)
    }

    /// The way that `color`'s pawns push, and the two ways that they capture.
    #[inline(always)]
    pub const fn of_pawns(color: Color) -> [Self; 3] {
        let down = color.index() as u8;
        [Self(down), Self(4 + down), Self(6 + down)]
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub const fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline(always)]
    pub const fn axis(self) -> usize {
        self.index() / 2
    }

    #[inline(always)]
    pub const fn is_jump(self) -> bool {
        self.0 >= 8
    }

    #[inline(always)]
    pub const fn is_straight(self) -> bool {
        self.0 < 4
    }

    #[inline(always)]
    pub const fn step(self, from: Bitboard) -> Bitboard {
        Bitboard(from.shift(self.shift()).0 & self.landings().0)
    }

    /// The squares that sliders on `from` attack along this line, by a Kogge-Stone fill.
    #[inline(always)]
    pub fn slide(self, mut from: Bitboard, empty: Bitboard) -> Bitboard {
        let mut open = empty & self.landings();
        unroll!(distance in [1, 2] {
            from |= open & from.shift(distance * self.shift());
            open &= open.shift(distance * self.shift());
        });
        self.step(from | open & from.shift(4 * self.shift()))
    }

    /// Where a legal move to `target` in this direction starts.
    #[inline(always)]
    pub fn origin(self, target: Square, occupied: Bitboard) -> Bitboard {
        let behind = (ORIGINS[self.index()][target.index()] & occupied).0;
        let (lowest, highest) = (behind & behind.wrapping_neg(), 1 << (behind | 1).ilog2());
        Bitboard(std::hint::select_unpredictable(lowest > target.bitboard().0, lowest, highest))
    }

    #[inline(always)]
    const fn shift(self) -> i8 {
        let (files, ranks) = STEPS[self.index()];
        8 * ranks + files
    }

    /// The squares that a step reaches without wrapping round the board.
    #[inline(always)]
    const fn landings(self) -> Bitboard {
        let files = STEPS[self.index()].0;
        let rank = if files >= 0 { u8::MAX << files } else { u8::MAX >> -files };
        Bitboard(u64::from_le_bytes([rank; 8]))
    }
}

/// The squares that any of the `knights` attack.
#[inline(always)]
pub fn knight_jumps(knights: Bitboard) -> Bitboard {
    let (east, west) = (Direction::EAST, Direction::EAST.opposite());
    let (near, far) =
        (sideways(knights), east.step(east.step(knights)) | west.step(west.step(knights)));
    near.shift(16) | near.shift(-16) | far.shift(8) | far.shift(-8)
}

/// The squares that any of the `kings` attack.
#[inline(always)]
pub fn king_steps(kings: Bitboard) -> Bitboard {
    let row = sideways(kings) | kings;
    sideways(kings) | row.shift(8) | row.shift(-8)
}

#[inline(always)]
fn sideways(squares: Bitboard) -> Bitboard {
    Direction::EAST.step(squares) | Direction::EAST.opposite().step(squares)
}
