//! One search thread's state, and the bookkeeping of entering and leaving a position.

use std::array;

use plyometer_movegen::{Bitboard, Key, Move, Position};

use super::ResourceError;
use super::control::{Aborted, Control, Searched};
use super::correction::Corrections;
use super::history::{Arrival, History, QuietKey};
use super::mode::Mode;
use super::root::Root;
use super::table::Table;
use super::tablebase::Tablebases;
use crate::depth::Ply;
use crate::eval::Evaluator;
use crate::game::{self, Game};
use crate::score::Score;

/// What a node leaves for its descendants to read.
#[derive(Clone, Copy)]
pub struct Frame {
    pub key: Key,
    pub occupied: Bitboard,
    /// How many plies back a repetition could lie.
    pub reversible_plies: u16,
    /// The move being searched.
    pub arrival: Arrival,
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

const BLANK_FRAME: Frame = Frame {
    key: Key(0),
    occupied: Bitboard::EMPTY,
    reversible_plies: 0,
    arrival: Arrival::NONE,
    evaluation: None,
    killer: None,
    quiet: None,
    cutoffs: 0,
    reduction: 0,
};

/// What a thread keeps from one search to the next.
pub struct Memory {
    history: History,
    corrections: Corrections,
    pub evaluator: Evaluator,
}

impl Memory {
    pub fn new(evaluator: &Evaluator) -> Result<Self, ResourceError> {
        let (history, corrections) = History::new()
            .zip(Corrections::new())
            .ok_or_else(|| ResourceError::Threads("no memory for their history".into()))?;
        Ok(Self { history, corrections, evaluator: evaluator.clone() })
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
    pub table: &'a Table,
    pub tablebases: Option<&'a Tablebases>,
    pub history: &'a mut History,
    pub corrections: &'a mut Corrections,
    pub evaluator: &'a mut Evaluator,
    pub game: &'a Game,
    pub control: Control<'a>,
    pub root: Root,
    pub cutoffs: Cutoffs,
    /// Null moves are barred before this ply while one is being verified.
    pub first_null_move_ply: usize,
    pub frames: [Frame; Ply::TABLE_LENGTH],
    /// The best line from each ply, last move first.
    lines: [Vec<Move>; Ply::TABLE_LENGTH],
}

impl<'a> Worker<'a> {
    pub fn new(
        memory: &'a mut Memory,
        table: &'a Table,
        tablebases: Option<&'a Tablebases>,
        game: &'a Game,
        control: Control<'a>,
        root: Root,
    ) -> Self {
        let mut frames = [BLANK_FRAME; Ply::TABLE_LENGTH];
        frames[0].key = game.position().key();
        frames[0].reversible_plies = game.earlier_keys().len().min(100) as u16;
        let Memory { history, corrections, evaluator } = memory;
        evaluator.start_at(game.position());
        Self {
            table,
            tablebases,
            history,
            corrections,
            evaluator,
            game,
            control,
            root,
            cutoffs: Cutoffs::default(),
            first_null_move_ply: 0,
            frames,
            lines: array::from_fn(|_| Vec::new()),
        }
    }

    #[inline(always)]
    pub fn frame(&mut self, ply: Ply) -> &mut Frame {
        &mut self.frames[ply.index()]
    }

    /// Makes `child`, a copy of the position at `ply`, the position after `mv`.
    #[inline(always)]
    pub fn play(&mut self, child: &mut Position, ply: Ply, mv: Move) -> Searched<()> {
        let changes = child.play(mv);
        self.table.prefetch(child.key());
        self.evaluator.record(ply.next(), Some(changes));
        let reversible_plies = (self.frame(ply).reversible_plies + 1).min(child.halfmove_clock());
        self.descend(child, ply, Arrival::new(changes.lifted.0, mv.to()), reversible_plies)
    }

    /// Makes `child`, a copy of the position at `ply`, the position after a null move.
    #[inline(always)]
    pub fn pass(&mut self, child: &mut Position, ply: Ply) -> Searched<()> {
        child.pass();
        self.frame(ply).quiet = None;
        self.table.prefetch(child.key());
        self.evaluator.record(ply.next(), None);
        self.descend(child, ply, Arrival::NONE, 0)
    }

    #[inline(always)]
    fn descend(
        &mut self,
        child: &Position,
        ply: Ply,
        arrival: Arrival,
        reversible_plies: u16,
    ) -> Result<(), Aborted> {
        self.frame(ply).arrival = arrival;
        let next = self.frame(ply.next());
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
    pub fn clear_line(&mut self, ply: Ply) {
        self.lines[ply.index()].clear();
    }

    /// Makes `mv`, followed by its child's best line, the best line from `ply`.
    pub fn adopt_line(&mut self, ply: Ply, mv: Move) {
        self.lines.swap(ply.index(), ply.next().index());
        self.lines[ply.index()].push(mv);
    }

    pub fn root_line(&self) -> Vec<Move> {
        self.lines[0].iter().rev().copied().collect()
    }
}

/// Lends a test a fresh worker whose root is `position`.
#[cfg(test)]
pub fn with_worker<T>(position: Position, test: impl FnOnce(&mut Worker) -> T) -> T {
    let (game, moves) = (Game::new(position), position.legal_moves());
    let totals = super::control::Totals::default();
    let super::Searcher { memories, table, .. } = &mut super::Searcher::new(1).unwrap();
    let (control, root) = (Control::new(&totals, None), Root::new(&moves, moves.len(), None, 1));
    test(&mut Worker::new(&mut memories[0], table, None, &game, control, root))
}
