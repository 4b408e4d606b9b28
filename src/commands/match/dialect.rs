//! The lines that scripts written for other runners look for. They are all ASCII.

use plyometer_arena::EngineConfig;
use plyometer_stats::{Decision, Score, Sprt, Trinomial};

use super::results::Standings;
use crate::report::Table;
use crate::report::limits;

const RULE: &str = "--------------------------------------------------";

/// The runner whose output `-output format=` asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Fastchess,
    Cutechess,
}

impl Dialect {
    /// Cute Chess's line after each game of a match.
    pub fn score(self, standings: &Standings) -> Option<String> {
        let games = standings.scoreboard.total(0).games;
        let Trinomial { wins, losses, draws } = games;
        let (share, total) = (games.estimate().score?, games.total());
        let [first, second] = standings.names[..] else { return None };
        (self == Self::Cutechess).then(|| {
            format!(
                "Score of {first} vs {second}: {wins} - {losses} - {draws}  [{share:.3}] {total}"
            )
        })
    }

    /// The figures so far, with the SPRT's `decision` if it stands.
    pub fn results(self, standings: &Standings, decision: Option<Decision>) -> String {
        let (score, is_duel) = (standings.score(), standings.names.len() == 2);
        let accepted = match decision {
            Some(Decision::Accept) => Some(" - H1 was accepted"),
            Some(Decision::Reject) => Some(" - H0 was accepted"),
            _ => None,
        };
        let mut lines = vec![match self {
            _ if !is_duel => ranking(standings).to_string(),
            Self::Fastchess => fastchess_figures(standings),
            Self::Cutechess => {
                let (estimate, drawn) = (score.estimate(), draw_ratio(score));
                let (elo, los) =
                    (with_error(estimate.elo, estimate.elo_error), percent(estimate.los));
                format!("Elo difference: {elo}, LOS: {los}, DrawRatio: {drawn}")
            }
        }];
        let sprt = standings.request.sprt;
        if self == Self::Cutechess {
            lines.extend(sprt.map(|sprt| {
                let ((lower, upper), llr) = (sprt.bounds(), llr(sprt, score));
                let accepted = accepted.unwrap_or_default();
                format!("SPRT: llr {llr}, lbound {lower:.2}, ubound {upper:.2}{accepted}")
            }));
            return lines.join("\n");
        }
        let hypotheses =
            |sprt: Sprt| format!("[{:.2}, {:.2}]", sprt.hypotheses().0, sprt.hypotheses().1);
        lines.insert(0, RULE.to_owned());
        lines.extend(sprt.map(|sprt| {
            let (lower, upper) = sprt.bounds();
            format!("LLR: {} ({lower:.2}, {upper:.2}) {}", llr(sprt, score), hypotheses(sprt))
        }));
        lines.push(RULE.to_owned());
        let completed =
            |(sprt, accepted)| format!("SPRT ({}) completed{accepted}", hypotheses(sprt));
        lines.extend(sprt.zip(accepted).map(completed));
        lines.join("\n")
    }
}

fn fastchess_figures(standings: &Standings) -> String {
    let (score, played) = (standings.score(), standings.scoreboard.total(0));
    let (estimate, [first, second]) = (score.estimate(), [0, 1].map(|at| standings.names[at]));
    let both = |describe: &dyn Fn(&EngineConfig) -> String| {
        let [first, second] = [0, 1].map(|at| describe(&standings.tournament.entrants[at]));
        if first == second { first } else { format!("{first} - {second}") }
    };
    let option = |name, unit| {
        both(&|engine| {
            engine.option(name).map_or("NULL".to_owned(), |value| format!("{value}{unit}"))
        })
    };
    let setup =
        [both(&|engine| limits(engine.limits)), option("Threads", "t"), option("Hash", "MB")];
    let setup =
        Vec::from_iter(setup.into_iter().chain(standings.conditions.book.clone())).join(", ");
    let (elo, nelo) = (
        with_error(estimate.elo, estimate.elo_error),
        with_error(estimate.nelo, estimate.nelo_error),
    );
    let (games, pairs) = (played.games, played.pairs.0);
    let Trinomial { wins, losses, draws } = games;
    let (total, points, share) = (games.total(), games.points(), percent(games.estimate().score));
    let (mut pairs_ratio, mut pentanomial) = (String::new(), String::new());
    if standings.scoreboard.counts_pairs() {
        pairs_ratio =
            format!(", PairsRatio: {}", figure(ratio(pairs[3] + pairs[4], pairs[0] + pairs[1])));
        // Draws that are not in a pair with a decisive game are in pairs of two draws.
        let double_draws = (draws.saturating_sub(pairs[1] + pairs[3]) / 2).min(pairs[2]);
        let level = figure(ratio(pairs[2] - double_draws, double_draws));
        pentanomial = format!("\nPtnml(0-2): {pairs:?}, WL/DD Ratio: {level}");
    }
    format!(
        "Results of {first} vs {second} ({setup}):\n\
         Elo: {elo}, nElo: {nelo}\n\
         LOS: {}, DrawRatio: {}{pairs_ratio}\n\
         Games: {total}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({share})\
         {pentanomial}",
        percent(estimate.los),
        draw_ratio(played),
    )
}

/// Each Elo is against that engine's opponents, as in the other runners.
fn ranking(standings: &Standings) -> Table {
    let mut table = Table::new(["Rank", "Name", "Elo", "+/-", "Games", "Score", "Draw"]);
    for (engine, rank) in standings.ranked().into_iter().zip(1_u64..) {
        let games = standings.scoreboard.total(engine).games;
        let estimate = standings.scoreboard.evidence().total(engine).estimate();
        let shares = [games.estimate().score, ratio(games.draws, games.total())];
        let [score, drawn] = shares.map(|share| percent(share).replace(' ', ""));
        let [elo, error] = [estimate.elo, estimate.elo_error].map(figure);
        let name = standings.names[engine].to_owned();
        table.row([rank.to_string(), name, elo, error, games.total().to_string(), score, drawn]);
    }
    table
}

/// With its way to the bound that it is heading for.
fn llr(sprt: Sprt, score: Score) -> String {
    let (llr, (lower, upper)) = (sprt.llr(score), sprt.bounds());
    format!("{llr:.2} ({:.1}%)", 100.0 * llr / if llr < 0.0 { -lower } else { upper })
}

/// Where there are pairs, fastchess gives the share of them that are level.
fn draw_ratio(score: Score) -> String {
    percent(match score.is_paired() {
        true => ratio(score.pairs.0[2], score.pairs.total()),
        false => ratio(score.games.draws, score.games.total()),
    })
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Scripts read `nan` as a number.
fn figure(number: Option<f64>) -> String {
    number.map_or("nan".to_owned(), |number| format!("{:.2}", number + 0.0))
}

fn with_error(value: Option<f64>, error: Option<f64>) -> String {
    format!("{} +/- {}", figure(value), figure(error))
}

fn percent(share: Option<f64>) -> String {
    format!("{} %", figure(share.map(|share| 100.0 * share)))
}
