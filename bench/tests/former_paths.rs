//! Every path that this crate offered in its first release still leads somewhere.

#![allow(deprecated, unused_imports)]

use plyometer_bench::arena::{
    Adjudication, BookError, CommandError, CommandLine, Detail, DrawRule, Ending, Engine, Entrant,
    Event, Fault, Fixture, Game, Ledger, LedgerFiles, Limits, Notation, OpeningPolicy, Openings,
    OptionError, Outcome, OutputFile, Patience, PatternError, PgnStyle, PlayError, Process,
    ResignRule, Schedule, Scoreboard, Skipped, StartError, TablebaseRule, TimeControl, TimeError,
    Tournament, Traffic, Transcript, Winner,
};
use plyometer_bench::solve::{Attempt, Problem, Suite, SuiteError, Worksheet};
use plyometer_bench::stats::clock::{CloseCall, PlayerUse, PolicyUse, Spending, Usage};
use plyometer_bench::stats::pgn::{Flaw, Skipped as SkippedGames, Summary, Tally};
use plyometer_bench::stats::plan::{
    Bar, FittedPrior, FixedTest, Planner, SprtForecast, Yield, read_history,
};
use plyometer_bench::stats::solve_time::{
    Answer, Attempt as TimedAttempt, Attempts, Curve, Fit, Goodness, LogNormal, Observations,
    Shares, SolveTimes, SpeedRatio, read_solve_times,
};
use plyometer_bench::stats::{
    Decision, DrawRate, EloModel, Estimate, GameCounts, GameResult, Imported, Interval,
    InvalidValue, Likelihood, LlrPath, PairCounts, Posterior, Prior, ReadError, Score, SkewNormal,
    Sprt, elo_from_score, score_from_elo,
};

#[test]
fn a_program_of_the_first_release_still_works() {
    let entrant = |name| Entrant::new(name, CommandLine::new("missing"), Limits::default());
    let schedule = Schedule::pairs(3.try_into().unwrap());
    let mut tournament =
        Tournament::new(vec![entrant("a"), entrant("b")], schedule, Openings::start_position());
    tournament.patience = Patience { answer: std::time::Duration::ZERO, ..Patience::default() };
    let Fixture { white, round, .. } = tournament.fixture(3);
    assert_eq!((&*tournament.entrants[white].name, round), ("b", 2));

    let played = tournament.play(0..1, &false.into(), |event| match event {
        Event::Finished(_) | Event::Warning(_) => std::ops::ControlFlow::Break(()),
    });
    assert!(matches!(played, Err(PlayError::Start(StartError::Spawn { .. }))));
    assert_eq!(PairCounts([1, 2, 3, 4, 5]).total(), 15);
}
