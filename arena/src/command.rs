//! What to run, never through a shell.

use std::fmt;
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use serde::Serialize;

/// A program with its arguments. As text, it is split at spaces that are not inside quotes.
///
/// ```
/// let command: plyometer_arena::CommandLine = "lc0 --weights 'my net.pb'".parse()?;
/// assert_eq!(command.program, "lc0");
/// assert_eq!(command.args, ["--weights", "my net.pb"]);
/// # Ok::<(), plyometer_arena::CommandError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CommandLine {
    /// A path, or a name to look for on `PATH`.
    pub program: String,
    /// The arguments, passed as they are.
    pub args: Vec<String>,
    /// The working directory, where a relative `program` is looked for first.
    pub dir: Option<String>,
}

/// Text that is no command line.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// There is no program name.
    #[error("the command is empty")]
    Empty,
    /// A quote is never closed.
    #[error("the command `{0}` lacks a closing quote")]
    OpenQuote(String),
}

impl CommandLine {
    /// Runs `program` without arguments.
    pub fn new(program: impl Into<String>) -> Self {
        Self { program: program.into(), args: Vec::new(), dir: None }
    }

    /// Splits `text` into words at spaces that are not inside quotes.
    pub fn split(text: &str) -> Result<Vec<String>, CommandError> {
        // A backslash separates folders on Windows, and escapes elsewhere.
        let escaped = if cfg!(windows) { text.replace('\\', "\\\\") } else { text.to_owned() };
        shell_words::split(&escaped).map_err(|_| CommandError::OpenQuote(text.to_owned()))
    }

    pub(crate) fn to_command(&self) -> io::Result<Command> {
        // Platforms disagree on whether a relative path starts from the old directory or the new.
        let file = self.file().map(path::absolute).transpose()?;
        let mut command = Command::new(file.unwrap_or_else(|| PathBuf::from(&self.program)));
        command.args(&self.args);
        if let Some(dir) = &self.dir {
            if !Path::new(dir).is_dir() {
                let problem = format!("there is no directory `{dir}`");
                return Err(io::Error::new(io::ErrorKind::NotFound, problem));
            }
            command.current_dir(dir);
        }
        Ok(command)
    }

    /// The file that `program` names in `dir` or here, on Windows with or without its `.exe`.
    pub fn file(&self) -> Option<PathBuf> {
        let places = [self.dir.as_deref().unwrap_or("."), "."];
        let names = [self.program.clone(), self.program.clone() + std::env::consts::EXE_SUFFIX];
        let in_place = |place| names.iter().map(move |name| Path::new(place).join(name));
        places.into_iter().flat_map(in_place).find(|candidate| candidate.is_file())
    }
}

impl FromStr for CommandLine {
    type Err = CommandError;

    fn from_str(text: &str) -> Result<Self, CommandError> {
        if Self::new(text).file().is_some() {
            return Ok(Self::new(text));
        }
        let mut words = Self::split(text)?.into_iter();
        let program = words.next().filter(|word| !word.is_empty()).ok_or(CommandError::Empty)?;
        Ok(Self { program, args: words.collect(), dir: None })
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.program)?;
        self.args.iter().try_for_each(|arg| write!(f, " {}", shell_words::quote(arg)))
    }
}
