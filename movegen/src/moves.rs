use std::fmt;
use std::num::NonZeroU16;

use crate::{Role, Square, Variant};

/// What a move does besides carrying a piece to a square and capturing what stands there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveKind {
    /// Nothing more.
    Normal,
    /// A pawn advances two squares.
    DoublePush,
    /// Castling. The move's destination is the rook's square.
    Castle,
    /// A pawn captures en passant.
    EnPassant,
    /// A pawn becomes a knight.
    KnightPromotion,
    /// A pawn becomes a bishop.
    BishopPromotion,
    /// A pawn becomes a rook.
    RookPromotion,
    /// A pawn becomes a queen.
    QueenPromotion,
}

impl MoveKind {
    /// What the pawn becomes, if this is a promotion.
    #[inline(always)]
    pub const fn promotion(self) -> Option<Role> {
        match self {
            Self::KnightPromotion => Some(Role::Knight),
            Self::BishopPromotion => Some(Role::Bishop),
            Self::RookPromotion => Some(Role::Rook),
            Self::QueenPromotion => Some(Role::Queen),
            _ => None,
        }
    }
}

/// A move in 16 bits. `Option<Move>` is no larger.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(NonZeroU16);

impl Move {
    /// Always set, so that building a move needs no check for zero.
    const MARK: NonZeroU16 = NonZeroU16::new(1 << 15).unwrap();

    /// A move that may or may not be legal anywhere.
    #[inline(always)]
    pub fn new(from: Square, to: Square, kind: MoveKind) -> Self {
        Self(Self::MARK | (from.index() | to.index() << 6 | (kind as usize) << 12) as u16)
    }

    /// The square that the piece leaves.
    #[inline(always)]
    pub const fn from(self) -> Square {
        Square::from_index(self.0.get() as usize)
    }

    /// The square that the piece reaches, or for castling the rook's square.
    #[inline(always)]
    pub const fn to(self) -> Square {
        Square::from_index(self.0.get() as usize >> 6)
    }

    /// What else the move does.
    #[inline(always)]
    pub const fn kind(self) -> MoveKind {
        match self.0.get() >> 12 & 7 {
            0 => MoveKind::Normal,
            1 => MoveKind::DoublePush,
            2 => MoveKind::Castle,
            3 => MoveKind::EnPassant,
            4 => MoveKind::KnightPromotion,
            5 => MoveKind::BishopPromotion,
            6 => MoveKind::RookPromotion,
            _ => MoveKind::QueenPromotion,
        }
    }

    /// What the pawn becomes, if this is a promotion.
    #[inline(always)]
    pub const fn promotion(self) -> Option<Role> {
        self.kind().promotion()
    }

    /// The move as a number, never zero: origin, destination and kind in 6, 6 and 3 bits from the
    /// lowest, and the top bit set.
    #[inline(always)]
    pub const fn to_bits(self) -> u16 {
        self.0.get()
    }

    /// Reverses [`to_bits`](Self::to_bits).
    #[inline(always)]
    pub fn from_bits(bits: u16) -> Option<Self> {
        (bits >= Self::MARK.get()).then_some(Self(Self::MARK | bits))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?})", self.uci(Variant::Chess960), self.kind())
    }
}
