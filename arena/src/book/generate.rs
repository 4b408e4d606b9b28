//! Openings for a match that has no book.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{CastlingMode, Chess, Move, Position, Role};

use super::{Opening, pick, shuffle};
use crate::notation;

const ATTEMPTS: usize = 20;

/// A random line in which nothing is captured or left to be captured, so material stays level.
pub fn opening(seed: u64, index: u64, plies: usize, mode: CastlingMode) -> Opening {
    let stream = seed ^ index.wrapping_mul(0xd1b5_4a32_d192_ed03);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(stream);
    let start = if mode.is_chess960() { chess960_start(&mut random) } else { Chess::default() };
    let mut moves = Vec::new();
    for _ in 0..ATTEMPTS {
        if moves.len() < plies {
            moves = std::cmp::max_by_key(moves, quiet_line(&start, plies, &mut random), Vec::len);
        }
    }
    Opening { start, moves }
}

/// The line ends early where no move is quiet.
fn quiet_line(start: &Chess, plies: usize, random: &mut Xoshiro256PlusPlus) -> Vec<Move> {
    let (mut position, mut moves) = (start.clone(), Vec::new());
    for _ in 0..plies {
        let mut candidates = position.legal_moves();
        candidates.retain(|candidate| is_quiet(&position, *candidate));
        let Some(&played) = candidates.get(pick(candidates.len(), random)) else { break };
        position.play_unchecked(played);
        moves.push(played);
    }
    moves
}

fn is_quiet(position: &Chess, candidate: Move) -> bool {
    let mut next = position.clone();
    next.play_unchecked(candidate);
    let replies = next.legal_moves();
    matches!(candidate.role(), Role::Pawn | Role::Knight | Role::Bishop)
        && !candidate.is_capture()
        && !replies.is_empty()
        && !replies.iter().any(|reply| reply.is_capture())
}

fn chess960_start(random: &mut Xoshiro256PlusPlus) -> Chess {
    let mut rank = ['r', 'n', 'b', 'q', 'k', 'b', 'n', 'r'];
    loop {
        shuffle(&mut rank, random);
        let bishop_files: usize = (0..8).filter(|&file| rank[file] == 'b').sum();
        let king_and_rooks: String = rank.iter().filter(|piece| "kr".contains(**piece)).collect();
        if bishop_files % 2 == 1 && king_and_rooks == "rkr" {
            let black = String::from_iter(rank);
            let fen =
                format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq -", black.to_uppercase());
            let read = notation::read_position(&fen, CastlingMode::Chess960);
            return read.expect("the array follows the rules of Chess960").0;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn openings_differ_and_keep_all_material() {
        for mode in [CastlingMode::Standard, CastlingMode::Chess960] {
            let ends = (0..200).map(|index| {
                let Opening { mut start, moves } = opening(1, index, 8, mode);
                moves.iter().for_each(|&played| start.play_unchecked(played));
                assert_eq!(start.board().occupied().count(), 32);
                start
            });
            assert_eq!(ends.collect::<HashSet<_>>().len(), 200);
        }
    }
}
