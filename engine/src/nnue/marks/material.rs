//! Marks that say what is on the board, wherever it stands.

use plyometer_movegen::Bitboard;

use super::army::ByRole;

/// The sets of pieces that are told apart, with knights and bishops as one.
const FORCES: usize = 5 * 3 * 2;
/// Likewise with them apart, and with the number of pawns.
const ARMIES: usize = 3 * 3 * 3 * 2 * 9;
pub const MARKS: usize = FORCES * FORCES + 2 * ARMIES;
pub const TALLIES: usize = 3;

/// The marks for both sides' pieces together, White's men and Black's, as each side numbers them.
#[inline(always)]
pub fn tallies([white, black]: [&ByRole; 2]) -> [[usize; 2]; TALLIES] {
    let (own, theirs) = (FORCES * FORCES, FORCES * FORCES + ARMIES);
    let ((white_force, white_army), (black_force, black_army)) = (tally(white), tally(black));
    [
        [white_force * FORCES + black_force, black_force * FORCES + white_force],
        [own + white_army, theirs + white_army],
        [theirs + black_army, own + black_army],
    ]
}

#[inline(always)]
fn tally(men: &ByRole) -> (usize, usize) {
    let count = |squares: Bitboard, most: u32| squares.count().min(most) as usize;
    let majors = 2 * count(men.rooks, 2) + count(men.queens, 1);
    let (knights, bishops) = (count(men.knights, 2), count(men.bishops, 2));
    (5 * majors + knights + bishops, 9 * (9 * majors + 3 * knights + bishops) + count(men.pawns, 8))
}
