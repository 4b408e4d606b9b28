//! The loop over a node's moves.

use plyometer_movegen::{Move, Position};

use super::control::Searched;
use super::history::QuietContext;
use super::mode::{Mode, Technique};
use super::move_picker::MovePicker;
use super::node::{Best, Node, Query};
use super::odds::{Odds, Prospects};
use super::singular::Singularity;
use super::updates::Failures;
use super::worker::Worker;
use super::{lmr, pruning};
use crate::depth::{Depth, Ply};
use crate::score::{Score, Window};
use crate::tunables as tuned;

/// How the loop over a node's moves ended.
pub enum Verdict {
    Searched(Best),
    /// Shallow searches cut off. Storing that at full depth would spare the node a real search for ever.
    Guessed(Score),
}

/// A move that is about to be searched.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub mv: Move,
    /// Its place in the order, counting from 1.
    pub number: i32,
    pub is_noisy: bool,
    pub is_killer: bool,
    pub checks: bool,
    /// Whether the opponent attacks its origin or its destination. If not, nothing can recapture.
    pub is_exposed: bool,
    pub history: i32,
    /// See [`MovePicker::lag`].
    pub lag: Option<i32>,
    /// That it beats alpha. A node's first move needs none.
    pub odds: Odds,
    /// The earlier moves that raised alpha.
    pub improvements: i32,
}

impl Worker<'_> {
    #[inline(always)]
    pub fn search_moves<const PV: bool>(
        &mut self,
        mode: impl Mode,
        node: &Node,
    ) -> Searched<Verdict> {
        let Node { position, ply, .. } = *node;
        let is_root = PV && ply == Ply::ROOT;
        let context = self.quiet_context(mode, node);
        let tt_move = if is_root {
            self.root.first_move()
        } else {
            node.entry.and_then(|entry| entry.best_move)
        };
        let mut picker = MovePicker::new(mode, tt_move, self.stack(ply).killer);
        let (mut window, mut best) =
            (node.query.window, Best { score: -Score::INFINITE, mv: None });
        let (mut number, mut improvements, mut failures) = (0, 0, Failures::new());
        let mut prospects = Prospects::default();

        while let Some(mv) = picker.next(mode, position, self.history, &context) {
            if Some(mv) == node.query.excluded || is_root && !self.root.allows(mv) {
                continue;
            }
            number += 1;
            self.tt.prefetch(position.likely_key_after(mv));
            let lag = picker.lag(mode);
            let mut candidate = self.candidate(node, &context, mv, number, lag, improvements);
            if number > 1 {
                candidate.odds = prospects.of(mode.cpu(), position, candidate);
                if pruning::prunes_moves(mode, node, best.score)
                    && self.prunes_move(node, candidate, window, &prospects, &mut picker)
                {
                    continue;
                }
            }
            let depth = match self.test_singularity::<PV>(mode, node, mv)? {
                Singularity::Extend(plies) => node.query.depth - 1 + plies,
                Singularity::MultiCut(score) => return Ok(Verdict::Guessed(score)),
            };
            self.stack(ply).quiet = (!candidate.is_noisy).then(|| context.key(position, mv));
            if is_root {
                self.start_root_move(mv, number);
            }
            let score = self.search_move::<PV>(mode, node, candidate, window, depth, best.score)?;

            best.score = best.score.max(score);
            if score > window.alpha {
                best.mv = Some(mv);
                if PV {
                    self.update_pv(ply, mv);
                }
            }
            if is_root {
                self.finish_root_move(mv, score, window, best.score)?;
            }
            if score >= window.beta {
                self.update_histories(mode, node, &context, candidate, &failures);
                break;
            }
            if score > window.alpha {
                window.alpha = score;
                improvements += 1;
            } else {
                let _ = failures.try_push(mv);
            }
            if number == 1 || PV && best.mv == Some(mv) {
                prospects = Prospects::new::<PV>(node, window, self.hunt);
            }
            if prospects.rules_out_quiets(number)
                && pruning::prunes_moves(mode, node, best.score)
                && !self.hunt.is_hunting(window)
            {
                picker.skip_quiets();
            }
        }
        if number == 0 {
            best.score = score_without_moves(node);
        } else if !PV && best.score >= window.beta && mode.uses(Technique::NodePruning) {
            best.score = temper(best.score, window.beta, node.query.depth);
        } else if best.mv.is_none() {
            self.update_after_fail_low(mode, node);
        }
        Ok(Verdict::Searched(best))
    }

    #[inline(always)]
    pub fn quiet_context(&mut self, mode: impl Mode, node: &Node) -> QuietContext {
        let earlier = [1, 2, 4].map(|plies| self.stack(node.ply.back(plies)).piece_to);
        let pawns = node.static_eval.map_or(0, |static_eval| static_eval.keys.pawns() as u8);
        QuietContext::new(mode.cpu(), node.position.board(), pawns, earlier)
    }

    #[inline(always)]
    fn candidate(
        &self,
        &Node { position, ply, .. }: &Node,
        context: &QuietContext,
        mv: Move,
        number: i32,
        lag: Option<i32>,
        improvements: i32,
    ) -> Candidate {
        let is_noisy = position.is_noisy(mv);
        let history = if is_noisy {
            self.history.noisy(position, mv)
        } else {
            self.history.quiet(context.key(position, mv))
        };
        Candidate {
            mv,
            number,
            is_noisy,
            is_killer: self.stack[ply.index()].killer == Some(mv),
            checks: context.checks(position, mv),
            is_exposed: context.exposes(mv),
            history,
            lag,
            odds: Odds::default(),
            improvements,
        }
    }

    /// Principal variation search: a later move gets the whole window only after it has beaten
    /// alpha in a zero window.
    #[inline(always)]
    fn search_move<const PV: bool>(
        &mut self,
        mode: impl Mode,
        node: &Node,
        candidate: Candidate,
        window: Window,
        depth: Depth,
        best_score: Score,
    ) -> Searched {
        let mut child = *node.position;
        self.play(&mut child, node.ply, candidate.mv)?;
        let mut depth = depth;
        if !PV || candidate.number > 1 && mode.uses(Technique::NarrowWindows) {
            let score = self.scout::<PV>(
                mode,
                node,
                &child,
                candidate,
                (window.alpha, best_score),
                &mut depth,
            )?;
            if !PV || score <= window.alpha {
                return Ok(score);
            }
        }
        let window = if mode.uses(Technique::AlphaBeta) { -window } else { Window::FULL };
        Ok(-self.search::<true>(mode, &child, node.ply.next(), Query::new(window, depth, false))?)
    }

    /// Asks whether a move beats `alpha`: a late one at reduced depth first. How well it does
    /// there adjusts the `depth` of any further search.
    #[inline(always)]
    fn scout<const PV: bool>(
        &mut self,
        mode: impl Mode,
        node: &Node,
        child: &Position,
        candidate: Candidate,
        (alpha, best_score): (Score, Score),
        depth: &mut Depth,
    ) -> Searched {
        let (window, ply) = (-Window::above(alpha), node.ply.next());
        let is_late = mode.uses(Technique::Reductions)
            && candidate.number > 1
            && node.query.depth >= tuned::lmr_depth();
        if is_late {
            let cutoffs = self.stack(ply).cutoffs;
            let plies = lmr::lmr::<PV>(node, candidate, child.is_check(), cutoffs);
            let reduced = (*depth - plies).max(Depth::ONE);
            self.stack(node.ply).reduction = (depth.plies() - reduced.plies()) as i8;
            let score =
                -self.search::<false>(mode, child, ply, Query::new(window, reduced, true))?;
            self.stack(node.ply).reduction = 0;
            if score <= alpha {
                return Ok(score);
            }
            let lead = score - best_score;
            *depth = *depth + i32::from(reduced < *depth && lead > tuned::deeper_research_margin())
                - i32::from(reduced < *depth && lead < tuned::shallower_research_margin());
            if reduced >= *depth {
                return Ok(score);
            }
        }
        let query = Query::new(window, *depth, !node.query.cut_node);
        let score = -self.search::<false>(mode, child, ply, query)?;
        if is_late {
            self.update_after_re_search(mode, node, score > alpha);
        }
        Ok(score)
    }
}

/// A shallow search's lead over beta is partly luck, so only some of it is passed on.
#[inline(always)]
pub fn temper(score: Score, beta: Score, depth: Depth) -> Score {
    if score.is_decisive() || beta.is_decisive() {
        return score;
    }
    score - (score - beta) / (depth.plies() + 2)
}

#[inline(always)]
fn score_without_moves(node: &Node) -> Score {
    if node.query.excluded.is_some() {
        node.query.window.alpha
    } else if node.position.is_check() {
        -Score::mate_at(node.ply)
    } else {
        Score::DRAW
    }
}
