//! The rules of chess and of adjudication, and the ways in which a game ends.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use shakmaty::zobrist::Zobrist128;
use shakmaty::{ByColor, Chess, Color, EnPassantMode, Move, Position};

use crate::TablebaseRule;
use crate::search::Score;

/// Who won a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Winner {
    /// White did.
    #[serde(rename = "1-0")]
    White,
    /// Black did.
    #[serde(rename = "0-1")]
    Black,
    /// Nobody did.
    #[serde(rename = "1/2-1/2")]
    Nobody,
}

impl Winner {
    pub(crate) fn of(color: Color) -> Self {
        color.fold_wb(Self::White, Self::Black)
    }

    /// As PGN writes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::White => "1-0",
            Self::Black => "0-1",
            Self::Nobody => "1/2-1/2",
        }
    }
}

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Checkmate.
    Checkmate,
    /// Stalemate.
    Stalemate,
    /// Threefold repetition.
    Repetition,
    /// Fifty moves without a capture or pawn move.
    FiftyMoves,
    /// Neither side can mate.
    InsufficientMaterial,
    /// The [`ResignRule`] applied.
    AdjudicatedWin,
    /// The [`DrawRule`] applied.
    AdjudicatedDraw,
    /// The game reached its limit of moves.
    MoveLimit,
    /// A tablebase knew the result.
    Tablebase,
    /// An engine overstepped its time.
    TimeForfeit,
    /// An engine played an illegal move.
    IllegalMove,
    /// An engine's process ended.
    Crash,
    /// An engine stopped answering while no clock was running.
    Stall,
    /// An engine printed without end.
    Flood,
}

impl Ending {
    /// Whether an engine failed, as opposed to being outplayed.
    pub fn is_forfeit(self) -> bool {
        self >= Self::TimeForfeit
    }

    /// A few words for a table.
    pub fn label(self) -> &'static str {
        match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::Repetition => "repetition",
            Self::FiftyMoves => "fifty moves",
            Self::InsufficientMaterial => "insufficient material",
            Self::AdjudicatedWin => "adjudicated win",
            Self::AdjudicatedDraw => "adjudicated draw",
            Self::MoveLimit => "move limit",
            Self::Tablebase => "tablebase",
            Self::TimeForfeit => "time forfeit",
            Self::IllegalMove => "illegal move",
            Self::Crash => "crash",
            Self::Stall => "stall",
            Self::Flood => "flood",
        }
    }
}

/// A draw when both engines have long seen one. A capture or pawn move restarts the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct DrawRule {
    /// The full moves that must have been played. With both this and the count at 0, the rule is off.
    pub move_number: u32,
    /// The moves in a row, by each side, whose score must be near zero.
    pub move_count: u32,
    /// What is near zero, in centipawns.
    pub score: u32,
}

/// A loss for an engine that has long seen one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ResignRule {
    /// The moves in a row whose score must be lost. At 0, the rule is off.
    pub move_count: u32,
    /// What is lost, in centipawns below zero.
    pub score: u32,
    /// Whether the winner must agree.
    pub two_sided: bool,
}

/// When to end a game before the rules of chess do.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Adjudication {
    /// A draw by score.
    pub draw: Option<DrawRule>,
    /// A loss by score.
    pub resign: Option<ResignRule>,
    /// A draw after each engine has made this many moves.
    pub max_moves: Option<NonZeroU32>,
    /// A result by tablebase.
    pub tablebase: Option<TablebaseRule>,
}

/// Follows one game.
pub(crate) struct Referee<'a> {
    rules: &'a Adjudication,
    position: Chess,
    /// The positions since the last capture or pawn move, the present one last.
    history: Vec<Zobrist128>,
    engine_plies: u64,
    level_plies: u64,
    losing_moves: ByColor<u32>,
    winning_moves: ByColor<u32>,
}

impl<'a> Referee<'a> {
    pub fn new(start: Chess, rules: &'a Adjudication) -> Self {
        Self {
            rules,
            history: vec![start.zobrist_hash(EnPassantMode::Legal)],
            position: start,
            engine_plies: 0,
            level_plies: 0,
            losing_moves: ByColor::default(),
            winning_moves: ByColor::default(),
        }
    }

    pub fn position(&self) -> &Chess {
        &self.position
    }

    pub fn play_book_move(&mut self, played: Move) {
        if played.is_zeroing() {
            self.history.clear();
            self.level_plies = 0;
        }
        self.position.play_unchecked(played);
        self.history.push(self.position.zobrist_hash(EnPassantMode::Legal));
    }

    pub fn play(&mut self, played: Move, score: Option<Score>) {
        let mover = self.position.turn();
        self.play_book_move(played);
        self.engine_plies += 1;
        let value = score.map(Score::value);
        if let Some(rule) = self.rules.draw {
            let is_level = value.is_some_and(|value| value.abs() <= rule.score.into());
            self.level_plies = if is_level { self.level_plies + 1 } else { 0 };
        }
        if let Some(rule) = self.rules.resign {
            for (sign, streaks) in [(-1, &mut self.losing_moves), (1, &mut self.winning_moves)] {
                let is_beyond = value.is_some_and(|value| sign * value >= rule.score.max(1).into());
                streaks[mover] = if is_beyond { streaks[mover] + 1 } else { 0 };
            }
        }
    }

    pub fn verdict(&self) -> Option<(Winner, Ending)> {
        self.by_the_rules().or_else(|| self.by_adjudication())
    }

    fn by_the_rules(&self) -> Option<(Winner, Ending)> {
        let position = &self.position;
        let occurrences = self.history.iter().filter(|&key| Some(key) == self.history.last());
        let ending = if position.legal_moves().is_empty() {
            if position.is_check() {
                return Some((Winner::of(!position.turn()), Ending::Checkmate));
            }
            Ending::Stalemate
        } else if position.is_insufficient_material() {
            Ending::InsufficientMaterial
        } else if position.halfmoves() >= 100 {
            Ending::FiftyMoves
        } else if occurrences.count() >= 3 {
            Ending::Repetition
        } else {
            return None;
        };
        Some((Winner::Nobody, ending))
    }

    fn by_adjudication(&self) -> Option<(Winner, Ending)> {
        let Adjudication { draw, resign, max_moves, tablebase } = self.rules;
        if let Some(result) = tablebase.as_ref().and_then(|rule| rule.probe(&self.position)) {
            return Some((result, Ending::Tablebase));
        }
        let resigns = |loser: Color| {
            resign.is_some_and(|rule| {
                let needed = rule.move_count;
                needed > 0
                    && self.losing_moves[loser] >= needed
                    && (!rule.two_sided || self.winning_moves[!loser] >= needed)
            })
        };
        if let Some(loser) = Color::ALL.into_iter().find(|&color| resigns(color)) {
            return Some((Winner::of(!loser), Ending::AdjudicatedWin));
        }
        let is_level = |rule: DrawRule| {
            self.engine_plies > 0
                && (rule.move_number, rule.move_count) != (0, 0)
                && self.position.fullmoves().get() > rule.move_number
                && self.level_plies >= 2 * u64::from(rule.move_count)
        };
        if draw.is_some_and(is_level) {
            return Some((Winner::Nobody, Ending::AdjudicatedDraw));
        }
        let is_long = max_moves.is_some_and(|most| self.engine_plies >= 2 * u64::from(most.get()));
        is_long.then_some((Winner::Nobody, Ending::MoveLimit))
    }

    /// A fallen flag draws when the other side could never mate.
    pub fn forfeit(&self, offender: Color, ending: Ending) -> Winner {
        if ending == Ending::TimeForfeit && self.position.has_insufficient_material(!offender) {
            return Winner::Nobody;
        }
        Winner::of(!offender)
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::CastlingMode;

    use super::*;
    use crate::notation::{read_move, read_position};

    const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";

    fn referee<'a>(fen: &str, rules: &'a Adjudication) -> Referee<'a> {
        Referee::new(read_position(fen, CastlingMode::Standard).unwrap().0, rules)
    }

    /// The verdict after the last of `moves`, which are `MOVE` or `MOVE:SCORE`, and none before.
    fn judge(fen: &str, moves: &str, rules: &Adjudication) -> Option<(Winner, Ending)> {
        let mut referee = referee(fen, rules);
        for word in moves.split(' ') {
            assert_eq!(referee.verdict(), None, "before {word}");
            let (text, score) = word.split_once(':').unwrap_or((word, ""));
            let played = read_move(referee.position(), text).unwrap();
            referee.play(played, score.parse().ok().map(Score::Centipawns));
        }
        referee.verdict()
    }

    #[test]
    fn the_rules_of_chess_end_games() {
        let judge = |fen, moves| judge(fen, moves, &Adjudication::default()).unwrap().1;
        let pinned = "6k1/1p2p1rp/rP1pR3/2pP1pP1/p1P2P1P/R5K1/8/8 b - - 0 1";
        assert_eq!(judge(pinned, "h5 Rh6 Rh7 Re6 Rg7 Rh6 Rh7 Re6 Rg7"), Ending::Repetition);
        let late = "4Q3/8/1p4pk/1PbB1p1p/7P/p3P1PK/P3qP2/8 w - - 99 88";
        assert_eq!(judge(late, "Qh8"), Ending::Checkmate);
        assert_eq!(judge(late, "Qa8"), Ending::FiftyMoves);
        assert_eq!(judge("7k/8/8/5Q2/8/8/8/K7 w", "Qf7"), Ending::Stalemate);
        assert_eq!(judge("7k/8/8/8/8/8/r7/KN6 w", "Ka2"), Ending::InsufficientMaterial);
    }

    #[test]
    fn a_fallen_flag_loses_only_if_a_mate_is_possible() {
        let rules = Adjudication::default();
        let flag = |fen| referee(fen, &rules).forfeit(Color::Black, Ending::TimeForfeit);
        assert_eq!(flag("8/8/3rk3/8/8/2K5/8/8 b"), Winner::Nobody);
        assert_eq!(flag("8/8/8/4k3/4p3/4N3/4K3/8 b"), Winner::White);
    }

    #[test]
    fn resigning_needs_an_unbroken_run() {
        let rule = |two_sided| Adjudication {
            resign: Some(ResignRule { move_count: 2, score: 500, two_sided }),
            ..Adjudication::default()
        };
        let lost = Some((Winner::Black, Ending::AdjudicatedWin));
        let moves = "a3:-500 a6:0 b3 b6:0 c3:-500 c6:500 d3:-900";
        assert_eq!(judge(START, moves, &rule(false)), lost);
        assert_eq!(judge(START, &format!("{moves} d6:500"), &rule(true)), lost);
    }

    #[test]
    fn counts_of_zero_switch_adjudication_off() {
        let rules = Adjudication {
            draw: Some(DrawRule { move_number: 0, move_count: 0, score: 0 }),
            resign: Some(ResignRule { move_count: 0, score: 0, two_sided: false }),
            ..Adjudication::default()
        };
        assert_eq!(judge(START, "Nf3:0 Nf6:0 Nc3:-900 Nc6:900 Nd4:-900", &rules), None);
    }

    #[test]
    fn a_pawn_move_restarts_the_count_towards_a_draw() {
        let draw = Some(DrawRule { move_number: 2, move_count: 2, score: 10 });
        let rules = Adjudication { draw, ..Adjudication::default() };
        let verdict = judge(START, "Nf3:0 Nf6:0 Nc3:0 a6:0 Nd4:10 Nc6:-10 Nb3:0", &rules);
        assert_eq!(verdict, Some((Winner::Nobody, Ending::AdjudicatedDraw)));
    }
}
