//! Counts the kinds of move of many boards at once. Only those that may give check are played.

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Bitboard, Board, Color, File, Move, MoveKind, Rank, with_cpu};

use super::{CAPTURES, CASTLES, CHECKS, COUNTERS, EN_PASSANT, MATES, NODES, PROMOTIONS};
use crate::exact::lanes::{
    Block, Children, Direction, LANES, Legal, Men, Outcome, Pile, Selection, knight_jumps, size,
    unroll, with_vectors,
};

const US: Color = Color::White;
const THEM: Color = Color::Black;

/// One board's [`Counters`](super::Counters).
pub type Kinds = [u32; COUNTERS];

pub struct Classifier {
    path: Path,
    children: Children,
    kinds: Vec<Kinds>,
}

impl Classifier {
    pub fn new(path: Path) -> Self {
        Self { path, children: Children::new(path), kinds: Vec::new() }
    }

    /// The counters of each board's moves.
    pub fn classify(&mut self, boards: &[Board]) -> &[Kinds] {
        self.kinds.clear();
        self.kinds.resize(boards.len(), [0; COUNTERS]);
        with_cpu!(self.path, cpu => cpu.run(#[inline(always)] || self.add_up(cpu, boards)));
        &self.kinds
    }

    #[inline(always)]
    fn add_up(&mut self, cpu: impl Cpu, boards: &[Board]) {
        let (mut block, mut census) = (Block::default(), Census::default());
        for (boards, first) in boards.chunks(LANES).zip((0..).step_by(LANES)) {
            block.fill(boards);
            census.fill(self.path, &block);
            for (lane, board) in boards.iter().enumerate() {
                let kinds = &mut self.kinds[first + lane];
                kinds[NODES] = census.moves[lane] as u32;
                kinds[CAPTURES] = census.captures[lane] as u32;
                kinds[CASTLES] = census.castles[lane] as u32;
                census.suspects.for_each_oddity(cpu, lane, board, |mv| {
                    self.add_oddity(board, first + lane, mv)
                });
            }
            let report = &mut adding_checks_to(&mut self.kinds);
            self.children.play_selection((boards, first), &block, &mut census.suspects, report);
        }
        self.children.finish(&mut adding_checks_to(&mut self.kinds));
    }

    fn add_oddity(&mut self, board: &Board, index: usize, mv: Move) {
        let (kinds, is_en_passant) = (&mut self.kinds[index], mv.kind() == MoveKind::EnPassant);
        kinds[NODES] += 1;
        kinds[CAPTURES] += u32::from(board.occupied().contains(mv.to()) | is_en_passant);
        kinds[EN_PASSANT] += u32::from(is_en_passant);
        kinds[PROMOTIONS] += u32::from(mv.promotion().is_some());
        self.children.play(board, index, mv, &mut adding_checks_to(&mut self.kinds));
    }
}

#[inline(always)]
fn adding_checks_to(kinds: &mut [Kinds]) -> impl FnMut(Outcome) {
    |Outcome { parent, replies, landing, checkers }| {
        let kind = 2 * usize::from(checkers.more_than_one())
            + usize::from((checkers & landing).is_empty());
        kinds[parent][kind + if replies == 0 { MATES } else { CHECKS }] +=
            u32::from(checkers.any());
    }
}

/// For a block of boards: what can be told from the moves' squares, and the moves that may check.
#[derive(Default)]
struct Census {
    suspects: Selection,
    moves: [u64; LANES],
    captures: [u64; LANES],
    castles: [u64; LANES],
}

impl Census {
    #[inline(never)]
    fn fill(&mut self, path: Path, block: &Block) {
        with_vectors(
            path,
            #[inline(always)]
            |_| self.fill_lanes(block),
        );
    }

    #[inline(always)]
    fn fill_lanes(&mut self, block: &Block) {
        for lane in 0..LANES {
            let men = block.get(lane);
            let mut moves = Legal::of(&men, US);
            let aside = moves.set_aside(&men);
            let (targets, castles) = (Pile::of(moves.targets), size(moves.castles));
            (self.moves[lane], self.castles[lane]) =
                (targets.count(Bitboard::FULL) + castles, castles);
            self.captures[lane] = targets.count(men.side(THEM));
            let (suspects, castles) = suspects(&men, &moves);
            self.suspects.set(lane, &suspects, castles, aside);
        }
    }
}

/// The targets of all `moves` that give check and of a few more, and the same for castling rooks.
#[inline(always)]
fn suspects(men: &Men, moves: &Legal) -> ([Bitboard; Direction::COUNT], Bitboard) {
    let (king, replies) = (men.king(THEM), Legal::of(men, THEM));
    let (mut slider_checks, mut discoverers) = ([Bitboard::EMPTY; 2], Bitboard::EMPTY);
    unroll!(line in lines {
        let view = replies.king_rays[line.index()];
        slider_checks[usize::from(line.is_straight())] |= view;
        discoverers |= view & replies.hostile_rays[line.opposite().index()];
    });
    let [_, left, right] = Direction::of_pawns(THEM);
    let mut suspects = moves.targets;
    unroll!(line in lines {
        let (at, kind) = (line.index(), usize::from(line.is_straight()));
        suspects[at] &= men.reached(line, discoverers)
            | moves.rays[at] & slider_checks[kind]
            | men.reached(line, men.diagonal & men.straight) & slider_checks[1 - kind]
            | moves.pawn_targets[at] & (left.step(king) | right.step(king));
    });
    unroll!(jump in jumps {
        suspects[jump.index()] &= jump.step(discoverers) | knight_jumps(king);
    });
    // Castling checks only up the rook's new file, or along the first rank.
    let rook_files = File::D.squares() | File::F.squares();
    let exposure = (slider_checks[1] & rook_files | king) & Rank::First.squares();
    (suspects, moves.castles.only_if(exposure.any()))
}
