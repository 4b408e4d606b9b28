//! Random commands at random moments. `STRESS_COMMANDS` sets how many, and `SEED` which.

use std::time::Duration;
use std::{env, thread};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use shakmaty::{CastlingMode, Position};

use crate::session::{START, Session, referee};

const FENS: [&str; 6] = [
    START,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b KQkq - 0 1",
    "6k1/5ppp/8/8/8/8/8/R3K3 w - - 98 80",
    "7k/8/8/8/8/8/6q1/7K w - - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "7k/5Q2/8/8/8/8/8/K7 b - - 0 1",
];
const REFUSED_POSITIONS: [&str; 2] = ["fen 8/8/8/8/8/8/8/K7 w - - 0 1", "startpos moves e2e5"];
const SEARCHES: [&str; 12] = [
    "",
    "infinite",
    "infinite searchmoves e2e4 a1a8",
    "ponder wtime 90 btime 90",
    "depth 3",
    "nodes 1",
    "nodes 900",
    "mate 1",
    "movetime 2",
    "wtime 50 btime 50",
    "wtime -1 btime 0 movestogo 1",
    "depth x",
];
const SWITCHES: [&str; 4] = ["Ponder", "UCI_Chess960", "UCI_ShowWDL", "UCI_LimitStrength"];
const OTHERS: [&str; 17] = [
    "stop",
    "stop",
    "stop",
    "ponderhit",
    "isready",
    "isready",
    "ucinewgame",
    "d",
    "eval",
    "uci",
    "go perft 2",
    "go perftmc 2",
    "setoption name Clear Hash",
    "setoption name EvalFile value missing",
    "setoption name SyzygyPath value missing",
    "",
    "what",
];

/// A position that the engine accepts.
#[derive(Clone)]
struct Game {
    fen: &'static str,
    moves: Vec<String>,
}

impl Game {
    fn random(random: &mut Random) -> Self {
        let (fen, mut moves) = (*FENS.choose(random).unwrap(), Vec::new());
        let mut position = referee(fen, []);
        for _ in 0..*[0, 0, 3, 40].choose(random).unwrap() {
            let Some(&mv) = position.legal_moves().choose(random) else { break };
            moves.push(mv.to_uci(CastlingMode::Chess960).to_string());
            position.play_unchecked(mv);
        }
        Self { fen, moves }
    }

    fn moves(&self) -> impl Iterator<Item = &str> {
        self.moves.iter().map(String::as_str)
    }

    fn has_move(&self) -> bool {
        !referee(self.fen, self.moves()).legal_moves().is_empty()
    }
}

/// A client that remembers what it is owed.
struct Client {
    engine: Session,
    /// Nothing after a refused position.
    game: Option<Game>,
    searched: Vec<Option<Game>>,
    commands: u64,
    pings: usize,
    /// The answers to `go` that have been read, and those to `isready`.
    moves: Vec<String>,
    pongs: usize,
}

impl Client {
    fn send(&mut self, command: &str) {
        self.commands += 1;
        self.pings += usize::from(command == "isready");
        self.engine.send(command);
    }

    fn hear(&mut self, lines: Vec<String>) {
        self.pongs += lines.iter().filter(|line| *line == "readyok").count();
        let moves = lines.iter().filter_map(|line| line.strip_prefix("bestmove "));
        self.moves.extend(moves.map(str::to_owned));
    }

    fn await_line(&mut self, prefix: &str) {
        let lines = self.engine.until(prefix);
        self.hear(lines);
    }

    fn set_up(&mut self, game: Game) {
        self.send(&format!("position fen {} moves {}", game.fen, game.moves.join(" ")));
        self.game = Some(game);
    }

    fn go(&mut self, limits: &str) {
        self.searched.push(self.game.clone());
        self.send(&format!("go {limits}"));
    }

    /// Returns once an endless search is certain to be running.
    fn start_long_search(&mut self) {
        self.set_up(Game { fen: FENS[1], moves: Vec::new() });
        self.go("infinite");
        while self.moves.len() + 1 < self.searched.len() {
            self.await_line("bestmove");
        }
        self.await_line("info depth");
    }

    fn resize(&mut self, option: &str, random: &mut Random) {
        self.send(&format!("setoption name {option} value {}", random.random_range(0..5)));
    }
}

#[test]
fn every_search_gets_exactly_one_legal_move_whatever_happens() {
    let setting = |name, usual| env::var(name).map_or(usual, |text| text.parse().unwrap());
    let random = &mut Random::seed_from_u64(setting("SEED", 1));
    let mut client = Client {
        engine: Session::start(),
        game: Some(Game { fen: START, moves: Vec::new() }),
        searched: Vec::new(),
        commands: 0,
        pings: 0,
        moves: Vec::new(),
        pongs: 0,
    };
    let (commands, mut resizes_in_search) = (setting("STRESS_COMMANDS", 1500), 0);
    while client.commands < commands {
        match random.random_range(0..50) {
            0 => {
                client.game = None;
                client.send(&format!("position {}", REFUSED_POSITIONS.choose(random).unwrap()));
            }
            1 => {
                client.start_long_search();
                client.resize(["Hash", "Threads"].choose(random).unwrap(), random);
                resizes_in_search += 1;
            }
            2..10 => client.set_up(Game::random(random)),
            10..20 => client.go(SEARCHES.choose(random).unwrap()),
            20..24 => client.resize(["Hash", "Threads", "MultiPV"].choose(random).unwrap(), random),
            24..26 => {
                let (switch, is_on) = (SWITCHES.choose(random).unwrap(), random.random_ratio(1, 3));
                client.send(&format!("setoption name {switch} value {is_on}"));
            }
            _ => client.send(OTHERS.choose(random).unwrap()),
        }
        if random.random_ratio(1, 3) {
            thread::sleep(Duration::from_micros(random.random_range(0..3000)));
        }
    }
    let lines = client.engine.finish();
    client.hear(lines);

    assert_eq!((client.moves.len(), client.pongs), (client.searched.len(), client.pings));
    for (answer, game) in client.moves.iter().zip(&client.searched) {
        match game.as_ref().filter(|game| game.has_move()) {
            Some(game) => drop(referee(game.fen, game.moves().chain(answer.split(" ponder ")))),
            None => assert_eq!(answer, "(none)"),
        }
    }
    let (commands, searches) = (client.commands, client.searched.len());
    println!("{commands} commands, {searches} searches, {resizes_in_search} resizes in mid-search");
}
