//! Asks somebody's move generator for a perft, as a UCI engine or as a perftree script.
//!
//! This is only the dialogue. What the lines mean is for the caller to say.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::engine::last_words;
use crate::{CommandLine, Engine, Fault, OptionError, Process, StartError};

const START_TIMEOUT: Duration = Duration::from_secs(30);
/// How long to wait for a further line, when the answer seems whole.
const LINGER: Duration = Duration::from_millis(20);
/// An answer that seems unfinished is taken to have ended after this share of the timeout.
const SILENT_SHARE: u32 = 5;
/// Far more than any position has moves.
const MAX_LINES: usize = 20_000;

/// A position and a depth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    /// The position before the moves.
    pub fen: String,
    /// In UCI notation.
    pub moves: Vec<String>,
    /// The plies to count after them.
    pub depth: u32,
    /// Whether castling follows the conventions of Chess960.
    pub chess960: bool,
}

/// Why a generator gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PerftError {
    /// The program cannot be started, or is no UCI engine.
    #[error(transparent)]
    Start(StartError),
    /// The engine cannot be set to Chess960.
    #[error("`{0}` {1}, which Chess960 needs")]
    Chess960(String, OptionError),
    /// It crashed, hung or was interrupted. The text is the end of its stderr.
    #[error("{}{}", .0, last_words(.1))]
    Fault(Fault, String),
}

/// A program that counts. It starts when it is first asked, and again after a fault.
pub struct Generator {
    command: CommandLine,
    /// What an engine calls `go perft`. A script has none.
    perft_command: Option<String>,
    /// With whether it is set to Chess960.
    running: Option<(Engine, bool)>,
    stop: &'static AtomicBool,
}

impl Generator {
    /// A UCI engine that takes `perft_command` and a depth. Raising `stop` ends any wait.
    pub fn engine(command: CommandLine, perft_command: &str, stop: &'static AtomicBool) -> Self {
        Self { perft_command: Some(perft_command.to_owned()), ..Self::script(command, stop) }
    }

    /// A script that is run as `COMMAND DEPTH FEN [MOVES]` for each question.
    pub fn script(command: CommandLine, stop: &'static AtomicBool) -> Self {
        Self { command, perft_command: None, running: None, stop }
    }

    /// What to type to ask `question` by hand.
    pub fn input(&self, question: &Question) -> Vec<String> {
        let Some(word) = &self.perft_command else {
            return vec![self.script_command(question).to_string()];
        };
        let option = question.chess960.then(|| "setoption name UCI_Chess960 value true".to_owned());
        option.into_iter().chain(uci_commands(word, question)).collect()
    }

    /// Asks `question`, and shows each line to `hear`, which says whether the answer is whole.
    ///
    /// With `has_last_line`, that ends the answer. Otherwise it is a guess, and an engine's answer
    /// ends when it has fallen silent and replied to `isready`. A script's ends when it exits.
    pub fn ask(
        &mut self,
        question: &Question,
        timeout: Duration,
        has_last_line: bool,
        hear: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), PerftError> {
        let mut lines = 0;
        let mut hear = |line: String| {
            lines += 1;
            if lines > MAX_LINES { Err(Fault::Flood) } else { Ok(hear(&line)) }
        };
        let Some(word) = &self.perft_command else {
            return self.run_script(question, timeout, &mut hear);
        };
        let commands = uci_commands(word, question).join("\n");
        let mut engine = self.take_engine(question.chess960)?;
        let mut converse = || {
            // This also skips whatever followed the last answer.
            engine.synchronize(START_TIMEOUT)?;
            engine.send(&commands)?;
            let deadline = Instant::now() + timeout;
            if has_last_line {
                while !hear(engine.read_line(Some(deadline))?)? {}
                return Ok(());
            }
            hear_until_silent(&mut engine, timeout / SILENT_SHARE, deadline, &mut hear)
        };
        if let Err(fault) = converse() {
            engine.give_up();
            return Err(PerftError::Fault(fault, engine.stderr_tail()));
        }
        self.running = Some((engine, question.chess960));
        Ok(())
    }

    fn take_engine(&mut self, chess960: bool) -> Result<Engine, PerftError> {
        let (mut engine, is_chess960) = match self.running.take() {
            Some(running) => running,
            None => match Engine::start_with(&self.command, START_TIMEOUT, |it| self.watch(it)) {
                Ok(engine) => (engine, false),
                Err(StartError::Handshake { fault: Fault::Cancelled, .. }) => {
                    return Err(PerftError::Fault(Fault::Cancelled, String::new()));
                }
                Err(error) => return Err(PerftError::Start(error)),
            },
        };
        if chess960 != is_chess960 {
            let set = engine.set_option("UCI_Chess960", &chess960.to_string());
            set.map_err(|error| PerftError::Chess960(self.command.to_string(), error))?;
        }
        Ok(engine)
    }

    fn run_script(
        &self,
        question: &Question,
        timeout: Duration,
        hear: &mut impl FnMut(String) -> Result<bool, Fault>,
    ) -> Result<(), PerftError> {
        let unstarted = |cause: io::Error| {
            PerftError::Start(StartError::Spawn { command: self.command.to_string(), cause })
        };
        let mut process = Process::start(&self.script_command(question)).map_err(unstarted)?;
        self.watch(&mut process);
        let deadline = Instant::now() + timeout;
        loop {
            match process.read_line(Some(deadline)).and_then(&mut *hear) {
                Ok(_) => {}
                Err(Fault::Exited(status)) if status.is_none_or(|it| it.success()) => return Ok(()),
                Err(fault) => return Err(PerftError::Fault(fault, process.stderr_tail())),
            }
        }
    }

    fn script_command(&self, question: &Question) -> CommandLine {
        let mut command = self.command.clone();
        command.args.extend([question.depth.to_string(), question.fen.clone()]);
        command.args.extend((!question.moves.is_empty()).then(|| question.moves.join(" ")));
        command
    }

    fn watch(&self, process: &mut Process) {
        let stop = self.stop;
        process.cancel_when(|| stop.load(Ordering::Relaxed));
    }
}

fn uci_commands(perft_command: &str, Question { fen, moves, depth, .. }: &Question) -> [String; 2] {
    let moves =
        if moves.is_empty() { String::new() } else { format!(" moves {}", moves.join(" ")) };
    [format!("position fen {fen}{moves}"), format!("{perft_command} {depth}")]
}

/// An engine that counts in another thread says `readyok` at once, so that alone ends nothing.
fn hear_until_silent(
    engine: &mut Engine,
    silence: Duration,
    deadline: Instant,
    hear: &mut impl FnMut(String) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    let mut wait = silence;
    loop {
        match engine.read_line(Some(deadline.min(Instant::now() + wait))) {
            Err(Fault::Timeout) => break,
            line => wait = if hear(line?)? { LINGER } else { silence },
        }
    }
    engine.send("isready")?;
    loop {
        match engine.read_line(Some(deadline))? {
            line if line.trim() == "readyok" => return Ok(()),
            line => hear(line)?,
        };
    }
}
