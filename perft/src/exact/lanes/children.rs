//! Plays chosen moves of many boards, and counts the replies to each.

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{
    Bitboard, Board, Castle, Color, GenType, Move, MoveKind, MoveList, Square,
};

use super::{Block, Direction, LANES, Legal, Men, unroll, with_vectors};

/// The blocks that are filled before any is counted, so that stores have settled by then.
const BLOCKS: usize = 16;

/// The moves to play on a block of boards with White to move, as a kernel chose them.
#[derive(Default)]
#[repr(align(64))]
pub struct Selection {
    targets: [[Bitboard; LANES]; Direction::COUNT],
    /// A bit for each direction that has targets.
    directions: [u64; LANES],
    castles: [Bitboard; LANES],
    /// As from [`Legal::set_aside`].
    aside: [Bitboard; LANES],
}

impl Selection {
    /// Chooses `targets`, castling with the rooks on `castles`, and all that was set `aside`.
    #[inline(always)]
    pub fn set(
        &mut self,
        lane: usize,
        targets: &[Bitboard; Direction::COUNT],
        castles: Bitboard,
        aside: Bitboard,
    ) {
        let mut directions = 0;
        unroll!(direction in all {
            let at = direction.index();
            self.targets[at][lane] = targets[at];
            directions |= u64::from(targets[at].any()) << at;
        });
        (self.directions[lane], self.castles[lane], self.aside[lane]) =
            (directions, castles, aside);
    }

    /// Visits the moves of `board`, which is in `lane`, that kernels neither count nor play: those
    /// set aside, and captures en passant.
    #[inline(always)]
    pub fn for_each_oddity(
        &self,
        cpu: impl Cpu,
        lane: usize,
        board: &Board,
        visit: impl FnMut(Move),
    ) {
        let aside = self.aside[lane];
        if aside.is_empty() & board.en_passant().is_none() {
            return;
        }
        let mut moves = MoveList::new();
        board.for_each_move(
            cpu,
            GenType::All,
            #[inline(always)]
            |mv| match mv.kind() {
                MoveKind::Normal | MoveKind::Castle => {}
                MoveKind::DoublePush if !aside.contains(mv.to().relative_to(board.turn())) => {}
                _ => moves.push(mv),
            },
        );
        moves.iter().copied().for_each(visit);
    }
}

/// What came of a move.
pub struct Outcome {
    /// The index of the board that it was played on.
    pub parent: usize,
    pub replies: u32,
    /// Where the piece landed, or the castling rook, seen as `checkers` is.
    pub landing: Bitboard,
    pub checkers: Bitboard,
}

#[derive(Clone, Copy, Default)]
struct Plays {
    men: Block,
    from: [Bitboard; LANES],
    to: [Bitboard; LANES],
    replies: [u64; LANES],
    checkers: [Bitboard; LANES],
    parents: [usize; LANES],
}

/// Moves that wait until there are enough to fill the lanes. Methods that take `report` call it
/// with the outcomes of any earlier moves.
pub struct Children {
    path: Path,
    blocks: Box<[Plays; BLOCKS]>,
    length: usize,
    /// How many have been played in all.
    pub played: u64,
}

impl Children {
    pub fn new(path: Path) -> Self {
        Self { path, blocks: Box::new([Plays::default(); BLOCKS]), length: 0, played: 0 }
    }

    /// Plays the selected moves of the `boards`, but for oddities. The first has index `first`.
    #[inline(always)]
    pub fn play_selection(
        &mut self,
        (boards, first): (&[Board], usize),
        block: &Block,
        selection: &mut Selection,
        report: &mut impl FnMut(Outcome),
    ) {
        // Boards take turns, a move each, which leaves a single branch to mispredict.
        let (mut queue, mut head, mut tail) = ([0; LANES], 0, 0);
        for (lane, board) in boards.iter().enumerate() {
            queue[tail % LANES] = lane;
            tail += usize::from(selection.directions[lane] != 0);
            for rook in selection.castles[lane] {
                let (king, rook) = (board.king(board.turn()), rook.relative_to(board.turn()));
                self.play(board, first + lane, Move::new(king, rook, MoveKind::Castle), report);
            }
        }
        while head < tail {
            let lane = queue[head % LANES] % LANES;
            let (men, directions) = (block.get(lane), &mut selection.directions[lane]);
            let direction = Direction::from_index(directions.trailing_zeros());
            let targets = &mut selection.targets[direction.index()][lane].0;
            let to = Square::from_index(targets.trailing_zeros() as usize);
            *targets &= *targets - 1;
            *directions &= *directions - u64::from(*targets == 0);
            queue[tail % LANES] = lane;
            (head, tail) = (head + 1, tail + usize::from(*directions != 0));
            let from = direction.origin(to, men.occupied());
            self.push(men, [from, to.bitboard()], first + lane, report);
        }
    }

    /// Reports all moves that still wait.
    #[inline(always)]
    pub fn finish(&mut self, report: &mut impl FnMut(Outcome)) {
        let length = std::mem::take(&mut self.length);
        self.played += length as u64;
        count_replies(self.path, &mut self.blocks[..length.div_ceil(LANES)]);
        for (plays, first) in self.blocks.iter().zip((0..length).step_by(LANES)) {
            for lane in 0..LANES.min(length - first) {
                report(Outcome {
                    parent: plays.parents[lane],
                    replies: plays.replies[lane] as u32,
                    landing: plays.to[lane],
                    checkers: plays.checkers[lane],
                });
            }
        }
    }

    /// Makes any move of the `board` with index `parent`, and leaves the lanes only the counting.
    #[inline(never)]
    pub fn play(
        &mut self,
        board: &Board,
        parent: usize,
        mv: Move,
        report: &mut impl FnMut(Outcome),
    ) {
        let landing = match mv.kind() {
            MoveKind::Castle => Castle { king: mv.from(), rook: mv.to() }.rook_target(),
            _ => mv.to(),
        };
        let child = board.after(mv);
        if child.en_passant().is_some() {
            self.played += 1;
            let (replies, checkers) =
                (child.legal_moves().len() as u32, child.check_info(child.turn()).checkers);
            return report(Outcome { parent, replies, landing: landing.bitboard(), checkers });
        }
        let landing = landing.relative_to(board.turn()).bitboard();
        self.push(Men::of(&child, Color::Black), [landing; 2], parent, report);
    }

    #[inline(always)]
    fn push(
        &mut self,
        men: Men,
        [from, to]: [Bitboard; 2],
        parent: usize,
        report: &mut impl FnMut(Outcome),
    ) {
        let (plays, lane) = (&mut self.blocks[self.length / LANES % BLOCKS], self.length % LANES);
        plays.men.set(lane, men);
        (plays.from[lane], plays.to[lane], plays.parents[lane]) = (from, to, parent);
        self.length += 1;
        if self.length == BLOCKS * LANES {
            self.finish(report);
        }
    }
}

#[inline(never)]
fn count_replies(path: Path, blocks: &mut [Plays]) {
    with_vectors(
        path,
        #[inline(always)]
        |_| {
            for plays in blocks {
                for lane in 0..LANES {
                    let (from, to) = (plays.from[lane], plays.to[lane]);
                    let men = plays.men.get(lane).after(from, to);
                    let legal = Legal::of(&men, Color::Black);
                    let pushed_twice = from.shift(16) & men.pawns & to;
                    plays.replies[lane] =
                        legal.count() + legal.count_en_passant(&men, pushed_twice);
                    plays.checkers[lane] = legal.checkers;
                }
            }
        },
    );
}
