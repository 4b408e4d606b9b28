//! A board as bitboards alone, and several of them side by side.

use plyometer_movegen::{Bitboard, Board, Color, Role};

use super::{Direction, LANES};

/// A board without its turn and en-passant square. Men of no listed kind are kings.
#[derive(Clone, Copy, Default)]
pub struct Men<Set = Bitboard> {
    pub pawns: Set,
    pub knights: Set,
    pub diagonal: Set,
    pub straight: Set,
    pub sides: [Set; 2],
    pub castling_rooks: Set,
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

/// The same bitboard of each board makes a vector.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block(Men<[Bitboard; LANES]>);

impl Block {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Men {
        let Self(sets) = self;
        Men {
            pawns: sets.pawns[lane],
            knights: sets.knights[lane],
            diagonal: sets.diagonal[lane],
            straight: sets.straight[lane],
            sides: [sets.sides[0][lane], sets.sides[1][lane]],
            castling_rooks: sets.castling_rooks[lane],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, men: Men) {
        let Self(sets) = self;
        (sets.pawns[lane], sets.knights[lane]) = (men.pawns, men.knights);
        (sets.diagonal[lane], sets.straight[lane]) = (men.diagonal, men.straight);
        [sets.sides[0][lane], sets.sides[1][lane]] = men.sides;
        sets.castling_rooks[lane] = men.castling_rooks;
    }
}
