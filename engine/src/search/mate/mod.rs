//! The mate solver, which takes turns with the usual search under `go mate`.

mod numbers;
mod prover;
mod table;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use plyometer_movegen::OutOfMemory;
use plyometer_movegen::cpu::Cpu;

use self::prover::Prover;
use self::table::ProofTable;
use super::control::{Aborted, Searched};
use super::report::PvLine;
use super::worker::Worker;
use crate::depth::Depth;
use crate::score::{Bound, Score};

/// Up to this many moves the solver finds the shortest mate, and without a clock takes no turns.
const SHORT_MATE: u8 = 4;
/// The solver's nodes for each of the usual search's, which cost about five times as much.
const NODES_PER_SEARCH_NODE: u64 = 32;
/// What the solver gets after the last iteration, if nothing else would end it.
const LAST_TURN_NODES: u64 = 1 << 28;
/// Without a mate, the move to play is searched this deeply.
const CONSOLATION_DEPTH: i32 = 8;

pub enum Answer {
    Mate(PvLine),
    NoMate,
}

/// What the threads of one `go mate` share.
pub struct Problem {
    moves: u8,
    table: ProofTable,
    threads_joined: AtomicU64,
    pub answer: OnceLock<Answer>,
}

impl Problem {
    /// The longest mate whose line fits the search's.
    pub const LONGEST: u32 = 100;

    pub fn new(moves: u32, megabytes: usize) -> Result<Self, OutOfMemory> {
        let (moves, table) = (moves.clamp(1, Self::LONGEST) as u8, ProofTable::new(megabytes)?);
        Ok(Self { moves, table, threads_joined: AtomicU64::new(0), answer: OnceLock::new() })
    }
}

impl Worker<'_> {
    /// Gives the solver its turn after an iteration. Aborts the search once nothing is left to find.
    pub fn solve(
        &mut self,
        cpu: impl Cpu,
        problem: &Problem,
        iteration_nodes: u64,
        is_last: bool,
    ) -> Searched<()> {
        if problem.answer.get().is_none() {
            let turn = match (problem.moves <= SHORT_MATE, is_last) {
                (true, _) if !self.control.is_timed() => u64::MAX,
                (_, true) if self.control.is_bounded() => u64::MAX,
                (_, true) => LAST_TURN_NODES,
                _ => iteration_nodes * NODES_PER_SEARCH_NODE,
            };
            let allowance = self.control.nodes().saturating_add(turn);
            match self.prove(cpu, problem, allowance) {
                Ok(answer) => drop(problem.answer.set(answer)),
                Err(Aborted) => self.control.poll()?,
            }
        }
        match problem.answer.get() {
            Some(Answer::Mate(_)) => Err(Aborted),
            Some(Answer::NoMate) if self.root.depth() >= CONSOLATION_DEPTH => Err(Aborted),
            _ => Ok(()),
        }
    }

    fn prove(&mut self, cpu: impl Cpu, problem: &Problem, allowance: u64) -> Searched<Answer> {
        let (root, choices) = (self.game.position(), Vec::from_iter(self.root.requested()));
        let is_main = self.control.main_thread.is_some();
        let salt = if is_main {
            0
        } else {
            (2 * problem.threads_joined.fetch_add(1, Relaxed) + 1)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let mut prover = Prover::new(&problem.table, &mut self.control, self.game, salt);
        prover.allowance = allowance;
        for moves in (1..problem.moves.min(SHORT_MATE)).chain([problem.moves]) {
            if let Some((first, _)) = prover.prove(cpu, root, &choices, moves)? {
                prover.allowance = u64::MAX;
                let line = prover.line(cpu, root, first, moves)?;
                return Ok(Answer::Mate(PvLine {
                    depth: Depth::new(line.len() as i32),
                    selective_depth: line.len(),
                    score: Score::mate_in(line.len()),
                    bound: Bound::Exact,
                    is_solved: false,
                    moves: line,
                }));
            }
        }
        Ok(Answer::NoMate)
    }
}

#[cfg(test)]
mod tests {
    use plyometer_movegen::cpu::Portable;
    use plyometer_movegen::{Position, Variant};
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::game::{is_checkmate, is_fifty_move_draw};
    use crate::search::worker::with_worker;

    /// The slow twin: plain minimax.
    fn mates_within(position: &Position, moves: u8) -> bool {
        let wins = |after: Position| {
            let loses = |&mv: &_| {
                !is_fifty_move_draw(&after.after(mv)) && mates_within(&after.after(mv), moves - 1)
            };
            let is_open =
                || moves > 1 && !is_fifty_move_draw(&after) && !after.legal_moves().is_empty();
            is_checkmate(&after) || is_open() && after.legal_moves().iter().all(loses)
        };
        position.legal_moves().iter().any(|&mv| wins(position.after(mv)))
    }

    #[test]
    fn proofs_and_disproofs_agree_with_minimax() {
        let (mut random, mut lengths) =
            (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1), [0; 4]);
        let fens = [
            "7k/5p2/5K2/6P1/8/8/8/R7 w - - 0 1",
            "k7/2P5/1p6/K7/8/8/1R6/8 w - - 94 80",
            "6rk/6pp/8/6N1/8/1Q6/8/7K w - - 0 1",
        ];
        for fen in fens.repeat(40) {
            let mut position = Position::from_fen(fen, Variant::Standard).unwrap();
            for _ in 0..2 {
                position.legal_moves().choose(&mut random).map(|&mv| position.play(mv));
            }
            if position.legal_moves().is_empty() {
                continue;
            }
            let problem = Problem::new(3, 1).unwrap();
            let found = match with_worker(position, |worker| {
                worker.prove(Portable, &problem, u64::MAX).ok().unwrap()
            }) {
                Answer::NoMate => None,
                Answer::Mate(line) => {
                    assert!(is_checkmate(
                        &line.moves.iter().fold(position, |at, &mv| at.after(mv))
                    ));
                    line.score.mate_in_moves().map(|moves| moves as u8)
                }
            };
            assert_eq!(found, (1..=3).find(|&moves| mates_within(&position, moves)), "{position}");
            lengths[usize::from(found.unwrap_or(0))] += 1;
        }
        assert!(lengths.iter().all(|&count| count > 0), "{lengths:?}");
    }
}
