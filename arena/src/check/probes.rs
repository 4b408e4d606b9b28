//! What is tried, and what a client would make of a fault.

use super::Exchange;
use super::game::Game;
use super::inspect;
use super::session::Step::{self, *};
use crate::option::{DeclaredOption, OptionKind};

pub(super) const HANDSHAKE: &str = "handshake";
const SEARCH: &str = "search";

const START: &str = "startpos";
const MIDDLEGAME: &str = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N1BN2/PP2BPPP/R2QK2R b KQ - 0 8";
const BOTH_CASTLE: &str = "e2e4 e7e5 g1f3 g8f6 f1c4 f8c5 d2d3 d7d6";
const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";
const PAWN_RACE: &str = "8/P6k/8/8/8/8/1p6/7K w - - 0 1";
const SHUFFLE: &str = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";
/// Most engines spend some tens of milliseconds of this.
const GO: &str = "go wtime 1000 btime 1000";
const GO_PONDER: &str = "go ponder wtime 500 btime 500";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Requirement {
    Required,
    Optional,
}
use Requirement::{Optional, Required};

pub(super) struct Probe {
    pub name: &'static str,
    pub requirement: Requirement,
    /// The probes without which this one would only repeat their fault.
    pub needs: &'static [&'static str],
    /// The option that an engine declares if it offers what is tried.
    pub option: Option<&'static str>,
    /// Given what the engine said before `uciok`.
    pub exchanges: fn(&[String]) -> Vec<Exchange>,
    pub consequence: &'static str,
}

impl Probe {
    const fn new(
        name: &'static str,
        requirement: Requirement,
        consequence: &'static str,
        exchanges: fn(&[String]) -> Vec<Exchange>,
    ) -> Self {
        Self {
            name,
            requirement,
            needs: &[HANDSHAKE, SEARCH],
            option: None,
            exchanges,
            consequence,
        }
    }

    const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    const fn with(self, option: &'static str) -> Self {
        Self { option: Some(option), ..self }
    }
}

const GREETED: &[&str] = &[HANDSHAKE];
const STOPS: &[&str] = &[HANDSHAKE, SEARCH, "stop"];
const LOST: &str = "The game is lost.";
const FLAGGED: &str = "The game is lost on time.";

#[rustfmt::skip]
pub(super) static ALL: &[Probe] = &[
    Probe::new(HANDSHAKE, Required, "No client gets as far as a game.",
        |_| vec![vec![]]).needs(&[]),
    Probe::new("identity", Required, "UCI requires both, and fastchess's compliance test fails.",
        |_| vec![vec![Inspect(inspect::identity)]]).needs(GREETED),
    Probe::new("declarations", Required, "fastchess or python-chess refuses the option, or the engine.",
        |_| vec![vec![Inspect(inspect::declarations)]]).needs(GREETED),
    Probe::new("usual-options", Optional, "OpenBench and lichess-bot set both.",
        |_| vec![vec![Inspect(inspect::usual_options)]]).needs(GREETED),
    Probe::new(SEARCH, Required, LOST, |_| vec![
        timed(START, "", GO, 1000), timed(START, "e2e4", GO, 1000), timed(MIDDLEGAME, "", GO, 1000),
    ]).needs(GREETED),
    Probe::new("score", Optional, "fastchess warns at every move, and no game can be adjudicated.",
        |_| vec![inspected(START, "", inspect::score)]),
    Probe::new("info-numbers", Required, "python-chess logs an error, and fastchess's compliance test fails.",
        |_| vec![inspected(START, "", inspect::numbers), inspected(MATE_IN_ONE, "", inspect::numbers)]),
    Probe::new("legal-pv", Required, "Cute Chess and fastchess warn, and -strict ends the match.",
        |_| varied(inspect::legal_pvs)),
    Probe::new("pv-matches-move", Optional, "fastchess warns, and -strict ends the match.",
        |_| varied(inspect::move_begins_the_pv)),
    Probe::new("pv-ends-at-draw", Optional, "fastchess warns, and -strict ends the match.", |_| vec![
        inspected("8/8/4k3/2r5/8/4K3/2R5/8 w - - 97 120", "c2b2", inspect::pv_ends_with_the_game),
        inspected("1q4k1/8/8/8/8/8/8/6NK w - - 0 1", "g1f3 g8f8 f3g1 f8g8 g1f3 g8f8", inspect::pv_ends_with_the_game),
    ]),
    // A board that is left wrong offers a tempting move, which is illegal.
    Probe::new("special-moves", Required, LOST, |_| vec![
        searched("5k2/8/8/3b4/8/8/8/4K2R w K - 0 1", "e1g1"),
        searched("4k3/8/8/3pP3/2Q5/8/8/4K3 w - d6 0 1", "e5d6"),
        searched("8/5P1k/8/R7/8/8/r7/4K3 w - - 0 1", "f7f8n"),
        searched("4rkr1/4p1p1/8/8/8/8/8/4K2R w K - 0 1", ""),
        searched(PAWN_RACE, ""),
    ]),
    Probe::new("unusual-positions", Required, LOST, |_| vec![
        searched("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1", ""),
        searched("7k/8/8/K1pP3r/8/8/8/8 w - c6 0 2", ""),
        searched("7k/8/8/8/8/8/6q1/7K w - - 0 1", ""),
        searched("3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1", ""),
    ]),
    Probe::new("short-fen", Optional, "Some tools pass on a book's EPD without its counters.",
        |_| vec![searched("4k3/8/8/8/8/8/4p3/K7 b - -", "")]),
    Probe::new("long-game", Required, "A game that lasts this long is lost.", |_| {
        let game = Game::long(1100);
        [game.cut_to(400), game].map(|game| vec![Position(game), Go(GO), Await]).into()
    }),
    Probe::new("claimable-draw", Required, "Where draws must be claimed the game goes on, and is lost.",
        |_| vec![searched(START, SHUFFLE), searched("8/8/4k3/8/8/4K3/2R5/8 w - - 100 120", "")]),
    Probe::new("hundredth-ply-mate", Required, "Mate outranks the fifty-move rule, so a won game is drawn.", |_| vec![[
        searched("4Q3/8/1p4pk/1PbB1p1p/7P/p3P1PK/P3qP2/8 w - - 0 88", ""),
        vec![send("ucinewgame"), Ready],
        inspected("4Q3/8/1p4pk/1PbB1p1p/7P/p3P1PK/P3qP2/8 w - - 99 88", "", inspect::mates),
    ].concat()]),
    Probe::new("game-over", Optional, "No match asks this, but a GUI that analyses a whole game does.", |_| {
        let ended = [Game::new(START, "f2f3 e7e5 g2g4 d8h4"), Game::new("7k/5Q2/8/8/8/8/8/K7 b - - 0 1", "")];
        ended.map(|game| vec![Position(game), GoAnyhow(GO), Await]).into()
    }),
    Probe::new("clock-forms", Required, FLAGGED, |_| vec![
        timed(START, "", "go wtime 100", 100),
        timed(MIDDLEGAME, "", "go btime 100", 100),
        timed(MIDDLEGAME, "", "go binc 100 winc 100 btime 300 wtime 600000", 300),
        timed(START, "", "go wtime 200 btime 200 movestogo 1", 200),
    ]),
    Probe::new("tiny-clock", Required, FLAGGED, |_| vec![
        timed("7r/5R1P/4ppK1/8/6P1/6k1/8/8 b - - 5 44", "", "go btime 1", 1),
        timed(MIDDLEGAME, "", "go wtime 1 btime 1", 1),
        timed(MIDDLEGAME, "", "go wtime 1000 btime 0", 0),
    ]),
    Probe::new("large-increment", Required, "The increment comes only after the move, so the game is lost on time.",
        |_| vec![timed(MIDDLEGAME, "", "go wtime 100 btime 100 winc 2000 binc 2000", 100)]),
    Probe::new("negative-clock", Required, "Cute Chess sends such a clock to a side that is within its margin or human, and the game is lost.", |_| vec![
        timed(START, "", "go wtime 1000 btime -170671", 1000),
        timed(MIDDLEGAME, "", "go wtime 1000 btime -20", 0),
    ]),
    Probe::new("movetime", Required, "At a fixed time a move, and in lichess-bot's first, the game is lost.",
        |_| vec![timed(MIDDLEGAME, "", "go movetime 100", 100), timed(START, "", "go movetime 1", 1)]),
    Probe::new("depth", Optional, "A match with such a depth limit cannot be played.",
        |_| vec![vec![at(MIDDLEGAME, ""), Go("go depth 1"), Await]]),
    Probe::new("nodes", Optional, "A match with such a node limit cannot be played.",
        |_| ["go nodes 1000", "go nodes 1"].map(|go| vec![at(MIDDLEGAME, ""), Go(go), Await]).into()),
    Probe::new("repeatable", Optional, "A game cannot be replayed to find a bug, as `ucinewgame` leaves state behind or chance plays a part.", |_| {
        let search = [at(MIDDLEGAME, ""), Go("go depth 6"), AwaitIfQuick];
        vec![[&search[..], &[send("ucinewgame"), Ready], &search, &[Inspect(inspect::same_nodes)]].concat()]
    }).needs(&[HANDSHAKE, SEARCH, "depth"]),
    Probe::new("searchmoves", Optional, "lichess-bot and analysis GUIs cannot restrict its choice.",
        |_| vec![vec![at(START, ""), Go("go wtime 1000 btime 1000 searchmoves h2h3"), Await, Inspect(inspect::keeps_to_searchmoves)]]),
    Probe::new("stop", Required, "A GUI waits for the move, and then gives the engine up as stalled.",
        |_| vec![vec![at(MIDDLEGAME, ""), Go("go infinite"), Pause(100), send("stop"), Await]]),
    Probe::new("stop-at-once", Required, "A GUI hangs when its user steps quickly through a game.",
        |_| vec![vec![at(MIDDLEGAME, ""), GoAnyhow("go infinite"), send("stop"), Await]; 5]).needs(STOPS),
    Probe::new("stop-when-idle", Required, "A `stop` can cross a `bestmove`. A stray move is then taken for the next one.",
        |_| vec![[searched(START, ""), vec![send("stop"), Ready], searched(START, "e2e4")].concat()]),
    Probe::new("isready-in-search", Required, "A GUI that pings during a search gives the engine up as stalled.",
        |_| vec![vec![at(MIDDLEGAME, ""), Go("go infinite"), Pause(50), Ready, send("stop"), Await]]).needs(STOPS),
    Probe::new("infinite", Required, "Analysis ends unasked, and a GUI may then wait for a move that it has had.",
        |_| vec![vec![at(MATE_IN_ONE, ""), Go("go infinite"), Hold(300), send("stop"), Await]]).needs(STOPS),
    Probe::new("unknown-command", Required, "Clients send commands and options that an engine lacks, and it is gone.",
        |_| vec![[vec![send("debug off"), send("xyzzy"), send(""), send("setoption name No Such Option value 1"), Ready], searched(START, "")].concat()]),
    Probe::new("set-options", Required, "fastchess sends the options before every game, and the game is lost.",
        |greeting| vec![[searched(START, ""), defaults(greeting), vec![Ready], searched(START, "e2e4")].concat()]),
    Probe::new("quit", Required, "The client has to kill the engine, and waits before every restart.",
        |_| vec![vec![send("quit"), AwaitExit]]).needs(GREETED),
    Probe::new("quit-in-search", Required, "An engine is left searching after its match or its GUI has ended.",
        |_| vec![vec![at(MIDDLEGAME, ""), Go("go infinite"), Pause(50), send("quit"), AwaitExit]]).needs(&[HANDSHAKE, SEARCH, "stop", "quit"]),
    Probe::new("end-of-input", Optional, "If its client crashes, the engine stays behind and may take up a core.",
        |_| vec![vec![CloseInput, AwaitExit]]).needs(GREETED),
    // The options that these set stay set.
    Probe::new("ponder", Required, "With pondering on, Cute Chess warns of an early move, and a late one loses.", |_| vec![
        pondering(vec![at(START, "e2e4 e7e5"), Go(GO_PONDER), Hold(100), send("ponderhit"), AwaitWithin(500)]),
        pondering(vec![at(MATE_IN_ONE, ""), Go(GO_PONDER), Hold(200), send("ponderhit"), AwaitWithin(500)]),
    ]).needs(STOPS).with("Ponder"),
    Probe::new("ponder-miss", Required, "With pondering on, the game is lost at the first wrong guess.", |_| vec![
        pondering([vec![at(START, "e2e4 e7e5"), GoAnyhow(GO_PONDER), Pause(50), send("stop"), Await], searched(START, "e2e4 c7c5")].concat()),
    ]).needs(STOPS).with("Ponder"),
    Probe::new("back-to-back", Optional, "A client that does not wait for the stopped search's move hangs, or gets a wrong one.", |_| vec![
        pondering([vec![at(START, "e2e4 e7e5"), GoAnyhow(GO_PONDER), send("stop")], searched(START, "e2e4 c7c5 g1f3")].concat()),
    ]).needs(&[HANDSHAKE, SEARCH, "stop", "ponder-miss"]).with("Ponder"),
    Probe::new("option-in-search", Optional, "Some analysis GUIs do this, though UCI says that they must not.", |_| vec![vec![
        at(MIDDLEGAME, ""), Go("go infinite"), Pause(50), send("setoption name MultiPV value 2"), send("stop"), Await,
    ]]).needs(STOPS).with("MultiPV"),
    Probe::new("multipv", Optional, "An analysis GUI drops the lines, or shows wrong ones.", |_| vec![vec![
        send("setoption name MultiPV value 4"), at("7k/8/8/8/8/8/8/K7 w - - 0 1", ""), Go(GO), Await,
        at(MIDDLEGAME, ""), Go("go wtime 1 btime 1"), Await, Inspect(inspect::multipv),
    ]]).needs(&[HANDSHAKE, SEARCH, "legal-pv", "tiny-clock"]).with("MultiPV"),
    Probe::new("chess960", Required, "Chess960 games are lost, and Nibbler sets this option for every game.", |_| {
        let castled = Game::new("5k2/8/8/3b4/8/8/8/1K5R w H - 0 1", "b1h1");
        let opening = Game::new("r3k2r/pppq1ppp/2npbn2/2b1p3/2B1P3/2NPBN2/PPPQ1PPP/R3K2R w HAha - 0 8", "e1h1");
        let search = |game: Game| [Position(game.in_chess960()), Go(GO), Await];
        vec![[&[send("setoption name UCI_Chess960 value true")][..], &search(castled), &search(opening)].concat()]
    }).with("UCI_Chess960"),
    // This comes last, since there is no telling what it does to an engine.
    Probe::new("impossible-position", Optional, "A slip in a GUI's position editor ends the engine.", |_| vec![vec![
        send("position fen 4k3/8/8/8/8/8/8/8 w - - 0 1"), GoAnyhow(GO), Await,
    ]]),
];

fn send(text: &str) -> Step {
    Send(text.to_owned())
}

fn at(start: &'static str, moves: &str) -> Step {
    Position(Game::new(start, moves))
}

fn searched(start: &'static str, moves: &str) -> Exchange {
    vec![at(start, moves), Go(GO), Await]
}

fn timed(start: &'static str, moves: &str, go: &'static str, milliseconds: u64) -> Exchange {
    vec![at(start, moves), Go(go), AwaitWithin(milliseconds)]
}

fn inspected(start: &'static str, moves: &str, inspection: inspect::Inspection) -> Exchange {
    [searched(start, moves), vec![Inspect(inspection)]].concat()
}

/// Searches whose lines are likely to castle, promote and mate.
fn varied(inspection: inspect::Inspection) -> Vec<Exchange> {
    let games = [(START, BOTH_CASTLE), (MIDDLEGAME, ""), (PAWN_RACE, ""), (MATE_IN_ONE, "")];
    games.map(|(start, moves)| inspected(start, moves, inspection)).into()
}

fn pondering(steps: Exchange) -> Exchange {
    [vec![send("setoption name Ponder value true")], steps].concat()
}

/// Sets the options that every runner sets, to what they are already.
fn defaults(greeting: &[String]) -> Exchange {
    let set = |option: DeclaredOption| {
        let default = option.default.filter(|_| matches!(option.kind, OptionKind::Spin { .. }))?;
        Some(Send(format!("setoption name {} value {default}", option.name)))
    };
    ["Threads", "Hash"]
        .into_iter()
        .filter_map(|name| set(inspect::declared(greeting, name)?))
        .collect()
}

#[cfg(test)]
mod tests {
    use shakmaty::Position as _;

    use super::*;

    #[test]
    fn every_judged_search_has_a_legal_move() {
        for probe in ALL {
            for pair in (probe.exchanges)(&[]).concat().windows(2) {
                if let [Position(game), Go(_)] = pair {
                    let root = game.positions().pop().unwrap();
                    assert!(!root.legal_moves().is_empty(), "{}: {}", probe.name, game.command());
                }
            }
        }
    }

    #[test]
    fn a_probe_needs_only_earlier_ones() {
        for (index, probe) in ALL.iter().enumerate() {
            let is_earlier = |name| ALL[..index].iter().any(|earlier| earlier.name == name);
            assert!(probe.needs.iter().copied().all(is_earlier) && !is_earlier(probe.name));
        }
    }
}
