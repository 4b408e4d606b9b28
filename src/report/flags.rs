//! The flags that choose between text, JSON and a page.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use serde_json::Value;

use super::Page;
use crate::console::{FileKind, Outcome, prepare_outputs, print_json};

#[derive(clap::Args, Default)]
pub struct OutputFlags {
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(page_path))]
    pub html: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

fn page_path(path: PathBuf) -> anyhow::Result<PathBuf> {
    prepare_outputs([], &[(FileKind::Page, Some(&path))]).map(|()| path)
}

impl OutputFlags {
    /// Gives a result in the forms that were asked for.
    pub fn deliver(
        &self,
        print: impl FnOnce(),
        json: impl FnOnce() -> Value,
        page: impl FnOnce() -> Page,
    ) -> anyhow::Result<Outcome> {
        if self.json {
            print_json(&json())
        } else {
            print()
        }
        if let Some(path) = &self.html {
            page().write(path)?;
        }
        Ok(Outcome::Success)
    }
}
