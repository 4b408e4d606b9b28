//! What the policy sees of a move: which sets of squares it leaves, enters, attacks and lets go.
//! The weights rely on the order of the sets and their exact meaning.

use plyometer_movegen::cpu::{Cpu, Vectors};
use plyometer_movegen::{Bitboard, Color, File, Move, Position, Role, Square, attacks};

use super::kernels::meets;
use crate::nnue::marks::army::{Army, ByRole, beside, down, fill_down, fill_up, flip, up};

/// The number of a row of weights.
pub type Feature = usize;
/// Where a kind of feature starts among a role's, and which of that kind it is.
pub type Trait = (usize, u8);

// Where each kind of feature starts among a role's.
const SITUATION: usize = 0;
const ORIGIN: usize = SITUATION + 128;
const DESTINATION: usize = ORIGIN + 128;
const LEAVES: usize = DESTINATION + 128;
const ENTERS: usize = LEAVES + 64;
const THREATENS: usize = ENTERS + 256;
const GUARDS: usize = THREATENS + 256;
pub const FEATURES_OF_A_ROLE: usize = GUARDS + 256;
/// The rows of weights.
pub const FEATURES: usize = 6 * FEATURES_OF_A_ROLE;

const NONE: Bitboard = Bitboard::EMPTY;

/// The sets that matter to one role. Those that a move meets are the bits of a feature.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Sets {
    enters: [Bitboard; 8],
    threatens: [Bitboard; 8],
    /// Four that it may start to attack, and four that it may cease to.
    guards: [Bitboard; 8],
    /// The last two are empty.
    leaves: [Bitboard; 8],
}

/// A position as its mover sees it, playing up the board.
pub struct Survey<C> {
    cpu: C,
    vectors: Vectors,
    turn: Color,
    by_role: [Sets; 6],
    occupied: Bitboard,
    /// Check, the phase, and which of our roles are in danger.
    situation: u8,
    /// Mirrors a square as the king needs, and moves it to the endgame's table.
    square_mask: u8,
}

impl<C: Cpu> Survey<C> {
    /// Looks at what attacks what in `position`.
    #[inline(always)]
    pub fn new(cpu: C, vectors: Vectors, position: &Position) -> Self {
        let board = position.board();
        let army = |color: Color| ByRole::new(|role| board.pieces(color, role));
        let (mut ours, mut theirs) = (army(board.turn()), army(!board.turn()));
        if board.turn() == Color::Black {
            (ours, theirs) = (ours.flipped(), theirs.flipped());
        }
        let occupied = ours.all() | theirs.all();
        let us = Army::new(cpu, ours, occupied);
        let them = Army::new(cpu, theirs.flipped(), flip(occupied)).flipped();
        let (own, by) = (&us.attacks, &them.attacks);

        let (free, hanging) = (!them.attacked, them.attacked & !us.attacked);
        let loose = hanging | them.attacked_twice & !us.attacked_twice & !own.pawns;
        let below_rooks = by.pawns | by.minors();
        let in_danger = [
            ours.pawns & loose,
            ours.minors() & (by.pawns | loose),
            ours.rooks & (below_rooks | hanging),
            ours.queens & (below_rooks | by.rooks | hanging),
        ];
        let held_once = them.attacked & us.attacked & !us.attacked_twice & !ours.king;
        let home = own.king & them.attacked;

        let passers = ours.pawns & !fill_down(by.pawns | down(theirs.pawns));
        let their_passers = theirs.pawns & !fill_up(own.pawns | up(ours.pawns));
        let their_paths = fill_down(their_passers);
        let outposts = own.pawns & !fill_down(by.pawns);
        let open_files = !fill_up(fill_down(ours.pawns));
        let errands = theirs.pawns & !by.pawns | up(passers) | down(their_passers);
        let behind_passers = fill_down(passers) | fill_up(their_passers);
        let kicked = attacks::pawns(Color::Black, down(theirs.pawns) & !occupied);

        let mut by_role = [Sets::default(); 6];
        for (role, sets) in Role::ALL.into_iter().zip(&mut by_role) {
            // Attacks by lesser men, good squares, other squares of note, and an even trade.
            let [dangers, posts, notable, equals] = match role {
                Role::Pawn => [by.pawns, beside(ours.pawns), passers | up(passers), theirs.pawns],
                Role::Knight | Role::Bishop => {
                    [by.pawns, outposts, down(theirs.pawns), theirs.minors()]
                }
                Role::Rook => [below_rooks, open_files, behind_passers, theirs.rooks],
                Role::Queen => [below_rooks | by.rooks, open_files, by.queens, theirs.queens],
                Role::King => [around(errands), around(around(errands)), their_paths, by.king],
            };
            let prey = |men: Bitboard, least: Role| if role < least { men } else { men & free };
            let queens = prey(theirs.queens, Role::Queen);
            let rooks = prey(theirs.rooks, Role::Rook);
            let minors = prey(theirs.minors(), Role::Knight);
            let pawns = theirs.pawns & free;
            // A piece attacks its own destination, which does not defend it there.
            let defended = if role == Role::Pawn { us.attacked } else { us.attacked_twice };
            *sets = Sets {
                leaves: [dangers, them.attacked, loose, posts, notable, up(ours.pawns), NONE, NONE],
                enters: [
                    dangers,
                    them.attacked,
                    them.attacked_twice,
                    defended,
                    own.pawns,
                    posts,
                    notable,
                    kicked,
                ],
                threatens: [
                    queens,
                    rooks,
                    minors,
                    pawns,
                    theirs.king,
                    them.occupied & us.attacked & them.attacked & !by.pawns & !theirs.king,
                    by.king & us.attacked & !them.attacked_twice,
                    equals,
                ],
                guards: [
                    in_danger[1] | in_danger[2] | in_danger[3],
                    in_danger[0],
                    home,
                    their_paths | up(passers),
                    held_once & us.occupied & !ours.pawns,
                    held_once & ours.pawns,
                    home,
                    queens | rooks | minors | pawns,
                ],
            };
        }

        let pieces = (occupied & !ours.pawns & !theirs.pawns).count();
        let phase = u8::from(pieces > 5) + u8::from(pieces > 8) + u8::from(pieces > 12);
        let is_check = u8::from(them.attacked.contains(us.king));
        let menaces = (0..4).fold(0, |bits, at| bits | u8::from(in_danger[at].any()) << at);
        Self {
            cpu,
            vectors,
            turn: board.turn(),
            by_role,
            occupied,
            situation: is_check << 6 | phase << 4 | menaces,
            square_mask: u8::from(phase < 2) << 6 | (7 * u8::from(us.king.file() >= File::E)),
        }
    }

    /// The features of any move by the `role` on `from`.
    #[inline(always)]
    pub fn leaving(&self, role: Role, from: Square) -> [Trait; 3] {
        let from = from.relative_to(self.turn);
        let leaves = meets(self.vectors, &self.by_role[role.index()].leaves, [from.bitboard(); 2]);
        [(SITUATION, self.situation), (ORIGIN, self.placement(from)), (LEAVES, leaves)]
    }

    /// The other features of `mv`, given its piece's [`attacks`](Self::attacks) `before` it.
    #[inline(always)]
    pub fn arriving(&self, role: Role, mv: Move, before: Bitboard) -> [Trait; 4] {
        let [from, to] = [mv.from(), mv.to()].map(|square| square.relative_to(self.turn));
        let after = self.attacks_through(role, to, self.occupied ^ from.bitboard());
        let (new, lost) = (after & !before & !from.bitboard(), before & !after);
        let sets = &self.by_role[role.index()];
        [
            (DESTINATION, self.placement(to)),
            (ENTERS, meets(self.vectors, &sets.enters, [to.bitboard(); 2])),
            (THREATENS, meets(self.vectors, &sets.threatens, [new; 2])),
            (GUARDS, meets(self.vectors, &sets.guards, [new, lost])),
        ]
    }

    /// What the `role` on `square` attacks, as the mover sees it.
    #[inline(always)]
    pub fn attacks(&self, role: Role, square: Square) -> Bitboard {
        self.attacks_through(role, square.relative_to(self.turn), self.occupied)
    }

    /// It does not branch, as the role of the next move cannot be predicted.
    #[inline(always)]
    fn attacks_through(&self, role: Role, square: Square, occupied: Bitboard) -> Bitboard {
        let Reach { diagonal, straight, steps } = &REACHES[role.index()];
        // A look-up that is not needed goes to one entry, which stays in the cache.
        let at = |lines: Bitboard| Square::from_index(square.index() & lines.0 as usize);
        self.cpu.bishop_attacks(at(*diagonal), occupied & *diagonal) & *diagonal
            | self.cpu.rook_attacks(at(*straight), occupied & *straight) & *straight
            | steps[square.index()]
    }

    #[inline(always)]
    fn placement(&self, square: Square) -> u8 {
        square.index() as u8 ^ self.square_mask
    }
}

/// How a role attacks. Each kind of line is all squares if it slides that way, and else none.
struct Reach {
    diagonal: Bitboard,
    straight: Bitboard,
    steps: [Bitboard; 64],
}

static REACHES: [Reach; 6] = {
    let mut reaches = [const { Reach { diagonal: NONE, straight: NONE, steps: [NONE; 64] } }; 6];
    let ([pawn, knight, bishop, rook, queen, king], mut pair) = (&mut reaches, 0_usize);
    (bishop.diagonal, queen.diagonal) = (Bitboard::FULL, Bitboard::FULL);
    (rook.straight, queen.straight) = (Bitboard::FULL, Bitboard::FULL);
    while pair < 64 * 64 {
        let (from, to) = (pair / 64, pair % 64);
        let (files, ranks) = ((from % 8).abs_diff(to % 8), (from / 8).abs_diff(to / 8));
        pawn.steps[from].0 |= ((files * ranks == 1 && to > from) as u64) << to;
        knight.steps[from].0 |= ((files * ranks == 2) as u64) << to;
        king.steps[from].0 |= ((files | ranks == 1) as u64) << to;
        pair += 1;
    }
    reaches
};

/// The `squares` and their neighbours.
#[inline(always)]
fn around(squares: Bitboard) -> Bitboard {
    let wide = squares | beside(squares);
    wide | up(wide) | down(wide)
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::Portable;

    use super::*;
    use crate::bench;

    #[test]
    fn attacks_without_branches_are_the_plain_ones() {
        for position in bench::positions() {
            let survey = Portable.run_wide(|vectors| Survey::new(Portable, vectors, &position));
            for square in Bitboard::FULL {
                let diagonal = Portable.bishop_attacks(square, survey.occupied);
                let straight = Portable.rook_attacks(square, survey.occupied);
                let (pawn, knight) = (attacks::pawn(Color::White, square), attacks::knight(square));
                assert_eq!(
                    Role::ALL.map(|role| survey.attacks_through(role, square, survey.occupied)),
                    [pawn, knight, diagonal, straight, diagonal | straight, attacks::king(square)]
                );
            }
        }
    }
}
