//! Runs the real binary in a scratch folder.

// Each suite uses a part of this.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

pub const PLYOMETER: &str = env!("CARGO_BIN_EXE_plyometer");

/// `cargo test` builds the examples, but `cargo test --test NAME` does not.
pub fn example(name: &str) -> PathBuf {
    // A second build would replace the file under the tests that run it.
    static BUILDING: Mutex<()> = Mutex::new(());
    let _turn = BUILDING.lock();
    let file = format!("examples/{name}{}", std::env::consts::EXE_SUFFIX);
    let path = Path::new(PLYOMETER).with_file_name(file);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("examples/{name}.rs"));
    let modified = |path: &Path| path.metadata().and_then(|found| found.modified()).ok();
    if modified(&path) < modified(&source) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--example", name]);
        cargo.args((!cfg!(debug_assertions)).then_some("--release"));
        assert!(cargo.status().unwrap().success());
    }
    path
}

/// What a finished command left behind.
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn with_status(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, reason: &str) {
        assert_eq!(self.status, Some(2), "{}{}", self.stdout, self.stderr);
        assert!(self.stderr.contains(reason), "`{reason}` is not in: {}", self.stderr);
    }
}

/// `plyometer` with these arguments, which are split as a shell would.
pub fn plyometer(arguments: &str) -> Command {
    let mut command = Command::new(PLYOMETER);
    command.args(shell_words::split(arguments).unwrap());
    command
}

pub fn run(arguments: &str) -> Run {
    Run::of(&mut plyometer(arguments))
}

/// A scratch folder to run in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn within(parent: &str) -> Self {
        Self(tempfile::tempdir_in(parent).unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = plyometer(arguments);
        command.current_dir(self.root());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The result of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json(0)
    }

    /// A file that does not exist yet is empty.
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }
}
