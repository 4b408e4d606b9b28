//! Random commands at random moments. `STRESS_COMMANDS` sets how many.

use std::time::Duration;
use std::{env, thread};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::session::{START, Session, referee};

/// Each with whether it has a legal move and is accepted.
const POSITIONS: [(&str, bool); 6] = [
    (START, true),
    ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b KQkq - 0 1", true),
    ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", true),
    ("7k/8/8/8/8/8/6q1/7K w - - 0 1", true),
    ("7k/5Q2/8/8/8/8/8/K7 b - - 0 1", false),
    ("8/8/8/8/8/8/8/K7 w - - 0 1", false),
];
const SEARCHES: [&str; 8] = [
    "",
    "infinite",
    "ponder wtime 90 btime 90",
    "depth 3",
    "nodes 900",
    "movetime 2",
    "wtime 50 btime 50",
    "depth x",
];
const OTHERS: [&str; 12] = [
    "stop",
    "stop",
    "stop",
    "ponderhit",
    "isready",
    "ucinewgame",
    "d",
    "eval",
    "uci",
    "go perft 2",
    "setoption name Clear Hash",
    "what",
];

#[test]
fn every_search_gets_exactly_one_legal_move_whatever_happens() {
    let commands = env::var("STRESS_COMMANDS").map_or(2000, |count| count.parse().unwrap());
    let (random, mut engine) = (&mut Random::seed_from_u64(1), Session::start());
    let (mut current, mut searched) = (POSITIONS[0], Vec::new());
    for _ in 0..commands {
        let command = match random.random_range(0..10) {
            0..2 => {
                current = *POSITIONS.choose(random).unwrap();
                format!("position fen {}", current.0)
            }
            2..4 => {
                searched.push(current);
                format!("go {}", SEARCHES.choose(random).unwrap())
            }
            4 => format!(
                "setoption name {} value {}",
                ["Hash", "Threads", "MultiPV"].choose(random).unwrap(),
                random.random_range(0..4)
            ),
            _ => (*OTHERS.choose(random).unwrap()).to_owned(),
        };
        engine.send(command);
        if random.random_ratio(1, 3) {
            thread::sleep(Duration::from_micros(random.random_range(0..3000)));
        }
    }
    let lines = engine.finish();
    let moves: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix("bestmove ")).collect();
    assert_eq!(moves.len(), searched.len());
    for (moves, (fen, has_move)) in moves.into_iter().zip(searched) {
        assert_eq!(moves != "(none)", has_move);
        if has_move {
            referee(fen, moves.split(" ponder "));
        }
    }
}
