//! Iterative deepening, aspiration windows and the choice among root moves.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use plyometer_movegen::Move;

use super::control::{MainThread, Searched};
use super::mate::Problem;
use super::mode::{Mode, Technique};
use super::node::Query;
use super::report::{Event, PvLine, SearchStats};
use super::tablebase::TbRank;
use super::worker::Worker;
use crate::depth::{Depth, Ply};
use crate::score::{Bound, Score, Window};
use crate::tunables as tuned;

/// Before this, news from inside an iteration would only flood the reader.
const DETAIL_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone)]
struct RootMove {
    mv: Move,
    /// What tablebases say of it. A move is searched only once all better ones have their lines.
    tb_rank: Option<TbRank>,
    nodes: u64,
}

#[derive(Clone)]
pub struct Root {
    /// The moves to choose from. Never empty.
    moves: Vec<RootMove>,
    has_every_legal_move: bool,
    multi_pv: usize,
    depth: Depth,
    selective_depth: usize,
    /// The lines of the last completed iteration, best first.
    pub lines: Vec<PvLine>,
    /// The lines that this iteration has finished.
    fresh: Vec<PvLine>,
    /// The best candidate for the line being searched.
    leading: Option<PvLine>,
    nodes_before_move: u64,
    /// The best scores of the iterations, each counting as much as all before it.
    average_score: Score,
}

impl Root {
    pub fn new(
        moves: &[Move],
        legal_moves: usize,
        tb_ranks: Option<&[TbRank]>,
        multi_pv: usize,
    ) -> Self {
        let root_move = |(index, &mv)| RootMove {
            mv,
            tb_rank: tb_ranks.map(|tb_ranks| tb_ranks[index]),
            nodes: 0,
        };
        Self {
            moves: moves.iter().enumerate().map(root_move).collect(),
            has_every_legal_move: moves.len() == legal_moves && tb_ranks.is_none(),
            multi_pv: multi_pv.min(moves.len()),
            depth: Depth::ZERO,
            selective_depth: 0,
            lines: Vec::new(),
            fresh: Vec::new(),
            leading: None,
            nodes_before_move: 0,
            average_score: Score::DRAW,
        }
    }

    #[inline(always)]
    pub fn depth(&self) -> Depth {
        self.depth
    }

    #[inline(always)]
    pub fn reach(&mut self, ply: Ply) {
        self.selective_depth = self.selective_depth.max(ply.index());
    }

    /// Whether some legal moves are left out, so that the result is not the position's score.
    pub fn is_restricted(&self) -> bool {
        !self.has_every_legal_move || !self.fresh.is_empty()
    }

    /// Whether the legal move `mv` may start the line being searched.
    #[inline(always)]
    pub fn allows(&self, mv: Move) -> bool {
        !self.is_restricted() || self.passes_restrictions(mv)
    }

    fn passes_restrictions(&self, mv: Move) -> bool {
        let open = || {
            self.moves.iter().filter(|open| self.fresh.iter().all(|line| line.moves[0] != open.mv))
        };
        let is_unbeaten = |found: &RootMove| {
            found.tb_rank.is_none() || open().all(|other| other.tb_rank <= found.tb_rank)
        };
        open().find(|open| open.mv == mv).is_some_and(is_unbeaten)
    }

    /// The moves to choose from, whatever tablebases say of them.
    pub fn requested(&self) -> impl Iterator<Item = Move> {
        self.moves.iter().map(|choice| choice.mv)
    }

    /// The moves that the first line may start with.
    pub fn choices(&self) -> impl Iterator<Item = Move> {
        self.requested().filter(|&mv| self.allows(mv))
    }

    pub fn first_move(&self) -> Option<Move> {
        self.leading.iter().chain(&self.lines).map(|line| line.moves[0]).find(|&mv| self.allows(mv))
    }

    fn entry(&mut self, mv: Move) -> &mut RootMove {
        self.moves.iter_mut().find(|entry| entry.mv == mv).expect("only allowed moves are searched")
    }

    /// Keeps a better move from an unfinished iteration, unless that would give up a mate.
    fn salvage(&mut self) {
        let Some(mut line) = self.fresh.drain(..).next().or(self.leading.take()) else { return };
        let is_news = |old: &PvLine| {
            old.moves[0] != line.moves[0] && !(old.score.is_win() && old.score > line.score)
        };
        if self.lines.first().is_none_or(is_news) {
            // The moves not yet searched may defend better.
            if line.score.is_loss() {
                line.bound = Bound::Lower;
            }
            self.lines.retain(|old| old.moves[0] != line.moves[0]);
            self.lines.insert(0, line);
            self.lines.truncate(self.multi_pv);
        }
    }
}

impl Worker<'_> {
    /// Searches ever deeper until `last` or an abort. Leaves at least one line in `root.lines`.
    pub fn iterative_deepening(&mut self, mode: impl Mode, last: Depth, problem: Option<&Problem>) {
        // The root's children build on its evaluation's sums.
        let score = self.evaluator.evaluate(mode.cpu(), self.game.position(), Ply::ROOT);
        let finished = (1..=last.plies().max(1)).try_for_each(|depth| {
            let nodes_before = self.control.nodes();
            self.iterate(mode, Depth::new(depth))?;
            let nodes = self.control.nodes() - nodes_before;
            problem.map_or(Ok(()), |problem| self.solve(mode.cpu(), problem, nodes, last <= depth))
        });
        if finished.is_err() {
            self.root.salvage();
        }
        if self.root.lines.is_empty() {
            let moves = self.root.choices().take(1).collect();
            self.root.lines.push(PvLine {
                depth: Depth::ZERO,
                selective_depth: 0,
                score,
                bound: Bound::Exact,
                is_solved: false,
                moves,
            });
        }
        self.control.publish();
    }

    pub fn iterate(&mut self, mode: impl Mode, depth: Depth) -> Searched<()> {
        (self.root.depth, self.root.selective_depth) = (depth, 0);
        while self.root.fresh.len() < self.root.multi_pv {
            self.aspiration_search(mode)?;
            self.root.fresh.extend(self.root.leading.take());
        }
        let mut fresh = std::mem::take(&mut self.root.fresh);
        fresh.sort_by_key(|line| Reverse((self.root.entry(line.moves[0]).tb_rank, line.score)));
        let former_best = self.root.lines.first().map(|line| line.moves[0]);
        self.root.lines = fresh;

        let (score, average) = (self.root.lines[0].score, self.root.average_score);
        let starts_afresh = depth <= 1 || score.is_decisive() || average.is_decisive();
        self.root.average_score = if starts_afresh { score } else { score.midpoint(average) };

        let best = self.root.lines[0].moves[0];
        let best_nodes = self.root.entry(best).nodes;
        self.control.after_iteration(
            self.game.position(),
            &self.root.lines[0],
            former_best != Some(best),
            best_nodes,
        )?;
        // The last iteration is reported once the helpers have stopped.
        let last =
            self.control.main_thread.as_ref().map(|main_thread| main_thread.limits.last_depth());
        if self.control.is_observed() && last.is_some_and(|last| depth < last) {
            self.report(self.root.lines.clone());
        }
        Ok(())
    }

    /// Searches a narrow window round the recent scores, and widens it until the score falls inside.
    fn aspiration_search(&mut self, mode: impl Mode) -> Searched<()> {
        let (position, full_depth) = (self.game.position(), self.root.depth);
        let mut margin = tuned::aspiration_margin();
        let mut window = match self.root.lines.get(self.root.fresh.len()) {
            Some(&PvLine { score, .. })
                if full_depth >= tuned::aspiration_depth()
                    && mode.uses(Technique::NarrowWindows) =>
            {
                let centre = if self.root.multi_pv == 1 { self.root.average_score } else { score };
                Window { alpha: centre - margin, beta: centre + margin }
            }
            _ => Window::FULL,
        };
        let mut depth = full_depth;
        loop {
            window.alpha = window.alpha.max(Window::FULL.alpha);
            window.beta = window.beta.min(Window::FULL.beta);
            let score =
                self.search::<true>(mode, position, Ply::ROOT, Query::new(window, depth, false))?;
            match window.bound(score) {
                Bound::Exact => return Ok(()),
                Bound::Upper => {
                    window =
                        Window { alpha: score - margin, beta: window.alpha.midpoint(window.beta) };
                    (depth, self.root.leading) = (full_depth, None);
                }
                Bound::Lower => {
                    window.beta = score + margin;
                    // Confirming a good move matters less than time, unless it may be a mate.
                    depth = if score.is_decisive() {
                        full_depth
                    } else {
                        (depth - 1).max(full_depth - 3).max(Depth::ONE)
                    };
                    if self.root.multi_pv == 1 && self.wants_detail() {
                        self.report(self.root.leading.iter().cloned().collect());
                    }
                }
            }
            margin += margin * tuned::aspiration_growth_percent() / 100;
        }
    }

    pub fn start_root_move(&mut self, mv: Move, number: i32) {
        self.root.nodes_before_move = self.control.nodes();
        if self.wants_detail() {
            let number = number as usize + self.root.fresh.len();
            self.announce(Event::RootMove { depth: self.root.depth, mv, number });
        }
    }

    pub fn finish_root_move(
        &mut self,
        mv: Move,
        score: Score,
        window: Window,
        best_score: Score,
    ) -> Searched<()> {
        if self.control.is_timed() {
            self.root.entry(mv).nodes += self.control.nodes() - self.root.nodes_before_move;
        }
        if score > window.alpha {
            let Root { depth, selective_depth, .. } = self.root;
            let mut line = PvLine {
                depth,
                selective_depth,
                score,
                bound: window.bound(score),
                is_solved: false,
                moves: self.root_pv(),
            };
            line.verify_mate(self.game);
            self.root.leading = Some(line);
        }
        // After failing low the score is only a bound, and the truth is usually well below it.
        let expected = if best_score <= window.alpha && self.root.leading.is_none() {
            best_score - tuned::fail_low_expected_fall()
        } else {
            best_score
        };
        self.control.after_root_move(self.root.fresh.first().map_or(expected, |line| line.score))
    }

    pub fn announce(&mut self, event: Event) {
        if let Some(MainThread { observer: Some(observer), .. }) = &mut self.control.main_thread {
            observer(event);
        }
    }

    fn wants_detail(&self) -> bool {
        // The node count spares very short searches the reading of the clock.
        self.control.nodes() > 100_000
            && self
                .control
                .main_thread
                .as_ref()
                .is_some_and(|main_thread| main_thread.started.elapsed() >= DETAIL_AFTER)
    }

    pub fn report(&mut self, mut lines: Vec<PvLine>) {
        let nodes = self.control.publish();
        let tablebase_hits = self.control.totals.tablebase_hits.load(Relaxed);
        let Some(MainThread { observer: Some(observer), started, .. }) =
            &mut self.control.main_thread
        else {
            return;
        };
        for line in lines.iter_mut().filter(|line| line.score.mate_in_plies().is_none()) {
            if let Some(score) = self.root.entry(line.moves[0]).tb_rank.and_then(TbRank::score) {
                (line.score, line.is_solved) = (score, true);
            }
        }
        let (elapsed, table_permille) = (started.elapsed(), self.tt.hashfull());
        observer(Event::Lines(
            &lines,
            SearchStats { nodes, elapsed, table_permille, tablebase_hits },
        ));
    }
}
