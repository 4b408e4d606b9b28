//! Where `-log` and `-debug` send the UCI transcript.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use anyhow::{Context, Result};
use plyometer_arena::{Traffic, Transcript};

use super::request::Request;
use crate::console::{note, say};

pub struct Log {
    began: Instant,
    file: Mutex<Option<File>>,
}

impl Log {
    pub fn open(request: &Request) -> Result<Arc<Self>> {
        let file = request.log.as_ref().map(|log| {
            let (path, append) = (&log.file.path, log.file.append);
            let file = OpenOptions::new()
                .create(true)
                .write(true)
                .append(append)
                .truncate(!append)
                .open(path);
            file.with_context(|| path.display().to_string())
        });
        Ok(Arc::new(Self { began: Instant::now(), file: Mutex::new(file.transpose()?) }))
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
