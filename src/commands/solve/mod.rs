//! `plyometer solve`.

mod results;

use std::num::{NonZeroU32, NonZeroU64};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use plyometer_arena::solve::{Suite, Worksheet};
use plyometer_arena::{CommandLine, EngineConfig, Limits, TimeControl, Update};

use crate::console::engines::{
    discard_state, file_name, files_of, own_program, warn_of_crowding, warn_of_skipped,
};
use crate::console::flags::{Threads, setting};
use crate::console::{
    FileKind, Outcome, Progress, Stage, note, prepare_outputs, stop_on_interrupt,
};
use crate::report::OutputFlags;
use results::{Results, Tally};

const DEFAULT_MOVETIME: Duration = Duration::from_secs(1);
const EXAMPLES: &str = "Examples:
  plyometer solve tactics.epd --movetime 500 --csv ours.csv --html ours.html
  plyometer solve tactics.epd --movetime 500 --csv theirs.csv --engine stockfish --option Hash=64
  plyometer fit ours.csv theirs.csv";

/// Time an engine on an EPD test suite, and fit its solve-time curve
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("threads", |flag| flag.help("Engines to run at once [default: one for each core]")))]
pub struct Args {
    /// An EPD file whose records have bm, am, dm or STS points
    suite: PathBuf,
    /// A UCI engine's command line [default: Plyometer]
    #[arg(long, value_name = "CMD")]
    engine: Option<CommandLine>,
    /// The engine's name in the results [default: its file's]
    #[arg(long)]
    name: Option<String>,
    /// Set a UCI option; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    option: Vec<(String, String)>,
    /// Milliseconds for each position [default: 1000, unless there is another limit]
    #[arg(long, value_name = "MS")]
    movetime: Option<NonZeroU32>,
    /// Nodes for each position
    #[arg(long, value_name = "N")]
    nodes: Option<NonZeroU64>,
    /// The depth for each position
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroU32>,
    /// Pass a record's dm or bm #N on as `go mate N`
    #[arg(long)]
    mate: bool,
    #[command(flatten)]
    threads: Threads,
    /// The positions are of Chess960
    #[arg(long)]
    chess960: bool,
    /// Store each result, so that the same command resumes the run
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Write a row for each position, which `plyometer fit` reads
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Show every miss, and the fits in full
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    output: OutputFlags,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let (mut suite, skipped) = Suite::read(&self.suite, self.chess960)?;
        if self.mate {
            suite.ask_for_mates();
        }
        warn_of_skipped(&self.suite, &skipped);
        let outputs = [
            (FileKind::Stored("solve"), self.state.as_deref()),
            (FileKind::Table("id,"), self.csv.as_deref()),
            (FileKind::Page, self.output.html.as_deref()),
        ];
        let engine = self.config()?;
        let inputs: Vec<_> = files_of(&engine).chain([self.suite.clone()]).collect();
        prepare_outputs(inputs.iter().map(PathBuf::as_path), &outputs)?;
        let new_state = self.state.as_deref().filter(|path| !path.exists());
        let mut sheet = Worksheet::open(&suite, &engine, self.state.as_deref())?;

        let outcome = self.solve(&suite, &engine, &mut sheet);
        let (done, total) = (sheet.attempts().count() as u64, suite.problems().len() as u64);
        if done == 0 && outcome.is_err() {
            drop(sheet);
            discard_state(new_state);
            return outcome.map(|()| Outcome::Success);
        }
        let tabled =
            self.csv.iter().filter(|_| done > 0).try_for_each(|path| sheet.write_csv(path));
        let results = Results::new(&engine, &sheet, skipped.count);
        self.output.deliver(
            || results.print(self.verbose),
            || results.json(),
            || results.page(),
        )?;
        tabled?;
        outcome?;
        if done == total {
            return Ok(Outcome::Success);
        }
        Stage { done, total: Some(total), units: "positions" }.note_stop(self.state.as_deref());
        Ok(Outcome::Interrupted)
    }

    fn config(&self) -> Result<EngineConfig> {
        let command = match &self.engine {
            Some(command) => command.clone(),
            None => CommandLine::new(own_program()?),
        };
        let mut limits = Limits::default();
        (limits.nodes, limits.depth) = (self.nodes, self.depth);
        let movetime = self.movetime.map(|time| Duration::from_millis(time.get().into()));
        if movetime.is_some() || !limits.is_bounded() {
            limits.time = TimeControl::PerMove(movetime.unwrap_or(DEFAULT_MOVETIME));
        }
        let name = self.name.clone().unwrap_or_else(|| file_name(&command));
        let mut config = EngineConfig::new(name, command, limits);
        config.options.clone_from(&self.option);
        Ok(config)
    }

    fn solve(&self, suite: &Suite, engine: &EngineConfig, sheet: &mut Worksheet) -> Result<()> {
        let (remaining, total) = (sheet.remaining(), suite.problems().len() as u64);
        let mut tally = Tally::of(sheet.attempts());
        Stage { done: tally.positions, total: Some(total), units: "positions" }.note_if_resumed();
        if remaining.is_empty() {
            return Ok(());
        }
        warn_of_crowding(self.threads.count(), "engines");
        let progress = Progress::start();
        let listen = |update| {
            match update {
                Update::Warning(warning) => progress.suspend(|| note!("warning: {warning}")),
                Update::Note(text) => progress.suspend(|| note!("{text}")),
                Update::Finished(attempt) => {
                    if let Err(error) = sheet.record(&attempt) {
                        return ControlFlow::Break(error);
                    }
                    let problem = &suite.problems()[attempt.index];
                    tally.add(problem, &attempt);
                    if let Some(fault) = &attempt.fault {
                        progress.suspend(|| note!("warning: {}: the engine {fault}", problem.id()));
                    }
                    if !self.output.json {
                        progress.suspend(|| note!("{}", results::line(problem, &attempt)));
                    }
                }
                _ => {}
            }
            progress.report(tally.positions, total, || format!("{} solved", tally.solved));
            ControlFlow::Continue(())
        };
        let (indices, stop) = (remaining.into_iter(), stop_on_interrupt());
        let failure = suite.run(engine, indices, self.threads.count(), stop, listen)?;
        Ok(failure.map_or_else(|| sheet.sync(), Err)?)
    }
}
