//! Totals of the move times in PGN.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::path::{Path, PathBuf};

use plyometer_files::{Error, Line};

use super::replay::{Charge, Clock, Keeper};
use super::{Doubt, Doubted, Usage};
use crate::pgn::{self, Game};
use plyometer_stats::{GameResult, ReadError};

const CLOSEST_CALLS: usize = 10;

/// The time for some moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Spending {
    /// The moves.
    pub moves: u64,
    /// Their total time.
    pub seconds: f64,
}

impl Spending {
    /// The mean time a move, if there is a move.
    pub fn mean(self) -> Option<f64> {
        (self.moves > 0).then(|| self.seconds / self.moves as f64)
    }
}

impl<'a> Sum<&'a Self> for Spending {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            moves: sum.moves + part.moves,
            seconds: sum.seconds + part.seconds,
        })
    }
}

/// How one player used the clock.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlayerUse {
    /// The games in which it made a timed move or lost on time.
    pub games: u64,
    /// The games that it lost on time.
    pub time_losses: u64,
    /// Its timed moves, by move number.
    pub by_move: BTreeMap<u32, Spending>,
}

impl PlayerUse {
    /// All its timed moves.
    pub fn total(&self) -> Spending {
        self.by_move.values().sum()
    }
}

/// The lowest that a player's clock fell in one game.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CloseCall {
    /// Whose clock it was.
    pub player: String,
    /// The game's file.
    #[serde(serialize_with = "lossily")]
    pub file: PathBuf,
    /// The line on which the game starts.
    pub line: u64,
    /// The move at whose end the clock was lowest.
    pub move_number: u32,
    /// The time left then, before any was added.
    pub seconds_left: f64,
}

fn lossily<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

struct Side {
    parity: u32,
    name_tag: &'static str,
    control_tag: &'static str,
    /// White's result when this side loses.
    defeat: GameResult,
}

const SIDES: [Side; 2] = [
    Side {
        parity: 0,
        name_tag: "white",
        control_tag: "whitetimecontrol",
        defeat: GameResult::Loss,
    },
    Side { parity: 1, name_tag: "black", control_tag: "blacktimecontrol", defeat: GameResult::Win },
];

impl Side {
    /// Each timed move's number and cost, and why any are left out.
    fn charges(&self, game: &Game) -> (Vec<(u32, Charge)>, Option<Doubt>) {
        let control = game.known(self.control_tag).or(game.known("timecontrol"));
        let mut clock = Clock::new(control, Keeper::of(game));
        let (mut charges, mut doubt) = (Vec::new(), None);
        let plies = (first_ply(game)..).zip(game.plies());
        for (index, ply) in plies.filter(|(index, _)| index % 2 == self.parity) {
            match clock.play(&ply) {
                Ok(charge) => charges.extend(charge.map(|charge| (index / 2 + 1, charge))),
                // Time that is added once, by an arbiter or an opponent, spoils only that move.
                Err(Doubt::ClockRose) if doubt.is_none() && clock.knows_control() => {
                    doubt = Some(Doubt::ClockRose)
                }
                Err(doubt) => return (Vec::new(), Some(doubt)),
            }
        }
        if game.is_cut_off && !game.is_over && !charges.is_empty() {
            return (Vec::new(), Some(Doubt::CutOff));
        }
        (charges, doubt)
    }

    fn lost_on_time(&self, game: &Game) -> bool {
        let mut remarks = game.value("termination").into_iter().chain([game.closing_comment()]);
        let tells = |text: &str| {
            let text = text.to_ascii_lowercase();
            ["time forfeit", "on time", "timeout"].iter().any(|words| text.contains(words))
        };
        game.tagged_result().or(game.marked_result) == Some(self.defeat) && remarks.any(tells)
    }
}

/// The plies before the first move, counting from the start of a whole game.
fn first_ply(game: &Game) -> u32 {
    let field = |index| game.known("fen")?.split_whitespace().nth(index);
    let move_number: u16 = field(5).and_then(|number| number.parse().ok()).unwrap_or(1);
    2 * u32::from(move_number.saturating_sub(1)) + u32::from(field(1) == Some("b"))
}

impl Usage {
    pub(super) fn read_games(
        &mut self,
        path: &Path,
        lines: impl Iterator<Item = Result<Line, Error>>,
    ) -> Result<(), ReadError> {
        pgn::scan(path, lines, |game| {
            let [white, black] = SIDES.each_ref().map(|side| self.add_side(path, &game, side));
            if let Some(doubt) = white.or(black) {
                let first = || Doubted { games: 0, path: path.to_owned(), line: game.line };
                self.doubts.entry(doubt).or_insert_with(first).games += 1;
            }
            Ok(())
        })
    }

    fn add_side(&mut self, path: &Path, game: &Game, side: &Side) -> Option<Doubt> {
        let ((charges, doubt), lost_on_time) = (side.charges(game), side.lost_on_time(game));
        if charges.is_empty() && !lost_on_time {
            return doubt;
        }
        let name = game.value(side.name_tag).unwrap_or("?");
        let player = self.players.entry(name.to_owned()).or_default();
        player.games += 1;
        player.time_losses += u64::from(lost_on_time);
        for (number, charge) in &charges {
            let spending = player.by_move.entry(*number).or_default();
            spending.moves += 1;
            spending.seconds += charge.spent;
        }
        let lows = charges.iter().filter_map(|(number, charge)| Some((*number, charge.lowest?)));
        if let Some((move_number, seconds_left)) = lows.min_by(|a, b| a.1.total_cmp(&b.1)) {
            let (player, file, line) = (name.to_owned(), path.to_owned(), game.line);
            let calls = &mut self.closest_calls;
            let place = calls.partition_point(|other| other.seconds_left <= seconds_left);
            calls.insert(place, CloseCall { player, file, line, move_number, seconds_left });
            calls.truncate(CLOSEST_CALLS);
        }
        doubt
    }
}
