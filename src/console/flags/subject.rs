//! The flags that name somebody's move generator.

use std::time::Duration;

use plyometer_arena::perft::{Generator, PerftError, Question};
use plyometer_arena::{CommandLine, Fault};
use plyometer_movegen::Variant;
use plyometer_perft::debug::{Calibrated, Failure, Need, Program, Query, Subject};

use super::seconds;
use crate::console::stop_on_interrupt;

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
    #[arg(long, value_name = "SECONDS", requires = "subject", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl SubjectFlags {
    /// The engine or script, which starts when it is first asked.
    pub fn subject(&self, need: Need) -> Option<impl Subject> {
        Some(Calibrated::new(Dialogue(self.generator()?), need, self.timeout))
    }

    /// What to type to ask `query` by hand.
    pub fn input(&self, query: &Query) -> Vec<String> {
        self.generator().map(|generator| generator.input(&question(query))).unwrap_or_default()
    }

    fn generator(&self) -> Option<Generator> {
        let stop = stop_on_interrupt();
        let engine = self.engine.clone().map(|it| Generator::engine(it, &self.perft_command, stop));
        engine.or_else(|| Some(Generator::script(self.script.clone()?, stop)))
    }
}

/// Joins the arena, which knows processes, to perft, which knows positions.
struct Dialogue(Generator);

impl Program for Dialogue {
    fn print_divide(
        &mut self,
        query: &Query,
        timeout: Duration,
        has_last_line: bool,
        hear: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), Failure> {
        self.0.ask(&question(query), timeout, has_last_line, hear).map_err(|error| match error {
            PerftError::Fault(Fault::Timeout, _) => Failure::Hang(timeout),
            PerftError::Fault(Fault::Cancelled, _) => Failure::Stopped,
            PerftError::Fault(..) => Failure::Crash(error.to_string()),
            _ => Failure::Unusable(error.to_string()),
        })
    }
}

fn question(query: &Query) -> Question {
    Question {
        fen: query.start().fen(),
        moves: query.move_names(),
        depth: query.depth().plies(),
        chess960: query.start().variant() == Variant::Chess960,
    }
}
