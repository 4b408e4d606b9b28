//! A UCI engine that plays at once and fails on request, for testing the tools that run engines.
//!
//! Its arguments are `KEY` or `KEY=VALUE`:
//!
//! | Key | Meaning |
//! |---|---|
//! | `greedy` | mate, or capture the most, instead of moving at random |
//! | `score=CP` | the score to report, or `material` |
//! | `delay=MS` | the time to take for each move |
//! | `says=LINE;LINE` | the whole answer to each `go`; the line `sleep MS` waits |
//! | `fault=KIND` | `crash`, `stall`, `chatter`, `flood`, `endless-line`, `stderr` or `illegal` |
//! | `at=N` | the search of each process in which the fault comes, by default the first |
//! | `mute`, `no-chess960` | never answer `uci`; do not declare `UCI_Chess960` |
//! | `stubborn` | start a second process; both ignore `quit` and the end of input |
//! | `optimum=A,B` | declare `Alpha`, `Beta` and `Idle`; play greedily, less often the further the first two are from A and B |
//! | `reply=LINE` | the answer to each `setoption` |
//! | `gate=FILE` | at `go`, create the file with the word `searching`, and wait until it says `open` |
//! | `pids=FILE` | append the process id to a file |

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position, Role};

struct Script(HashMap<String, String>);

impl Script {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    fn number(&self, key: &str) -> Option<u64> {
        self.get(key).map(|text| text.parse().expect("a number"))
    }

    /// How many moves in a thousand are random ones in spite of `optimum`.
    fn blunder_rate(&self) -> Option<u64> {
        let best =
            self.get("optimum")?.split(',').map(|text| text.parse::<u64>().expect("a number"));
        let values = ["Alpha", "Beta"].map(|name| self.number(name).unwrap_or(50));
        Some(best.zip(values).map(|(best, value)| best.abs_diff(value).pow(2)).sum::<u64>() / 15)
    }

    fn choose(&self, position: &Chess) -> Option<Move> {
        let moves = position.legal_moves();
        let luck = position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
            ^ u64::from(position.fullmoves().get());
        // As in a real engine, any change of a parameter leads to other games.
        let values = ["Alpha", "Beta", "Idle"].into_iter().filter_map(|name| self.number(name));
        let luck = values.fold(luck, |luck, value| {
            (luck ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31)
        });
        let random = *moves.get(luck as usize % moves.len().max(1))?;
        let gain = |played: &Move| match after(position, *played).is_checkmate() {
            true => i32::MAX,
            false => played.capture().map_or(0, value),
        };
        let is_alert = self.blunder_rate().is_some_and(|rate| (luck >> 32) % 1000 >= rate);
        match is_alert || self.get("greedy").is_some() {
            true => moves.into_iter().chain([random]).max_by_key(gain),
            false => Some(random),
        }
    }

    fn answer(&self, position: &Chess, mode: CastlingMode) -> String {
        let best = self.choose(position).expect("a legal move");
        let reply = self.choose(&after(position, best));
        let score = match self.get("score") {
            Some("material") => {
                let sign = |color| if color == position.turn() { 1 } else { -1 };
                let men = position.board().iter().map(|(_, man)| sign(man.color) * value(man.role));
                men.sum::<i32>().to_string()
            }
            fixed => fixed.unwrap_or("0").to_owned(),
        };
        let best = best.to_uci(mode);
        let ponder = reply.map_or(String::new(), |reply| format!(" ponder {}", reply.to_uci(mode)));
        format!("info depth 1 score cp {score} nodes 1 pv {best}\nbestmove {best}{ponder}")
    }
}

fn value(role: Role) -> i32 {
    [100, 300, 300, 500, 900, 0][role as usize - 1]
}

fn after(position: &Chess, played: Move) -> Chess {
    position.clone().play(played).expect("a legal move")
}

fn set_up(command: &str, mode: CastlingMode) -> Chess {
    let (start, moves) = command.split_once(" moves ").unwrap_or((command, ""));
    let start = start.strip_prefix("position fen ").map_or_else(Chess::default, |fen| {
        fen.parse::<Fen>().expect("a FEN").into_position(mode).expect("a legal position")
    });
    moves.split_whitespace().fold(start, |mut position, text| {
        let played = text.parse::<UciMove>().expect("a move").to_move(&position);
        position.play_unchecked(played.expect("a legal move"));
        position
    })
}

fn sleep(milliseconds: u64) {
    thread::sleep(Duration::from_millis(milliseconds));
}

fn pass_gate(path: &str) -> io::Result<()> {
    if !fs::exists(path)? {
        fs::write(path, "searching")?;
    }
    while fs::read(path)? != b"open" {
        sleep(5);
    }
    Ok(())
}

fn repeat(text: &str, pause: u64) -> ! {
    loop {
        print!("{text}");
        sleep(pause);
    }
}

fn commit(fault: &str) {
    match fault {
        "crash" => {
            println!("info string ERROR: told to crash");
            eprintln!("scripted crash");
            process::exit(7);
        }
        "stall" => repeat("", 1000),
        "chatter" => repeat("info string thinking\n", 5),
        "flood" => repeat(&format!("info string {}\n", "x".repeat(200)).repeat(1000), 0),
        "endless-line" => repeat(&"x".repeat(1 << 16), 0),
        "stderr" => eprintln!("{}", "x".repeat(1 << 20)),
        "illegal" => println!("bestmove a1a1}}"),
        other => panic!("there is no fault `{other}`"),
    }
}

fn main() -> io::Result<()> {
    let split = |argument: String| {
        let (key, value) = argument.split_once('=').unwrap_or((&argument, ""));
        (key.to_owned(), value.to_owned())
    };
    let mut script = Script(env::args().skip(1).map(split).collect());
    if let Some(path) = script.get("pids") {
        let mut file = OpenOptions::new().create(true).append(true).open(path)?;
        file.write_all(format!("{}\n", process::id()).as_bytes())?;
    }
    if script.get("stubborn") == Some("") {
        let mut second = Command::new(env::current_exe()?);
        second.args(env::args().skip(1)).arg("stubborn=second").stdin(Stdio::null()).spawn()?;
    }

    let (mut position, mut mode, mut searches) = (Chess::default(), CastlingMode::Standard, 0);
    let mut is_pondering = false;
    for line in io::stdin().lines() {
        let line = line?;
        match line.split(' ').next().unwrap_or_default() {
            "uci" if script.get("mute").is_none() => {
                println!("id name Scripted\noption name Ponder type check default false");
                println!("option name Hash type spin default 1 min 1 max 64");
                println!("option name Threads type spin default 1 min 1 max 64");
                println!("option name Path type string default <empty>");
                if script.get("no-chess960").is_none() {
                    println!("option name UCI_Chess960 type check default false");
                }
                for name in script.get("optimum").iter().flat_map(|_| ["Alpha", "Beta", "Idle"]) {
                    println!("option name {name} type spin default 50 min 0 max 100");
                }
                println!("uciok");
            }
            "isready" => println!("readyok"),
            "setoption" if line.ends_with("Chess960 value true") => mode = CastlingMode::Chess960,
            "setoption" => {
                script.get("reply").inspect(|reply| println!("{reply}"));
                if let ["setoption", "name", name, "value", value] =
                    Vec::from_iter(line.split(' '))[..]
                {
                    script.0.insert(name.to_owned(), value.to_owned());
                }
            }
            "position" => position = set_up(&line, mode),
            "go" if line.contains("ponder") => is_pondering = true,
            command
                if command == "go" || is_pondering && ["ponderhit", "stop"].contains(&command) =>
            {
                (searches, is_pondering) = (searches + 1, false);
                if let Some(fault) = script.get("fault")
                    && searches == script.number("at").unwrap_or(1)
                {
                    commit(fault);
                }
                script.get("gate").map_or(Ok(()), pass_gate)?;
                sleep(script.number("delay").unwrap_or(0));
                let Some(lines) = script.get("says") else {
                    println!("{}", script.answer(&position, mode));
                    continue;
                };
                for line in lines.split(';') {
                    match line.strip_prefix("sleep ") {
                        Some(time) => sleep(time.parse().expect("milliseconds")),
                        None => println!("{line}"),
                    }
                }
            }
            "quit" => break,
            _ => {}
        }
    }
    if script.get("stubborn").is_some() {
        // Long enough to be found, short enough not to litter after a failed test.
        sleep(120_000);
    }
    Ok(())
}
