//! The names of earlier releases.
#![allow(missing_docs)]

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use plyometer_engine::nnue::WdlModel;

use crate::trainer::{Epoch, Trainer};

#[deprecated = "renamed to `fit_wdl`"]
pub fn fit_odds(paths: &[PathBuf]) -> Result<WdlModel, plyometer_files::Error> {
    crate::trainer::fit_wdl(paths)
}

impl Trainer<'_> {
    #[deprecated = "`train_epoch` also reports a file that can no longer be read"]
    pub fn run_epoch(&mut self, stop: &AtomicBool, progress: impl FnMut(usize)) -> Option<Epoch> {
        self.train_epoch(None, stop, progress).ok()?
    }
}
