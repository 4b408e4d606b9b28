//! What the network is told of the board after a move, without the move being made.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Bitboard, Board, Move, MoveKind, Mover, Role, Square, attacks};

use super::contents::{Content, Contents};
use super::survey::Survey;
use crate::estimate::legal::Set;

/// Whether a move checks. A check is told by its evasions, and by whether the man that moved can
/// be captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threat(u8);

impl Threat {
    pub const COUNT: usize = 32;
    pub const NONE: Self = Self(0);
    const FIRST_CHECK: u8 = 1;
    const MOST_EVASIONS: u32 = 14;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    #[inline(always)]
    fn check(evasions: u32, is_exposed: bool) -> Self {
        Self(Self::FIRST_CHECK + 2 * evasions.min(Self::MOST_EVASIONS) as u8 + u8::from(is_exposed))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    #[inline(always)]
    pub fn evasions(self) -> Option<u8> {
        self.0.checked_sub(Self::FIRST_CHECK).map(|code| code / 2)
    }
}

/// About how many moves other than checks the mover and the opponent have after a move.
pub type Mobilities = [u8; 2];

/// What a move does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub mv: Move,
    /// What it leaves on its destination. Castling is the king taking its rook.
    pub man: Content,
    pub threat: Threat,
    pub mobility: Mobilities,
}

impl Change {
    #[inline(always)]
    pub fn applied_to(self, mut contents: Contents) -> Contents {
        contents.put(self.mv.from(), Content::EMPTY);
        contents.put(self.mv.to(), self.man);
        contents
    }
}

/// A board that has been surveyed.
#[derive(Clone, Copy)]
pub struct Scene<'a, C> {
    pub cpu: C,
    pub board: &'a Board,
    pub survey: &'a Survey,
}

impl<C: Cpu> Scene<'_, C> {
    /// Describes any legal move. Adds to `nodes` if that takes a move generation.
    #[inline(always)]
    pub fn change(self, mv: Move, nodes: &mut u64) -> Change {
        let (Self { cpu, board, survey }, from, to) = (self, mv.from(), mv.to());
        let role = board.piece_at(from).map_or(Role::King, |piece| piece.role());
        let becomes = mv.kind().promotion().unwrap_or(role);
        let gain = match role {
            Role::Pawn if becomes == role => self.pawn_gain(mv),
            Role::Pawn => {
                self.pawn_gain(mv).wrapping_add(self.moves(becomes, to, from).count() as u8)
            }
            _ => self.piece_gain(role, self.moves(role, from, from), from, to),
        };
        let screened = attacks::beyond(from, to) | attacks::beyond(to, from);
        let mobility =
            self.mobility(from, to, gain, Some(screened).filter(|_| role != Role::Knight));
        let mut threat = Threat::NONE;
        // A check changes too much to be guessed at, and is rare enough to be played.
        if self.checks(becomes).contains(to) | survey.discoverers.contains(from) {
            let child = board.after(mv);
            if child.check_info(child.turn()).checkers.any() {
                threat = Threat::check(child.count_moves(cpu), survey.theirs.attacked.contains(to));
                *nodes += 1;
            }
        }
        let man = match mv.kind() {
            MoveKind::Castle => Content::CASTLED,
            _ => Content::of(board.turn(), becomes),
        };
        Change { mv, man, threat, mobility }
    }

    /// Describes, faster than [`change`](Self::change), those moves of a `set` that take and
    /// threaten nothing. Calls `land` for each with what `lift` made of its man and origin, and
    /// returns the other targets.
    #[inline(always)]
    pub fn plain_moves<Lifted: Copy>(
        self,
        set: &Set,
        lift: impl Fn(Content, Square) -> Lifted,
        land: impl FnMut(Lifted, Move, Mobilities),
    ) -> Bitboard {
        let queens = self.board.role(Role::Queen);
        // Each arm is compiled for its own role.
        match set.mover {
            _ if !matches!(set.kind, MoveKind::Normal | MoveKind::DoublePush) => set.targets,
            Mover::Pawn => self.pushes(set, lift, land),
            Mover::Knight => self.steps(set, Role::Knight, lift, land),
            Mover::King => self.steps(set, Role::King, lift, land),
            _ if queens.contains(set.piece()) => self.steps(set, Role::Queen, lift, land),
            Mover::Diagonal => self.steps(set, Role::Bishop, lift, land),
            Mover::Straight => self.steps(set, Role::Rook, lift, land),
        }
    }

    #[inline(always)]
    fn pushes<Lifted: Copy>(
        self,
        set: &Set,
        lift: impl Fn(Content, Square) -> Lifted,
        mut land: impl FnMut(Lifted, Move, Mobilities),
    ) -> Bitboard {
        let (us, discoverers) = (self.board.turn(), self.survey.discoverers);
        let (kind, pawn) = (set.kind, Content::of(us, Role::Pawn));
        let leap = us.forward() * i8::from(kind == MoveKind::DoublePush);
        let step = us.forward() + leap;
        let others = set.targets
            & (self.board.occupied() | self.checks(Role::Pawn) | discoverers.shift(step));
        for to in set.targets ^ others {
            let back = |step: i8| Square::from_index(to.index().wrapping_sub(step as usize));
            let (from, passed) = (back(step), back(leap).bitboard() | to.bitboard());
            let mv = Move::new(from, to, kind);
            let mobility =
                self.mobility(from, to, self.pawn_gain(mv), Some(to.file().squares() ^ passed));
            land(lift(pawn, from), mv, mobility);
        }
        others
    }

    #[inline(always)]
    fn steps<Lifted: Copy>(
        self,
        set: &Set,
        role: Role,
        lift: impl Fn(Content, Square) -> Lifted,
        mut land: impl FnMut(Lifted, Move, Mobilities),
    ) -> Bitboard {
        let (Self { board, survey, .. }, from) = (self, set.piece());
        let mut others = board.occupied() | self.checks(role);
        others |= Bitboard::FULL.only_if(survey.discoverers.contains(from));
        if role != Role::Knight {
            others |= survey.ours.hidden(from) | survey.theirs.hidden(from);
        }
        let (lifted, moves) =
            (lift(Content::of(board.turn(), role), from), self.moves(role, from, from));
        for to in set.targets & !others {
            let mobility = self.mobility(from, to, self.piece_gain(role, moves, from, to), None);
            land(lifted, Move::new(from, to, MoveKind::Normal), mobility);
        }
        set.targets & others
    }

    /// `gain` is the change in the man's own mobility. If it moves along a line, it still shuts
    /// sliders on that line off from the squares of `screened`.
    #[inline(always)]
    fn mobility(
        self,
        from: Square,
        to: Square,
        gain: u8,
        screened: Option<Bitboard>,
    ) -> Mobilities {
        let Survey { ours, theirs, .. } = self.survey;
        let [mut our_moves, mut their_moves] = [ours.after(from, to), theirs.after(from, to)];
        if let Some(screened) = screened {
            our_moves = our_moves
                .wrapping_sub((ours.hidden(from) & (screened | to.bitboard())).count() as u8);
            their_moves = their_moves.wrapping_sub((theirs.hidden(from) & screened).count() as u8);
        }
        [our_moves.wrapping_add(gain), their_moves]
    }

    #[inline(always)]
    fn pawn_gain(self, mv: Move) -> u8 {
        // The survey counts a pawn as standing in its own way, but for the square that it leaps.
        let (moves, own_way) =
            (&self.survey.pawn_moves, u8::from(mv.kind() != MoveKind::DoublePush));
        (moves.at(mv.to()) + own_way).wrapping_sub(moves.at(mv.from()))
    }

    /// For a piece that has these `moves` now.
    #[inline(always)]
    fn piece_gain(self, role: Role, moves: Bitboard, from: Square, to: Square) -> u8 {
        // The survey counts a piece as standing in its own way.
        let slides = !matches!(role, Role::Knight | Role::King);
        let own_way = to.bitboard() | attacks::beyond(from, to).only_if(slides);
        self.moves(role, to, from).count().wrapping_sub((moves & !own_way).count()) as u8
    }

    /// The squares from which a piece of ours would check.
    #[inline(always)]
    fn checks(self, role: Role) -> Bitboard {
        let them = !self.board.turn();
        match role {
            Role::Pawn => attacks::pawn(them, self.board.king(them)),
            Role::Knight => attacks::knight(self.board.king(them)),
            _ => self.survey.checks.by(role),
        }
    }

    /// The moves other than checks that a piece has on `square`, having left `from`.
    #[inline(always)]
    fn moves(self, role: Role, square: Square, from: Square) -> Bitboard {
        let Self { cpu, board, survey } = self;
        let (us, occupied) = (board.turn(), board.occupied() ^ from.bitboard());
        let attacked = match role {
            Role::Pawn => Bitboard::EMPTY,
            Role::Knight => attacks::knight(square),
            Role::Bishop => cpu.bishop_attacks(square, occupied),
            Role::Rook => cpu.rook_attacks(square, occupied),
            Role::Queen => {
                cpu.bishop_attacks(square, occupied) | cpu.rook_attacks(square, occupied)
            }
            Role::King => attacks::king(square) & !survey.theirs.attacked,
        };
        attacked & !(board.side(us) ^ from.bitboard() | self.checks(role))
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::Portable;
    use plyometer_movegen::{Color, Position, Variant};

    use super::*;
    use crate::estimate::legal::LegalMoves;
    use crate::estimate::random::Seed;

    fn survey(board: &Board) -> Survey {
        let mut survey = Survey::BLANK;
        survey.fill(Portable, board);
        survey
    }

    /// Each board of some random games.
    fn boards(fen: &str, games: u32, plies: usize) -> Vec<Board> {
        let root = *Position::from_fen(fen, Variant::Standard).unwrap().board();
        let mut stream = Seed::new(1).stream();
        let mut next = |board: &Board| {
            let moves = board.legal_moves();
            moves.get((stream.unit() * moves.len() as f64) as usize).map(|&mv| board.after(mv))
        };
        let game = |_| Vec::from_iter(std::iter::successors(Some(root), &mut next).take(plies));
        (0..games).flat_map(game).collect()
    }

    #[test]
    fn plain_moves_are_described_as_any_move_is() {
        let (mut legal, mut plain) = (LegalMoves::new(), 0);
        for board in
            boards("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 20, 80)
        {
            let scene = Scene { cpu: Portable, board: &board, survey: &survey(&board) };
            legal.generate(Portable, &board);
            for set in legal.sets() {
                let mut left = set.targets;
                let check = |man, mv: Move, mobility| {
                    let change = scene.change(mv, &mut 0);
                    assert_eq!(
                        (change.man, change.threat, mv),
                        (man, Threat::NONE, set.move_to(mv.to()))
                    );
                    assert_eq!(board.piece_at(mv.to()), None);
                    left ^= mv.to().bitboard();
                    plain += 1;
                    // Only a piece that stays on the line of a slider which it screens may differ.
                    let line =
                        attacks::beyond(mv.from(), mv.to()) | attacks::beyond(mv.to(), mv.from());
                    let sliders = board.diagonal_sliders() | board.straight_sliders();
                    assert!(
                        change.mobility == mobility
                            || (line & sliders & !mv.from().bitboard()).any(),
                        "{mv:?} in {board:?}"
                    );
                };
                let others = scene.plain_moves(set, |man, _| man, check);
                assert_eq!(others, left);
            }
        }
        assert!(plain > 20_000, "only {plain} moves are plain");
    }

    #[test]
    fn mobility_follows_the_legal_moves_that_do_not_check() {
        let quiet_moves = |board: &Board, color: Color| {
            let board = if board.turn() == color { *board } else { board.after_null_move() };
            let is_quiet = |&&mv: &&Move| board.after(mv).check_info(!color).checkers.is_empty();
            board.legal_moves().iter().filter(is_quiet).count() as i32
        };
        let (mut errors, mut counts) = (0, 0);
        for board in boards("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - -", 20, 12) {
            let scene = Scene { cpu: Portable, board: &board, survey: &survey(&board) };
            for &mv in board.legal_moves().iter() {
                let (change, child) = (scene.change(mv, &mut 0), board.after(mv));
                if let Some(evasions) = change.threat.evasions() {
                    assert_eq!(usize::from(evasions), child.legal_moves().len());
                    continue;
                }
                for (color, found) in [board.turn(), !board.turn()].into_iter().zip(change.mobility)
                {
                    errors += (i32::from(found) - quiet_moves(&child, color)).abs();
                    counts += 1;
                }
            }
        }
        assert!(errors < counts / 3, "{errors} moves amiss in {counts} counts");
    }
}
