//! A UCI engine with one fault to order, for the tests of `check` and `speed`.
//!
//! `faulty_engine FAULT` plays a mate or else its greediest move, and `none` is sound.
//! `faulty_engine NPS NODES bench` pretends to have run a bench.

use std::io::{self, BufRead};
use std::time::Duration;
use std::{env, process, thread};

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, Position};

struct Engine {
    fault: String,
    position: Chess,
    mode: CastlingMode,
    /// The answer of a search that waits for `stop` or `ponderhit`.
    held: Option<String>,
    searches: u32,
    has_mated: bool,
}

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if let [nps, nodes, _] = &arguments[..] {
        let nodes = if nodes == "any" { process::id().to_string() } else { nodes.clone() };
        return println!("{nodes} nodes {nps} nps");
    }
    let fault = arguments.first().cloned().unwrap_or_default();
    let (position, mode) = (Chess::default(), CastlingMode::Standard);
    let mut engine = Engine { fault, position, mode, held: None, searches: 0, has_mated: false };
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        engine.obey(&line.split_whitespace().collect::<Vec<_>>());
    }
    if engine.has("outlives-input") {
        hang();
    }
}

fn hang() {
    thread::sleep(Duration::from_secs(600));
}

impl Engine {
    fn has(&self, fault: &str) -> bool {
        self.fault == fault
    }

    fn crash_if(&self, fault: &str, condition: bool) {
        if condition && self.has(fault) {
            eprintln!("planted: {fault}");
            process::exit(101);
        }
    }

    fn obey(&mut self, words: &[&str]) {
        let is_searching = self.held.is_some();
        match *words {
            ["uci"] => self.greet(),
            ["isready"] if is_searching && self.has("busy") => {}
            ["isready"] => println!("readyok"),
            ["ucinewgame"] if !self.has("keeps-state") => self.searches = 0,
            ["ucinewgame"] => {}
            ["bench"] if self.has("typed-bench") => {
                eprintln!("Nodes searched : 5000\nNodes/second : 1000")
            }
            ["setoption", "name", name, "value", value] => {
                self.crash_if("hash-crash", name == "Hash");
                self.crash_if("option-in-search", is_searching);
                if name == "UCI_Chess960" && value == "true" && !self.has("no-chess960") {
                    self.mode = CastlingMode::Chess960;
                }
            }
            ["position", ref rest @ ..] => self.set_up(rest),
            ["go", ref rest @ ..] => self.go(rest),
            ["stop"] if self.has("deaf") => {}
            ["stop"] if !is_searching && self.has("stray-move") => println!("bestmove a2a3"),
            ["ponderhit"] if self.has("no-ponderhit") => {}
            ["stop" | "ponderhit"] => self.held.take().into_iter().for_each(|it| println!("{it}")),
            ["quit"] if self.has("no-quit") || is_searching && self.has("no-quit-in-search") => {}
            ["quit"] => process::exit(0),
            _ => self.crash_if("strict", true),
        }
    }

    fn greet(&self) {
        self.crash_if("no-start", true);
        println!("id name Faulty");
        if !self.has("anonymous") {
            println!("id author The Plyometer developers");
        }
        let hash = if self.has("bad-spin") { 0 } else { 16 };
        println!("option name Hash type spin default {hash} min 1 max 64");
        if !self.has("no-threads") {
            println!("option name Threads type spin default 1 min 1 max 1");
        }
        println!("option name MultiPV type spin default 1 min 1 max 8");
        println!("option name Ponder type check default false");
        println!("option name UCI_Chess960 type check default false\nuciok");
    }

    fn set_up(&mut self, words: &[&str]) {
        let mut parts = words.split(|&word| word == "moves");
        let (start, moves) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        self.crash_if("short-history", moves.len() > 1023);
        self.crash_if("needs-counters", start.len() == 5);
        let fen = start[1..].join(" ").parse::<Fen>().ok();
        let position = fen.and_then(|fen| fen.into_position(self.mode).ok());
        self.crash_if("needs-kings", position.is_none() && start.len() > 1);
        self.position = position.unwrap_or_default();
        for &text in moves {
            let text = if self.has("queens-only") { &text.replace('n', "q") } else { text };
            let played =
                text.parse::<UciMove>().ok().and_then(|it| it.to_move(&self.position).ok());
            played.into_iter().for_each(|played| self.position.play_unchecked(played));
        }
    }

    fn go(&mut self, words: &[&str]) {
        let has = |word| words.contains(&word);
        let value = |key| words.windows(2).find(|pair| pair[0] == key)?[1].parse::<i64>().ok();
        let is_white = self.position.turn().is_white();
        let (clock, increment) = if is_white { ("wtime", "winc") } else { ("btime", "binc") };
        let moves = self.position.legal_moves();
        self.crash_if("unsigned-clock", words.iter().any(|word| word.starts_with('-')));
        self.crash_if("needs-both-clocks", has("wtime") != has("btime"));
        self.crash_if("small-list", moves.len() > 200);
        self.crash_if("needs-a-move", moves.is_empty());
        self.crash_if("spoilt-by-mate", self.has_mated && has("movetime"));
        let overrun = match &*self.fault {
            "spends-increment" => value(increment).unwrap_or(0) / 2,
            "overruns-movetime" if has("movetime") => 1000,
            _ => 0,
        };
        thread::sleep(Duration::from_millis(overrun.unsigned_abs()));
        let gives_up = self.has("no-move-in-time") && value(clock) == Some(1)
            || self.has("claims-draw") && self.position.halfmoves() >= 100;
        let answer = match self.choose(words).filter(|_| !gives_up) {
            Some(best) => self.report(best),
            None => "bestmove 0000".to_owned(),
        };
        let is_ignored =
            ["depth", "nodes"].into_iter().any(|it| has(it) && self.has(&format!("no-{it}")));
        let is_endless = has("infinite") && !self.has("ends-infinite")
            || has("ponder") && !self.has("ends-ponder");
        if is_endless || is_ignored {
            self.held = Some(answer);
        } else {
            println!(
                "{answer}{}",
                if self.has("two-moves") { format!("\n{answer}") } else { String::new() }
            );
        }
    }

    fn choose(&self, words: &[&str]) -> Option<Move> {
        let allowed = words
            .split(|&word| word == "searchmoves")
            .nth(1)
            .filter(|_| !self.has("no-searchmoves"));
        let is_allowed =
            |played: &Move| allowed.is_none_or(|it| it.contains(&&*self.name(*played)));
        let sees_mate = !(self.has("draws-first") && self.position.halfmoves() == 99);
        let worth = |played: &Move| {
            (self.mates(*played) == sees_mate, played.capture(), played.is_castle())
        };
        self.position.legal_moves().into_iter().filter(is_allowed).max_by_key(worth)
    }

    fn mates(&self, played: Move) -> bool {
        self.position.clone().play(played).is_ok_and(|next| next.is_checkmate())
    }

    fn name(&self, played: Move) -> String {
        played.to_uci(self.mode).to_string()
    }

    /// Prints the `info` line, and returns the `bestmove` line.
    fn report(&mut self, best: Move) -> String {
        self.searches += 1;
        self.has_mated |= self.mates(best);
        let (name, nodes) = (self.name(best), self.searches);
        let pv = match &*self.fault {
            "illegal-pv" => format!("{name} {name}"),
            "stale-pv" => self.name(self.position.legal_moves()[0]),
            "endless-pv" => self.long_line(best),
            "empty-pv" => String::new(),
            _ => name.clone(),
        };
        let time = if self.has("decimal-time") { "0.5" } else { "1" };
        let score = if self.has("no-score") { "" } else { " score cp 0" };
        println!("info depth 1{score} time {time} nodes {nodes} pv {pv}");
        while self.has("floods") {
            println!("info string {}", "x".repeat(1000));
        }
        if self.has("illegal-ponder") {
            format!("bestmove {name} ponder {name}")
        } else {
            format!("bestmove {name}")
        }
    }

    fn long_line(&self, first: Move) -> String {
        let (mut position, mut line, mut next) = (self.position.clone(), Vec::new(), Some(first));
        while let Some(played) = next.filter(|_| line.len() < 6) {
            line.push(self.name(played));
            position.play_unchecked(played);
            next = position.legal_moves().into_iter().find(|it| !it.is_zeroing());
        }
        line.join(" ")
    }
}
