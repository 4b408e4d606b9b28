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
