//! `plyometer clock`.

use std::fs;

use serde_json::json;

use crate::session::{Session, refusal, run_json};

#[test]
fn a_time_log_is_summed_by_policy() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("time.log").to_str().unwrap().to_owned();
    let mut engine = Session::start();
    engine.send(format!("setoption name Time Log value {log}\ngo wtime 900 btime 900"));
    engine
        .send("setoption name Time Policy value deadline\ngo movetime 30\ngo movetime 30")
        .finish();
    let text = fs::read_to_string(&log).unwrap();
    let total = |field: &str| -> f64 {
        text.lines()
            .map(|line| {
                serde_json::from_str::<serde_json::Value>(line).unwrap()[field].as_f64().unwrap()
            })
            .sum()
    };

    let usage = run_json(&["clock", &log]);
    assert_eq!(
        (&usage["moves"], &usage["policies"][1]["stops"]),
        (&json!(3), &json!({"timer": 2}))
    );
    assert!(
        (usage["wasted_share"].as_f64().unwrap() - total("wasted") / total("seconds")).abs() < 1e-9
    );

    fs::write(&log, text + "{\"policy\":").unwrap();
    assert!(refusal(&["clock", &log]).contains("line 4"));
}

#[test]
fn clocks_are_followed_through_periods_readings_and_side_lines() {
    let folder = tempfile::tempdir().unwrap();
    let pgn = folder.path().join("games.pgn").to_str().unwrap().to_owned();
    let games = r#"[White "a"]
[Black "b"]
[TimeControl "2/10"]
[FEN "r3k3/8/8/8/8/8/8/4K2R b Kq - 0 20"]

20... 0-0-0 {+0.1/9 6s} 21. O-O {0.00/9 1s} (21. Kf1 {0.00/1 99s}) Kb8 {+0.1/9
3.5s} 22. Kh1 $1 {0.00/9 2s} Ka8 {+0.1/9 10.25s} *

[White "c"]
[Black "d"]
[TimeControl "60+2"]

1. e4 {[%clk 0:01:01]} e5 {[%clk 0:00:03]} *
"#;
    fs::write(&pgn, games).unwrap();
    let usage = run_json(&["clock", &pgn]);
    assert_eq!((&usage["moves"], &usage["wasted_share"]), (&json!(7), &json!(null)));
    assert_eq!(usage["players"][0]["seconds_by_move"], json!({"21": 1.0, "22": 2.0}));
    let call = |index: usize| {
        ["player", "move_number", "seconds_left"]
            .map(|field| usage["closest_calls"][index][field].clone())
    };
    assert_eq!(json!([call(0), call(1)]), json!([["b", 22, 0.25], ["d", 1, 1.0]]));

    fs::write(&pgn, "[White \"a\"]\n1. e4 e5 *").unwrap();
    assert!(refusal(&["clock", &pgn]).contains("move times"));
}
