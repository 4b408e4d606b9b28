//! One game as it is stored. All numbers are little-endian.
//!
//! | Bytes | Field |
//! |---|---|
//! | 8 | the game's number within its run |
//! | 1 | the result: 0 if Black won, 1 for a draw, 2 if White won |
//! | 1 | the number of random opening plies |
//! | 2 each | those moves, from the standard start |
//! | 4 each | every later move, then the mover's score for it |

use plyometer_movegen::cpu::Portable;
use plyometer_movegen::{Color, Move, Position};

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Draw,
    WonBy(Color),
}

impl Outcome {
    /// 0 for a loss, 1 for a draw and 2 for a win.
    pub fn half_points(self, color: Color) -> u8 {
        match self {
            Self::Draw => 1,
            Self::WonBy(winner) => 2 * u8::from(winner == color),
        }
    }
}

/// A move that a search chose, and its score for the mover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoredMove {
    pub mv: Move,
    pub score: i16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    pub number: u64,
    pub outcome: Outcome,
    pub opening: Vec<Move>,
    pub moves: Vec<ScoredMove>,
}

impl GameRecord {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = self.number.to_le_bytes().to_vec();
        bytes.extend([self.outcome.half_points(Color::White), self.opening.len() as u8]);
        bytes.extend(self.opening.iter().flat_map(|mv| mv.to_bits().to_le_bytes()));
        for ScoredMove { mv, score } in &self.moves {
            bytes.extend(mv.to_bits().to_le_bytes());
            bytes.extend(score.to_le_bytes());
        }
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (&number, rest) = bytes.split_first_chunk()?;
        let (&[result, opening_plies], rest) = rest.split_first_chunk()?;
        let (opening, rest) = rest.split_at_checked(2 * usize::from(opening_plies))?;
        let (moves, []) = rest.as_chunks() else { return None };
        let read_move = |bytes| Move::from_bits(u16::from_le_bytes(bytes));
        let read_scored = |&[a, b, c, d]: &[u8; 4]| {
            Some(ScoredMove { mv: read_move([a, b])?, score: i16::from_le_bytes([c, d]) })
        };
        let outcomes = [Outcome::WonBy(Color::Black), Outcome::Draw, Outcome::WonBy(Color::White)];
        Some(Self {
            number: u64::from_le_bytes(number),
            outcome: *outcomes.get(usize::from(result))?,
            opening: opening.as_chunks().0.iter().copied().map(read_move).collect::<Option<_>>()?,
            moves: moves.iter().map(read_scored).collect::<Option<_>>()?,
        })
    }

    /// Calls `visit` with each searched position and its move. Gives nothing if a move is illegal.
    pub fn replay(&self, mut visit: impl FnMut(&Position, ScoredMove)) -> Option<()> {
        let mut position = Position::start();
        for &mv in &self.opening {
            position.is_legal(Portable, mv).then(|| position.play(mv))?;
        }
        for &scored in &self.moves {
            position.is_legal(Portable, scored.mv).then(|| visit(&position, scored))?;
            position.play(scored.mv);
        }
        Some(())
    }
}
