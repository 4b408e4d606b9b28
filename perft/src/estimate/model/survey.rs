//! What is worked out once for a board, so that each side's mobility after any move takes only
//! look-ups. Mobility here ignores pins, and leaves out checks, which lead to few leaves.

use std::hint::select_unpredictable;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Color, File, Rank, Role, Square, attacks};

use super::bytes::{Bytes, Counts};

/// For each square, the squares on its lines that have others beyond them.
static INNER: [Bitboard; 64] = {
    let mut table = [Bitboard::FULL; 64];
    let mut square = 0;
    while square < 64 {
        let (file, rank) = (0x0101_0101_0101_0101 << (square % 8), 0xff << (square / 8 * 8));
        table[square].0 = !(0x8181_8181_8181_8181 & !file | 0xff00_0000_0000_00ff & !rank);
        square += 1;
    }
    table
};

/// A board as the side to move sees it.
pub struct Survey {
    pub ours: Mobility,
    pub theirs: Mobility,
    /// The steps and captures that a pawn of ours would have on each square.
    pub pawn_moves: Bytes,
    /// Our checks.
    pub checks: Checks,
    /// Our men whose moves may uncover a check.
    pub discoverers: Bitboard,
}

impl Survey {
    pub const BLANK: Self = Self {
        ours: Mobility::BLANK,
        theirs: Mobility::BLANK,
        pawn_moves: Bytes::ZERO,
        checks: Checks::NONE,
        discoverers: Bitboard::EMPTY,
    };

    /// Fills a blank survey in place, since reading bytes back in wider pieces would stall.
    #[inline(always)]
    pub fn fill(&mut self, cpu: impl Cpu, board: &Board) {
        let (us, them, occupied) = (board.turn(), !board.turn(), board.occupied());
        let (ours, theirs) = (board.side(us), board.side(them));
        self.checks = Checks::to(cpu, board.king(them), occupied);
        self.discoverers = ours & board.check_info(them).pins();

        // Our men stand in the way of our own pieces, but are targets for theirs.
        let mut blocked = self.ours.trace::<false>(cpu, board, self.checks);
        let mut defended =
            self.theirs.trace::<true>(cpu, board, Checks::to(cpu, board.king(us), occupied));
        let (our_pawns, their_pawns) = (Pawns::of(board, us), Pawns::of(board, them));
        self.ours.add_pawns(&our_pawns, occupied, theirs);
        self.theirs.add_pawns(&their_pawns, occupied, ours);
        let our_king = attacks::king(board.king(us)) & !self.theirs.attacked;
        let their_king = attacks::king(board.king(them)) & !self.ours.attacked;
        self.ours.moves += (our_king & !ours).count();
        self.theirs.moves += (their_king & !theirs).count();

        let [left, right] = our_pawns.captures;
        blocked.add(our_king);
        blocked.add(our_pawns.pushes & !theirs | left & theirs);
        blocked.add(our_pawns.gateways & !theirs | right & theirs);
        self.ours.lost.adjust(blocked, Counts::ZERO);

        let (mut stopped, back) = (Counts::ZERO, us.forward());
        let victims = |targets: Bitboard| (targets & !occupied).shift(back) & theirs;
        stopped.add(their_pawns.pushes & !theirs | victims(their_pawns.pushes));
        stopped.add(their_pawns.gateways & !theirs | victims(their_pawns.gateways));
        defended.add(their_king & theirs);
        defended.add(their_pawns.captures[0]);
        defended.add(their_pawns.captures[1]);
        self.theirs.lost.adjust(stopped, defended);

        let (mut pawn_moves, [left, right]) = (Counts::ZERO, captures(them, theirs));
        pawn_moves.add((!occupied).shift(-back));
        pawn_moves.add(left);
        pawn_moves.add(right);
        self.pawn_moves = pawn_moves.bytes();
    }
}

/// Where a side's pawns would go if the square suited.
struct Pawns {
    pushes: Bitboard,
    /// The squares that double pushes would pass over.
    gateways: Bitboard,
    captures: [Bitboard; 2],
}

impl Pawns {
    #[inline(always)]
    fn of(board: &Board, color: Color) -> Self {
        let (pawns, empty) = (board.pieces(color, Role::Pawn), !board.occupied());
        let steps = pawns.shift(color.forward());
        let first_steps = steps & Rank::Third.relative_to(color).squares();
        Self {
            pushes: steps | (first_steps & empty).shift(color.forward()),
            gateways: first_steps & empty.shift(-color.forward()),
            captures: captures(color, pawns),
        }
    }
}

#[inline(always)]
fn captures(color: Color, pawns: Bitboard) -> [Bitboard; 2] {
    let steps = pawns.shift(color.forward());
    [(steps & !File::A.squares()).shift(-1), (steps & !File::H.squares()).shift(1)]
}

/// The squares from which a slider would check one king.
#[derive(Clone, Copy)]
pub struct Checks {
    diagonal: Bitboard,
    straight: Bitboard,
}

impl Checks {
    const NONE: Self = Self { diagonal: Bitboard::EMPTY, straight: Bitboard::EMPTY };

    #[inline(always)]
    fn to(cpu: impl Cpu, king: Square, occupied: Bitboard) -> Self {
        Self {
            diagonal: cpu.bishop_attacks(king, occupied),
            straight: cpu.rook_attacks(king, occupied),
        }
    }

    #[inline(always)]
    pub fn by(self, role: Role) -> Bitboard {
        match role {
            Role::Bishop => self.diagonal,
            Role::Rook => self.straight,
            Role::Queen => self.by_queen(),
            _ => Bitboard::EMPTY,
        }
    }

    #[inline(always)]
    fn by_queen(self) -> Bitboard {
        self.diagonal | self.straight
    }
}

/// One side's moves, by the squares that they depend on.
pub struct Mobility {
    /// The moves that are lost while a man of the side to move stands on each square.
    lost: Bytes,
    hidden: [Bitboard; 64],
    moves: u32,
    pub attacked: Bitboard,
}

impl Mobility {
    const BLANK: Self = Self {
        lost: Bytes::ZERO,
        hidden: [Bitboard::EMPTY; 64],
        moves: 0,
        attacked: Bitboard::EMPTY,
    };

    /// The moves that are left when a man of the side to move has gone `from` one square `to`
    /// another, unless one slider sees both.
    #[inline(always)]
    pub fn after(&self, from: Square, to: Square) -> u8 {
        (self.moves as u8).wrapping_add(self.lost.at(from)).wrapping_sub(self.lost.at(to))
    }

    /// The moves that sliders would have beyond a man, were it lifted.
    #[inline(always)]
    pub fn hidden(&self, square: Square) -> Bitboard {
        self.hidden[square.index()]
    }

    /// Adds our knights and sliders, or `THEIRS`. Returns how many of ours attack each square, or
    /// how many of theirs defend each man.
    #[inline(always)]
    fn trace<const THEIRS: bool>(
        &mut self,
        cpu: impl Cpu,
        board: &Board,
        checks: Checks,
    ) -> Counts {
        let color = if THEIRS { !board.turn() } else { board.turn() };
        let (own, occupied, mut counts) = (board.side(color), board.occupied(), Counts::ZERO);
        let counted = if THEIRS { own } else { Bitboard::FULL };
        for from in board.role(Role::Knight) & own {
            let useful = !attacks::knight(board.king(!color));
            counts.add(attacks::knight(from) & useful & counted);
            self.add_piece::<THEIRS>(from, attacks::knight(from), useful & !own);
        }
        let useful = |from, checks_alone: Bitboard| {
            !(checks_alone | checks.by_queen().only_if(board.role(Role::Queen).contains(from)))
        };
        for from in board.diagonal_sliders() & own {
            let (seen, useful) =
                (cpu.bishop_attacks(from, occupied), useful(from, checks.diagonal));
            counts.add(seen & useful & counted);
            let behind = cpu.bishop_attacks(from, occupied & !seen);
            self.add_slider::<THEIRS>(board, from, [seen, behind], useful & !own);
        }
        for from in board.straight_sliders() & own {
            let (seen, useful) = (cpu.rook_attacks(from, occupied), useful(from, checks.straight));
            counts.add(seen & useful & counted);
            let behind = cpu.rook_attacks(from, occupied & !seen);
            self.add_slider::<THEIRS>(board, from, [seen, behind], useful & !own);
        }
        counts
    }

    /// A slider that attacks `seen`, and would attack `behind` if the men in its way were lifted.
    #[inline(always)]
    fn add_slider<const THEIRS: bool>(
        &mut self,
        board: &Board,
        from: Square,
        [seen, behind]: [Bitboard; 2],
        useful: Bitboard,
    ) {
        self.add_piece::<THEIRS>(from, seen, useful);
        for to in seen & !board.side(!board.turn()) & INNER[from.index()] {
            let moves = select_unpredictable(board.occupied().contains(to), behind, seen);
            let hidden = moves & useful & attacks::beyond(from, to);
            self.lost.add_at(to, hidden.count());
            self.hidden[to.index()] |= hidden;
        }
    }

    #[inline(always)]
    fn add_piece<const THEIRS: bool>(
        &mut self,
        from: Square,
        attacked: Bitboard,
        useful: Bitboard,
    ) {
        let moves = (attacked & useful).count();
        self.attacked |= attacked;
        self.moves += moves;
        if THEIRS {
            self.lost.add_at(from, moves);
        }
    }

    #[inline(always)]
    fn add_pawns(&mut self, pawns: &Pawns, occupied: Bitboard, prey: Bitboard) {
        let [left, right] = pawns.captures;
        self.attacked |= left | right;
        self.moves += (pawns.pushes & !occupied | left & prey).count() + (right & prey).count();
    }
}
