//! `plyometer learn`.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use plyometer_engine::nnue::{Network, WdlModel};
use serde_json::Value;

use crate::session::{plyometer, refusal, run_json};

const QUICK: &str = "--threads 1 --seed 1 --nodes 1 --gate-games 20 --gate-nodes 50";

/// A network of random weights, whose noise drowns the policy.
fn write_ignorant_network(path: &Path) {
    let games = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/format-1.games");
    let idle = ["--width", "64", "--epochs", "1", "--learning-rate", "0"];
    run_json(&[&["train", games, "--output", path.to_str().unwrap()], &idle[..]].concat());
}

fn learn<'a>(folder: &'a Path, more: &'a str) -> Vec<&'a str> {
    ["learn", folder.to_str().unwrap()]
        .into_iter()
        .chain(QUICK.split(' '))
        .chain(more.split(' '))
        .collect()
}

fn history(result: &Value) -> &[Value] {
    result["history"].as_array().unwrap()
}

#[test]
fn it_climbs_from_nothing_though_it_is_killed_in_every_phase() {
    let scratch = tempfile::tempdir().unwrap();
    let [folder, start, page] =
        ["pool", "start.network", "page.html"].map(|name| scratch.path().join(name));
    write_ignorant_network(&start);
    let mut command =
        learn(&folder, "--width 64 --first-pool 30000 --epochs 12 --result-weight 0.7 --rounds 2");
    command.extend(["--from", start.to_str().unwrap(), "--html", page.to_str().unwrap()]);
    for sign_of_phase in ["round-001.games", "training.state", "round-001.network"] {
        let mut child =
            plyometer().args(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !folder.join(sign_of_phase).exists() && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let result = run_json(&command);
    let [first, second] = history(&result) else { panic!("{result}") };
    assert_eq!(first["accepted"], true, "{first}");
    assert_eq!(first["epochs"].as_array().unwrap().len(), 12);
    assert_eq!(first["pairs"].as_array().unwrap().iter().flat_map(Value::as_u64).sum::<u64>(), 10);
    assert!(
        second["pool_positions"].as_f64()
            >= first["pool_positions"].as_f64().map(|pool| 1.5 * pool)
    );
    assert_eq!(result["positions"], second["pool_positions"]);
    let best = if second["accepted"] == true { "round-002.network" } else { "round-001.network" };
    assert!(
        fs::read(result["network"].as_str().unwrap()).unwrap()
            == fs::read(folder.join(best)).unwrap()
    );
    assert!(fs::read_to_string(&page).unwrap().contains("Elo over the first network"));
    assert_eq!(run_json(&command), result);
}

#[test]
fn a_network_that_loses_is_not_taken_and_a_users_games_join_the_pool() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, own) = (scratch.path(), scratch.path().join("own.games"));
    run_json(&["datagen", own.to_str().unwrap(), "--games", "30", "--nodes", "1", "--seed", "1"]);
    // Learning only the results of a few games ruins a strong network. The built-in one itself
    // would be trained too gently for that.
    let (path, mut parameters) = (folder.join("strong.network"), Network::built_in().parameters());
    parameters.output_biases[0] += 0.01;
    let strong = Network::quantise(&parameters, WdlModel::default());
    strong.write(&path).unwrap();
    let command =
        learn(folder, "--first-pool 8000 --epochs 30 --result-weight 1 --rounds 1 --from");
    let result = run_json(&[command, vec![path.to_str().unwrap()]].concat());
    assert_eq!(history(&result)[0]["accepted"], false, "{result}");
    assert!(Network::read(&folder.join("best.network")).unwrap() == strong);

    assert_eq!(history(&result)[0]["files"], serde_json::json!(["own.games", "round-001.games"]));
}

#[test]
fn the_built_in_network_is_refined_and_not_trained_anew() {
    let scratch = tempfile::tempdir().unwrap();
    let result = run_json(&learn(scratch.path(), "--first-pool 30000 --rounds 1"));
    let round = &history(&result)[0];
    assert!(round["worth"].is_u64(), "{result}");
    assert_eq!(round["files"], serde_json::json!(["round-001.games"]));
    let [start, refined] = ["round-000.network", "round-001.network"]
        .map(|name| Network::read(&scratch.path().join(name)).unwrap().parameters().rows);
    let moved = start.iter().zip(&refined).filter(|(start, refined)| start != refined).count();
    assert!((1..start.len() / 200).contains(&moved), "{moved} of {}", start.len());
}

#[test]
fn another_start_and_a_strangers_files_are_refused() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, other) = (scratch.path().join("pool"), scratch.path().join("best.network"));
    write_ignorant_network(&other);
    assert_eq!(run_json(&learn(&folder, "--hours 0"))["rounds"], 0);
    let with_other = [learn(&folder, "--hours 0 --from"), vec![other.to_str().unwrap()]].concat();
    assert!(refusal(&with_other).contains("builds on another network"));
    assert!(refusal(&learn(scratch.path(), "--hours 0")).contains("not made by"));
    assert_eq!(Network::read(&other).unwrap().width().get(), 64);
    assert!(refusal(&learn(&folder, "--hours 0 --width 64")).contains("can only be widened"));
    let theirs = folder.join("round-001.games");
    run_json(&["datagen", theirs.to_str().unwrap(), "--games", "1", "--nodes", "1"]);
    assert!(refusal(&learn(&folder, "--rounds 1")).contains("round-001.games was not made by"));
    fs::copy(&other, folder.join("best.network")).unwrap();
    assert!(refusal(&learn(&folder, "--hours 0")).contains("best.network was not made by"));
    assert!(refusal(&learn(&folder, "--hours 1,5")).contains("such as 1.5"));
}
