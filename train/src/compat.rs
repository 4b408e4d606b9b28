//! The names of earlier releases.
#![allow(missing_docs)]

use std::path::PathBuf;

use plyometer_engine::nnue::WdlModel;

#[deprecated = "renamed to `fit_wdl`"]
pub fn fit_odds(paths: &[PathBuf]) -> Result<WdlModel, plyometer_files::Error> {
    crate::trainer::fit_wdl(paths)
}
