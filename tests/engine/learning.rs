//! `plyometer datagen`, `merge` and `train`.

use std::collections::HashSet;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;
use shakmaty::Position;
use tempfile::TempDir;

use crate::session::{Session, plyometer, referee, refusal, run, run_json};

fn file(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).to_str().unwrap().to_owned()
}

fn datagen<'a>(path: &'a str, games: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["datagen", path, "--games", games, "--nodes", "60", "--seed", "7"], more].concat()
}

/// Starts a command, and kills it once `path` has grown past `bytes`.
fn kill_when_written(arguments: &[&str], path: &str, bytes: u64) {
    let mut child =
        plyometer().args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !fs::metadata(path).is_ok_and(|found| found.len() > bytes) {
        assert!(child.try_wait().unwrap().is_none() || Path::new(path).exists());
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn killed_sharded_and_parallel_runs_all_give_the_same_games() {
    let folder = tempfile::tempdir().unwrap();
    let [whole, killed, odd, even, merged] =
        ["whole", "killed", "odd", "even", "merged"].map(|name| file(&folder, name));
    let tally = run_json(&datagen(&whole, "12", &["--threads", "1"]));
    assert_eq!(tally["games"], 12);

    let command = datagen(&killed, "12", &["--threads", "1"]);
    kill_when_written(&command, &killed, 600);
    assert_eq!(run_json(&command), tally);
    assert_eq!(fs::read(&killed).unwrap(), fs::read(&whole).unwrap());

    run_json(&datagen(&odd, "5", &["--shard", "1/2"]));
    run_json(&datagen(&odd, "12", &["--shard", "1/2", "--threads", "3"]));
    run_json(&datagen(&even, "12", &["--shard", "2/2"]));
    assert!(refusal(&["merge", &odd]).contains("2/2"));
    for _ in 0..2 {
        assert_eq!(run_json(&["merge", &odd, &even, "--output", &merged]), tally);
    }
    assert!(refusal(&["datagen", &whole, "--nodes", "61"]).contains("nodes was 60"));
}

#[test]
fn training_learns_resumes_exactly_and_gives_a_network_that_plays() {
    let folder = tempfile::tempdir().unwrap();
    let [games, state, first, second] =
        ["games", "state", "first", "second"].map(|name| file(&folder, name));
    run_json(&datagen(&games, "40", &[]));
    let train = ["train", &games, "--width", "64", "--epochs", "25", "--threads", "2", "--output"];
    let result = run_json(&[&train[..], &[&first]].concat());
    let loss = |epoch: usize| result["epochs"][epoch]["training_loss"].as_f64().unwrap();
    assert!(loss(24) < loss(0) / 2.0);

    let resumable = [&train[..], &[&second, "--state", &state]].concat();
    kill_when_written(&resumable, &state, 0);
    assert_eq!(run_json(&resumable), result);
    assert_eq!(fs::read(&first).unwrap(), fs::read(&second).unwrap());
    assert!(refusal(&[&resumable[..], &["--seed", "2"]].concat()).contains("seed was 1"));
    assert!(refusal(&[&train[..], &[&games]].concat()).contains("not a network"));

    let mut bytes = fs::read(&second).unwrap();
    bytes[1000] ^= 1;
    fs::write(&second, bytes).unwrap();
    let mut engine = Session::start();
    let mut evaluate_with = |path: &str| {
        engine.send(format!("setoption name EvalFile value {path}\neval")).until("Evaluation")
    };
    let (built_in, trained, damaged) =
        (evaluate_with("<empty>"), evaluate_with(&first), evaluate_with(&second));
    assert_ne!(built_in, trained);
    assert!(damaged[0].contains("checksum") && damaged[1] == trained[0], "{damaged:?}");
}

#[test]
fn games_of_format_1_still_open() {
    let tally: Value =
        run_json(&["merge", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/format-1.games")]);
    assert_eq!((&tally["games"], &tally["positions"]), (&3.into(), &105.into()));
}

#[test]
fn openbench_gets_its_openings_and_tunables() {
    let lines = |arguments: &[&str]| String::from_utf8(run(arguments).stdout).unwrap();
    let openings = lines(&["genfens 5 seed 18446744073709551615 book None ", "quit"]);
    let fens: HashSet<_> =
        openings.lines().filter_map(|line| line.strip_prefix("info string genfens ")).collect();
    assert_eq!(fens.len(), 5);
    assert!(fens.iter().all(|fen| fen.split(' ').count() == 6 && !referee(fen, []).is_game_over()));
    assert_ne!(lines(&["genfens", "5", "seed", "2"]), openings);

    for line in lines(&["tunables"]).lines() {
        let numbers: Vec<f64> =
            line.split(", ").skip(2).map(|field| field.parse().unwrap()).collect();
        let [value, least, most, step, rate] = numbers[..] else { panic!("{line}") };
        assert!((least..=most).contains(&value) && step > 0.0 && rate > 0.0, "{line}");
    }
}
