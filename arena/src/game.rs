//! One game, from `ucinewgame` to its result.

use std::fmt::Write;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{ByColor, CastlingMode, Chess, Color, EnPassantMode, Move, Position};

use crate::book::Opening;
use crate::clock::{Clock, go_arguments};
use crate::notation::{self, excerpt, read_engine_move};
use crate::player::{Failure, Player, Reply};
use crate::referee::Referee;
use crate::search::Score;
use crate::{Adjudication, Ending, Fault, TablebaseRule, Winner};

/// All that the score needs to know of a finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The game's place in the schedule, counting from 0.
    pub index: u64,
    /// Who won.
    #[serde(rename = "result")]
    pub winner: Winner,
    /// Why.
    pub ending: Ending,
    /// Equal for games in which the same positions follow the book. Older state files lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) digest: Option<u64>,
}

/// A finished game.
pub struct Game {
    /// How it ended.
    pub outcome: Outcome,
    /// The same in the words that other match runners use, such as `White mates`.
    pub reason: String,
    /// What the engines did wrong.
    pub warnings: Vec<String>,
    pub(crate) start: Chess,
    pub(crate) end: Chess,
    pub(crate) plies: Vec<Ply>,
    pub(crate) began: SystemTime,
    pub(crate) duration: Duration,
}

pub(crate) struct Ply {
    pub played: Move,
    /// The search and the time left after it. A book move has neither.
    pub thought: Option<(Reply, Duration)>,
}

struct Board<'a, 'b> {
    players: ByColor<&'a mut Player<'b>>,
    clocks: ByColor<Clock>,
    referee: Referee<'a>,
    mode: CastlingMode,
    /// The `position` command, which grows by each move.
    command: String,
    plies: Vec<Ply>,
    warnings: Vec<String>,
    digest: u64,
}

/// Returns nothing if the game is cancelled.
pub(crate) fn play(
    index: u64,
    players: ByColor<&mut Player>,
    opening: Opening,
    mode: CastlingMode,
    rules: &Adjudication,
) -> Option<Game> {
    let (began, timer) = (SystemTime::now(), Instant::now());
    let mut board = Board {
        clocks: players.as_ref().map(|player| Clock::new(player.config.limits)),
        players,
        referee: Referee::new(opening.start.clone(), rules),
        mode,
        command: notation::position_command(&opening.start, mode),
        plies: Vec::new(),
        warnings: Vec::new(),
        digest: 0,
    };
    for played in opening.moves {
        board.referee.play_book_move(played);
        board.record(Ply { played, thought: None });
    }
    let (winner, ending, reason) = match board.play_out() {
        Ok((winner, ending)) => (winner, ending, describe(winner, ending)),
        Err((offender, failure)) => board.forfeit(offender, failure)?,
    };
    board.players.iter_mut().for_each(|player| player.end_game());
    board.warnings.extend(rules.tablebase.iter().flat_map(TablebaseRule::take_warnings));
    Some(Game {
        outcome: Outcome { index, winner, ending, digest: Some(board.digest) },
        reason,
        warnings: board.warnings,
        start: opening.start,
        end: board.referee.position().clone(),
        plies: board.plies,
        began,
        duration: timer.elapsed(),
    })
}

impl Board<'_, '_> {
    fn play_out(&mut self) -> Result<(Winner, Ending), (Color, Failure)> {
        self.add_to_digest();
        for color in Color::ALL {
            self.players[color].new_game().map_err(|fault| (color, fault.into()))?;
        }
        loop {
            if let Some(verdict) = self.referee.verdict() {
                return Ok(verdict);
            }
            let mover = self.referee.position().turn();
            self.start_pondering(!mover);
            self.play_move(mover).map_err(|failure| (mover, failure))?;
            self.add_to_digest();
        }
    }

    /// Digests are stored, so they are made of Polyglot's keys, which never change.
    fn add_to_digest(&mut self) {
        let Zobrist64(key) = self.referee.position().zobrist_hash(EnPassantMode::Legal);
        self.digest = (self.digest.rotate_left(29) ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn play_move(&mut self, mover: Color) -> Result<(), Failure> {
        let commands = format!("{}\ngo {}", self.command, go_arguments(&self.clocks, mover));
        let last_move = self.plies.last().map(|ply| ply.played);
        let ByColor { white, black } = &mut self.players;
        let (player, opponent) = if mover.is_white() { (white, black) } else { (black, white) };
        let mut reply = player.think(&commands, last_move, &self.clocks[mover], opponent)?;

        let position = self.referee.position();
        let played = read_engine_move(position, &reply.best.played, self.mode)
            .ok_or_else(|| Failure::Illegal(excerpt(&reply.best.played)))?;
        if self.warnings.is_empty()
            && let Some(illegal) = first_illegal(position, &reply.info.pv, self.mode)
        {
            let (name, fen) = (&player.config.name, notation::fen(position));
            self.warnings
                .push(format!("{name} has the illegal move {illegal} in its PV for {fen}"));
        }
        if player.config.white_scores && mover.is_black() {
            reply.info.score = reply.info.score.map(Score::flipped);
        }
        self.clocks[mover].spend(reply.elapsed);
        self.referee.play(played, reply.info.score);
        self.record(Ply { played, thought: Some((reply, self.clocks[mover].left)) });
        Ok(())
    }

    fn record(&mut self, ply: Ply) {
        let separator = if self.plies.is_empty() { " moves " } else { " " };
        let _ = write!(self.command, "{separator}{}", ply.played.to_uci(self.mode));
        self.plies.push(ply);
    }

    fn start_pondering(&mut self, waiting: Color) {
        let position = self.referee.position();
        if self.players[waiting].config.ponder
            && let Some(Ply { thought: Some((reply, _)), .. }) = self.plies.last()
            && let Some(text) = &reply.best.ponder
            && let Some(expected) = read_engine_move(position, text, self.mode)
            && position.clone().play(expected).is_ok_and(|next| !next.is_game_over())
        {
            let (expected_text, go) =
                (expected.to_uci(self.mode), go_arguments(&self.clocks, waiting));
            let commands = format!("{} {expected_text}\ngo ponder {go}", self.command);
            self.players[waiting].ponder(expected, &commands);
        }
    }

    fn forfeit(&mut self, offender: Color, failure: Failure) -> Option<(Winner, Ending, String)> {
        let player = &mut self.players[offender];
        player.is_reusable &= matches!(failure, Failure::Late(Some(_)));
        if matches!(failure, Failure::Late(None) | Failure::Fault(Fault::Timeout | Fault::Flood)) {
            player.engine.give_up();
        }
        let (ending, deed) = match failure {
            Failure::Late(Some(overrun)) => {
                let overrun = overrun.as_micros().div_ceil(1000);
                (Ending::TimeForfeit, format!(" loses on time ({overrun}ms overrun)"))
            }
            Failure::Late(None) => (Ending::TimeForfeit, " loses on time (stalled)".to_owned()),
            Failure::Illegal(text) => {
                (Ending::IllegalMove, format!(" makes an illegal move: {text}"))
            }
            Failure::Fault(Fault::Timeout) => (Ending::Stall, "'s connection stalls".to_owned()),
            Failure::Fault(Fault::Flood) => (Ending::Flood, " floods its output".to_owned()),
            Failure::Fault(Fault::Cancelled) => return None,
            Failure::Fault(fault) => (Ending::Crash, format!(" disconnects ({fault})")),
        };
        let (name, last_words) = (&player.config.name, player.engine.last_words());
        let fen = notation::fen(self.referee.position());
        self.warnings.push(format!("{name}{deed} at {fen}{last_words}"));
        let winner = self.referee.forfeit(offender, ending);
        let side = offender.fold_wb("White", "Black");
        let reason = match winner {
            Winner::Nobody => format!("Draw by timeout of {side} against insufficient material"),
            _ => format!("{side}{deed}"),
        };
        Some((winner, ending, reason))
    }
}

fn first_illegal(position: &Chess, line: &str, mode: CastlingMode) -> Option<String> {
    let mut position = position.clone();
    let mut is_illegal = |text: &&str| {
        read_engine_move(&position, text, mode)
            .map(|played| position.play_unchecked(played))
            .is_none()
    };
    line.split_ascii_whitespace().find(&mut is_illegal).map(excerpt)
}

fn describe(winner: Winner, ending: Ending) -> String {
    let side = if winner == Winner::White { "White" } else { "Black" };
    let cause = match ending {
        Ending::Checkmate => return format!("{side} mates"),
        Ending::Repetition => "3-fold repetition",
        Ending::FiftyMoves => "fifty moves rule",
        Ending::InsufficientMaterial => "insufficient mating material",
        Ending::AdjudicatedWin | Ending::AdjudicatedDraw => "adjudication",
        Ending::MoveLimit => "adjudication: move limit",
        Ending::Tablebase => "adjudication: SyzygyTB",
        other => other.label(),
    };
    match winner {
        Winner::Nobody => format!("Draw by {cause}"),
        _ => format!("{side} wins by {cause}"),
    }
}
