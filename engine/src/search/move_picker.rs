//! Hands out moves in stages, best first, generating each kind only when it is needed.

use std::iter;

use arrayvec::ArrayVec;
use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{GenType, MAX_MOVES, Move, MoveList, Position, Role, Square};

use super::history::{History, QuietContext};
use super::mode::{Mode, Technique};
use super::see;
use crate::{policy, tunables as tuned};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    HashMove,
    GenerateNoisy,
    GoodNoisy,
    Killer,
    GenerateQuiet,
    Quiet,
    BadNoisy,
}

/// Moves with priorities. Most nodes use only a few, so picking beats sorting.
struct Queue {
    moves: MoveList,
    /// Each is a priority above its own index, so that one vectorised maximum finds both.
    ranks: ArrayVec<i32, MAX_MOVES>,
}

impl Queue {
    const INDEX_BITS: u32 = MAX_MOVES.next_power_of_two().ilog2();
    const INDEX_MASK: i32 = (1 << Self::INDEX_BITS) - 1;

    #[inline(always)]
    fn rank(priority: i32, index: usize) -> i32 {
        priority << Self::INDEX_BITS | index as i32
    }

    #[inline(always)]
    fn rank_by(&mut self, mut priority: impl FnMut(Move) -> i32) {
        self.ranks.clear();
        for (index, &mv) in self.moves.iter().enumerate() {
            self.ranks.push(Self::rank(priority(mv), index));
        }
    }

    /// The best move and the index that it had, which the last move takes.
    #[inline(always)]
    fn pop_best(&mut self) -> Option<(usize, Move)> {
        let last = *self.ranks.last()?;
        let mut best = last;
        for &rank in &self.ranks {
            best = best.max(rank);
        }
        let index = best & Self::INDEX_MASK;
        self.ranks[index as usize] = last & !Self::INDEX_MASK | index;
        self.ranks.pop();
        Some((index as usize, self.moves.swap_remove(index as usize)))
    }
}

pub struct MovePicker {
    stage: Stage,
    tt_move: Option<Move>,
    killer: Option<Move>,
    wants_quiets: bool,
    queue: Queue,
    /// The policy's, for the quiet moves in the queue.
    logits: ArrayVec<i32, MAX_MOVES>,
    best_logit: i32,
    last_logit: i32,
    bad_noisy: MoveList,
    bad_noisy_played: usize,
}

impl MovePicker {
    /// Neither move need be legal.
    #[inline(always)]
    pub fn new(mode: impl Mode, tt_move: Option<Move>, killer: Option<Move>) -> Self {
        Self {
            stage: Stage::HashMove,
            tt_move: tt_move.filter(|_| mode.uses(Technique::HashMove)),
            killer: killer.filter(|_| mode.uses(Technique::Killers)),
            wants_quiets: true,
            queue: Queue { moves: MoveList::new(), ranks: ArrayVec::new() },
            logits: ArrayVec::new(),
            best_logit: 0,
            last_logit: 0,
            bad_noisy: MoveList::new(),
            bad_noisy_played: 0,
        }
    }

    #[inline(always)]
    pub fn skip_quiets(&mut self) {
        self.wants_quiets = false;
    }

    /// Whether the last move came from the captures that seem to lose material.
    #[inline(always)]
    pub fn is_at_bad_noisy(&self) -> bool {
        self.stage == Stage::BadNoisy
    }

    /// How far the last move's logit is below the policy's favourite, if the policy ordered it.
    #[inline(always)]
    pub fn lag(&self, mode: impl Mode) -> Option<i32> {
        let lag = (self.best_logit - self.last_logit).min(tuned::policy_largest_lag());
        let lag = if mode.uses(Technique::Policy) { lag } else { tuned::policy_largest_lag() / 4 };
        (self.stage == Stage::Quiet).then_some(lag)
    }

    #[inline(always)]
    pub fn next(
        &mut self,
        mode: impl Mode,
        position: &Position,
        history: &History,
        context: &QuietContext,
    ) -> Option<Move> {
        mode.cpu().run(
            #[inline(always)]
            move || loop {
                let picked = match self.stage {
                    Stage::HashMove => self.pick_tt_move(mode, position),
                    Stage::GenerateNoisy => self.generate_noisy(mode, position, history),
                    Stage::GoodNoisy => self.pick_good_noisy(mode, position, history),
                    Stage::Killer if self.wants_quiets => self.pick_killer(mode, position),
                    Stage::GenerateQuiet if self.wants_quiets => {
                        self.generate_quiet(mode, position, history, context)
                    }
                    Stage::Quiet if self.wants_quiets => self.pick_quiet(),
                    _ => return self.pick_bad_noisy(),
                };
                if picked.is_some() {
                    return picked;
                }
            },
        )
    }

    #[inline(always)]
    fn pick_tt_move(&mut self, mode: impl Mode, position: &Position) -> Option<Move> {
        self.stage = Stage::GenerateNoisy;
        let mv = self.tt_move?;
        (position.is_legal(mode.cpu(), mv) && (self.wants_quiets || position.is_noisy(mv)))
            .then_some(mv)
    }

    #[inline(always)]
    fn generate_noisy(
        &mut self,
        mode: impl Mode,
        position: &Position,
        history: &History,
    ) -> Option<Move> {
        self.stage = Stage::GoodNoisy;
        // Without capture ordering, captures wait among the quiet moves.
        if mode.uses(Technique::CaptureOrder) || !self.wants_quiets {
            self.fill(mode, position, GenType::Noisy);
        }
        self.queue.rank_by(
            #[inline(always)]
            |mv| {
                let gain = tuned::mvv_weight() * see::immediate_gain(position, mv);
                let rank =
                    gain + history.noisy(position, mv) - position.mover(mv).role().index() as i32;
                if mode.uses(Technique::CaptureOrder) { rank } else { 0 }
            },
        );
        None
    }

    #[inline(always)]
    fn pick_good_noisy(
        &mut self,
        mode: impl Mode,
        position: &Position,
        history: &History,
    ) -> Option<Move> {
        while let Some((_, mv)) = self.queue.pop_best() {
            if Some(mv) == self.tt_move {
                continue;
            }
            let tolerated_loss =
                history.noisy(position, mv) / tuned::good_capture_history_divisor();
            if see::see_ge(mode.cpu(), position, mv, -tolerated_loss) {
                return Some(mv);
            }
            self.bad_noisy.push(mv);
        }
        self.stage = Stage::Killer;
        None
    }

    #[inline(always)]
    fn pick_killer(&mut self, mode: impl Mode, position: &Position) -> Option<Move> {
        self.stage = Stage::GenerateQuiet;
        let mv = self.killer.take()?;
        if Some(mv) != self.tt_move && !position.is_noisy(mv) && position.is_legal(mode.cpu(), mv) {
            self.killer = Some(mv);
        }
        self.killer
    }

    #[inline(always)]
    fn generate_quiet(
        &mut self,
        mode: impl Mode,
        position: &Position,
        history: &History,
        context: &QuietContext,
    ) -> Option<Move> {
        self.stage = Stage::Quiet;
        let order = history.order(context, position.turn());
        let selection =
            if mode.uses(Technique::CaptureOrder) { GenType::Quiet } else { GenType::All };
        self.fill(mode, position, selection);
        let Self { queue: Queue { moves, ranks }, logits, .. } = self;
        logits.extend(iter::repeat_n(0, moves.len()));
        if mode.uses(Technique::Policy) {
            policy::judge(mode.cpu(), position, moves, logits);
        }
        let (uses_squares, mut best_logit) = (mode.uses(Technique::SquareOrder), i16::MIN.into());
        ranks.clear();
        ranks.extend(moves.iter().zip(&*logits).enumerate().map(|(index, (&mv, &logit))| {
            best_logit = logit.max(best_logit);
            let squares = if uses_squares { square_gain(position, mv) } else { 0 };
            Queue::rank(order.of(position, mv) + logit * tuned::policy_order() + squares, index)
        }));
        self.best_logit = best_logit;
        None
    }

    #[inline(always)]
    fn pick_quiet(&mut self) -> Option<Move> {
        while let Some((index, mv)) = self.queue.pop_best() {
            self.last_logit = self.logits.swap_remove(index);
            if Some(mv) != self.tt_move && Some(mv) != self.killer {
                return Some(mv);
            }
        }
        self.stage = Stage::BadNoisy;
        None
    }

    #[inline(always)]
    fn pick_bad_noisy(&mut self) -> Option<Move> {
        self.stage = Stage::BadNoisy;
        self.bad_noisy_played += 1;
        self.bad_noisy.get(self.bad_noisy_played - 1).copied()
    }

    #[inline(always)]
    fn fill(&mut self, mode: impl Mode, position: &Position, selection: GenType) {
        let moves = &mut self.queue.moves;
        position.for_each_move(
            mode.cpu(),
            selection,
            #[inline(always)]
            |mv| moves.push(mv),
        );
    }
}

/// How much nearer the centre `mv` brings its piece, weighted by how much the piece likes it there.
fn square_gain(position: &Position, mv: Move) -> i32 {
    const CENTRALITY: [i32; 8] = [0, 2, 3, 4, 4, 3, 2, 0];
    let worth =
        |square: Square| CENTRALITY[square.file() as usize] + CENTRALITY[square.rank() as usize];
    let weight = match position.mover(mv).role() {
        Role::Knight => 5,
        Role::Pawn | Role::Bishop => 3,
        Role::Rook | Role::Queen => 1,
        Role::King => -2,
    };
    weight * (worth(mv.to()) - worth(mv.from()))
}

#[cfg(test)]
mod tests {

    use plyometer_movegen::cpu::Portable;

    use super::*;
    use crate::bench;

    #[test]
    fn every_legal_move_comes_once_and_a_legal_hash_move_first() {
        let (history, positions) = (History::new().unwrap(), bench::positions());
        let context = QuietContext::BLANK;
        for (position, other) in positions.iter().zip(&positions[1..]) {
            let mut legal = position.legal_moves();
            legal.sort();
            let hints: Vec<_> = legal.iter().chain(&other.legal_moves()).copied().collect();
            for (index, &tt_move) in hints.iter().enumerate() {
                let mut picker =
                    MovePicker::new(Portable, Some(tt_move), Some(hints[index * 7 % hints.len()]));
                let next = || picker.next(Portable, position, &history, &context);
                let mut picked: MoveList = std::iter::from_fn(next).collect();
                assert_eq!(picked[0] == tt_move, legal.contains(&tt_move));
                picked.sort();
                assert_eq!(picked, legal);
            }
        }
    }
}
