//! Judges what an engine has said.

use shakmaty::{Chess, Position};

use super::game::after;
use super::session::{Evidence, Problem, Search};
use crate::notation::{excerpt, read_engine_move};
use crate::option::{DeclaredOption, OptionKind};

const OPTION_TYPES: [&str; 5] = ["check", "spin", "combo", "button", "string"];
/// The words of an `info` line that a whole number must follow.
const COUNTERS: [&str; 11] = [
    "depth",
    "seldepth",
    "time",
    "nodes",
    "nps",
    "multipv",
    "hashfull",
    "tbhits",
    "currmovenumber",
    "cp",
    "mate",
];

type Judgement = Result<(), Problem>;
pub(super) type Inspection = fn(&Evidence) -> Judgement;

fn said(problem: impl Into<String>, lines: &[&String]) -> Judgement {
    Err(Problem::Said(problem.into(), lines.iter().map(|&line| line.clone()).collect()))
}

pub(super) fn declared(greeting: &[String], name: &str) -> Option<DeclaredOption> {
    let mut options = greeting.iter().filter_map(|line| DeclaredOption::parse(line));
    options.find(|option| option.name.eq_ignore_ascii_case(name))
}

pub(super) fn identity(Evidence { greeting, .. }: &Evidence) -> Judgement {
    let is_given = |field: &&str| greeting.iter().any(|line| words(line).take(2).eq(["id", field]));
    let missing = ["name", "author"].into_iter().find(|field| !is_given(field));
    missing.map_or(Ok(()), |field| said(format!("there is no `id {field}` before `uciok`"), &[]))
}

pub(super) fn declarations(Evidence { greeting, .. }: &Evidence) -> Judgement {
    for line in greeting.iter().filter(|line| words(line).next() == Some("option")) {
        let has_type = OPTION_TYPES.iter().any(|&kind| values(line, "type").any(|it| it == kind));
        let Some(option) = DeclaredOption::parse(line).filter(|_| has_type) else {
            return said("an option lacks a name, or a type that UCI has", &[line]);
        };
        if let OptionKind::Spin { min, max, .. } = option.kind {
            let is_bounded = min.is_finite() && max.is_finite();
            if !is_bounded || !option.default.is_some_and(|it| (min..=max).contains(&it)) {
                return said("a spin option needs a default between its min and its max", &[line]);
            }
        }
    }
    Ok(())
}

pub(super) fn usual_options(Evidence { greeting, .. }: &Evidence) -> Judgement {
    let missing = ["Hash", "Threads"].into_iter().filter(|name| declared(greeting, name).is_none());
    match missing.collect::<Vec<_>>().join("` or `") {
        names if names.is_empty() => Ok(()),
        names => said(format!("there is no option `{names}`"), &[]),
    }
}

pub(super) fn score(Evidence { searches, .. }: &Evidence) -> Judgement {
    let is_scored = |search: &Search| search.infos.iter().any(|line| has(line, "score"));
    if searches.iter().all(is_scored) { Ok(()) } else { said("no `info` line gives a score", &[]) }
}

pub(super) fn numbers(Evidence { searches, .. }: &Evidence) -> Judgement {
    for line in searches.iter().flat_map(|search| &search.infos) {
        let is_bad =
            |key: &&str| has(line, key) && values(line, key).all(|it| it.parse::<i128>().is_err());
        if let Some(key) = COUNTERS.into_iter().find(is_bad) {
            return said(format!("`{key}` is not followed by a whole number"), &[line]);
        }
    }
    Ok(())
}

pub(super) fn legal_pvs(Evidence { searches, .. }: &Evidence) -> Judgement {
    for search in searches {
        for line in &search.infos {
            if let Some(illegal) = pv(line).nth(follow(search, pv(line)).len()) {
                return said(format!("`{}` in a PV is illegal", excerpt(illegal)), &[line]);
            }
        }
        let ponder = values(&search.bestmove, "ponder").filter(|word| looks_like_move(word));
        let moves: Vec<_> = words(&search.bestmove).skip(1).take(1).chain(ponder).collect();
        if let Some(illegal) = moves.get(follow(search, moves.iter().copied()).len()) {
            return said(format!("the ponder move `{}` is illegal", excerpt(illegal)), &[]);
        }
    }
    Ok(())
}

pub(super) fn multipv(evidence: &Evidence) -> Judgement {
    let mut lines = evidence.searches.iter().flat_map(|search| &search.infos);
    match lines.find(|line| has(line, "pv") && pv(line).next().is_none()) {
        Some(line) => said("a PV is empty", &[line]),
        None => legal_pvs(evidence),
    }
}

pub(super) fn pv_ends_with_the_game(Evidence { searches, .. }: &Evidence) -> Judgement {
    for search in searches {
        for line in &search.infos {
            let mut positions = search.positions.clone();
            for next in follow(search, pv(line)) {
                let last = &positions[positions.len() - 1];
                if last.halfmoves() >= 100 || positions.iter().filter(|it| *it == last).count() >= 3
                {
                    return said("a PV goes on after a draw by rule", &[line]);
                }
                positions.push(next);
            }
        }
    }
    Ok(())
}

pub(super) fn move_begins_the_pv(Evidence { searches, .. }: &Evidence) -> Judgement {
    for search in searches {
        let is_main = |line: &&String| has(line, "score") && has(line, "pv");
        let Some(line) = search.infos.iter().rfind(is_main) else { continue };
        let is_bound = has(line, "lowerbound") || has(line, "upperbound");
        if !is_bound && pv(line).next().is_some_and(|first| Some(first) != played(search)) {
            return said("`bestmove` is not the first move of the last PV", &[line]);
        }
    }
    Ok(())
}

/// The first search is of the same position with a fresh halfmove clock.
pub(super) fn mates(Evidence { searches, .. }: &Evidence) -> Judgement {
    let mates = |search: &Search| {
        follow(search, played(search).into_iter()).iter().any(Chess::is_checkmate)
    };
    match searches.iter().map(mates).collect::<Vec<_>>()[..] {
        [true, false] => said("the engine sees a mate in one, but not on the hundredth ply", &[]),
        [false, _] => Err(Problem::Inconclusive("the engine misses a mate in one anyway")),
        _ => Ok(()),
    }
}

pub(super) fn same_nodes(Evidence { searches, .. }: &Evidence) -> Judgement {
    let is_counted = |line: &&String| has(line, "nodes") && has(line, "pv");
    let lines: Vec<_> =
        searches.iter().filter_map(|it| it.infos.iter().rfind(is_counted)).collect();
    match lines.iter().filter_map(|line| values(line, "nodes").next()).collect::<Vec<_>>()[..] {
        [first, second] if first == second => Ok(()),
        [first, second] => {
            let (first, second) = (excerpt(first), excerpt(second));
            said(format!("the same search took {first} nodes, and then {second}"), &lines)
        }
        _ => Err(Problem::Inconclusive("the engine gives no node count with its PV")),
    }
}

/// The search was confined to `h2h3`.
pub(super) fn keeps_to_searchmoves(Evidence { searches, .. }: &Evidence) -> Judgement {
    let obeys = searches.iter().all(|search| played(search) == Some("h2h3"));
    if obeys { Ok(()) } else { said("`bestmove` is not among the `searchmoves`", &[]) }
}

/// Whatever follows `string` is free text.
fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    let is_info = line.starts_with("info");
    line.split_whitespace().take_while(move |&word| !is_info || word != "string")
}

fn has(line: &str, key: &str) -> bool {
    words(line).any(|word| word == key)
}

fn values<'a>(line: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    words(line).zip(words(line).skip(1)).filter(move |pair| pair.0 == key).map(|pair| pair.1)
}

fn played(search: &Search) -> Option<&str> {
    words(&search.bestmove).nth(1)
}

/// Loosely, so that SAN is seen and refused. A null ponder move only says that there is none.
fn looks_like_move(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && word != "0000" || word.starts_with("O-O")
}

fn pv(line: &str) -> impl Iterator<Item = &str> {
    let moves = words(line).skip_while(|&word| word != "pv").skip(1);
    moves.take_while(|&word| looks_like_move(word) || word == "0000")
}

/// The positions after each of the `moves`, for as long as they are legal.
fn follow<'a>(search: &Search, moves: impl Iterator<Item = &'a str>) -> Vec<Chess> {
    let Some(root) = search.positions.last() else { return Vec::new() };
    let play = |position: &mut Chess, text| {
        *position = after(position, read_engine_move(position, text, search.mode)?);
        Some(position.clone())
    };
    moves.scan(root.clone(), play).collect()
}
