//! What the commands that run engines share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;
use plyometer_arena::{CommandLine, EngineConfig, Skipped};

use crate::console::flags::cores;
use crate::console::{note, warn_of_unusable};

/// The command that starts Plyometer's own engine.
pub fn own_program() -> anyhow::Result<String> {
    let path = std::env::current_exe().context("cannot find this program's own file")?;
    Ok(path.to_string_lossy().into_owned())
}

/// An engine's name when it is given none.
pub fn file_name(command: &CommandLine) -> String {
    let name = Path::new(&command.program).file_name().unwrap_or_default();
    name.to_string_lossy().trim_end_matches(".exe").to_owned()
}

/// The paths that an engine may be made of, such as a script or a network, which no output may be.
pub fn files_of(engine: &EngineConfig) -> impl Iterator<Item = PathBuf> {
    let CommandLine { program, args, dir } = &engine.command;
    let values = engine.options.iter().map(|(_, value)| value);
    let words = [program].into_iter().chain(args).chain(values);
    words.flat_map(move |word| [word.into(), Path::new(dir.as_deref().unwrap_or(".")).join(word)])
}

/// A mistyped command must not leave behind an empty state file that refuses the corrected one.
pub fn discard_state(new_state: Option<&Path>) {
    if let Some(path) = new_state {
        let _ = std::fs::remove_file(plyometer_files::resolve(path));
    }
}

pub fn warn_of_skipped(path: &Path, skipped: &Skipped) {
    warn_of_unusable(path, skipped.first.iter().cloned(), skipped.count);
}

/// Engines that share a core get less time than their clocks show.
pub fn warn_of_crowding(at_once: NonZeroUsize, what: &str) {
    let cores = cores();
    if at_once > cores {
        note!("warning: {at_once} {what} at once on {cores} cores will disturb the clocks");
    }
}
