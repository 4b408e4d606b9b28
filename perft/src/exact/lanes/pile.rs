//! Sets laid on top of each other, so that counting them all takes few population counts.

use plyometer_movegen::Bitboard;

use super::{Direction, size, unroll};

/// How many sets hold each square, as one bitboard for each binary digit.
pub struct Pile([Bitboard; 5]);

impl Pile {
    /// Adds up a set for each direction, by carry-save addition.
    #[inline(always)]
    pub fn of(mut sets: [Bitboard; Direction::COUNT]) -> Self {
        let mut digits = [Bitboard::EMPTY; 5];
        unroll!(place in [0, 1, 2, 3] {
            unroll!(pair in [0, 1, 2, 3, 4, 5, 6, 7] {
                if pair < 8 >> place {
                    let (first, second, held) = (sets[2 * pair], sets[2 * pair + 1], digits[place]);
                    digits[place] = held ^ first ^ second;
                    sets[pair] = held & first | (held ^ first) & second;
                }
            });
        });
        digits[4] = sets[0];
        Self(digits)
    }

    /// The sizes of all the sets `within` some squares, together.
    #[inline(always)]
    pub fn count(&self, within: Bitboard) -> u64 {
        let mut count = 0;
        unroll!(place in [0, 1, 2, 3, 4] {
            count += size(self.0[place] & within) << place;
        });
        count
    }
}
