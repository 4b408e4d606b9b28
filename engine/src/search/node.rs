//! The search of one position, as a list of steps. `PV` marks nodes that may lie on the best line.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Move, Position};

use super::control::Searched;
use super::correction::Slots;
use super::mode::{Mode, Technique};
use super::moves::Verdict;
use super::table::Entry;
use super::worker::Worker;
use crate::depth::{Depth, Ply};
use crate::score::{Bound, Score, Window};
use crate::{eval, tunables as tuned};

/// This near the fifty-move rule, a stored score may belong to a different clock.
const TRUSTED_HALFMOVE_CLOCK: u16 = 90;
/// The evaluation fades to nothing over this many plies without progress.
const FADING_PLIES: i32 = 200;

/// What a parent asks of a search.
#[derive(Clone, Copy)]
pub struct Query {
    pub window: Window,
    pub depth: Depth,
    /// Whether the node is expected to fail high.
    pub expects_cutoff: bool,
    /// A move to leave out, to learn whether it is singular.
    pub excluded: Option<Move>,
}

impl Query {
    #[inline(always)]
    pub fn new(window: Window, depth: Depth, expects_cutoff: bool) -> Self {
        Self { window, depth, expects_cutoff, excluded: None }
    }
}

/// The evaluation of a position that is not in check.
#[derive(Clone, Copy)]
pub struct Assessment {
    /// As the evaluator gave it.
    pub raw: Score,
    /// After correction history and the fifty-move clock.
    pub corrected: Score,
    /// That, or the table's score where it is a better guess.
    pub expected: Score,
    pub slots: Slots,
    /// The size of the correction: how hard the position is to judge.
    pub doubt: i32,
}

/// What is known of a node before its moves are searched.
pub struct Node<'a> {
    pub position: &'a Position,
    pub ply: Ply,
    pub query: Query,
    pub entry: Option<Entry>,
    pub assessment: Option<Assessment>,
    /// Whether the evaluation has risen since this side's last move.
    pub improving: bool,
    /// Whether the node is, or once was, on the best line.
    pub principal: bool,
}

/// The result of searching a node's moves.
#[derive(Clone, Copy)]
pub struct Best {
    pub score: Score,
    /// The move that raised alpha, if any did.
    pub mv: Option<Move>,
}

impl Worker<'_> {
    #[inline(always)]
    pub fn search<const PV: bool>(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        query: Query,
    ) -> Searched {
        if query.depth <= 0 {
            return self.quiesce::<PV>(mode, position, ply, query.window);
        }
        mode.cpu().run(
            #[inline(always)]
            move || self.search_node::<PV>(mode, position, ply, query),
        )
    }

    #[inline(always)]
    fn search_node<const PV: bool>(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        mut query: Query,
    ) -> Searched {
        let is_root = PV && ply == Ply::ROOT;
        self.enter::<PV>(ply);
        if !is_root {
            if let Some(score) = self.score_by_rule(mode, position, ply) {
                return Ok(score);
            }
            if let Some(score) = narrow_to_possible_mates(mode, &mut query.window, ply) {
                return Ok(score);
            }
        }

        if !PV && self.escapes_by_repetition(mode, position, ply, query) {
            return Ok(Score::DRAW);
        }

        let entry = self.table.probe(position.key(), ply);
        if query.excluded.is_none() && !is_root {
            if !PV
                && let Some(score) = table_cutoff(mode, position, entry, query.depth, query.window)
            {
                return Ok(score);
            }
            if let Some(score) = self.tablebase_cutoff(position, ply, query) {
                return Ok(score);
            }
        }

        let mut node = self.assess_node::<PV>(mode, position, ply, query, entry);
        self.learn_from_evaluation(mode, &node);
        self.frame(ply.next().next()).cutoffs = 0;
        self.reconsider_reduction(mode, &mut node);
        if !PV && let Some(score) = self.prune_node(mode, &node)? {
            return Ok(score);
        }
        reduce_unknown_node::<PV>(mode, &mut node);

        let best = match self.search_moves::<PV>(mode, &node)? {
            Verdict::Searched(best) => best,
            Verdict::Guessed(score) => return Ok(score),
        };
        if query.excluded.is_none() && !(is_root && self.root.is_restricted()) {
            self.learn_correction(mode, &node, best);
            self.store(&node, best);
        }
        Ok(best.score)
    }

    #[inline(always)]
    pub fn enter<const PV: bool>(&mut self, ply: Ply) {
        if PV {
            self.clear_line(ply);
            self.root.reach(ply);
        }
    }

    /// Whether a draw is enough for a cutoff, and one move secures it.
    #[inline(always)]
    pub fn escapes_by_repetition(
        &self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        query: Query,
    ) -> bool {
        mode.uses(Technique::NodePruning)
            && query.window.beta <= Score::DRAW
            && query.excluded.is_none()
            && self.can_repeat(mode, position, ply)
    }

    /// The evaluation now shows whether the reduced move that led here was as poor as it seemed.
    #[inline(always)]
    fn reconsider_reduction(&mut self, mode: impl Mode, node: &mut Node) {
        let parent = self.frame(node.ply.back(1));
        if let (Some(before), Some(now)) = (parent.evaluation, node.assessment)
            && mode.uses(Technique::Reductions)
            && node.query.excluded.is_none()
        {
            let (loss, reduction) = (now.corrected - -before, i32::from(parent.reduction));
            if reduction >= tuned::hindsight_reduction() && loss < 0 {
                node.query.depth = node.query.depth + 1;
            } else if reduction >= 1 && node.query.depth >= 2 && loss > tuned::hindsight_loss() {
                node.query.depth = node.query.depth - 1;
            }
        }
    }

    #[inline(always)]
    pub fn assess_node<'p, const PV: bool>(
        &mut self,
        mode: impl Mode,
        position: &'p Position,
        ply: Ply,
        query: Query,
        entry: Option<Entry>,
    ) -> Node<'p> {
        if let Some(mv) = entry.and_then(|entry| entry.best_move)
            && position.piece_at(mv.from()).is_some()
        {
            self.table.prefetch(position.likely_key_after(mv));
        }
        let assessment =
            if position.is_check() { None } else { Some(self.assess(mode, position, ply, entry)) };
        let evaluation = assessment.map(|assessment| assessment.corrected);
        let earlier = self.frame(ply.back(2)).evaluation.or(self.frame(ply.back(4)).evaluation);
        self.frame(ply).evaluation = evaluation;
        self.frame(ply.next()).killer = None;
        let principal = PV || entry.is_some_and(|entry| entry.was_principal);
        Node { position, ply, query, entry, assessment, improving: evaluation > earlier, principal }
    }

    #[inline(always)]
    fn assess(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        entry: Option<Entry>,
    ) -> Assessment {
        let slots =
            Slots::of(position.board(), [1, 2].map(|plies| self.frame(ply.back(plies)).arrival));
        let correction = self.corrections.get(slots);
        let raw = match entry.and_then(|entry| entry.evaluation) {
            Some(stored) => stored,
            None => self.evaluator.evaluate(mode.cpu(), position, ply),
        };
        if eval::is_sure(raw) {
            return Assessment { raw, corrected: raw, expected: raw, slots, doubt: 0 };
        }
        let freshness = FADING_PLIES - i32::from(position.halfmove_clock().min(100));
        let corrected = Score::estimate(raw.units() * freshness / FADING_PLIES + correction);
        let expected = match entry {
            Some(Entry { score, bound, .. })
                if mode.uses(Technique::HashCutoffs)
                    && !score.is_decisive()
                    && bound.settles(score, corrected) =>
            {
                score
            }
            _ => corrected,
        };
        Assessment { raw, corrected, expected, slots, doubt: correction.abs() }
    }

    #[inline(always)]
    pub fn store(&self, node: &Node, best: Best) {
        let entry = Entry {
            best_move: best.mv,
            score: best.score,
            bound: node.query.window.bound(best.score),
            depth: node.query.depth,
            evaluation: node.assessment.map(|assessment| assessment.raw),
            was_principal: node.principal,
        };
        self.table.store(node.position.key(), node.ply, entry);
    }

    /// A tablebase win is a lower bound, since a mate would score higher, and a loss an upper one.
    #[inline(always)]
    fn tablebase_cutoff(&mut self, position: &Position, ply: Ply, query: Query) -> Option<Score> {
        let score = self.tablebases?.probe(position, ply)?;
        self.control.count_tablebase_hit();
        let Window { alpha, beta } = query.window;
        let seeks_mate =
            if score.is_win() { alpha >= score } else { score.is_loss() && beta <= score };
        (!seeks_mate).then_some(score)
    }
}

/// No score here can beat mating on the next move, or be worse than being mated now.
#[inline(always)]
fn narrow_to_possible_mates(mode: impl Mode, window: &mut Window, ply: Ply) -> Option<Score> {
    if mode.uses(Technique::AlphaBeta) {
        window.alpha = window.alpha.max(-Score::mate_at(ply));
        window.beta = window.beta.min(Score::mate_at(ply.next()));
    }
    (window.alpha >= window.beta).then_some(window.alpha)
}

#[inline(always)]
pub fn table_cutoff(
    mode: impl Mode,
    position: &Position,
    entry: Option<Entry>,
    depth: Depth,
    window: Window,
) -> Option<Score> {
    let Entry { score, bound, depth: stored_depth, .. } = entry?;
    let is_usable = mode.uses(Technique::HashCutoffs)
        && stored_depth >= depth
        && position.halfmove_clock() < TRUSTED_HALFMOVE_CLOCK
        && (bound == Bound::Exact || bound == window.bound(score));
    is_usable.then_some(score)
}

/// Without a hash move the ordering will be poor, so a cheaper search finds one for next time.
#[inline(always)]
fn reduce_unknown_node<const PV: bool>(mode: impl Mode, node: &mut Node) {
    if mode.uses(Technique::Reductions)
        && (PV || node.query.expects_cutoff)
        && node.ply != Ply::ROOT
        && node.query.depth >= tuned::unknown_node_depth()
        && node.entry.is_none_or(|entry| entry.best_move.is_none())
    {
        node.query.depth = node.query.depth - 1;
    }
}
