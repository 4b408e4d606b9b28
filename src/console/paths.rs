//! Checks on the files that a command is about to write.

use std::fs::File;
use std::io::Read;
use std::path::{self, Path};

use anyhow::{Context, ensure};

/// Finds out before hours of work that a result would overwrite another file, or has nowhere to go.
pub fn prepare_outputs(input: Option<&Path>, outputs: &[Option<&Path>]) -> anyhow::Result<()> {
    let resolve = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path));
    let mut taken = Vec::from_iter(input.and_then(|input| resolve(input).ok()));
    for &path in outputs.iter().flatten() {
        let name = path.display();
        let resolved = resolve(path).with_context(|| format!("cannot write to `{name}`"))?;
        ensure!(!resolved.is_dir(), "{name} is a directory");
        let is_device = resolved.exists() && !resolved.is_file();
        ensure!(is_device || !taken.contains(&resolved), "{name} is given for two purposes");
        if let Some(folder) = resolved.parent() {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot write to {name}"))?;
        }
        taken.push(resolved);
    }
    Ok(())
}

/// A kind of result that replaces an earlier one of its kind.
pub struct FileKind {
    name: &'static str,
    extensions: &'static [&'static str],
    beginning: &'static [u8],
}

impl FileKind {
    pub const PAGE: Self =
        Self { name: "a web page", extensions: &["html", "htm"], beginning: b"<" };
    pub const TABLE: Self = Self { name: "a CSV file", extensions: &["csv"], beginning: b"id," };

    /// Guards against `--html *.pgn`, in which the first input is taken for the result's name.
    pub fn check_replaceable(&self, path: &Path) -> anyhow::Result<()> {
        let is_named_so = self.extensions.iter().any(|end| path.extension() == Some(end.as_ref()));
        if is_named_so || path.is_symlink() || !path.is_file() {
            return Ok(());
        }
        let mut found = Vec::new();
        File::open(path)
            .and_then(|file| file.take(self.beginning.len() as u64).read_to_end(&mut found))
            .with_context(|| path.display().to_string())?;
        let is_alike = found.is_empty() || found == self.beginning;
        ensure!(is_alike, "{} is not {}, so it is left alone", path.display(), self.name);
        Ok(())
    }
}
