//! Other people's move generators, as child processes.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use plyometer_arena::{CommandLine, Engine, Fault, Process, StartError};
use plyometer_movegen::Variant;
use plyometer_perft::debug::{Answer, Failure, Query, Subject};

use crate::console::stop_on_interrupt;

const START_PATIENCE: Duration = Duration::from_secs(30);
const BASE_PATIENCE: Duration = Duration::from_secs(10);
/// Generators in interpreted languages manage about this many leaves a second.
const SLOWEST_SPEED: u128 = 50_000;
const MAX_PATIENCE_SECONDS: u32 = 10_000_000;
/// More than any position has.
const MAX_LISTED_MOVES: usize = 10_000;

#[derive(clap::Args)]
pub struct SubjectFlags {
    /// A UCI engine that answers `go perft N`, with its arguments
    #[arg(long, value_name = "CMD", group = "subject")]
    engine: Option<CommandLine>,
    /// A perftree script, which is run as `CMD DEPTH FEN [MOVES]`
    #[arg(long, value_name = "CMD", group = "subject")]
    script: Option<CommandLine>,
    /// What the engine calls `go perft`, such as `perft` or `divide`
    #[arg(long, value_name = "WORDS", default_value = "go perft", requires = "engine")]
    perft_command: String,
    /// Seconds after which a count is taken to hang [default: 10, and 1 more per 50,000 leaves]
    #[arg(long, value_name = "SECONDS", requires = "subject", value_parser = parse_timeout)]
    timeout: Option<Duration>,
}

fn parse_timeout(text: &str) -> Result<Duration, String> {
    let is_in_range = |seconds: &f64| *seconds > 0.0 && *seconds <= MAX_PATIENCE_SECONDS.into();
    let seconds = text.parse().ok().filter(is_in_range).map(Duration::from_secs_f64);
    seconds.ok_or(format!("expected seconds, above 0 and up to {MAX_PATIENCE_SECONDS}"))
}

impl SubjectFlags {
    /// The engine or script, which starts when it is first asked.
    pub fn subject(&self) -> Option<Box<dyn Subject + '_>> {
        match (&self.engine, &self.script) {
            (Some(command), _) => Some(Box::new(UciEngine { flags: self, command, running: None })),
            (_, Some(command)) => Some(Box::new(Script { flags: self, command })),
            (None, None) => None,
        }
    }

    /// What to type to ask `query` by hand.
    pub fn input(&self, query: &Query) -> Vec<String> {
        if let Some(command) = &self.script {
            return vec![script_command(command, query).to_string()];
        }
        let is_chess960 = query.start().variant() == Variant::Chess960;
        let option = is_chess960.then(|| "setoption name UCI_Chess960 value true".to_owned());
        option.into_iter().chain(self.uci_commands(query)).collect()
    }

    fn uci_commands(&self, query: &Query) -> [String; 2] {
        let moves = query.move_names().join(" ");
        let moves = if moves.is_empty() { moves } else { format!(" moves {moves}") };
        let position = format!("position fen {}{moves}", query.start().fen());
        [position, format!("{} {}", self.perft_command, query.depth())]
    }

    fn patience(&self, leaves: u128) -> Duration {
        let seconds = (leaves / SLOWEST_SPEED).min(MAX_PATIENCE_SECONDS.into());
        self.timeout.unwrap_or(BASE_PATIENCE + Duration::from_secs(seconds as u64))
    }
}

struct UciEngine<'a> {
    flags: &'a SubjectFlags,
    command: &'a CommandLine,
    /// With the variant that it is set to.
    running: Option<(Engine, Variant)>,
}

impl UciEngine<'_> {
    /// Takes the engine, started and set to `variant`.
    fn take_ready(&mut self, variant: Variant) -> Result<Engine, Failure> {
        let (mut engine, current) = match self.running.take() {
            Some(running) => running,
            None => match Engine::start_with(self.command, START_PATIENCE, cancel_on_interrupt) {
                Ok(engine) => (engine, Variant::Standard),
                Err(StartError::Handshake { fault: Fault::Cancelled, .. }) => {
                    Err(Failure::Stopped)?
                }
                Err(error) => Err(Failure::Unusable(error.to_string()))?,
            },
        };
        if variant != current {
            let value = (variant == Variant::Chess960).to_string();
            engine.set_option("UCI_Chess960", &value).map_err(|error| {
                Failure::Unusable(format!("`{}` {error}, which Chess960 needs", self.command))
            })?;
        }
        Ok(engine)
    }
}

impl Subject for UciEngine<'_> {
    fn divide(&mut self, query: &Query, leaves: u128) -> Result<Answer, Failure> {
        let (variant, patience) = (query.start().variant(), self.flags.patience(leaves));
        let mut engine = self.take_ready(variant)?;
        let commands = self.flags.uci_commands(query).join("\n");
        let mut converse = || {
            // This also skips whatever followed the last total.
            engine.synchronize(START_PATIENCE)?;
            engine.send(&commands)?;
            let (mut answer, deadline) = (Answer::default(), Instant::now() + patience);
            while answer.total.is_none() {
                let line = engine.read_line(Some(deadline))?;
                if shows_no_perft(&line) {
                    return Ok(Err(line));
                }
                take_line(&mut answer, &line)?;
            }
            Ok(Ok(answer))
        };
        let answer = converse().map_err(|fault| failure(fault, patience, &engine.stderr_tail()))?;
        self.running = Some((engine, variant));
        answer.map_err(|line| {
            let (engine, perft) = (self.command, &self.flags.perft_command);
            let advice = "name its own word with --perft-command, or use --script";
            Failure::Unusable(format!("`{engine}` answers `{perft}` with `{line}`; {advice}"))
        })
    }
}

/// Whether the engine has started a search, or does not know the command.
fn shows_no_perft(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    line.starts_with("bestmove") || line.contains(" score ") || line.contains("unknown command")
}

struct Script<'a> {
    flags: &'a SubjectFlags,
    command: &'a CommandLine,
}

impl Subject for Script<'_> {
    fn divide(&mut self, query: &Query, leaves: u128) -> Result<Answer, Failure> {
        let unusable = |problem| Failure::Unusable(format!("`{}` {problem}", self.command));
        let mut process = Process::start(&script_command(self.command, query))
            .map_err(|error| unusable(format!("cannot be started: {error}")))?;
        cancel_on_interrupt(&mut process);
        let patience = self.flags.patience(leaves);
        let (mut answer, deadline) = (Answer::default(), Instant::now() + patience);
        loop {
            match process.read_line(Some(deadline)).and_then(|line| take_line(&mut answer, &line)) {
                Ok(()) => {}
                Err(Fault::Exited(status)) if status.is_none_or(|status| status.success()) => break,
                Err(fault) => return Err(failure(fault, patience, &process.stderr_tail())),
            }
        }
        if answer == Answer::default() && leaves > 0 {
            return Err(unusable("printed neither lines such as `e2e4 20` nor a total".to_owned()));
        }
        Ok(answer)
    }
}

fn script_command(script: &CommandLine, query: &Query) -> CommandLine {
    let (mut command, moves) = (script.clone(), query.move_names().join(" "));
    command.args.extend([query.depth().to_string(), query.start().fen()]);
    command.args.extend((!moves.is_empty()).then_some(moves));
    command
}

fn take_line(answer: &mut Answer, line: &str) -> Result<(), Fault> {
    answer.read_line(line);
    if answer.moves.len() > MAX_LISTED_MOVES { Err(Fault::Flood) } else { Ok(()) }
}

fn cancel_on_interrupt(process: &mut Process) {
    process.cancel_when(|| stop_on_interrupt().load(Ordering::Relaxed));
}

fn failure(fault: Fault, patience: Duration, stderr: &str) -> Failure {
    match fault {
        Fault::Timeout => Failure::Hang(patience),
        Fault::Cancelled => Failure::Stopped,
        _ if stderr.is_empty() => Failure::Crash(fault.to_string()),
        _ => Failure::Crash(format!("{fault}; its stderr ends: {stderr}")),
    }
}
