use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

const PLYOMETER: &str = env!("CARGO_BIN_EXE_plyometer");

static SCRIPTED_ENGINE: LazyLock<PathBuf> = LazyLock::new(|| {
    let name = format!("examples/scripted_engine{}", env::consts::EXE_SUFFIX);
    let path = Path::new(PLYOMETER).with_file_name(name);
    // `cargo test` builds the examples, but `cargo test --test matches` does not.
    if !path.exists() {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--example", "scripted_engine"]);
        cargo.args((!cfg!(debug_assertions)).then_some("--release"));
        assert!(cargo.status().unwrap().success());
    }
    path
});

/// An empty working directory, in which `./scripted` is the scripted engine.
pub struct Folder(TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        let name = format!("scripted{}", env::consts::EXE_SUFFIX);
        fs::hard_link(&*SCRIPTED_ENGINE, folder.path(&name)).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// A file that does not exist yet is empty.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        let mut command = Command::new(PLYOMETER);
        command.current_dir(&self.0).args(shell_words::split(arguments).unwrap());
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.spawn(arguments).wait_with_output().unwrap().into()
    }

    pub fn succeed(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "{arguments}\n{}", run.stderr);
        run
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{arguments} --json")).stdout).unwrap()
    }

    pub fn refuses(&self, arguments: &str, cause: &str) {
        let run = self.run(arguments);
        assert_eq!((run.status, &*run.stdout), (Some(2), ""), "{arguments}\n{}", run.stderr);
        assert_contains(&run.stderr, cause);
    }

    /// The values of a tag in each game of a PGN file.
    pub fn tags(&self, name: &str, tag: &str) -> Vec<String> {
        let value = |line: &str| {
            Some(line.strip_prefix(&format!("[{tag} \""))?.strip_suffix("\"]")?.to_owned())
        };
        self.read(name).lines().filter_map(value).collect()
    }
}

/// The start of a `match` between the scripted engines `a` and `b`, each with these further keys.
pub fn duel(a: &str, b: &str) -> String {
    format!("match -engine cmd=./scripted name=a {a} -engine cmd=./scripted name=b {b}")
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "waited in vain");
        thread::sleep(Duration::from_millis(5));
    }
}

#[cfg(unix)]
pub fn press_ctrl_c(child: &Child) {
    let command = format!("kill -INT {}", child.id());
    let kill = Command::new("kill").args(command.split(' ').skip(1)).status();
    // Some systems have `kill` only inside the shell.
    assert!(
        kill.or_else(|_| Command::new("sh").args(["-c", &command]).status()).unwrap().success()
    );
}
