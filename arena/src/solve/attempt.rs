//! One search of one problem.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::{ByColor, CastlingMode, Move, Position};

use super::Problem;
use crate::clock::{Clock, go_arguments};
use crate::notation::{excerpt, position_command, read_engine_move};
use crate::player::Player;
use crate::search::{Info, Search};
use crate::{Fault, Limits, TimeControl};
use plyometer_stats::solve_time::Answer;

/// How an [`Answer`] is spelled in state files and CSV.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Answer", rename_all = "lowercase")]
pub(super) enum AnswerWord {
    Correct,
    Wrong,
    Timeout,
}

/// What an engine made of a problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The problem's index in its suite.
    pub index: usize,
    /// How it came out. It is wrong if the engine failed, or settled for a wrong answer in under
    /// half its limit. Any other miss is a timeout, since more time might have helped.
    #[serde(with = "AnswerWord")]
    pub result: Answer,
    /// The time from which the right answer stayed best, or else the length of the search.
    pub seconds: f64,
    /// The nodes at that time.
    pub nodes: u64,
    /// The depth at that time.
    pub depth: u64,
    /// The final move in SAN, if it was legal.
    pub played: Option<String>,
    /// The final score, in pawns or as `+M` and the plies to mate.
    pub score: Option<String>,
    /// The points for the move, if the problem grades moves.
    pub points: Option<u32>,
    /// What the engine did instead of answering.
    pub fault: Option<String>,
}

/// A point in a search.
#[derive(Clone, Copy, Default)]
struct Moment {
    time: Duration,
    nodes: u64,
    depth: u64,
}

impl Moment {
    fn now(search: &Search) -> Self {
        Self { time: search.began.elapsed(), nodes: search.info.nodes, depth: search.info.depth }
    }
}

/// Returns nothing if the search is cancelled.
pub(super) fn make(
    player: &mut Player,
    index: usize,
    problem: &Problem,
    mode: CastlingMode,
) -> Option<Attempt> {
    let clock = Clock::new(player.config.limits);
    let mut watch = Watch { problem, mode, clock, right_since: None, end: None };
    let outcome = watch.run(player);
    let (end, info) = watch.end.unwrap_or_default();
    let (played, fault) = match outcome {
        Ok(text) => match read_engine_move(&problem.position, &text, mode) {
            Some(played) => (Some(played), None),
            None => (None, Some(format!("played the illegal move `{}`", excerpt(&text)))),
        },
        Err(Fault::Cancelled) => return None,
        Err(fault) => (None, Some(format!("{fault}{}", player.engine.last_words()))),
    };
    let solved = watch.right_since.unwrap_or(end);
    let is_in_time = clock.allowance().is_none_or(|allowance| solved.time <= allowance);
    let is_right = problem.is_solved_by(played, info.score);
    let (result, moment) = match played {
        None => (Answer::Wrong, end),
        _ if is_right && is_in_time => (Answer::Correct, solved),
        _ if is_early(end, clock.limits) => (Answer::Wrong, end),
        _ => (Answer::Timeout, end),
    };
    let time = match clock.limits.time {
        // Engines stop a little early or late, but all had the same time.
        TimeControl::PerMove(limit) if result == Answer::Timeout && moment.time >= limit / 2 => {
            limit
        }
        TimeControl::PerMove(limit) => moment.time.min(limit),
        _ => moment.time,
    };
    Some(Attempt {
        index,
        result,
        seconds: time.as_micros().max(1) as f64 / 1e6,
        nodes: moment.nodes,
        depth: moment.depth,
        played: played.map(|played| problem.san(played)),
        score: info.score.map(|score| score.to_string()),
        points: problem.points(played.filter(|_| result == Answer::Correct || !is_right)),
        fault,
    })
}

fn is_early(end: Moment, limits: Limits) -> bool {
    let by_time = match limits.time {
        TimeControl::PerMove(limit) => end.time < limit / 2,
        _ => true,
    };
    // An engine that reports no nodes or depth cannot be shown to have stopped early.
    let is_below_half = |reached: u64, limit: u64| (1..limit / 2).contains(&reached);
    by_time
        && limits.nodes.is_none_or(|limit| is_below_half(end.nodes, limit.get()))
        && limits.depth.is_none_or(|limit| is_below_half(end.depth, limit.get().into()))
}

struct Watch<'a> {
    problem: &'a Problem,
    mode: CastlingMode,
    clock: Clock,
    right_since: Option<Moment>,
    end: Option<(Moment, Info)>,
}

impl Watch<'_> {
    /// The text of the best move.
    fn run(&mut self, player: &mut Player) -> Result<String, Fault> {
        let position = &self.problem.position;
        let mut go = go_arguments(&ByColor::new_with(|_| self.clock), position.turn());
        go.extend(self.problem.go_mate.map(|moves| format!(" mate {moves}")));
        player.new_game()?;
        // Setting up the position is no part of the time.
        player.engine.queue(&position_command(position, self.mode));
        player.engine.synchronize(player.timeouts.answer)?;
        let mut search = Search::start(&mut player.engine, &format!("go {go}"))?;
        let outcome = self.follow(player, &mut search);
        self.end = Some((Moment::now(&search), search.info));
        outcome.map(|()| search.best.map(|best| best.played).unwrap_or_default())
    }

    fn follow(&mut self, player: &mut Player, search: &mut Search) -> Result<(), Fault> {
        let timeout = player.timeouts.answer;
        while search.best.is_none() {
            match player.engine.read_line(Some(search.deadline(&self.clock, timeout))) {
                Err(Fault::Timeout) => return search.stop(&mut player.engine, timeout),
                line => search.hear(&line?)?,
            }
            let is_right =
                self.problem.is_solved_by(self.favourite(&search.info), search.info.score);
            self.right_since = is_right.then(|| self.right_since.unwrap_or(Moment::now(search)));
        }
        Ok(())
    }

    fn favourite(&self, info: &Info) -> Option<Move> {
        read_engine_move(&self.problem.position, info.pv.split(' ').next()?, self.mode)
    }
}
