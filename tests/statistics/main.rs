//! Drives `stats`, `plan`, `fit` and `clock` through the real binary.

mod clock;
mod fit;
mod plan;
mod ratings;
mod stats;
mod verdict;

use std::fs;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// A folder in which the binary runs.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with_file(self, name: &str, text: &str) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    /// Copies in a file from `inputs`.
    fn with_input(self, name: &str) -> Self {
        let inputs = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/statistics/inputs/");
        fs::copy(format!("{inputs}{name}"), self.0.path().join(name)).unwrap();
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plyometer"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    /// What the command prints on stdout.
    fn lines(&self, arguments: &str) -> Vec<String> {
        let run = self.command(arguments).assert().success();
        String::from_utf8_lossy(&run.get_output().stdout).lines().map(str::to_owned).collect()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Checks the exit status, and returns stdout and stderr with each run of spaces made one.
    fn run(&self, arguments: &str, status: i32) -> [String; 2] {
        let run = self.command(arguments).assert().code(status);
        [&run.get_output().stdout, &run.get_output().stderr].map(|bytes| {
            String::from_utf8_lossy(bytes).split_whitespace().collect::<Vec<_>>().join(" ")
        })
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"), 0)[0]).unwrap()
    }

    #[track_caller]
    fn assert_says(&self, arguments: &str, phrases: &[&str]) {
        let said = self.run(arguments, 0).join(" ");
        for phrase in phrases {
            assert!(said.contains(phrase), "{phrase:?} is not in {said:?}");
        }
    }

    #[track_caller]
    fn assert_refuses(&self, arguments: &str, cause: &str) {
        let [_, error] = self.run(arguments, 2);
        assert!(error.contains(cause), "{cause:?} is not in {error:?}");
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    let is_near = found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance);
    assert!(is_near, "{found} is not {expected} ± {tolerance}");
}
