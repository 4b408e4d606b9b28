//! One EPD record: a position, and what counts as solving it.

use plyometer_files::epd::{self, SyntaxError};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::notation::{self, NotationError, read_move};
use crate::search::Score;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum ProblemError {
    #[error(transparent)]
    Notation(#[from] NotationError),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("`{0}` is no distance to mate")]
    BadMate(String),
    #[error("the points of `c8` do not match its moves")]
    BadPoints,
    #[error("nothing to solve: there is no `bm`, `am` or `dm`")]
    NoGoal,
    #[error("the game is over already")]
    Over,
}

/// A position of a test suite. An answer must meet all the conditions that the record has.
#[derive(Clone, Debug)]
pub struct Problem {
    id: String,
    line: u64,
    pub(super) position: Chess,
    best: Vec<Move>,
    avoid: Vec<Move>,
    /// In moves, and negative if the side to move is mated.
    mate: Option<i32>,
    points: Vec<(Move, u32)>,
    /// The N of a `go mate N` to search it by.
    pub(super) go_mate: Option<i32>,
}

impl Problem {
    pub(super) fn read(text: &str, line: u64, mode: CastlingMode) -> Result<Self, ProblemError> {
        let (position, rest) = notation::read_position(text, mode)?;
        let operations = epd::operations(rest)?;
        let operands = |opcode: &str| {
            let matching = operations.iter().filter(|it| it.opcode.eq_ignore_ascii_case(opcode));
            matching
                .flat_map(|it| &it.operands)
                .map(|word| word.trim())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let read_moves = |text: &str| {
            let words = move_words(text);
            let moves = words.iter().filter(|word| !word.starts_with('#'));
            moves.map(|word| read_move(&position, word)).collect::<Result<Vec<_>, _>>()
        };
        let (best, direct_mate) = (operands("bm"), operands("dm"));
        let mate =
            move_words(&best).iter().find_map(|word| Some(word.strip_prefix('#')?.to_owned()));
        let mate = mate.or(Some(direct_mate).filter(|text| !text.is_empty())).map(|text| {
            let moves = text.parse().ok().filter(|&moves| moves != 0);
            moves.ok_or(ProblemError::BadMate(notation::excerpt(&text)))
        });
        let listed = Some(operands("c9")).filter(|text| !text.is_empty()).unwrap_or(operands("c7"));
        let points = match (read_numbers(&operands("c8")), read_moves(&listed)) {
            (Some(numbers), Ok(moves)) if moves.len() == numbers.len() => {
                moves.into_iter().zip(numbers).collect()
            }
            (Some(_), _) if !listed.is_empty() => return Err(ProblemError::BadPoints),
            _ => read_points(&position, &operands("c0")).unwrap_or_default(),
        };
        let mut problem = Self {
            id: Some(operands("id")).filter(|id| !id.is_empty()).unwrap_or(format!("line {line}")),
            line,
            best: read_moves(&best)?,
            avoid: read_moves(&operands("am"))?,
            mate: mate.transpose()?,
            go_mate: None,
            points,
            position,
        };
        if problem.best.is_empty() {
            let most = problem.max_points();
            problem
                .best
                .extend(problem.points.iter().filter(|one| Some(one.1) == most).map(|one| one.0));
        }
        if problem.best.is_empty() && problem.avoid.is_empty() && problem.mate.is_none() {
            return Err(ProblemError::NoGoal);
        }
        if problem.position.legal_moves().is_empty() {
            Err(ProblemError::Over)
        } else {
            Ok(problem)
        }
    }

    /// Its `id`, or else its line.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its line in the file, counting from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Its position.
    pub fn fen(&self) -> String {
        notation::fen(&self.position)
    }

    /// Its conditions in EPD's terms, such as `bm Nf3 e4; dm 3`.
    pub fn goal(&self) -> String {
        let list = |opcode: &str, moves: &[Move]| {
            let names: Vec<_> = moves.iter().map(|&listed| self.san(listed)).collect();
            (!names.is_empty()).then(|| format!("{opcode} {}", names.join(" ")))
        };
        let mate = self.mate.map(|moves| format!("dm {moves}"));
        let parts = [list("bm", &self.best), list("am", &self.avoid), mate];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    /// The points for the best answer, if moves are graded as in the Strategic Test Suite.
    pub fn max_points(&self) -> Option<u32> {
        self.points.iter().map(|&(_, points)| points).max()
    }

    pub(super) fn points(&self, played: Option<Move>) -> Option<u32> {
        let earned = self.points.iter().filter(|&&(graded, _)| Some(graded) == played);
        self.max_points().map(|_| earned.map(|&(_, points)| points).max().unwrap_or(0))
    }

    pub(super) fn san(&self, played: Move) -> String {
        SanPlus::from_move(self.position.clone(), played).to_string()
    }

    /// `played` is unknown while an engine has given a score but no line.
    pub(super) fn is_solved_by(&self, played: Option<Move>, score: Option<Score>) -> bool {
        let is_best = self.best.is_empty() || played.is_some_and(|one| self.best.contains(&one));
        let avoids = self.avoid.is_empty() || played.is_some_and(|one| !self.avoid.contains(&one));
        let sees_mate = self.mate.is_none_or(|wanted| match score {
            Some(Score::Mate(seen)) => (wanted.min(1)..=wanted.max(-1)).contains(&seen),
            _ => false,
        });
        is_best && avoids && sees_mate
    }

    pub(super) fn ask_for_mate(&mut self) {
        self.go_mate = self.mate.filter(|&moves| moves > 0);
    }

    /// All that decides how an answer is judged.
    pub(super) fn fingerprint(&self) -> String {
        let points =
            self.points.iter().map(|&(graded, points)| format!(" {}={points}", self.san(graded)));
        let asked = if self.go_mate.is_some() { " by go mate" } else { "" };
        format!("{} {}{}{asked}\n", self.fen(), self.goal(), points.collect::<String>())
    }
}

/// The moves of a list such as `1.a8 = Q +, Nf3 !`.
fn move_words(text: &str) -> Vec<String> {
    let joined = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let words = joined.split([' ', ',']).map(|word| {
        let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
        if unnumbered.starts_with('.') { unnumbered.trim_start_matches('.') } else { word }
    });
    let is_move =
        |word: &&str| word.contains(char::is_alphanumeric) && !["or", "e.p.", "ep"].contains(word);
    words.filter(is_move).map(str::to_owned).collect()
}

fn read_numbers(text: &str) -> Option<Vec<u32>> {
    let numbers: Vec<_> =
        text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    Some(numbers).filter(|numbers| !numbers.is_empty())
}

/// A comment such as `f5=10, Be5+=2`.
fn read_points(position: &Chess, text: &str) -> Option<Vec<(Move, u32)>> {
    let read = |word: &String| {
        let (graded, points) = word.rsplit_once('=')?;
        Some((read_move(position, graded).ok()?, points.parse().ok()?))
    };
    move_words(text).iter().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const POSITION: &str = "6k1/1P4p1/8/8/8/8/2P3R1/1N2K3 w - -";

    fn read(operations: &str) -> Result<Problem, ProblemError> {
        Problem::read(&format!("{POSITION} {operations}"), 7, CastlingMode::Standard)
    }

    #[test]
    fn records_are_read_as_people_keep_them() {
        for (operations, goal, id) in [
            ("bm Nc3; c0 \"x; bm c4\"; id \"E.095; Queen\";", "bm Nc3", "E.095; Queen"),
            (r#"id "the \"Immortal\""; bm Nc3;"#, "bm Nc3", r#"the "Immortal""#),
            ("bm b1c3;", "bm Nc3", "line 7"),
            ("12 13 bm Rg7 id \"loose\" am c3", "bm Rxg7+; am c3", "loose"),
            ("; bm b8 = Q + b8 = R + ; id BK 01 c0 I am here", "bm b8=Q+ b8=R+", "BK 01"),
            ("- am 1.Rxg7 + ? ; Rybka forum", "am Rxg7+", "line 7"),
            ("bm c3, c4 c1 \"why\"", "bm c3 c4", "line 7"),
            ("bm #3; 00:00;", "dm 3", "line 7"),
            ("dm -2; BM Na3;", "bm Na3; dm -2", "line 7"),
        ] {
            let problem = read(operations).unwrap();
            assert_eq!((&*problem.goal(), problem.id()), (goal, id), "{operations}");
        }
    }

    #[test]
    fn unusable_records_say_why() {
        assert_eq!(read("eval = draw").unwrap_err(), ProblemError::NoGoal);
        assert_eq!(read("dm soon").unwrap_err(), ProblemError::BadMate("soon".to_owned()));
        assert_eq!(read("bm c4 Nf3").unwrap_err().to_string(), "`Nf3` is not a legal move");
        assert_eq!(read("c8 \"10 5\"; c9 \"c2c4\"").unwrap_err(), ProblemError::BadPoints);
    }

    #[test]
    fn points_come_from_either_form() {
        for operations in ["c0 \"b8=Q+=10, c4=3\";", "c8 \"10 3\"; c9 \"b7b8q c2c4\";"] {
            let problem = read(operations).unwrap();
            let points = ["b8Q", "c4", "c3"]
                .map(|text| problem.points(read_move(&problem.position, text).ok()));
            assert_eq!((points, &*problem.goal()), ([Some(10), Some(3), Some(0)], "bm b8=Q+"));
        }
        assert_eq!(read("bm c4; c0 \"eval=3\"").unwrap().max_points(), None);
    }

    #[test]
    fn every_condition_must_hold() {
        let solves = |operations, played, mate| {
            let problem = read(operations).unwrap();
            problem.is_solved_by(read_move(&problem.position, played).ok(), Some(Score::Mate(mate)))
        };
        assert!(solves("am c3", "c4", 9) && !solves("am c3", "c3", 9) && !solves("am c3", "", 9));
        assert_eq!(
            [-3, 0, 2, 3, 4].map(|mate| solves("dm 3", "", mate)),
            [false, false, true, true, false]
        );
        assert!(solves("dm -3", "c3", -3) && !solves("dm -3", "c3", 3));
        assert!(solves("bm c4; dm 3", "c4", 3) && !solves("bm c4; dm 3", "c3", 3));
    }
}
