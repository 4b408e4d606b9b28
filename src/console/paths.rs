//! Checks on the files that a command is about to write, made before its work starts.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, is_separator};

use anyhow::{Context, Result, bail, ensure};
use plyometer_files::{format_name, resolve};
use same_file::Handle;

const SAMPLE_BYTES: u64 = 4096;

/// What a command writes to a file, which it may do only if the file holds the same or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A file of ours, by the name of its format.
    Stored(&'static str),
    Page,
    /// CSV that begins with this text.
    Table(&'static str),
    Pgn,
    Epd,
    /// Lines that begin with a time.
    Log,
    /// Any text that is none of the others.
    Text,
}

/// Refuses `outputs` that cannot be written, that hold something of another kind, or that are the
/// same file as one another or as one of the `inputs`. It makes their folders, and changes no file.
pub fn prepare_outputs<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: &[(FileKind, Option<&Path>)],
) -> Result<()> {
    let inputs = inputs.into_iter().filter(|path| path.is_file());
    let mut taken: Vec<_> = inputs.flat_map(Handle::from_path).map(Identity::Existing).collect();
    for (kind, path) in outputs.iter().filter_map(|&(kind, path)| Some((kind, path?))) {
        let name = path.display();
        ensure!(!path.is_dir(), "{name} is a directory");
        let identity =
            try_writing(kind, path).with_context(|| format!("cannot write to {name}"))?;
        let Some(identity) = identity else { continue };
        ensure!(!taken.contains(&identity), "{name} is given for two purposes");
        kind.check(path)?;
        taken.push(identity);
    }
    Ok(())
}

#[derive(PartialEq)]
enum Identity {
    Existing(Handle),
    /// Its folder and its name.
    Future(Handle, OsString),
}

/// A device or a pipe has no identity, since it can serve several purposes.
fn try_writing(kind: FileKind, path: &Path) -> io::Result<Option<Identity>> {
    let exists = match path.metadata() {
        Ok(found) if !found.is_file() => return Ok(None),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        found => found.is_ok(),
    };
    let not_a_file = || io::Error::other("that is no name for a file");
    if path.to_string_lossy().ends_with(is_separator) {
        return Err(not_a_file());
    }
    fs::create_dir_all(path.parent().ok_or_else(not_a_file)?)?;
    let target = resolve(path);
    let folder = target.with_file_name(".");
    if !exists || kind.is_replaced_whole() {
        tempfile::tempfile_in(&folder).map_err(|error| io::Error::from(error.kind()))?;
    }
    // Making the folder may have given `new/../old` a meaning.
    if target.exists() {
        OpenOptions::new().append(true).open(&target)?;
        return Ok(Some(Identity::Existing(Handle::from_path(&target)?)));
    }
    let name = target.file_name().ok_or_else(not_a_file)?;
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    let name = if ignores_case { name.to_ascii_lowercase() } else { name.to_owned() };
    Ok(Some(Identity::Future(Handle::from_path(folder)?, name)))
}

impl FileKind {
    /// Refuses a file that holds something else, as when `--html *.pgn` names the first input.
    pub fn check(self, path: &Path) -> Result<()> {
        if !path.is_file() || is_own_output(path) {
            return Ok(());
        }
        let mut sample = Vec::new();
        File::open(path)
            .and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut sample))
            .with_context(|| path.display().to_string())?;
        if sample.is_empty() {
            return Ok(());
        }
        let found = match (format_name(path), self) {
            (Ok(name), Self::Stored(wanted)) if name == wanted => return Ok(()),
            (Ok(name), _) => format!("{name} data"),
            // Its reader has more to say about a damaged or foreign file.
            (Err(error), Self::Stored(_)) => return Err(error.into()),
            _ if sample.contains(&0) => "binary data or UTF-16".to_owned(),
            _ if sample.starts_with(b"#!") => "a program".to_owned(),
            _ => match self.recognise(&String::from_utf8_lossy(&sample)) {
                found if found == self => return Ok(()),
                Self::Text if self.is_named_so(path) => return Ok(()),
                found => found.description(),
            },
        };
        bail!("{} is not {} but {found}, so it is left alone", path.display(), self.description())
    }

    fn recognise(self, sample: &str) -> Self {
        let lines = sample.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
        let mut content =
            lines.filter(|line| !line.is_empty() && !line.starts_with(['#', ';', '%']));
        let first = content.next().unwrap_or_default();
        let (word, rest) = first.split_once(' ').unwrap_or((first, ""));
        let is_tag = word.starts_with('[') && rest.starts_with('"');
        match self {
            Self::Table(beginning) if first.starts_with(beginning) => self,
            Self::Log if !rest.is_empty() && word.parse::<u64>().is_ok() => self,
            _ if is_tag => Self::Pgn,
            _ if plyometer_files::epd::split(first).is_ok() => Self::Epd,
            _ if first.starts_with("<!") || first.starts_with("<html") => Self::Page,
            _ => Self::Text,
        }
    }

    fn is_named_so(self, path: &Path) -> bool {
        let target = resolve(path);
        let extension = target.extension().unwrap_or_default().to_ascii_lowercase();
        matches!(
            (self, &*extension.to_string_lossy()),
            (Self::Page, "html" | "htm")
                | (Self::Table(_), "csv")
                | (Self::Log, "log")
                | (Self::Pgn, "pgn")
                | (Self::Epd, "epd" | "fen")
        )
    }

    /// Such a file is replaced by renaming another, for which its folder must be writable.
    fn is_replaced_whole(self) -> bool {
        matches!(self, Self::Stored(_) | Self::Page | Self::Table(_))
    }

    fn description(self) -> String {
        match self {
            Self::Stored(name) => return format!("{name} data"),
            Self::Page => "a web page",
            Self::Table(_) => "a table of such results",
            Self::Pgn => "PGN",
            Self::Epd => "EPD",
            Self::Log => "a log",
            Self::Text => "plain text",
        }
        .to_owned()
    }
}

/// `/dev/stdout` is a file when the output is redirected.
fn is_own_output(path: &Path) -> bool {
    let streams = [Handle::stdout(), Handle::stderr()];
    path.starts_with("/dev")
        && Handle::from_path(path).is_ok_and(|file| streams.iter().flatten().any(|it| *it == file))
}
