//! One side's men and the squares that they attack.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Color, File, Role, Square, attacks};

/// A set of squares for each role.
#[derive(Clone, Copy, Default)]
pub struct ByRole {
    pub pawns: Bitboard,
    pub knights: Bitboard,
    pub bishops: Bitboard,
    pub rooks: Bitboard,
    pub queens: Bitboard,
    pub king: Bitboard,
}

impl ByRole {
    #[inline(always)]
    pub fn new(of: impl Fn(Role) -> Bitboard) -> Self {
        Self {
            pawns: of(Role::Pawn),
            knights: of(Role::Knight),
            bishops: of(Role::Bishop),
            rooks: of(Role::Rook),
            queens: of(Role::Queen),
            king: of(Role::King),
        }
    }

    #[inline(always)]
    pub fn minors(&self) -> Bitboard {
        self.knights | self.bishops
    }

    #[inline(always)]
    pub fn all(&self) -> Bitboard {
        self.pawns | self.minors() | self.rooks | self.queens | self.king
    }

    #[inline(always)]
    pub fn flipped(&self) -> Self {
        Self {
            pawns: flip(self.pawns),
            knights: flip(self.knights),
            bishops: flip(self.bishops),
            rooks: flip(self.rooks),
            queens: flip(self.queens),
            king: flip(self.king),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Army {
    pub men: ByRole,
    pub occupied: Bitboard,
    pub king: Square,
    /// A bishop or rook sees through its own queen, and a rook through the other.
    pub attacks: ByRole,
    pub attacked: Bitboard,
    pub attacked_twice: Bitboard,
}

impl Army {
    /// The army of `men`, whose pawns move up the board.
    #[inline(always)]
    pub fn new(cpu: impl Cpu, men: ByRole, occupied: Bitboard) -> Self {
        let king = Square::from_index(men.king.0.trailing_zeros() as usize);
        let west = attacks::pawns_west(Color::White, men.pawns);
        let east = attacks::pawns_east(Color::White, men.pawns);
        let mut attacks =
            ByRole { pawns: west | east, king: attacks::king(king), ..ByRole::default() };
        let mut once = attacks.pawns | attacks.king;
        let mut twice = west & east | attacks.pawns & attacks.king;
        let mut count = |squares: Bitboard| {
            twice |= once & squares;
            once |= squares;
            squares
        };
        for knight in men.knights {
            attacks.knights |= count(attacks::knight(knight));
        }
        for bishop in men.bishops {
            attacks.bishops |= count(cpu.bishop_attacks(bishop, occupied ^ men.queens));
        }
        for rook in men.rooks {
            attacks.rooks |= count(cpu.rook_attacks(rook, occupied ^ men.queens ^ men.rooks));
        }
        for queen in men.queens {
            attacks.queens |=
                cpu.bishop_attacks(queen, occupied) | cpu.rook_attacks(queen, occupied);
            // Behind a bishop or a rook, she only backs it up.
            count(
                cpu.bishop_attacks(queen, occupied ^ men.bishops)
                    | cpu.rook_attacks(queen, occupied ^ men.rooks),
            );
        }
        Self { men, occupied: men.all(), king, attacks, attacked: once, attacked_twice: twice }
    }

    /// As the opponent sees it.
    #[inline(always)]
    pub fn flipped(&self) -> Self {
        Self {
            men: self.men.flipped(),
            occupied: flip(self.occupied),
            king: self.king.relative_to(Color::Black),
            attacks: self.attacks.flipped(),
            attacked: flip(self.attacked),
            attacked_twice: flip(self.attacked_twice),
        }
    }
}

/// Swaps the first rank with the last.
#[inline(always)]
pub fn flip(squares: Bitboard) -> Bitboard {
    Bitboard(squares.0.swap_bytes())
}

#[inline(always)]
pub fn up(squares: Bitboard) -> Bitboard {
    squares.shift(8)
}

#[inline(always)]
pub fn down(squares: Bitboard) -> Bitboard {
    squares.shift(-8)
}

#[inline(always)]
pub fn beside(squares: Bitboard) -> Bitboard {
    (squares & !File::A.squares()).shift(-1) | (squares & !File::H.squares()).shift(1)
}

#[inline(always)]
pub fn fill_up(squares: Bitboard) -> Bitboard {
    [8, 16, 32].into_iter().fold(squares, |filled, step| filled | filled.shift(step))
}

#[inline(always)]
pub fn fill_down(squares: Bitboard) -> Bitboard {
    [-8, -16, -32].into_iter().fold(squares, |filled, step| filled | filled.shift(step))
}
