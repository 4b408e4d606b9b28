use crate::{Bitboard, File, Square, attacks};

/// The squares involved in castling, in chess and Chess960 alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Castle {
    /// Where the king stands.
    pub king: Square,
    /// Where the rook stands.
    pub rook: Square,
}

impl Castle {
    /// Whether the rook is on the h-file's side of the king.
    #[inline(always)]
    pub fn is_short(self) -> bool {
        self.rook > self.king
    }

    /// Where the king lands.
    #[inline(always)]
    pub fn king_target(self) -> Square {
        self.on_back_rank(if self.is_short() { File::G } else { File::C })
    }

    /// Where the rook lands.
    #[inline(always)]
    pub fn rook_target(self) -> Square {
        self.on_back_rank(if self.is_short() { File::F } else { File::D })
    }

    /// The squares that the king crosses or lands on, none of which may be attacked.
    #[inline(always)]
    pub fn king_path(self) -> Bitboard {
        attacks::between(self.king, self.king_target()) | self.king_target().bitboard()
    }

    /// The squares that must be empty.
    #[inline(always)]
    pub fn clearance(self) -> Bitboard {
        let targets = self.rook_target().bitboard() | self.king_path();
        (attacks::between(self.king, self.rook) | targets)
            & !(self.king.bitboard() | self.rook.bitboard())
    }

    /// Whether king and rook stand as in ordinary chess.
    pub(crate) fn is_standard(self) -> bool {
        self.king.file() == File::E && matches!(self.rook.file(), File::A | File::H)
    }

    #[inline(always)]
    fn on_back_rank(self, file: File) -> Square {
        Square::from_index(self.king.index() & 56 | file as usize)
    }
}
