//! shakmaty as a correct generator that prints in many ways, and then as one that leaves moves out.

use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::*;
use crate::debug::{Error, Finding, Symptom, find_fault};

/// Castling, en passant, promotions, a mate, and knights and bishops that SAN must tell apart.
const POSITIONS: [&str; 2] =
    ["r3k2r/1P4P1/8/2pP4/8/8/8/R3K2R w KQkq c6 0 1", "7k/8/1N3N2/B7/8/8/6R1/B3K1R1 w - - 0 1"];

struct Printer {
    /// Templates for a move's line and for what follows the moves.
    style: (&'static str, &'static str),
    lists: fn(Move) -> bool,
}

impl Program for Printer {
    fn print_divide(
        &mut self,
        query: &Query,
        _: Duration,
        has_last_line: bool,
        hear: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), Failure> {
        let fen: Fen = query.end().fen().parse().unwrap();
        let position: Chess = fen.into_position(CastlingMode::Standard).unwrap();
        let (depth, mut total, mut text) = (query.depth().plies(), 0, String::new());
        for (index, mv) in
            position.legal_moves().into_iter().filter(|&it| (self.lists)(it)).enumerate()
        {
            let after = position.clone().play(mv).unwrap();
            let (count, uci) =
                (shakmaty::perft(&after, depth - 1), mv.to_uci(CastlingMode::Standard));
            let uci = uci.to_string();
            total += count;
            let promotion = mv.promotion().map(|role| format!("{role:?}")).unwrap_or_default();
            let fields = [
                ("uci", uci.clone()),
                ("UCI", uci.to_uppercase()),
                ("960", mv.to_uci(CastlingMode::Chess960).to_string()),
                ("from", uci[..2].to_owned()),
                ("to", uci[2..4].to_owned()),
                ("p", uci[4..].to_owned()),
                (
                    "=P",
                    if uci.len() > 4 { format!("={}", uci[4..].to_uppercase()) } else { "".into() },
                ),
                ("word", promotion),
                ("code", mv.promotion().map(|role| (role as u8).to_string()).unwrap_or_default()),
                ("long", mv.to_string()),
                ("san", SanPlus::from_move(position.clone(), mv).to_string()),
                ("german", SanPlus::from_move(position.clone(), mv).to_string().replace('N', "S")),
                ("fen", Fen::from_position(&after, shakmaty::EnPassantMode::Always).to_string()),
                ("index", (index + 1).to_string()),
                ("so far", total.to_string()),
            ];
            let is_skipped = self.style.0.contains("{not 0}") && count == 0
                || self.style.0.contains("{not bulk}") && depth == 1;
            if !is_skipped {
                text += &fill(self.style.0, count, &fields);
            }
        }
        let shallower = (1..depth).map(|plies| {
            format!("info depth {plies} nodes {}\n", shakmaty::perft(&position, plies))
        });
        let fields = [("depth", depth.to_string()), ("shallower", shallower.collect())];
        text += &fill(self.style.1, total, &fields);
        let has_ended = text.lines().any(|line| hear(line) && has_last_line);
        if has_last_line && !has_ended { Err(Failure::Hang(Duration::ZERO)) } else { Ok(()) }
    }
}

fn fill(template: &str, count: u64, fields: &[(&str, String)]) -> String {
    let grouped = |mark| match count {
        ..1000 => count.to_string(),
        _ => format!("{}{mark}{:03}", count / 1000, count % 1000),
    };
    let counts = [("n", ""), ("n,", ","), ("n.", "."), ("n ", " ")];
    let counts = counts.map(|(name, mark)| (name, grouped(mark)));
    let blanks = ["not 0", "not bulk"].map(|name| (name, String::new()));
    let replace =
        |text: String, (name, value): &(&str, String)| text.replace(&format!("{{{name}}}"), value);
    fields.iter().chain(&counts).chain(&blanks).fold(format!("{template}\n"), replace)
}

fn examine(printer: Printer, plies: u32) -> Result<Option<Finding>, Error> {
    let positions = POSITIONS.map(|fen| Setup::from_fen(fen, Variant::Standard).unwrap());
    let (depth, stop) = (Depth::new(plies).unwrap(), AtomicBool::new(false));
    let mut subject = Calibrated::new(printer, Need::Divide, None);
    find_fault(&mut subject, &positions, depth, &Settings::default(), &stop, |_| {})
}

const STYLES: [(&str, &str); 20] = [
    ("{uci}: {n}", "\nNodes searched: {n}"),
    ("{from}-{to}{p} = {n}", "{n} nodes 250000 nps"),
    ("{from}{to}{=P}: {n}", "perft({depth}) = {n} in 0.01s"),
    ("{san} {n}", "Depth {depth}: {n}"),
    ("{UCI}:{n}", ""),
    ("{index}. {long} {n,}", "Total moves: 20\nTotal nodes: {n,}\nNodes/second: 1,000"),
    ("{n} {960}", "{n}"),
    ("move: {uci}  nodes: {n}  time: 12ms", "Time: 3 ms, leaves: {n}"),
    ("{from} -> {to} {word} | {n.}", "Knoten: {n.}"),
    ("{from} {to} {p} {n }", "total {n }"),
    ("{uci},{n},100", "total,{n},100"),
    ("{san} ({uci}) {n} {fen}", "Fen: 8/8/8/8/8/8/8/K6k b - e3 0 1\n{n} leaves"),
    ("\x1b[32m{uci}\x1b[0m-{n}", "\x1b[1m{n}\x1b[0m"),
    ("{from}{to}: {n}", "{n}"),
    ("info string {uci} {so far} {n}", "{shallower}info depth {depth} nodes {n}"),
    ("{{\"move\": \"{uci}\", \"nodes\": {n}}}", "{{\"total\": {n}.0}}"),
    ("{not 0}{uci} {n}", "Nodes: {n}"),
    ("{not bulk}{uci} {n}", "Nodes: {n}"),
    ("{index}) {san} - {n}", "bestmove 0000"),
    ("{uci} {n}", "Visited 123456 nodes"),
];

#[test]
fn a_correct_generator_is_cleared_in_every_style() {
    for style in STYLES {
        let finding = examine(Printer { style, lists: |_| true }, 3);
        assert_eq!(finding.map_err(|error| error.to_string()), Ok(None), "{style:?}");
    }
}

#[test]
fn a_missing_move_is_found_in_every_style() {
    for style in STYLES {
        let finding = examine(Printer { style, lists: |mv| !mv.is_en_passant() }, 1);
        let symptom = finding.unwrap_or_else(|it| panic!("{style:?}: {it}")).unwrap().case.symptom;
        let Symptom::MoveList { missing, extra } = symptom else { panic!("{style:?}") };
        assert_eq!((&*missing[0].name, missing.len(), extra.len()), ("d5c6", 1, 0), "{style:?}");
    }
}

#[test]
fn what_cannot_be_read_is_quoted_and_never_blamed() {
    for (style, quoted) in [
        (("{german}: {n}", ""), "| b8=S: 1"),
        (("{german}: {n}", "{n}"), "| b8=S: 1"),
        (("{from}{to} {code} {n}", ""), "| b7a8 5 1"),
        (("{uci}: {so far}", ""), "| a2a3: 380"),
        (("move {index}: {n}", "Nodes: {n}"), "`perft-suite` needs only totals"),
        (("", "Unknown command: go"), "--perft-command"),
    ] {
        let error = examine(Printer { style, lists: |_| true }, 2).unwrap_err().to_string();
        assert!(error.contains(quoted), "{style:?}: {error}");
    }
}

#[test]
fn totals_alone_serve_a_suite() {
    let style = ("", "{shallower}info depth {depth} nodes {n,} nps 1");
    let mut subject = Calibrated::new(Printer { style, lists: |_| true }, Need::Total, None);
    let setup = Setup::from_fen(CALIBRATIONS[0].0, Variant::Standard).unwrap();
    let answer = subject.divide(&Query::new(setup, Depth::new(4).unwrap()), 1).unwrap();
    assert_eq!(answer.total, Some(197_281));
}

#[test]
fn illegal_moves_in_san_are_traced_to_their_piece() {
    let setup =
        Setup::from_fen("4r1k1/8/8/8/8/5n2/P3N3/4K2R w - - 0 1", Variant::Standard).unwrap();
    for (text, name) in [("Nc3", "e2c3"), ("O-O", "e1g1"), ("Kd2+", "e1d2"), ("axb3", "a2b3")] {
        let (spelling, _) = spelling::Spelling::find(text, spelling::Notation::San).unwrap();
        assert_eq!(spelling.name(&setup).unwrap(), name);
    }
}
