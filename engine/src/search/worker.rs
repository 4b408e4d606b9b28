//! One search thread's state, and the bookkeeping of entering and leaving a position.

use std::array;

use plyometer_movegen::{Bitboard, Key, Move, Position};

use super::ResourceError;
use super::control::{Aborted, Control, Searched};
use super::correction::CorrectionHistory;
use super::history::{History, PieceTo, QuietKey};
use super::hunt::Hunt;
use super::mode::Mode;
use super::root::Root;
use super::tablebase::Prober;
use super::tt::TranspositionTable;
use crate::depth::Ply;
use crate::eval::Evaluator;
use crate::game::{self, Game};
use crate::score::Score;

/// What a node leaves for its descendants to read.
#[derive(Clone, Copy)]
pub struct StackEntry {
    pub key: Key,
    pub occupied: Bitboard,
    /// How many plies back a repetition could lie.
    pub reversible_plies: u16,
    /// The move being searched.
    pub piece_to: PieceTo,
    /// The corrected evaluation. There is none in check.
    pub evaluation: Option<Score>,
    pub killer: Option<Move>,
    /// The move being searched, if it is quiet.
    pub quiet: Option<QuietKey>,
    /// The cutoffs at this ply since the search last entered the ply two above.
    pub cutoffs: u8,
    /// The plies by which the move being searched is reduced.
    pub reduction: i8,
}

const BLANK_ENTRY: StackEntry = StackEntry {
    key: Key(0),
    occupied: Bitboard::EMPTY,
    reversible_plies: 0,
    piece_to: PieceTo::NONE,
    evaluation: None,
    killer: None,
    quiet: None,
    cutoffs: 0,
    reduction: 0,
};

/// What a thread keeps from one search to the next.
pub struct ThreadData {
    history: History,
    corrections: CorrectionHistory,
    pub evaluator: Evaluator,
    stack: Box<[StackEntry; Ply::TABLE_LENGTH]>,
    pv_table: Box<[Vec<Move>; Ply::TABLE_LENGTH]>,
}

impl ThreadData {
    pub fn new(evaluator: &Evaluator) -> Result<Self, ResourceError> {
        let (history, corrections) =
            History::new().zip(CorrectionHistory::new()).ok_or(ResourceError::History)?;
        Ok(Self {
            history,
            corrections,
            evaluator: evaluator.clone(),
            stack: Box::new([BLANK_ENTRY; Ply::TABLE_LENGTH]),
            pv_table: Box::new(array::from_fn(|_| Vec::new())),
        })
    }

    pub fn clear(&mut self, evaluator: &Evaluator) {
        self.history.clear();
        self.corrections.clear();
        self.evaluator = evaluator.clone();
    }
}

/// How often the search cut off, and how often the first move was enough.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cutoffs {
    pub all: u64,
    pub by_first_move: u64,
}

pub struct Worker<'a> {
    pub tt: &'a TranspositionTable,
    pub tablebases: Option<Prober<'a>>,
    pub history: &'a mut History,
    pub corrections: &'a mut CorrectionHistory,
    pub evaluator: &'a mut Evaluator,
    pub game: &'a Game,
    pub control: Control<'a>,
    pub root: Root,
    pub cutoffs: Cutoffs,
    /// Null moves are barred before this ply while one is being verified.
    pub first_null_move_ply: usize,
    pub hunt: Hunt,
    pub stack: &'a mut [StackEntry; Ply::TABLE_LENGTH],
    /// The PV from each ply, last move first.
    pv_table: &'a mut [Vec<Move>; Ply::TABLE_LENGTH],
}

impl<'a> Worker<'a> {
    pub fn new(
        data: &'a mut ThreadData,
        tt: &'a TranspositionTable,
        tablebases: Option<Prober<'a>>,
        game: &'a Game,
        control: Control<'a>,
        root: Root,
    ) -> Self {
        let ThreadData { history, corrections, evaluator, stack, pv_table } = data;
        // The last search wrote two plies beyond the deepest position that it reached.
        let reached = stack.iter().take_while(|entry| entry.occupied.any()).count();
        stack[..reached + 2].fill(BLANK_ENTRY);
        stack[0].occupied = game.position().board().occupied();
        stack[0].key = game.position().key();
        stack[0].reversible_plies = game.earlier_keys().len().min(100) as u16;
        evaluator.start_at(game.position());
        Self {
            tt,
            tablebases,
            history,
            corrections,
            evaluator,
            game,
            control,
            root,
            cutoffs: Cutoffs::default(),
            first_null_move_ply: 0,
            stack,
            pv_table,
            hunt: Hunt::on(),
        }
    }

    #[inline(always)]
    pub fn stack(&mut self, ply: Ply) -> &mut StackEntry {
        &mut self.stack[ply.index()]
    }

    /// Makes `child`, a copy of the position at `ply`, the position after `mv`.
    #[inline(always)]
    pub fn play(&mut self, child: &mut Position, ply: Ply, mv: Move) -> Searched<()> {
        let changes = child.play(mv);
        self.tt.prefetch(child.key());
        self.evaluator.record(ply.next(), Some(changes));
        let reversible_plies = (self.stack(ply).reversible_plies + 1).min(child.halfmove_clock());
        self.descend(child, ply, PieceTo::new(changes.lifted.0, mv.to()), reversible_plies)
    }

    /// Makes `child`, a copy of the position at `ply`, the position after a null move.
    #[inline(always)]
    pub fn make_null_move(&mut self, child: &mut Position, ply: Ply) -> Searched<()> {
        child.make_null_move();
        self.stack(ply).quiet = None;
        self.tt.prefetch(child.key());
        self.evaluator.record(ply.next(), None);
        self.descend(child, ply, PieceTo::NONE, 0)
    }

    #[inline(always)]
    fn descend(
        &mut self,
        child: &Position,
        ply: Ply,
        piece_to: PieceTo,
        reversible_plies: u16,
    ) -> Result<(), Aborted> {
        self.stack(ply).piece_to = piece_to;
        let next = self.stack(ply.next());
        (next.key, next.occupied) = (child.key(), child.board().occupied());
        next.reversible_plies = reversible_plies;
        self.control.count_node()
    }

    /// The score of a node that needs no search: a draw by rule, or one too far from the root.
    #[inline(always)]
    pub fn score_by_rule(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
    ) -> Option<Score> {
        if self.is_repetition(ply)
            || game::is_fifty_move_draw(position)
            || position.has_insufficient_material()
        {
            return Some(Score::DRAW);
        }
        (ply.index() >= Ply::LIMIT).then(|| self.evaluator.evaluate(mode.cpu(), position, ply))
    }

    #[inline(always)]
    pub fn clear_pv(&mut self, ply: Ply) {
        self.pv_table[ply.index()].clear();
    }

    /// Makes `mv`, followed by its child's PV, the PV from `ply`.
    pub fn update_pv(&mut self, ply: Ply, mv: Move) {
        self.pv_table.swap(ply.index(), ply.next().index());
        self.pv_table[ply.index()].push(mv);
    }

    pub fn root_pv(&self) -> Vec<Move> {
        self.pv_table[0].iter().rev().copied().collect()
    }
}

/// Lends a test a fresh worker whose root is `position`.
#[cfg(test)]
pub fn with_worker<T>(position: Position, test: impl FnOnce(&mut Worker) -> T) -> T {
    let (game, moves) = (Game::new(position), position.legal_moves());
    let totals = super::control::Totals::default();
    let super::Searcher { threads, tt, .. } = &mut super::Searcher::new(1).unwrap();
    let (control, root) = (Control::new(&totals, None), Root::new(&moves, moves.len(), None, 1));
    test(&mut Worker::new(&mut threads[0], tt, None, &game, control, root))
}
