//! A byte for each square.

use plyometer_movegen::{Bitboard, Square};

const FILE_A: u64 = 0x0101_0101_0101_0101;

/// How many sets hold each square. A word is a file, so adding a set takes four vector steps.
#[derive(Clone, Copy)]
pub struct Counts([u64; 8]);

impl Counts {
    pub const ZERO: Self = Self([0; 8]);

    #[inline(always)]
    pub fn add(&mut self, set: Bitboard) {
        for (file, word) in self.0.iter_mut().enumerate() {
            *word = word.wrapping_add(set.0 >> file & FILE_A);
        }
    }

    #[inline(always)]
    pub fn double(&mut self) {
        self.0 = self.0.map(|word| word << 1);
    }

    #[inline(always)]
    pub fn bytes(self) -> Bytes {
        Bytes(bytemuck::cast(self.0.map(u64::to_le)))
    }
}

/// They lie file by file, as in [`Counts`].
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Bytes([u8; 64]);

impl Bytes {
    pub const ZERO: Self = Self([0; 64]);

    #[inline(always)]
    pub fn at(&self, square: Square) -> u8 {
        self.0[place(square)]
    }

    #[inline(always)]
    pub fn add_at(&mut self, square: Square, addend: u32) {
        self.0[place(square)] = self.at(square).wrapping_add(addend as u8);
    }

    /// Wraps round, so a byte may stand for a negative number.
    #[inline(always)]
    pub fn adjust(&mut self, more: Counts, fewer: Counts) {
        let (more, fewer) = (more.bytes(), fewer.bytes());
        for square in 0..64 {
            self.0[square] =
                self.0[square].wrapping_add(more.0[square].wrapping_sub(fewer.0[square]));
        }
    }
}

#[inline(always)]
fn place(square: Square) -> usize {
    (square.index() << 3 | square.index() >> 3) % 64
}
