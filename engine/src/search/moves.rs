//! The loop over a node's moves.

use arrayvec::ArrayVec;
use plyometer_movegen::{Move, Position};

use super::control::Searched;
use super::history::{self, QuietContext};
use super::mode::{Mode, Technique};
use super::node::{Best, Node, Query};
use super::picker::Picker;
use super::singular::Singularity;
use super::worker::Worker;
use super::{pruning, reduction};
use crate::depth::{Depth, Ply};
use crate::score::{Score, Window};
use crate::tunables as tuned;

/// Moves that were searched and did not cut off. Later ones than these go unpunished.
type Failures = ArrayVec<Move, 32>;

/// A move that is about to be searched.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub mv: Move,
    /// Its place in the order, counting from 1.
    pub number: i32,
    pub is_noisy: bool,
    pub history: i32,
}

impl Worker<'_> {
    #[inline(always)]
    pub fn search_moves<const PV: bool>(&mut self, mode: impl Mode, node: &Node) -> Searched<Best> {
        let Node { position, ply, .. } = *node;
        let is_root = PV && ply == Ply::ROOT;
        let context = self.quiet_context(mode, position, ply);
        let hash_move = if is_root {
            self.root.first_move()
        } else {
            node.entry.and_then(|entry| entry.best_move)
        };
        let mut picker = Picker::new(mode, hash_move, self.frame(ply).killer);
        let (mut window, mut best) =
            (node.query.window, Best { score: -Score::INFINITE, mv: None });
        let (mut number, mut failures) = (0, Failures::new());

        while let Some(mv) = picker.next(mode, position, self.history, &context) {
            if Some(mv) == node.query.excluded || is_root && !self.root.allows(mv) {
                continue;
            }
            number += 1;
            let candidate = self.candidate(position, &context, mv, number);
            // Until some move avoids being mated, a skipped one could be the only defence.
            if !is_root
                && !best.score.is_loss()
                && pruning::prunes_move(mode, node, candidate, window.alpha, &mut picker)
            {
                continue;
            }
            let depth = match self.test_singularity::<PV>(mode, node, mv)? {
                Singularity::Extend(plies) => node.query.depth - 1 + plies,
                Singularity::MultiCut(score) => return Ok(Best { score, mv: None }),
            };
            if is_root {
                self.start_root_move(mv, number);
            }
            let score = self.search_move::<PV>(mode, node, candidate, window, depth, best.score)?;

            best.score = best.score.max(score);
            if score > window.alpha {
                best.mv = Some(mv);
                if PV {
                    self.adopt_line(ply, mv);
                }
            }
            if is_root {
                self.finish_root_move(mv, score, window, best.score)?;
            }
            if score >= window.beta {
                self.learn_from_cutoff(mode, node, &context, candidate, &failures);
                break;
            }
            if score > window.alpha {
                window.alpha = score;
            } else {
                let _ = failures.try_push(mv);
            }
        }
        if number == 0 {
            best.score = score_without_moves(node);
        }
        Ok(best)
    }

    #[inline(always)]
    pub fn quiet_context(
        &mut self,
        mode: impl Mode,
        position: &Position,
        ply: Ply,
    ) -> QuietContext {
        QuietContext {
            threats: position.board().attacked_by(mode.cpu(), !position.turn()),
            earlier: [self.frame(ply.back(1)).arrival, self.frame(ply.back(2)).arrival],
        }
    }

    #[inline(always)]
    fn candidate(
        &self,
        position: &Position,
        context: &QuietContext,
        mv: Move,
        number: i32,
    ) -> Candidate {
        let is_noisy = position.is_noisy(mv);
        let history = if is_noisy {
            self.history.noisy(position, mv)
        } else {
            self.history.quiet(position, context, mv)
        };
        Candidate { mv, number, is_noisy, history }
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
        if mode.uses(Technique::Reductions)
            && candidate.number > 1
            && node.query.depth >= tuned::reduction_depth()
        {
            let reduced = (*depth - reduction::late_move::<PV>(node, candidate, child.is_check()))
                .max(Depth::ONE);
            let score =
                -self.search::<false>(mode, child, ply, Query::new(window, reduced, true))?;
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
        Ok(-self.search::<false>(
            mode,
            child,
            ply,
            Query::new(window, *depth, !node.query.expects_cutoff),
        )?)
    }

    /// Rewards the move that cut off, and punishes those that were tried before it.
    #[inline(always)]
    fn learn_from_cutoff<M: Mode>(
        &mut self,
        mode: M,
        node: &Node,
        context: &QuietContext,
        cutter: Candidate,
        failures: &Failures,
    ) {
        if M::COUNTS_CUTOFFS {
            self.cutoffs.all += 1;
            self.cutoffs.by_first_move += u64::from(cutter.number == 1);
        }
        if !cutter.is_noisy {
            self.frame(node.ply).killer = Some(cutter.mv);
        }
        if !mode.uses(Technique::History) {
            return;
        }
        let (position, bonus) = (node.position, history::bonus(node.query.depth));
        for &mv in failures.iter().chain([&cutter.mv]) {
            let bonus = if mv == cutter.mv { bonus } else { -bonus };
            if position.is_noisy(mv) {
                self.history.reward_noisy(position, mv, bonus);
            } else if !cutter.is_noisy {
                self.history.reward_quiet(position, context, mv, bonus);
            }
        }
    }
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
