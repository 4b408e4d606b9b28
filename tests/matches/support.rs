use std::ops::Deref;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::binary::{self, Run};

/// An empty working directory, in which `./scripted` is the scripted engine.
pub struct Folder(binary::Folder);

impl Deref for Folder {
    type Target = binary::Folder;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Folder {
    pub fn new() -> Self {
        // A hard link cannot leave its file system.
        let folder = Self(binary::Folder::within(env!("CARGO_TARGET_TMPDIR")));
        let name = format!("scripted{}", env::consts::EXE_SUFFIX);
        fs::hard_link(binary::example("scripted_engine"), folder.path(&name)).unwrap();
        folder
    }

    /// A file that does not exist yet is empty.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.0.read(name)).into_owned()
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Run {
        self.run(arguments).with_status(0)
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        let run = self.run(arguments);
        run.assert_refused(cause);
        assert_eq!(run.stdout, "", "{arguments}");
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
    signal(child, "INT");
}

#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    use std::process::Command;

    let command = format!("kill -{name} {}", child.id());
    let kill = Command::new("kill").args(command.split(' ').skip(1)).status();
    // Some systems have `kill` only inside the shell.
    assert!(
        kill.or_else(|_| Command::new("sh").args(["-c", &command]).status()).unwrap().success()
    );
}
