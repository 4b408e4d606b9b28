//! Describes each move by an entry in each of a few tables.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Move, MoveKind, Mover, Role, Square, attacks};

use super::survey::{Survey, beyond};
use crate::estimate::choice::{LegalMoves, Set};

/// What moves: one of the six roles, the same giving check, or the two pieces that castle.
pub const ACTORS: usize = 12;
pub const CHECKING: usize = 6;
/// A king cannot check, which leaves its place free.
pub const CASTLING: usize = CHECKING + Role::King.index();
/// A side's mobility is told in bands of this width,
pub const BAND_WIDTH: usize = 4;
pub const BANDS: usize = 16;
/// and its change modulo this.
pub const CHANGES: usize = 64;

/// The tables, which lie end to end. The first two are there twice: for the square that a piece
/// leaves, and for the one that it reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// By actor and square.
    Square,
    /// By actor and the square's [`Survey::marks`].
    Marks,
    /// By our band of mobility, and the change in it.
    OurChange,
    /// The same for theirs.
    TheirChange,
}

pub const LIFTING: usize = 2;
pub const LANDING: usize = 4;
pub const TABLES: [Table; LIFTING + LANDING] = [
    Table::Square,
    Table::Marks,
    Table::Square,
    Table::Marks,
    Table::OurChange,
    Table::TheirChange,
];

impl Table {
    /// The entries for each actor or band.
    pub const fn width(self) -> usize {
        match self {
            Self::Square => 64,
            Self::Marks => 256,
            Self::OurChange | Self::TheirChange => CHANGES,
        }
    }

    pub const fn rows(self) -> usize {
        match self {
            Self::Square | Self::Marks => ACTORS,
            Self::OurChange | Self::TheirChange => BANDS,
        }
    }
}

/// Where each table starts, and after the last the number of entries.
const STARTS: [usize; TABLES.len() + 1] = {
    let mut starts = [0; TABLES.len() + 1];
    let mut index = 0;
    while index < TABLES.len() {
        starts[index + 1] = starts[index] + TABLES[index].rows() * TABLES[index].width();
        index += 1;
    }
    starts
};
pub const ENTRIES: usize = STARTS[TABLES.len()];
/// A mask then stands in for bounds checks.
pub const ENTRY_SLOTS: usize = ENTRIES.next_power_of_two();

/// Calls `lift` with the square and entries of each piece that can move, then `land` with what that
/// returned and the other entries for each of the piece's moves.
#[inline(always)]
pub fn describe<Lifted: Copy>(
    cpu: impl Cpu,
    board: &Board,
    legal: &LegalMoves,
    mut lift: impl FnMut(Square, [usize; LIFTING]) -> Lifted,
    mut land: impl FnMut(Move, Lifted, [usize; LANDING]),
) {
    let mut survey = Survey::BLANK;
    survey.fill(cpu, board);
    let band = |moves: u32| (moves as usize / BAND_WIDTH).min(BANDS - 1) * CHANGES;
    let bands = [band(legal.count().into()), band(survey.theirs.moves)];
    let scene = Scene { cpu, board, survey: &survey, bands };
    let (lift, land) = (&mut lift, &mut land);
    for set in legal.sets() {
        // Each arm is compiled for its own role.
        match set.mover {
            Mover::Pawn if set.kind.promotion().is_none() => {
                scene.pawns(set, Role::Pawn, lift, land)
            }
            Mover::Pawn => scene.pawns(set, set.kind.promotion().unwrap_or(Role::Pawn), lift, land),
            Mover::Knight => scene.piece(set, Role::Knight, lift, land),
            Mover::King => scene.piece(set, Role::King, lift, land),
            _ if board.role(Role::Queen).contains(set.origin(board.king(board.turn()))) => {
                scene.piece(set, Role::Queen, lift, land);
            }
            Mover::Diagonal => scene.piece(set, Role::Bishop, lift, land),
            Mover::Straight => scene.piece(set, Role::Rook, lift, land),
        }
    }
}

struct Scene<'a, C> {
    cpu: C,
    board: &'a Board,
    survey: &'a Survey,
    bands: [usize; 2],
}

impl<C: Cpu> Scene<'_, C> {
    #[inline(always)]
    fn pawns<Lifted: Copy>(
        &self,
        set: &Set,
        becomes: Role,
        lift: &mut impl FnMut(Square, [usize; LIFTING]) -> Lifted,
        land: &mut impl FnMut(Move, Lifted, [usize; LANDING]),
    ) {
        let checks = self.checks(becomes);
        for to in set.targets {
            let from = set.origin(to);
            let lifted = lift(from, placed(self.standing(Role::Pawn.index(), from), 0));
            let gain = self.moves(becomes, to, from);
            let actor = becomes.index() + CHECKING * usize::from(checks.contains(to));
            land(Move::new(from, to, set.kind), lifted, self.landing(actor, from, to, gain));
        }
    }

    #[inline(always)]
    fn piece<Lifted: Copy>(
        &self,
        set: &Set,
        role: Role,
        lift: &mut impl FnMut(Square, [usize; LIFTING]) -> Lifted,
        land: &mut impl FnMut(Move, Lifted, [usize; LANDING]),
    ) {
        let (from, checks) = (set.origin(Square::from_index(0)), self.checks(role));
        let castles = role == Role::King && set.kind == MoveKind::Castle;
        let actor = if castles { CASTLING } else { role.index() };
        let (lifted, moves) =
            (lift(from, placed(self.standing(actor, from), 0)), self.moves(role, from, from));
        let slides = matches!(role, Role::Bishop | Role::Rook | Role::Queen);
        for to in set.targets {
            // The survey counts a slider as standing in its own way.
            let own_line =
                if slides { (set.targets & !checks & beyond(from, to)).count() } else { 0 };
            let gain = self.moves(role, to, from) - moves + own_line as i32;
            let actor = actor + CHECKING * usize::from(checks.contains(to));
            land(Move::new(from, to, set.kind), lifted, self.landing(actor, from, to, gain));
        }
    }

    /// The squares from which a piece of ours would check.
    #[inline(always)]
    fn checks(&self, role: Role) -> Bitboard {
        let them = !self.board.turn();
        match role {
            Role::Pawn => attacks::pawn(them, self.board.king(them)),
            Role::Knight => attacks::knight(self.board.king(them)),
            Role::Bishop => self.survey.checks.diagonal,
            Role::Rook => self.survey.checks.straight,
            Role::Queen => self.survey.checks.by_queen(),
            Role::King => Bitboard::EMPTY,
        }
    }

    /// About how many moves other than checks a piece has on `square`, having left `from`.
    #[inline(always)]
    fn moves(&self, role: Role, square: Square, from: Square) -> i32 {
        let Self { cpu, board, .. } = *self;
        let (us, occupied) = (board.turn(), board.occupied() ^ from.bitboard());
        let attacked = match role {
            // A pawn's few moves are not worth counting: the marks of its square tell enough.
            Role::Pawn => Bitboard::EMPTY,
            Role::Knight => attacks::knight(square),
            Role::Bishop => cpu.bishop_attacks(square, occupied),
            Role::Rook => cpu.rook_attacks(square, occupied),
            Role::Queen => {
                cpu.bishop_attacks(square, occupied) | cpu.rook_attacks(square, occupied)
            }
            Role::King => attacks::king(square),
        };
        (attacked & !(board.side(us) ^ from.bitboard() | self.checks(role))).count() as i32
    }

    #[inline(always)]
    fn standing(&self, actor: usize, square: Square) -> [usize; 2] {
        let marks = self.survey.marks.at(square);
        [actor * Table::Square.width() + square.index(), actor * Table::Marks.width() + marks]
    }

    /// `gain` is the change in the moving piece's own mobility.
    #[inline(always)]
    fn landing(&self, actor: usize, from: Square, to: Square, gain: i32) -> [usize; LANDING] {
        let opened =
            |lines: &[u8; 64]| i32::from(lines[from.index()]) - i32::from(lines[to.index()]);
        let step = |change: i32| change as usize % CHANGES;
        let [square, marks] = self.standing(actor, to);
        let ours = self.bands[0] + step(opened(&self.survey.ours.lost) + gain);
        let theirs = self.bands[1] + step(opened(&self.survey.theirs.lost));
        placed([square, marks, ours, theirs], LIFTING)
    }
}

#[inline(always)]
fn placed<const N: usize>(mut places: [usize; N], first_table: usize) -> [usize; N] {
    for index in 0..N {
        places[index] += STARTS[first_table + index];
    }
    places
}
