//! What kinds of move a ply holds.

use plyometer_movegen::cpu::{Cpu, Portable};
use plyometer_movegen::{
    Bitboard, Black, Board, Castle, Color, GenType, Move, MoveKind, MoveList, MoveSets, Mover,
    Side, Square, White, attacks,
};

/// The moves of one ply, by kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlyStats {
    /// All moves.
    pub nodes: u128,
    /// Captures, those en passant included.
    pub captures: u128,
    /// Captures en passant.
    pub en_passant: u128,
    /// Castling moves.
    pub castles: u128,
    /// Promotions.
    pub promotions: u128,
    /// Checks that do not mate.
    pub checks: Checks,
    /// Checks that mate.
    pub mates: Checks,
}

/// Checks, by the pieces that give them. A castling rook counts as the piece that moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// By the piece that moved, alone.
    pub direct: u128,
    /// By one other piece.
    pub discovered: u128,
    /// By the piece that moved and by another.
    pub direct_and_discovered: u128,
    /// By two other pieces, which takes a capture en passant.
    pub doubly_discovered: u128,
}

impl Checks {
    /// The checks by two pieces.
    pub fn double(&self) -> u128 {
        self.direct_and_discovered + self.doubly_discovered
    }

    /// All four kinds.
    pub fn total(&self) -> u128 {
        self.direct + self.discovered + self.double()
    }
}

// The places of a ply's counters, in the table and in state files.
pub(super) const NODES: usize = 0;
const CAPTURES: usize = 1;
const EN_PASSANT: usize = 2;
const CASTLES: usize = 3;
const PROMOTIONS: usize = 4;
const CHECKS: usize = 5;
const MATES: usize = 9;
pub(super) const COUNTERS: usize = 13;

pub(super) type Counters = [u128; COUNTERS];

impl PlyStats {
    pub(super) fn from_counters(counters: &Counters) -> Self {
        let checks = |first: usize| Checks {
            direct: counters[first],
            discovered: counters[first + 1],
            direct_and_discovered: counters[first + 2],
            doubly_discovered: counters[first + 3],
        };
        Self {
            nodes: counters[NODES],
            captures: counters[CAPTURES],
            en_passant: counters[EN_PASSANT],
            castles: counters[CASTLES],
            promotions: counters[PROMOTIONS],
            checks: checks(CHECKS),
            mates: checks(MATES),
        }
    }
}

/// The counters of `board`'s moves. Only those that may give check are played.
pub(super) fn classify_moves(cpu: impl Cpu, board: &Board) -> [u32; COUNTERS] {
    let mut suspects = MoveList::new();
    let mut counters = cpu.run(
        #[inline(always)]
        || match board.turn() {
            Color::White => sort_moves::<White>(cpu, board, &mut suspects),
            Color::Black => sort_moves::<Black>(cpu, board, &mut suspects),
        },
    );
    for counter in suspects.iter().filter_map(|&mv| check_counter(board, mv)) {
        counters[counter] += 1;
    }
    counters
}

/// The counter for the kind of check or mate that `mv` gives, if any.
fn check_counter(board: &Board, mv: Move) -> Option<usize> {
    let child = board.after(mv);
    let checkers = child.check_info(child.turn()).checkers;
    let moved = match mv.kind() {
        MoveKind::Castle => Castle { king: mv.from(), rook: mv.to() }.rook_target(),
        _ => mv.to(),
    };
    let kind = match (checkers.more_than_one(), checkers.contains(moved)) {
        _ if checkers.is_empty() => return None,
        (false, true) => 0,
        (false, false) => 1,
        (true, true) => 2,
        (true, false) => 3,
    };
    Some(kind + if child.count_moves(Portable) == 0 { MATES } else { CHECKS })
}

#[inline(always)]
fn sort_moves<S: Side>(cpu: impl Cpu, board: &Board, suspects: &mut MoveList) -> [u32; COUNTERS] {
    let (them, occupied) = (!S::COLOR, board.occupied());
    let king = board.king(them);
    let mut sorter = Sorter {
        board,
        them,
        diagonal_checks: cpu.bishop_attacks(king, occupied),
        straight_checks: cpu.rook_attacks(king, occupied),
        discoverers: board.check_info(them).pins(),
        counters: [0; COUNTERS],
        suspects,
    };
    board.generate::<S>(cpu, &board.check_info(S::COLOR), GenType::All, &mut sorter);
    sorter.counters
}

/// Counts what can be told from a move's squares, and lists the moves that may give check.
struct Sorter<'a> {
    board: &'a Board,
    them: Color,
    diagonal_checks: Bitboard,
    straight_checks: Bitboard,
    /// Includes every piece that can uncover a check.
    discoverers: Bitboard,
    counters: [u32; COUNTERS],
    suspects: &'a mut MoveList,
}

impl Sorter<'_> {
    #[inline(always)]
    fn count(&mut self, targets: Bitboard) {
        self.counters[NODES] += targets.count();
        self.counters[CAPTURES] += (targets & self.board.side(self.them)).count();
    }
}

impl MoveSets for Sorter<'_> {
    #[inline(always)]
    fn piece_moves(&mut self, mover: Mover, from: Square, targets: Bitboard) {
        self.count(targets);
        let checks = attacks::knight(self.board.king(self.them)).only_if(mover == Mover::Knight)
            | self.diagonal_checks.only_if(self.board.diagonal_sliders().contains(from))
            | self.straight_checks.only_if(self.board.straight_sliders().contains(from))
            | Bitboard::FULL.only_if(self.discoverers.contains(from));
        for to in targets & checks {
            self.suspects.push(Move::new(from, to, MoveKind::Normal));
        }
    }

    #[inline(always)]
    fn pawn_moves(&mut self, kind: MoveKind, step: i8, targets: Bitboard) {
        self.count(targets);
        let promotions = targets.only_if(kind.promotion().is_some());
        self.counters[PROMOTIONS] += promotions.count();
        let checks = attacks::pawn(self.them, self.board.king(self.them));
        for to in targets & (checks | promotions | self.discoverers.shift(step)) {
            self.suspects.push(Move::new(to.offset(-step), to, kind));
        }
    }

    #[inline(always)]
    fn special_move(&mut self, _: Mover, mv: Move) {
        let is_castle = mv.kind() == MoveKind::Castle;
        self.counters[NODES] += 1;
        self.counters[CASTLES] += u32::from(is_castle);
        self.counters[CAPTURES] += u32::from(!is_castle);
        self.counters[EN_PASSANT] += u32::from(!is_castle);
        self.suspects.push(mv);
    }
}
