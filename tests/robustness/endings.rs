//! Signals and closed pipes: the exit status tells the truth, and the results are kept.

use std::io;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::stored::Stored;
use crate::support::{Folder, PLYOMETER, Run};

const LONG_MATCH: &str = "match -each nodes=50 -openings generate -rounds 100000 -maxmoves 2";

/// Starts a job under `env` with this flag, and waits until its state file has a record.
fn start(folder: &Folder, signals: &str, arguments: &str) -> Child {
    let mut command = Command::new("env");
    command.args([signals, PLYOMETER]).args(arguments.split(' ')).args(["--state", "state"]);
    command.current_dir(folder.root()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    await_records(folder, &mut child, 2);
    child
}

fn records(folder: &Folder) -> usize {
    Stored::split(&folder.read("state")).records.len()
}

fn await_records(folder: &Folder, child: &mut Child, count: usize) {
    while records(folder) < count {
        assert_eq!(child.try_wait().unwrap(), None, "the job has ended");
        thread::sleep(Duration::from_millis(2));
    }
}

fn signal(child: &Child, names: &str) {
    let script = format!("for name in {names}; do kill -$name {}; done", child.id());
    Command::new("/bin/sh").args(["-c", &script]).output().unwrap();
}

fn into_closed_pipe(folder: &Folder, arguments: &str) -> Run {
    let (_, writer) = io::pipe().unwrap();
    Run::of(folder.command(arguments).stdout(writer))
}

#[test]
fn an_ignored_hangup_stays_ignored() {
    let folder = Folder::new();
    let mut child = start(&folder, "--ignore-signal=HUP", &format!("{LONG_MATCH} --json"));
    signal(&child, "HUP");
    await_records(&folder, &mut child, records(&folder) + 20);
    signal(&child, "TERM");
    Run::from(child.wait_with_output().unwrap()).with_status(130);
}

#[test]
fn a_signal_that_comes_twice_keeps_the_summary() {
    let folder = Folder::new();
    let child = start(&folder, "--default-signal", &format!("{LONG_MATCH} --json"));
    signal(&child, "TERM HUP TERM");
    let summary = Run::from(child.wait_with_output().unwrap()).json(130);
    assert!(summary["games"].as_u64().unwrap() > 0);
}

#[test]
fn a_shard_that_was_cut_short_says_so_and_so_does_its_merge() {
    let (folder, job) = (Folder::new(), "estimate 9 --method walk --seed 1 --threads 1");
    folder.json(&format!("{job} --samples 200 --shard 1/2 --state first"));
    let mut child =
        start(&folder, "--default-signal", &format!("{job} --samples 1e14 --shard 2/2 --json"));
    await_records(&folder, &mut child, 3);
    signal(&child, "TERM");
    assert_eq!(Run::from(child.wait_with_output().unwrap()).json(130)["complete"], false);

    let merged = folder.run("merge first state").with_status(0);
    assert!(
        merged.stderr.starts_with("warning: state: shard 2/2 is unfinished"),
        "{}",
        merged.stderr
    );
    assert!(merged.stdout.contains("unfinished"), "{}", merged.stdout);
    assert_eq!(
        folder.json(&format!("{job} --samples 200 --shard 2/2 --state state"))["complete"],
        true
    );
    assert_eq!(folder.json("merge first state")["complete"], true);
}

#[test]
fn merge_notices_a_shard_of_games_that_lags() {
    let folder = Folder::new();
    let merged = |games: [u32; 2], flags: &str| {
        for (shard, games) in [1, 2].into_iter().zip(games) {
            folder.json(&format!(
                "datagen {shard} --games {games} --shard {shard}/2 --seed 1 --nodes 1"
            ));
        }
        let run = folder.run(&format!("merge 1 2 --json {flags}"));
        (run.json(0)["complete"].as_bool(), run.stderr.matches("is unfinished").count())
    };
    assert_eq!(merged([5, 2], ""), (Some(false), 1));
    assert_eq!(merged([5, 5], ""), (None, 0));
    assert_eq!(merged([5, 5], "--games 5"), (Some(true), 0));
    assert_eq!(merged([5, 5], "--games 7"), (Some(false), 2));
}

#[test]
fn check_and_speed_leave_no_engine_behind_when_they_are_stopped() {
    let folder = Folder::new();
    folder.write("stuck", "echo $$ > id; exec sleep 600");
    for arguments in [&["check", "sh stuck", "--timeout", "600"][..], &["speed", "sh stuck", "sh"]]
    {
        folder.write("id", "");
        let mut command = folder.command("");
        let child =
            command.args(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        while !folder.read("id").ends_with(b"\n") {
            thread::sleep(Duration::from_millis(2));
        }
        signal(&child, "TERM");
        Run::from(child.wait_with_output().unwrap()).with_status(130);
        let id = String::from_utf8(folder.read("id")).unwrap();
        assert!(!std::path::Path::new("/proc").join(id.trim()).exists());
    }
}

#[test]
fn a_closed_pipe_changes_no_verdict_and_loses_no_page() {
    let folder = Folder::new();
    for (count, status) in [(15, 0), (16, 1)] {
        folder.write("suite", format!("4k3/8/8/8/8/8/8/4K2R w K - ;D1 {count}"));
        assert_eq!(into_closed_pipe(&folder, "perft-suite suite").with_status(status).stderr, "");
    }
    into_closed_pipe(&folder, "stats --wins 3 --losses 2 --draws 1 --html a").with_status(0);
    into_closed_pipe(&folder, &format!("{LONG_MATCH} --html b")).with_status(141);
    assert!(["a", "b"].iter().all(|page| folder.read(page).ends_with(b"</html>\n")));
    into_closed_pipe(&folder, "genfens 1000000").with_status(141);
}

#[test]
fn results_that_cannot_be_written_are_an_error() {
    let (folder, full) = (Folder::new(), std::fs::File::create("/dev/full").unwrap());
    Run::of(folder.command("perft 2").stdout(full)).assert_refused("cannot write the results");
}
