//! A conversation with the engine, and running its subcommands.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

/// Only a hang takes this long, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

pub fn plyometer() -> Command {
    Command::new(env!("CARGO_BIN_EXE_plyometer"))
}

pub fn run(arguments: &[&str]) -> Output {
    plyometer().args(arguments).output().unwrap()
}

pub fn run_json(arguments: &[&str]) -> Value {
    let output = plyometer().args(arguments).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The error message of a command that must be refused.
pub fn refusal(arguments: &[&str]) -> String {
    let output = run(arguments);
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

pub struct Session {
    child: Child,
    lines: Receiver<String>,
}

/// Everything that a search printed.
pub struct Answer(pub Vec<String>);

impl Session {
    pub fn start() -> Self {
        let mut child = plyometer().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines }
    }

    pub fn send(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.child.stdin.as_mut().unwrap().write_all(&[text.as_ref(), b"\n"].concat()).unwrap();
        self
    }

    /// The lines up to and including the first that starts with `prefix`.
    pub fn until(&mut self, prefix: &str) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.starts_with(prefix)) {
            let line = self.lines.recv_timeout(PATIENCE);
            lines.push(
                line.unwrap_or_else(|error| panic!("no `{prefix}` ({error}) after {lines:#?}")),
            );
        }
        lines
    }

    pub fn ask(&mut self, commands: impl AsRef<[u8]>) -> Answer {
        Answer(self.send(commands).until("bestmove"))
    }

    /// Closes the input, and returns the remaining output once the engine has exited cleanly.
    pub fn finish(&mut self) -> Vec<String> {
        drop(self.child.stdin.take());
        self.await_exit()
    }

    pub fn await_exit(&mut self) -> Vec<String> {
        let next = || match self.lines.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => panic!("the engine does not exit"),
            line => line.ok(),
        };
        let lines = std::iter::from_fn(next).collect();
        assert!(self.child.wait().unwrap().success());
        lines
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Answer {
    pub fn best_move(&self) -> &str {
        self.0.last().unwrap().split(' ').nth(1).unwrap()
    }

    pub fn lines(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).filter(|line| line.contains(" score ")).collect()
    }

    pub fn last_line(&self) -> &str {
        self.lines().pop().unwrap()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.0.iter().any(|line| line.contains(text))
    }
}

/// The words after `name` on an `info` line.
pub fn after<'a>(line: &'a str, name: &str) -> Vec<&'a str> {
    line.split(' ').skip_while(|&word| word != name).skip(1).collect()
}

pub fn number(line: &str, name: &str) -> i64 {
    after(line, name)[0].parse().unwrap()
}

/// The position after `moves`, which shakmaty must find legal.
pub fn referee<'a>(fen: &str, moves: impl IntoIterator<Item = &'a str>) -> Chess {
    let start = fen.parse::<Fen>().unwrap().into_position::<Chess>(CastlingMode::Chess960);
    let start = match start {
        Ok(position) => position,
        Err(error) => error.ignore_too_much_material().unwrap(),
    };
    moves.into_iter().fold(start, |position, text| {
        let mv = text.parse::<UciMove>().ok().and_then(|uci| uci.to_move(&position).ok());
        position.play(mv.unwrap_or_else(|| panic!("{text} is illegal from {fen}"))).unwrap()
    })
}
