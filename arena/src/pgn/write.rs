//! Writes games in the PGN dialect of other match runners, so that tools made for those read ours.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use regex_lite::Regex;
use shakmaty::san::{SanPlus, Suffix};
use shakmaty::{Chess, Move, Position, Role};

use crate::notation;
use crate::player::Reply;
use crate::{Ending, Game, Tournament};

const LINE_WIDTH: usize = 79;
const TIME_FORMAT: &str = "%FT%T %z";

/// How moves are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// `Nf3`, as the PGN standard demands.
    #[default]
    San,
    /// `Ng1f3`.
    Lan,
    /// `g1f3`.
    Uci,
}

/// Something that a move's comment can hold besides score, depth and time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// `tl=`, the clock after the move.
    TimeLeft,
    /// `latency=`, the measured time less the reported time.
    Latency,
    /// `n=`.
    Nodes,
    /// `sd=`.
    SelectiveDepth,
    /// `nps=`.
    Speed,
    /// `hashfull=`.
    HashFull,
    /// `tbhits=`.
    TablebaseHits,
    /// `pv=`.
    Pv,
}

/// A regular expression that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("bad regular expression: {0}")]
pub struct PatternError(regex_lite::Error);

/// What goes into a game's PGN.
#[derive(Clone, Debug, Default)]
pub struct PgnStyle {
    /// The `Event` tag.
    pub event: Option<String>,
    /// The `Site` tag.
    pub site: Option<String>,
    /// How moves are written.
    pub notation: Notation,
    /// Whether to leave out comments and optional tags.
    pub minimal: bool,
    /// What else to say about each move.
    pub details: std::collections::BTreeSet<Detail>,
    pub(crate) kept_lines: Vec<Regex>,
}

impl PgnStyle {
    /// Copies into a move's comment, as `line="…"`, the last line of the search's output in which
    /// `pattern` is found.
    pub fn keep_lines(&mut self, pattern: &str) -> Result<(), PatternError> {
        self.kept_lines.push(Regex::new(pattern).map_err(PatternError)?);
        Ok(())
    }

    fn comment(&self, reply: &Reply, time_left: Duration) -> String {
        let Reply { info, elapsed, lines, .. } = reply;
        let mut text = info.score.map_or(String::new(), |score| format!("{score}/{} ", info.depth));
        let seconds = elapsed.as_secs_f64();
        let _ = write!(text, "{seconds:.3}s");
        for detail in &self.details {
            let _ = match detail {
                Detail::TimeLeft => write!(text, ", tl={:.3}s", time_left.as_secs_f64()),
                Detail::Latency => {
                    write!(text, ", latency={:.3}s", seconds - info.milliseconds as f64 / 1000.0)
                }
                Detail::Nodes => write!(text, ", n={}", info.nodes),
                Detail::SelectiveDepth => write!(text, ", sd={}", info.seldepth),
                Detail::Speed => write!(text, ", nps={}", info.nps),
                Detail::HashFull => write!(text, ", hashfull={}", info.hashfull),
                Detail::TablebaseHits => write!(text, ", tbhits={}", info.tbhits),
                Detail::Pv => write!(text, ", pv=\"{}\"", info.pv),
            };
        }
        lines.iter().for_each(|line| text.extend([", line=\"", &escaped(line), "\""]));
        text
    }
}

impl Tournament {
    /// The PGN of one of this tournament's games, ending in a blank line.
    pub fn pgn(&self, game: &Game) -> String {
        let mut text = String::new();
        for (name, value) in self.tags(game) {
            let _ = writeln!(text, "[{name} \"{}\"]", escaped(&value));
        }
        let mut column = LINE_WIDTH;
        for word in self.movetext(game) {
            let fits = column + 1 + word.len() <= LINE_WIDTH;
            column = if fits { column + 1 + word.len() } else { word.len() };
            text.extend([if fits { " " } else { "\n" }, &word]);
        }
        text + "\n\n"
    }

    fn tags(&self, game: &Game) -> Vec<(&'static str, String)> {
        let pairing = self.pairing(game.outcome.index);
        let [white, black] = [pairing.white, pairing.black].map(|index| &self.entrants[index]);
        let mut tags = vec![
            ("Event", self.style.event.clone().unwrap_or_else(|| "Plyometer match".to_owned())),
            ("Site", self.style.site.clone().unwrap_or_else(|| "?".to_owned())),
            ("Date", utc(game.began, "%Y.%m.%d")),
            ("Round", pairing.round.to_string()),
            ("White", white.name.clone()),
            ("Black", black.name.clone()),
            ("Result", game.outcome.winner.as_str().to_owned()),
        ];
        let is_chess960 = self.openings.mode().is_chess960();
        if is_chess960 {
            tags.push(("Variant", "Chess960".to_owned()));
        }
        if is_chess960 || !notation::is_start(&game.start) {
            tags.extend([("SetUp", "1".to_owned()), ("FEN", notation::fen(&game.start))]);
        }
        if self.style.minimal {
            return tags;
        }
        tags.extend([
            ("GameDuration", hours_minutes_seconds(game.duration)),
            ("GameStartTime", utc(game.began, TIME_FORMAT)),
            ("GameEndTime", utc(game.began + game.duration, TIME_FORMAT)),
            ("PlyCount", game.plies.len().to_string()),
            ("Termination", termination(game.outcome.ending).to_owned()),
        ]);
        match [white, black].map(|config| config.limits.time.to_string()) {
            [white, black] if white == black => tags.push(("TimeControl", white)),
            [white, black] => {
                tags.extend([("WhiteTimeControl", white), ("BlackTimeControl", black)])
            }
        }
        tags
    }

    /// The pieces between which a line may break.
    fn movetext(&self, game: &Game) -> Vec<String> {
        let brace = |comment: &str| {
            let comment = comment.replace('{', "(").replace('}', ")");
            format!("{{{}}}", comment.replace(char::is_control, " "))
        };
        let (mut words, mut position) = (Vec::new(), game.start.clone());
        for (index, ply) in game.plies.iter().enumerate() {
            let number = match (position.turn().is_white(), index) {
                (true, _) => format!("{}. ", position.fullmoves()),
                (false, 0) => format!("{}... ", position.fullmoves()),
                (false, _) => String::new(),
            };
            words.push(number + &self.write_and_play(&mut position, ply.played));
            if !self.style.minimal {
                let mut comment = match &ply.thought {
                    Some((reply, time_left)) => self.style.comment(reply, *time_left),
                    None => "book".to_owned(),
                };
                if index + 1 == game.plies.len() {
                    comment.extend([", ", &game.reason]);
                }
                words.push(brace(&comment));
            }
        }
        if game.plies.is_empty() || self.style.minimal && game.outcome.ending.is_forfeit() {
            words.push(brace(&game.reason));
        }
        words.push(game.outcome.winner.as_str().to_owned());
        words
    }

    fn write_and_play(&self, position: &mut Chess, played: Move) -> String {
        let san = SanPlus::from_move_and_play_unchecked(position, played);
        match (self.style.notation, played.from()) {
            (Notation::Uci, _) => played.to_uci(self.openings.mode()).to_string(),
            (Notation::Lan, Some(from)) if !played.is_castle() => {
                let role = Some(played.role()).filter(|&role| role != Role::Pawn);
                let mut text = String::from_iter(role.map(Role::upper_char));
                let capture = if played.is_capture() { "x" } else { "" };
                let _ = write!(text, "{from}{capture}{}", played.to());
                text.extend(
                    played.promotion().into_iter().flat_map(|role| ['=', role.upper_char()]),
                );
                text.extend(san.suffix.map(Suffix::char));
                text
            }
            _ => san.to_string(),
        }
    }
}

/// The inside of a quoted string.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
}

fn termination(ending: Ending) -> &'static str {
    match ending {
        Ending::AdjudicatedWin
        | Ending::AdjudicatedDraw
        | Ending::MoveLimit
        | Ending::Tablebase => "adjudication",
        Ending::TimeForfeit => "time forfeit",
        Ending::IllegalMove => "illegal move",
        Ending::Crash => "abandoned",
        Ending::Stall => "stalled connection",
        Ending::Flood => "rules infraction",
        _ => "normal",
    }
}

fn hours_minutes_seconds(duration: Duration) -> String {
    let seconds = duration.as_secs();
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn utc(time: SystemTime, format: &str) -> String {
    Timestamp::try_from(time).unwrap_or_default().strftime(format).to_string()
}
