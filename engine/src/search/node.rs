//! The search of one position, as a list of steps. `PV` marks principal variation nodes.

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Move, Position};

use super::control::Searched;
use super::correction::{Correction, CorrectionKeys};
use super::mode::{Mode, Technique};
use super::moves::Verdict;
use super::tt::TtEntry;
use super::worker::Worker;
use crate::depth::{Depth, Ply};
use crate::score::{Bound, Score, Window};
use crate::{eval, tunables as tuned};

/// This near the fifty-move rule, a stored score may belong to a different clock.
const TRUSTED_HALFMOVE_CLOCK: u16 = 90;

/// What a parent asks of a search.
#[derive(Clone, Copy)]
pub struct Query {
    pub window: Window,
    pub depth: Depth,
    /// Whether the node is expected to fail high.
    pub cut_node: bool,
    /// A move to leave out, to learn whether it is singular.
    pub excluded: Option<Move>,
}

impl Query {
    #[inline(always)]
    pub fn new(window: Window, depth: Depth, cut_node: bool) -> Self {
        Self { window, depth, cut_node, excluded: None }
    }
}

/// The evaluation of a position that is not in check.
#[derive(Clone, Copy)]
pub struct StaticEval {
    /// As the evaluator gave it.
    pub raw: Score,
    /// After correction history and the fifty-move clock.
    pub corrected: Score,
    /// That, or the TT's score where it is a better guess.
    pub expected: Score,
    pub keys: CorrectionKeys,
    /// The size of the correction: how hard the position is to judge.
    pub complexity: i32,
}

/// What is known of a node before its moves are searched.
pub struct Node<'a> {
    pub position: &'a Position,
    pub ply: Ply,
    pub query: Query,
    pub entry: Option<TtEntry>,
    pub static_eval: Option<StaticEval>,
    /// Whether the evaluation has risen since this side's last move.
    pub improving: bool,
    /// Whether the node is, or once was, on the PV.
    pub tt_pv: bool,
}

impl Node<'_> {
    #[inline(always)]
    pub fn has_noisy_tt_move(&self) -> bool {
        self.entry.and_then(|entry| entry.best_move).is_some_and(|mv| self.position.is_noisy(mv))
    }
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
            return self.qsearch::<PV>(mode, position, ply, query.window);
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
            if let Some(score) = mate_distance_pruning(mode, &mut query.window, ply) {
                return Ok(score);
            }
        }

        if !PV && self.escapes_by_repetition(mode, position, ply, query) {
            return Ok(Score::DRAW);
        }

        let correction = self.correction(position, ply);
        let entry = self.tt.probe(position.key(), ply);
        if query.excluded.is_none() && !is_root {
            if !PV && let Some(score) = self.cutoff_by_entry(mode, position, ply, query, entry) {
                return Ok(score);
            }
            if let Some(score) = self.tablebase_cutoff(position, ply, query) {
                return Ok(score);
            }
        }

        let mut node = self.evaluate_node::<PV>(mode, position, ply, query, entry, correction);
        if !PV && let (None, Some(StaticEval { raw, .. })) = (entry, node.static_eval) {
            self.tt.store(position.key(), ply, TtEntry::unsearched(raw, ply));
        }
        self.update_by_static_eval(mode, &node);
        self.stack(ply.next().next()).cutoffs = 0;
        self.hindsight_reduction(mode, &mut node);
        if !PV && let Some(score) = self.prune_node(mode, &node)? {
            return Ok(score);
        }
        internal_iterative_reduction::<PV>(mode, &mut node);

        let best = match self.search_moves::<PV>(mode, &node)? {
            Verdict::Searched(best) => best,
            Verdict::Guessed(score) => return Ok(score),
        };
        if query.excluded.is_none() && !(is_root && self.root.is_restricted()) {
            self.update_correction_history(mode, &node, best);
            self.store(&node, best);
        }
        Ok(best.score)
    }

    #[inline(always)]
    pub fn enter<const PV: bool>(&mut self, ply: Ply) {
        if PV {
            self.clear_pv(ply);
            self.root.reach(ply);
        }
    }

    /// A shallow result that goes against the node's type is cheap to check, and often wrong.
    #[inline(always)]
    fn cutoff_by_entry(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        query: Query,
        entry: Option<TtEntry>,
    ) -> Option<Score> {
        let score = tt_cutoff(mode, position, entry, query.depth, query.window)?;
        let fails_high = score >= query.window.beta;
        if fails_high != query.cut_node && query.depth <= tuned::tt_surprise_depth() {
            return None;
        }
        if fails_high {
            self.update_after_tt_cutoff(mode, ply, query.depth);
        }
        Some(score)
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
            && self.has_upcoming_repetition(mode, position, ply)
    }

    /// The evaluation now shows whether the reduced move that led here was as poor as it seemed.
    #[inline(always)]
    fn hindsight_reduction(&mut self, mode: impl Mode, node: &mut Node) {
        let parent = self.stack(node.ply.back(1));
        if let (Some(before), Some(now)) = (parent.evaluation, node.static_eval)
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

    /// Nodes ask before they probe the TT, whose bucket is still on its way from memory. The black
    /// box keeps the compiler from putting the work off.
    #[inline(always)]
    pub fn correction(&mut self, position: &Position, ply: Ply) -> Correction {
        let last_moves = [1, 2].map(|plies| self.stack(ply.back(plies)).piece_to);
        let keys = CorrectionKeys::of(position.board(), last_moves);
        Correction { keys, units: std::hint::black_box(self.corrections.get(keys)) }
    }

    #[inline(always)]
    pub fn evaluate_node<'p, const PV: bool>(
        &mut self,
        mode: impl Mode,
        position: &'p Position,
        ply: Ply,
        query: Query,
        entry: Option<TtEntry>,
        correction: Correction,
    ) -> Node<'p> {
        if let Some(mv) = entry.and_then(|entry| entry.best_move)
            && position.piece_at(mv.from()).is_some()
        {
            self.tt.prefetch(position.likely_key_after(mv));
        }
        let static_eval = if position.is_check() {
            None
        } else {
            Some(self.static_eval(mode, position, ply, entry, correction))
        };
        let entry = entry.filter(TtEntry::is_searched);
        let evaluation = static_eval.map(|static_eval| static_eval.corrected);
        let earlier = self.stack(ply.back(2)).evaluation.or(self.stack(ply.back(4)).evaluation);
        self.stack(ply).evaluation = evaluation;
        self.stack(ply.next()).killer = None;
        let tt_pv = PV || entry.is_some_and(|entry| entry.tt_pv);
        Node { position, ply, query, entry, static_eval, improving: evaluation > earlier, tt_pv }
    }

    #[inline(always)]
    fn static_eval(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
        entry: Option<TtEntry>,
        Correction { keys, units: correction }: Correction,
    ) -> StaticEval {
        let raw = match entry.and_then(|entry| entry.evaluation) {
            Some(stored) => stored,
            None => self.evaluator.evaluate(mode.cpu(), position, ply),
        };
        if eval::is_sure(raw) {
            return StaticEval { raw, corrected: raw, expected: raw, keys, complexity: 0 };
        }
        let freshness = tuned::fading_plies() - i32::from(position.halfmove_clock().min(100));
        let corrected =
            Score::estimate(raw.units() * freshness / tuned::fading_plies() + correction);
        let expected = match entry {
            Some(TtEntry { score, bound, .. })
                if mode.uses(Technique::HashCutoffs)
                    && !score.is_decisive()
                    && bound.settles(score, corrected) =>
            {
                score
            }
            _ => corrected,
        };
        StaticEval { raw, corrected, expected, keys, complexity: correction.abs() }
    }

    #[inline(always)]
    pub fn store(&self, node: &Node, best: Best) {
        let entry = TtEntry {
            best_move: best.mv,
            score: best.score,
            bound: node.query.window.bound(best.score),
            depth: node.query.depth,
            evaluation: node.static_eval.map(|static_eval| static_eval.raw),
            tt_pv: node.tt_pv,
        };
        self.tt.store(node.position.key(), node.ply, entry);
    }

    /// A tablebase win is a lower bound, since a mate would score higher, and a loss an upper one.
    #[inline(always)]
    fn tablebase_cutoff(&mut self, position: &Position, ply: Ply, query: Query) -> Option<Score> {
        let score = self.tablebases?.probe(position, ply, query.depth)?;
        self.control.count_tablebase_hit();
        let Window { alpha, beta } = query.window;
        let seeks_mate =
            if score.is_win() { alpha >= score } else { score.is_loss() && beta <= score };
        (!seeks_mate).then_some(score)
    }
}

#[cfg(test)]
impl Worker<'_> {
    /// The zero-window node for a root that the TT does not know.
    pub fn root_node<'p>(&mut self, position: &'p Position, query: Query) -> Node<'p> {
        let (cpu, correction) =
            (plyometer_movegen::cpu::Portable, self.correction(position, Ply::ROOT));
        self.evaluate_node::<false>(cpu, position, Ply::ROOT, query, None, correction)
    }
}

/// No score here can beat mating on the next move, or be worse than being mated now.
#[inline(always)]
fn mate_distance_pruning(mode: impl Mode, window: &mut Window, ply: Ply) -> Option<Score> {
    if mode.uses(Technique::AlphaBeta) {
        window.alpha = window.alpha.max(-Score::mate_at(ply));
        window.beta = window.beta.min(Score::mate_at(ply.next()));
    }
    (window.alpha >= window.beta).then_some(window.alpha)
}

#[inline(always)]
pub fn tt_cutoff(
    mode: impl Mode,
    position: &Position,
    entry: Option<TtEntry>,
    depth: Depth,
    window: Window,
) -> Option<Score> {
    let TtEntry { score, bound, depth: stored_depth, .. } = entry?;
    let is_usable = mode.uses(Technique::HashCutoffs)
        && stored_depth >= depth
        && position.halfmove_clock() < TRUSTED_HALFMOVE_CLOCK
        && (bound == Bound::Exact || bound == window.bound(score));
    is_usable.then_some(score)
}

/// IIR: without a TT move the ordering will be poor, so a cheaper search finds one for next time.
#[inline(always)]
fn internal_iterative_reduction<const PV: bool>(mode: impl Mode, node: &mut Node) {
    if mode.uses(Technique::Reductions)
        && (PV || node.query.cut_node)
        && node.ply != Ply::ROOT
        && node.query.depth >= tuned::iir_depth()
        && node.entry.is_none_or(|entry| entry.best_move.is_none())
    {
        node.query.depth = node.query.depth - 1;
    }
}
