//! `plyometer datagen`, `merge`, `train` and `yardstick`.

use std::collections::HashSet;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use plyometer_engine::nnue::{Network, Parameters, WdlModel};
use serde_json::Value;
use shakmaty::Position;
use tempfile::TempDir;

use crate::session::{Session, plyometer, referee, refusal, run, run_json};

fn file(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).to_str().unwrap().to_owned()
}

fn stored(name: &str) -> String {
    format!("{}/tests/engine/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn unpack(folder: &TempDir, name: &str) -> String {
    let (packed, path) = (fs::File::open(stored(name) + ".gz").unwrap(), file(folder, name));
    let mut unpacked = fs::File::create(&path).unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(packed), &mut unpacked).unwrap();
    path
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
        let joined = run_json(&["merge", &odd, &even, "--output", &merged]);
        assert!(["games", "positions"].iter().all(|&field| joined[field] == tally[field]));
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
    assert!(refusal(&[&train[..], &[&games]].concat()).contains("two purposes"));
    assert!(refusal(&[&train[..], &[&state]].concat()).contains("not network data"));
    let held = plyometer_files::Lock::take(Path::new(&state)).unwrap();
    assert!(refusal(&resumable).contains("in use"));
    drop(held);

    let mut bytes = fs::read(&second).unwrap();
    bytes[1000] ^= 1;
    fs::write(&second, bytes).unwrap();
    let mut engine = Session::start();
    // Any two networks might agree on a level position.
    engine.send("position fen rnb1kbn1/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQq - 0 1");
    let mut evaluate_with = |path: &str| {
        engine.send(format!("setoption name EvalFile value {path}\neval")).until("Evaluation")
    };
    let (built_in, trained, damaged) =
        (evaluate_with("<empty>"), evaluate_with(&first), evaluate_with(&second));
    assert_ne!(built_in, trained);
    assert!(damaged[0].contains("checksum") && damaged[1] == trained[0], "{damaged:?}");
}

#[test]
fn training_from_a_network_keeps_what_it_knew_and_may_widen_it() {
    let folder = tempfile::tempdir().unwrap();
    let [games, narrow, wide] = ["games", "narrow", "wide"].map(|name| file(&folder, name));
    run_json(&datagen(&games, "10", &[]));
    let train = |output: &str, more: &[&str]| {
        let result = run_json(&[&["train", &games, "--output", output], more].concat());
        result["epochs"].as_array().unwrap().last().unwrap()["training_loss"].as_f64().unwrap()
    };
    let learned = train(&narrow, &["--width", "64", "--epochs", "20"]);
    let idle = ["--epochs", "1", "--learning-rate", "0"];
    let kept = train(&wide, &[&idle[..], &["--from", &narrow]].concat());
    assert!((kept / learned - 1.0).abs() < 0.05, "{kept} against {learned}");
    assert!(train(&wide, &idle) > 1.1 * learned);

    train(&wide, &[&idle[..], &["--from", &narrow, "--width", "128"]].concat());
    let narrowing = ["train", &games, "--output", &narrow, "--from", &wide, "--width", "64"];
    assert!(refusal(&narrowing).contains("can only be widened"));
}

#[test]
fn refining_moves_a_network_as_far_as_its_worth_allows_and_resumes_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let [games, start, state, first, second] =
        ["games", "start", "state", "first", "second"].map(|name| file(&folder, name));
    run_json(&datagen(&games, "60", &[]));
    Network::built_in().write(Path::new(&start)).unwrap();
    let refine = |worth, output| {
        vec!["train", &games, "--from", &start, "--worth", worth, "--output", output]
    };
    let rows = |path: &str| Network::read(Path::new(path)).unwrap().parameters().rows;

    run_json(&refine("1000000000000", &first));
    assert!(rows(&first) == rows(&start));
    // So few games are overfitted, which must not replace an existing network.
    fs::remove_file(&first).unwrap();
    let result = run_json(&[&refine("0", &first)[..], &["--epochs", "3"]].concat());
    let loss = |epoch: usize| result["epochs"][epoch]["training_loss"].as_f64().unwrap();
    assert!(loss(2) < loss(0) / 2.0, "{result}");

    let resumable = [&refine("0", &second)[..], &["--epochs", "3", "--state", &state]].concat();
    kill_when_written(&resumable, &state, 0);
    assert_eq!(run_json(&resumable), result);
    assert!(rows(&first) == rows(&second));
    let other = [&refine("1", &second)[..], &["--epochs", "3", "--state", &state]].concat();
    assert!(refusal(&other).contains("worth was 0"));
    assert!(refusal(&["train", &games, "--worth", "1"]).contains("--from"));
}

#[test]
fn training_that_diverges_leaves_the_network_that_it_started_from() {
    let folder = tempfile::tempdir().unwrap();
    let (games, network) = (stored("format-1.games"), file(&folder, "network"));
    Network::built_in().write(Path::new(&network)).unwrap();
    let before = fs::read(&network).unwrap();
    let wild =
        run(&["train", &games, "--from", &network, "--output", &network, "--learning-rate", "1"]);
    assert_eq!(wild.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&wild.stderr).contains("raised the validation loss"));
    assert!(fs::read(&network).unwrap() == before);
}

#[test]
fn the_yardstick_prefers_knowledge_to_counting_material_and_ignores_the_scale() {
    let folder = tempfile::tempdir().unwrap();
    let [games, halved] = ["games", "halved"].map(|name| file(&folder, name));
    run_json(&datagen(&games, "1", &[]));
    assert!(refusal(&["yardstick", &games]).contains("at least two"));
    run_json(&datagen(&games, "30", &[]));
    let material = unpack(&folder, "format-2.network");
    let mut parameters = Network::built_in().parameters();
    let width = parameters.width.get();
    let outputs =
        &mut parameters.rows[(Parameters::BIAS_ROW + 1) * width..Parameters::ROWS * width];
    outputs.iter_mut().chain(&mut parameters.output_biases).for_each(|weight| *weight *= 0.5);
    Network::quantise(&parameters, WdlModel::default()).write(Path::new(&halved)).unwrap();

    let result = run_json(&["yardstick", &games, &material, &halved]);
    let figure = |row: usize, name: &str| result["networks"][row][name].as_f64().unwrap();
    assert!(figure(1, "change") > 3.0 * figure(1, "change_error"), "{result}");
    assert!((figure(1, "loss") - figure(0, "loss") - figure(1, "change")).abs() < 1e-12);
    assert!((figure(2, "scale") / figure(0, "scale") - 2.0).abs() < 0.2, "{result}");
    assert!(figure(2, "change").abs() < figure(1, "change") / 10.0, "{result}");
    let reversed = run_json(&["yardstick", &games, &halved, "--against", &material]);
    assert!(reversed["networks"][1]["change"].as_f64().unwrap() < 0.0);
}

#[test]
fn games_of_format_1_still_open() {
    let tally: Value = run_json(&["merge", &stored("format-1.games")]);
    assert_eq!((&tally["games"], &tally["positions"]), (&3.into(), &105.into()));
}

/// These networks count material. Their scores were worked out from the manual's layout.
#[test]
fn networks_of_formats_1_and_2_still_open() {
    let (folder, mut engine) = (tempfile::tempdir().unwrap(), Session::start());
    engine.send("position fen 4k3/pp6/8/8/8/8/PPP3K1/3Q4 w - - 0 1");
    for (name, score) in [("format-1.network", "+1.44"), ("format-2.network", "+1.82")] {
        let path = unpack(&folder, name);
        let lines =
            engine.send(format!("setoption name EvalFile value {path}\neval")).until("Evaluation");
        assert!(lines[0].contains(score), "{lines:?}");
    }
}

#[test]
fn checkpoints_of_format_1_still_resume() {
    let (folder, games) = (tempfile::tempdir().unwrap(), stored("format-1.games"));
    let [start, state] =
        ["format-2.network", "format-1.training"].map(|name| unpack(&folder, name));
    let recipe =
        "--epochs 1 --learning-rate 0.006 --weight-decay 0.3 --result-weight 0.05 --lookahead 0.7";
    let output = file(&folder, "output");
    let mut command =
        vec!["train", &games, "--from", &start, "--state", &state, "--output", &output];
    command.extend(recipe.split(' '));
    let resumed = run(&command);
    assert!(!String::from_utf8_lossy(&resumed.stderr).contains("epoch 1"));
    assert!(String::from_utf8_lossy(&resumed.stdout).contains("validation loss 0.005401"));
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
