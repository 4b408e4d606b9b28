//! What is worked out once for a board, so that describing each move takes only look-ups.

use std::hint::select_unpredictable;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Color, Rank, Role, Square, attacks};

/// For two squares on a line, the squares past the second as seen from the first.
static BEYOND: [[u64; 64]; 64] = {
    let mut table = [[0; 64]; 64];
    let mut pair = 0;
    while pair < 64 * 64 {
        let (from, to) = (pair as i32 / 64, pair as i32 % 64);
        let (files, ranks) = (to % 8 - from % 8, to / 8 - from / 8);
        if from != to && (files == 0 || ranks == 0 || files.abs() == ranks.abs()) {
            let (mut file, mut rank) = (to % 8 + files.signum(), to / 8 + ranks.signum());
            while 0 <= file && file < 8 && 0 <= rank && rank < 8 {
                table[pair / 64][pair % 64] |= 1 << (rank * 8 + file);
                (file, rank) = (file + files.signum(), rank + ranks.signum());
            }
        }
        pair += 1;
    }
    table
};

/// For each square, the squares on its lines that have others beyond them.
static INNER: [Bitboard; 64] = {
    let mut table = [Bitboard::EMPTY; 64];
    let mut pair = 0;
    while pair < 64 * 64 {
        table[pair / 64].0 |= ((BEYOND[pair / 64][pair % 64] != 0) as u64) << (pair % 64);
        pair += 1;
    }
    table
};

#[inline(always)]
pub fn beyond(from: Square, to: Square) -> Bitboard {
    Bitboard(BEYOND[from.index()][to.index()])
}

/// Eight sets of squares, turned into a byte for each square.
pub struct Marks([[u8; 8]; 8]);

impl Marks {
    #[inline(always)]
    fn new(sets: [Bitboard; 8]) -> Self {
        let mut words = [0; 8];
        for (word, set) in words.iter_mut().zip(sets) {
            *word = set.0;
        }
        // The index of a word trades places with that of a bit in its byte, then of a byte in it.
        exchange::<1, 1>(&mut words, 0x5555_5555_5555_5555);
        exchange::<2, 2>(&mut words, 0x3333_3333_3333_3333);
        exchange::<4, 4>(&mut words, 0x0f0f_0f0f_0f0f_0f0f);
        exchange::<1, 8>(&mut words, 0x00ff_00ff_00ff_00ff);
        exchange::<2, 16>(&mut words, 0x0000_ffff_0000_ffff);
        exchange::<4, 32>(&mut words, 0x0000_0000_ffff_ffff);
        Self(words.map(u64::to_le_bytes))
    }

    /// Bit N says whether set N has the square.
    #[inline(always)]
    pub fn at(&self, square: Square) -> usize {
        self.0.as_flattened()[square.index()].into()
    }
}

#[inline(always)]
fn exchange<const STEP: usize, const SHIFT: u32>(words: &mut [u64; 8], mask: u64) {
    for low in 0..8 {
        if low & STEP == 0 {
            let swapped = (words[low] >> SHIFT ^ words[low + STEP]) & mask;
            words[low + STEP] ^= swapped;
            words[low] ^= swapped << SHIFT;
        }
    }
}

/// A board as the side to move sees it.
pub struct Survey {
    pub ours: Lines,
    pub theirs: Lines,
    /// Our checks.
    pub checks: Checks,
    /// The lowest three bits tell what stands on a square, and the others whose way it is in.
    pub marks: Marks,
}

impl Survey {
    pub const BLANK: Self = Self {
        ours: Lines { lost: [0; 64], moves: 0, attacked: Bitboard::EMPTY },
        theirs: Lines { lost: [0; 64], moves: 0, attacked: Bitboard::EMPTY },
        checks: Checks { diagonal: Bitboard::EMPTY, straight: Bitboard::EMPTY },
        marks: Marks([[0; 8]; 8]),
    };

    /// Fills a blank survey in place, since reading bytes back in wider pieces would stall.
    #[inline(always)]
    pub fn fill(&mut self, cpu: impl Cpu, board: &Board) {
        let (us, them) = (board.turn(), !board.turn());
        let (ours, theirs) = (board.side(us), board.side(them));
        let (pawns, knights) = (board.role(Role::Pawn), board.role(Role::Knight));
        let their_checks = Checks::to(cpu, board, us);
        self.checks = Checks::to(cpu, board, them);

        self.ours.trace::<false>(cpu, board, self.checks);
        self.ours.attacked |= attacks::king(board.king(us));
        for from in knights & ours {
            self.ours.attacked |= attacks::knight(from);
        }
        self.theirs.trace::<true>(cpu, board, their_checks);
        self.theirs.add_victim(board.king(them), attacks::king(board.king(them)), !theirs);
        for from in knights & theirs {
            let useful = !theirs & !attacks::knight(board.king(us));
            self.theirs.add_victim(from, attacks::knight(from), useful);
        }
        let ((our_steps, our_leaps), (their_steps, their_leaps)) =
            (pushes(board, us), pushes(board, them));
        self.theirs.moves += ((their_steps | their_leaps) & !board.occupied()).count();

        // Marks that tell their pieces apart are free for other uses on other squares.
        let discoverers = ours & board.check_info(them).pins();
        let shields = ours & their_checks.by_queen();
        self.marks = Marks::new([
            theirs & (pawns | board.role(Role::Rook)) | discoverers,
            theirs & (knights | board.diagonal_sliders()) | shields,
            theirs & board.straight_sliders() | their_leaps & !theirs,
            attacks::pawns(them, pawns & theirs),
            self.theirs.attacked,
            our_steps | our_leaps,
            their_steps,
            self.ours.attacked,
        ]);
    }
}

/// Where a side's pawns would go by one step and by two, if nothing stood there.
#[inline(always)]
fn pushes(board: &Board, color: Color) -> (Bitboard, Bitboard) {
    let steps = board.pieces(color, Role::Pawn).shift(color.forward());
    let first_steps = steps & !board.occupied() & Rank::Third.relative_to(color).squares();
    (steps, first_steps.shift(color.forward()))
}

/// The squares from which a slider would check one king.
#[derive(Clone, Copy)]
pub struct Checks {
    pub diagonal: Bitboard,
    pub straight: Bitboard,
}

impl Checks {
    #[inline(always)]
    fn to(cpu: impl Cpu, board: &Board, color: Color) -> Self {
        let (king, occupied) = (board.king(color), board.occupied());
        Self {
            diagonal: cpu.bishop_attacks(king, occupied),
            straight: cpu.rook_attacks(king, occupied),
        }
    }

    #[inline(always)]
    pub fn by_queen(self) -> Bitboard {
        self.diagonal | self.straight
    }
}

/// One side's moves, by the squares that they depend on. A check leaves so few replies that it is
/// not counted as a move.
pub struct Lines {
    /// The moves that are lost while a piece of the side to move stands on each square.
    pub lost: [u8; 64],
    pub moves: u32,
    attacked: Bitboard,
}

impl Lines {
    /// The lines of our sliders, or of `THEIRS`.
    #[inline(always)]
    fn trace<const THEIRS: bool>(&mut self, cpu: impl Cpu, board: &Board, checks: Checks) {
        let own = board.side(if THEIRS { !board.turn() } else { board.turn() });
        let useful = |from, checks_alone: Bitboard| {
            !(own
                | checks_alone
                | checks.by_queen().only_if(board.role(Role::Queen).contains(from)))
        };
        for from in board.diagonal_sliders() & own {
            let seen = cpu.bishop_attacks(from, board.occupied());
            let behind = cpu.bishop_attacks(from, board.occupied() & !seen);
            self.add_slider::<THEIRS>(board, from, [seen, behind], useful(from, checks.diagonal));
        }
        for from in board.straight_sliders() & own {
            let seen = cpu.rook_attacks(from, board.occupied());
            let behind = cpu.rook_attacks(from, board.occupied() & !seen);
            self.add_slider::<THEIRS>(board, from, [seen, behind], useful(from, checks.straight));
        }
    }

    /// A slider that attacks `seen`, and would attack `behind` if the pieces in its way were lifted.
    #[inline(always)]
    fn add_slider<const THEIRS: bool>(
        &mut self,
        board: &Board,
        from: Square,
        [seen, behind]: [Bitboard; 2],
        useful: Bitboard,
    ) {
        if THEIRS {
            self.add_victim(from, seen, useful);
        } else {
            self.attacked |= seen;
        }
        for to in seen & !board.side(!board.turn()) & INNER[from.index()] {
            let moves = select_unpredictable(board.occupied().contains(to), behind, seen);
            self.lost[to.index()] += (moves & useful & beyond(from, to)).count() as u8;
        }
    }

    /// A piece that loses all its moves if it is captured.
    #[inline(always)]
    fn add_victim(&mut self, square: Square, attacked: Bitboard, useful: Bitboard) {
        let moves = (attacked & useful).count();
        self.attacked |= attacked;
        self.moves += moves;
        self.lost[square.index()] += moves as u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_hold_the_same_bits_as_their_sets() {
        let sets =
            [1, 2, 3, 4, 5, 6, 7, 8].map(|n| Bitboard(0x9e37_79b9_7f4a_7c15_u64.wrapping_pow(n)));
        let marks = Marks::new(sets);
        for square in Bitboard::FULL {
            let slowly: usize =
                (0..8).map(|bit| usize::from(sets[bit].contains(square)) << bit).sum();
            assert_eq!(marks.at(square), slowly, "{square}");
        }
    }
}
