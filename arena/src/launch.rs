//! Brings an engine from its command line to the point where it can play.

use std::io;

use crate::engine::{is_error, words_of};
use crate::process::Setup;
use crate::{Engine, EngineConfig, OptionError, Process, StartError, Timeouts};

/// Words by which a reply to an option shows that the option did not take.
const COMPLAINTS: [&str; 9] = [
    "error",
    "fail",
    "cannot",
    "could not",
    "unable",
    "invalid",
    "unknown",
    "no such",
    "not found",
];

/// Why engines cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlayError {
    /// An engine does not start.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The named engine starts, but cannot play.
    #[error("{0} {1}")]
    Unfit(String, String),
    /// A setting that must not be left out is one that the engine's declarations rule out.
    #[error("{engine} {cause}")]
    Setting {
        /// The engine's name.
        engine: String,
        /// What rules it out.
        cause: OptionError,
    },
    /// An engine answers a setting with `info string error:`.
    #[error("{engine} refuses an option: {reply}")]
    Refused {
        /// The engine's name.
        engine: String,
        /// Its words.
        reply: String,
    },
    /// A result cannot be stored.
    #[error(transparent)]
    File(#[from] plyometer_files::Error),
    /// The operating system has no more threads.
    #[error("cannot start a thread for each board: {0}")]
    Threads(io::Error),
}

/// An engine that is ready, and what came of its options.
pub(crate) struct Launched {
    pub engine: Engine,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

pub(crate) fn launch(
    config: &EngineConfig,
    chess960: bool,
    processors: &[usize],
    timeouts: Timeouts,
    prepare: impl FnOnce(&mut Process),
) -> Result<Launched, PlayError> {
    let (name, setup) = (&config.name, Setup { processors, stderr: config.stderr.as_deref() });
    let mut engine = Engine::start_as(&config.command, setup, timeouts.startup, |process| {
        prepare(process);
        // If this fails, so does the handshake.
        let _ = config.init.iter().try_for_each(|line| process.send(line));
    })?;
    let (mut warnings, mut notes) = (Vec::new(), Vec::new());
    if config.ponder && engine.set_option("Ponder", "true").is_err() {
        warnings.push(format!("{name} has no option `Ponder`, and may not be able to"));
    }
    // Engines clear their table with all their threads, so those are set before its size.
    let mut options: Vec<_> = config.options.iter().collect();
    options.sort_by_key(|(option, _)| !option.eq_ignore_ascii_case("Threads"));
    for (option, value) in options {
        match engine.set_option(option, value) {
            // Ours would refuse the value. With others, the runners' custom is to play on.
            Err(cause @ OptionError::BadValue { .. }) if is_ours(&engine) => {
                return Err(PlayError::Setting { engine: name.clone(), cause });
            }
            Err(error) => warnings.push(format!("{name} {error}, so it is not set")),
            Ok(()) => {}
        }
    }
    let unfit = |problem| PlayError::Unfit(name.clone(), problem);
    if chess960 {
        let set = engine.set_option("UCI_Chess960", "true");
        set.map_err(|error| unfit(format!("{error}, so it cannot play Chess960")))?;
    }
    let replies = engine
        .replies(timeouts.new_game)
        .map_err(|fault| unfit(format!("{fault} when sent `isready`{}", engine.last_words())))?;
    if !config.options.is_empty() {
        ensure_accepted(name, &engine, &replies)?;
        for reply in replies.iter().map(|line| words_of(line)) {
            // An echo of an option such as `FailHighMargin` is no complaint.
            let echoes = config.options.iter().flat_map(|(option, value)| [option, value]);
            let echoes = echoes.map(|echo| echo.to_lowercase()).filter(|echo| is_complaint(echo));
            let rest = echoes.fold(reply.to_lowercase(), |rest, echo| rest.replace(&echo, ""));
            let remarks = if is_complaint(&rest) { &mut warnings } else { &mut notes };
            remarks.push(format!("{name} replies to its options: {reply}"));
        }
    }
    Ok(Launched { engine, warnings, notes })
}

pub(crate) fn ensure_accepted(
    name: &str,
    engine: &Engine,
    replies: &[String],
) -> Result<(), PlayError> {
    // The first release of Plyometer, which patches are tested against, has other words for it.
    let is_refusal =
        |reply: &String| is_error(reply) || is_ours(engine) && reply.contains(" is unchanged: ");
    match replies.iter().map(|line| words_of(line)).find(is_refusal) {
        Some(reply) => Err(PlayError::Refused { engine: name.to_owned(), reply }),
        None => Ok(()),
    }
}

fn is_complaint(lowercase: &str) -> bool {
    COMPLAINTS.iter().any(|word| lowercase.contains(word))
}

fn is_ours(engine: &Engine) -> bool {
    engine.name().starts_with("Plyometer")
}
