//! `plyometer estimate` and its `merge`.

use serde_json::Value;

use crate::support::{Folder, Run, run};

const START_7: f64 = 3_195_901_860.0;

#[track_caller]
fn assert_near_start_7(found: &Value) {
    let [low, estimate, high, error] =
        ["low", "estimate", "high", "std_error"].map(|field| found[field].as_f64().unwrap());
    assert!(low < estimate && estimate < high, "{found}");
    assert!((estimate - START_7).abs() < 6.0 * error, "{found}");
}

#[test]
fn the_result_goes_to_stdout_and_running_lines_to_stderr() {
    let Run { stdout: result, stderr: running, .. } =
        run("estimate 7 --method walk --samples 1e5 --seed 9").with_status(0);
    assert!(result.starts_with("estimate           3."), "{result}");
    assert!(result.ends_with("method             walk\nseed               9\n"), "{result}");
    assert!(running.starts_with("walk: 3.") && running.contains("error*sqrt(nodes)"), "{running}");
}

#[test]
fn a_small_tree_is_counted_and_says_so() {
    let folder = Folder::new();
    assert!(run("estimate 4").stdout.starts_with("197281 exactly"));
    let found = folder.json("estimate 2 --moves e2e4 --state small");
    assert_eq!((&found["exact"], &found["nodes"]), (&true.into(), &"600".into()));
    assert_eq!(folder.json("merge small")["nodes"], "600");
}

#[test]
fn an_untrustworthy_error_bar_draws_a_warning() {
    let line = "estimate 60 --method walk --samples 2000 --seed 1";
    assert!(run(line).with_status(0).stdout.contains("a few huge samples dominate"));
}

#[test]
fn a_missed_precision_is_part_of_the_result() {
    let (folder, line) =
        (Folder::new(), "estimate 7 --method walk --seed 1 --samples 2e4 --state s");
    for (precision, is_missed) in [("0.001%", true), ("50%", false)] {
        let text = folder.run(&format!("{line} --precision {precision}")).with_status(0).stdout;
        assert_eq!(text.contains("the precision was missed"), is_missed, "{text}");
        let merged = folder.json("merge s");
        assert_eq!([&merged["precision_missed"], &merged["complete"]], [is_missed, true]);
    }
}

#[test]
fn a_state_file_keeps_its_seed_and_refuses_other_settings() {
    let folder = Folder::new();
    let first = folder.json("estimate 7 --samples 3000 --state kept");
    let extended = folder.json("estimate 7 --samples 9000 --state kept");
    assert_eq!((&extended["seed"], &extended["samples"]), (&first["seed"], &9000.into()));

    let before = folder.read("kept");
    folder.run("estimate 8 --state kept").assert_refused("depth was 7 and is now 8");
    assert_eq!(folder.read("kept"), before);
}

#[test]
fn a_state_file_of_the_first_format_still_opens() {
    let folder = Folder::new();
    folder.write("old", include_bytes!("estimate-1.state"));
    assert_eq!(folder.json("merge old")["samples"], 5000);
    let extended = folder.json("estimate 7 --samples 8000 --state old");
    assert_eq!(extended["samples"], 8000);
    assert_near_start_7(&extended);
}

#[test]
fn merge_takes_each_shard_of_one_job_once() {
    let folder = Folder::new();
    for (depth, shard, file) in [(7, 1, "a"), (7, 2, "b"), (8, 2, "deeper")] {
        folder.json(&format!(
            "estimate {depth} --samples 6000 --seed 4 --shard {shard}/2 --state {file}"
        ));
    }
    let merged = folder.json("merge b a");
    assert_near_start_7(&merged);
    assert_eq!((&merged["samples"], &merged["seed"]), (&6000.into(), &4.into()));
    folder.run("merge a").assert_refused("shard 2/2 is missing");
    folder.run("merge a b a").assert_refused("twice");
    folder.run("merge a deeper").assert_refused("depth was 8");
}

#[test]
fn divided_shards_merge_to_each_move_s_count_and_share() {
    let (folder, position) =
        (Folder::new(), "8 --divide --chess960 --fen \"4k2r/pp6/8/8/8/8/PP6/4K2R w Kk -\"");
    let counted = folder.json(&format!("perft {position} --hash 16"));
    for shard in 1..=2 {
        let line =
            format!("estimate {position} --samples 2e4 --seed 1 --shard {shard}/2 --state {shard}");
        folder.json(&line);
    }
    let merged = folder.json("merge 1 2");
    let leaves = |text: &Value| text.as_str().unwrap().parse::<f64>().unwrap();
    let (moves, all) = (counted["divide"].as_object().unwrap(), leaves(&counted["nodes"]));
    assert!(
        moves.contains_key("e1h1") && moves.keys().eq(merged["divide"].as_object().unwrap().keys())
    );
    for (name, count) in moves {
        let [estimate, error, share, share_error] =
            ["estimate", "std_error", "share", "share_error"]
                .map(|field| merged["divide"][name][field].as_f64().unwrap());
        assert!((estimate - leaves(count)).abs() < 4.5 * error, "{name}");
        assert!((share - leaves(count) / all).abs() < 4.5 * share_error, "{name}");
        assert!(share_error < 0.02 * share, "{name}");
    }
    let text = folder.run("merge 1 2").stdout;
    assert!(text.starts_with("move ") && text.contains("\ne1h1 "), "{text}");
    let undivided = position.replace("--divide", "--shard 1/2 --state 1");
    folder.run(&format!("estimate {undivided}")).assert_refused("divide was true");
}

#[test]
fn a_count_beyond_any_float_is_written_as_a_logarithm() {
    let (folder, line) = (Folder::new(), "estimate 250 --samples 200 --seed 1 --state deep");
    let found = folder.json(&format!("{line} --html page"));
    let digits = found["log10_estimate"].as_f64().unwrap();
    assert!(found["estimate"].is_null() && (350.0..450.0).contains(&digits), "{found}");
    let text = folder.run("merge deep").with_status(0).stdout;
    assert!(text.lines().next().unwrap().ends_with(&format!("e{}", digits.floor())), "{text}");
    assert!(!String::from_utf8(folder.read("page")).unwrap().contains("NaN"));
}

#[test]
fn compare_runs_every_method_and_draws_them() {
    let folder = Folder::new();
    let found = folder.json("estimate 7 --compare --seconds 0.05 --seed 1 --html report.html");
    let rows = found["methods"].as_array().unwrap();
    let methods: Vec<&Value> = rows.iter().map(|row| &row["method"]).collect();
    assert_eq!(methods, ["walk", "stratified", "selective", "tree", "guided"]);
    rows.iter().for_each(assert_near_start_7);
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(page.contains("log-normal") && !page.contains("NaN"));
}

#[test]
fn bad_flags_are_refused_with_the_cause() {
    for (flags, cause) in [
        ("501", "not a depth from 0 to 500"),
        ("101 --method walk", "no deeper than 100 plies"),
        ("9 --method tree --resample always", "the tree method cannot resample"),
        ("9 --compare --divide", "cannot be used with"),
        ("9 --seconds NaN", "seconds above 0"),
        ("9 --samples 1", "whole number from 2"),
        ("9 --precision 5", "a percentage with %"),
        ("9 --method best", "possible values: walk"),
        ("9 --allocation size", "the guided method has no allocation rule"),
        ("9 --state same --html same", "for two purposes"),
        ("9 --compare --samples 100", "cannot be used with"),
    ] {
        Folder::new().run(&format!("estimate {flags}")).assert_refused(cause);
    }
}
