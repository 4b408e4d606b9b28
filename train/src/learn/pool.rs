//! The games in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use plyometer_files::Error;

use crate::data;

pub struct PoolFile {
    pub name: String,
    pub path: PathBuf,
    pub positions: u64,
    pub bytes: u64,
    pub seed: u64,
}

pub fn games_name(round: usize) -> String {
    format!("round-{round:03}.games")
}

/// Every `*.games` file in `folder`, by name.
pub fn survey(folder: &Path) -> Result<Vec<PoolFile>, Error> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| Error::new(folder, error))? {
        let path = entry.map_err(|error| Error::new(folder, error))?.path();
        if path.extension().is_some_and(|extension| extension == "games") {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let bytes = path.metadata().map_err(|error| Error::new(&path, error))?.len();
            files.push(PoolFile {
                name,
                positions: data::count(&path)?.positions,
                bytes,
                seed: data::read_settings(&path)?.seed,
                path,
            });
        }
    }
    files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(files)
}

/// Deletes the games of the oldest rounds until `files` take at most `bytes`. A file that lacks its
/// round's seed was put there by a user, and stays.
pub fn retire(files: &mut Vec<PoolFile>, seeds: &[u64], bytes: u64) -> Result<(), Error> {
    for (name, &seed) in (1..).map(games_name).zip(seeds) {
        if files.iter().map(|file| file.bytes).sum::<u64>() > bytes
            && let Some(index) =
                files.iter().position(|file| file.name == name && file.seed == seed)
        {
            let PoolFile { path, .. } = files.remove(index);
            fs::remove_file(&path).map_err(|error| Error::new(&path, error))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_rounds_go_first_and_a_users_games_never() {
        let folder = tempfile::tempdir().unwrap();
        let create = |name: String| {
            let path = folder.path().join(&name);
            fs::write(&path, "").unwrap();
            PoolFile { name, path, positions: 20, bytes: 100, seed: 7 }
        };
        let mut files = Vec::from(
            ["mine.games".into(), games_name(1), games_name(2), games_name(3)].map(create),
        );
        for (bytes, left) in [(400, 4), (399, 3), (0, 2)] {
            retire(&mut files, &[7, 7, 8], bytes).unwrap();
            assert_eq!((files.len(), fs::read_dir(&folder).unwrap().count()), (left, left));
            assert_eq!(files.iter().any(|file| file.name == games_name(1)), left == 4);
        }
        assert_eq!([&*files[0].name, &*files[1].name], ["mine.games", "round-003.games"]);
    }
}
