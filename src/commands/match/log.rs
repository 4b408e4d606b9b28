//! Where `-log` and `-debug` send the UCI transcript.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use anyhow::{Context, Result};
use plyometer_arena::{OutputFile, Traffic, Transcript};

use super::request::Request;
use crate::console::{note, say};

pub struct Log {
    began: Instant,
    file: Mutex<Option<File>>,
    /// Under `append=false`, the file and its old length, until the engines have started.
    stale: Mutex<Option<(PathBuf, u64)>>,
}

impl Log {
    pub fn open(request: &Request) -> Result<Arc<Self>> {
        let (mut file, mut stale) = (None, None);
        if let Some(OutputFile { path, append }) = request.log.as_ref().map(|log| &log.file) {
            let opened = OpenOptions::new().create(true).append(true).open(path);
            file = Some(opened.with_context(|| path.display().to_string())?);
            let length = path.metadata().map_or(0, |found| found.len());
            stale = (!append && length > 0).then(|| (path.clone(), length));
        }
        Ok(Arc::new(Self { began: Instant::now(), file: file.into(), stale: stale.into() }))
    }

    /// Carries out `append=false`. A run that fails before its first game only adds to the file.
    pub fn drop_old_contents(&self) {
        let _writing = self.file.lock();
        let stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(Err(error)) = stale.map(|(path, length)| drop_beginning(&path, length)) {
            note!("warning: the log keeps its old lines: {error}");
        }
    }

    fn stamped(&self, text: &str) -> String {
        format!("{} {text}", self.began.elapsed().as_millis())
    }

    pub fn write(&self, text: &str) {
        let mut slot = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = &mut *slot
            && let Err(error) = file.write_all((self.stamped(text) + "\n").as_bytes())
        {
            note!("warning: the log ends here: {error}");
            *slot = None;
        }
    }

    pub fn transcript(self: &Arc<Self>, request: &Request) -> Option<Transcript> {
        let to_file = request.log.as_ref().is_some_and(|log| log.has_transcript);
        let (log, to_console, is_json) = (Arc::clone(self), request.debug, request.output.json);
        let transcript = move |name: &str, serial, traffic, line: &str| {
            let arrow = if traffic == Traffic::Sent { '>' } else { '<' };
            let text = format!("{arrow}{name}({serial}): {line}");
            if to_file {
                log.write(&text);
            }
            match (to_console, is_json) {
                (true, false) => say!("{}", log.stamped(&text)),
                (true, true) => note!("{}", log.stamped(&text)),
                (false, _) => {}
            }
        };
        (to_file || to_console).then(|| Arc::new(transcript) as Transcript)
    }
}

fn drop_beginning(path: &Path, length: u64) -> io::Result<()> {
    let (mut file, mut rest) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(length))?;
    file.read_to_end(&mut rest)?;
    std::fs::write(path, rest)
}
