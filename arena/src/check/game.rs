//! What a `position` command sets up.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{CastlingMode, Chess, Move, Position, Role};

use crate::notation::{read_engine_move, read_position};

/// In a long game a pawn moves this often, well before the fifty-move rule applies.
const PLIES_BETWEEN_PAWN_MOVES: u32 = 70;

#[derive(Clone, Debug)]
pub(super) struct Game {
    /// A FEN or `startpos`, to be sent as it is written.
    start: &'static str,
    moves: Vec<String>,
    pub mode: CastlingMode,
}

impl Game {
    pub fn new(start: &'static str, moves: &str) -> Self {
        let moves = moves.split_whitespace().map(str::to_owned).collect();
        Self { start, moves, mode: CastlingMode::Standard }
    }

    pub fn in_chess960(self) -> Self {
        Self { mode: CastlingMode::Chess960, ..self }
    }

    /// Quiet manoeuvres that no rule ends, and that leave little to capture.
    pub fn long(plies: usize) -> Self {
        let (mut random, mut positions) =
            (Xoshiro256PlusPlus::seed_from_u64(1), vec![Chess::default()]);
        let mut moves = Vec::new();
        while moves.len() < plies {
            let position = &positions[moves.len()];
            let recent = &positions[moves.len() - position.halfmoves() as usize..];
            let flaws = |played: &Move| {
                let next = after(position, *played);
                let is_due = position.halfmoves() >= PLIES_BETWEEN_PAWN_MOVES || moves.len() < 8;
                let attackers =
                    next.board().attacks_to(played.to(), next.turn(), next.board().occupied());
                [
                    next.is_game_over() || recent.contains(&next),
                    played.is_capture() || next.is_check(),
                    (played.role() == Role::Pawn) != is_due,
                    attackers.any(),
                ]
            };
            let mut legal = position.legal_moves();
            legal.shuffle(&mut random);
            let played = legal.into_iter().min_by_key(flaws).expect("the game goes on");
            moves.push(played.to_uci(CastlingMode::Standard).to_string());
            positions.push(after(position, played));
        }
        Self { start: "startpos", moves, mode: CastlingMode::Standard }
    }

    pub fn plies(&self) -> usize {
        self.moves.len()
    }

    pub fn cut_to(&self, plies: usize) -> Self {
        Self { moves: self.moves[..plies].to_vec(), ..*self }
    }

    pub fn command(&self) -> String {
        let fen = if self.start == "startpos" { "" } else { "fen " };
        let moves = if self.moves.is_empty() { "" } else { " moves " };
        format!("position {fen}{}{moves}{}", self.start, self.moves.join(" "))
    }

    /// Every position of the game, the last being the one to search.
    pub fn positions(&self) -> Vec<Chess> {
        let mut positions = vec![read_position(self.start, self.mode).expect("our own is legal").0];
        for (ply, text) in self.moves.iter().enumerate() {
            let played = read_engine_move(&positions[ply], text, self.mode);
            positions.push(after(&positions[ply], played.expect("our own moves are legal")));
        }
        positions
    }
}

pub(super) fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_rule_ends_the_long_game() {
        let positions = Game::long(1100).positions();
        assert_eq!(positions.len(), 1101);
        for (ply, position) in positions.iter().enumerate() {
            assert!(position.halfmoves() < 100 && !position.is_game_over(), "ply {ply}");
            assert!(!positions[..ply].contains(position), "ply {ply}");
        }
    }
}
