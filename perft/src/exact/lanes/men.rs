//! A board as bitboards alone, and several of them side by side.

use plyometer_movegen::{Bitboard, Board, Color, Role};

use super::{Direction, LANES};

/// A board without its turn and en-passant square. Men of no listed kind are kings.
#[derive(Clone, Copy)]
pub struct Men {
    pub pawns: Bitboard,
    pub knights: Bitboard,
    pub diagonal: Bitboard,
    pub straight: Bitboard,
    pub sides: [Bitboard; 2],
    pub castling_rooks: Bitboard,
}

impl Men {
    /// `board`, turned round if need be so that `mover` is to move. A kernel thus knows the side.
    #[inline(always)]
    pub fn of(board: &Board, mover: Color) -> Self {
        let is_turned = board.turn() != mover;
        let view = |set: Bitboard| if is_turned { Bitboard(set.0.swap_bytes()) } else { set };
        let side =
            |color| view(board.side(if color == mover { board.turn() } else { !board.turn() }));
        Self {
            pawns: view(board.role(Role::Pawn)),
            knights: view(board.role(Role::Knight)),
            diagonal: view(board.diagonal_sliders()),
            straight: view(board.straight_sliders()),
            sides: [side(Color::White), side(Color::Black)],
            castling_rooks: view(board.castling_rooks()),
        }
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.sides[color.index()]
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.sides[0] | self.sides[1]
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Bitboard {
        self.side(color) & !(self.pawns | self.knights | self.diagonal | self.straight)
    }

    /// Both sides' pieces that slide along `line`.
    #[inline(always)]
    pub fn sliders(&self, line: Direction) -> Bitboard {
        if line.is_straight() { self.straight } else { self.diagonal }
    }

    /// The squares that a move in `direction` by White can only reach from one of `origins`.
    #[inline(always)]
    pub fn reached(&self, direction: Direction, origins: Bitboard) -> Bitboard {
        match direction.is_jump() {
            true => direction.step(origins),
            false => direction.slide(origins & self.side(Color::White), !self.occupied()),
        }
    }

    /// The squares that `color`'s pawns attack.
    #[inline(always)]
    pub fn pawn_attacks(&self, color: Color) -> Bitboard {
        let ([_, left, right], pawns) = (Direction::of_pawns(color), self.pawns & self.side(color));
        left.step(pawns) | right.step(pawns)
    }

    /// The men once White has carried a piece between two squares. White's rights go stale.
    #[inline(always)]
    pub fn after(&self, from: Bitboard, to: Bitboard) -> Self {
        let carry = |set: Bitboard| set & !(from | to) | to.only_if((set & from).any());
        Self {
            pawns: carry(self.pawns),
            knights: carry(self.knights),
            diagonal: carry(self.diagonal),
            straight: carry(self.straight),
            sides: [self.sides[0] & !from | to, self.sides[1] & !to],
            castling_rooks: self.castling_rooks,
        }
    }
}

/// Some bitboards for each lane. The same one of each makes a vector.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Sheaf<const N: usize>([[Bitboard; LANES]; N]);

impl<const N: usize> Default for Sheaf<N> {
    fn default() -> Self {
        Self([[Bitboard::EMPTY; LANES]; N])
    }
}

impl<const N: usize> Sheaf<N> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> [Bitboard; N] {
        let mut sets = [Bitboard::EMPTY; N];
        for (set, vector) in sets.iter_mut().zip(&self.0) {
            *set = vector[lane];
        }
        sets
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, sets: [Bitboard; N]) {
        for (set, vector) in sets.iter().zip(&mut self.0) {
            vector[lane] = *set;
        }
    }
}

/// The men of a board in each lane.
#[derive(Clone, Copy, Default)]
pub struct Block(Sheaf<7>);

impl Block {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Men {
        let [pawns, knights, diagonal, straight, sides @ .., castling_rooks] = self.0.get(lane);
        Men { pawns, knights, diagonal, straight, sides, castling_rooks }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, men: Men) {
        let Men { pawns, knights, diagonal, straight, sides: [white, black], castling_rooks } = men;
        self.0.set(lane, [pawns, knights, diagonal, straight, white, black, castling_rooks]);
    }

    /// Puts the `boards` in the first lanes, each with White to move.
    #[inline(always)]
    pub fn fill(&mut self, boards: &[Board]) {
        for (lane, board) in boards.iter().enumerate() {
            self.set(lane, Men::of(board, Color::White));
        }
    }
}
