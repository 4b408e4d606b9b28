use serde_json::json;

use crate::Desk;

const MATCH: &str = r#"
[Event "Plyometer match"] [White "new"] [Black "old"] [Result "1-0"] [TimeControl "10+1"]
[Termination "time forfeit"]
1. e4 {book} e5 {book} 2. Nf3 {+0.3/9 2.0s} Nc6 {-0.3/9 1.0s} 3. Bb5 {+0.3/9 4.0s} 1-0

[Event "Plyometer match"] [White "old"] [Black "new"] [Result "1/2-1/2"] [TimeControl "10+1"]
1. e4 {book} e5 {book} 2. Nf3 {+0.3/9 3.0s} Nc6 {-0.3/9 6.0s} 1/2-1/2
"#;

#[test]
fn each_players_use_of_the_clock_is_totalled() {
    let desk = Desk::new().with_file("games.pgn", MATCH);
    let usage = desk.json("clock games.pgn");
    let fields =
        ["player", "games", "moves", "seconds", "share", "seconds_per_move", "time_losses"];
    let row = |index: usize| json!(fields.map(|field| &usage["players"][index][field]));
    assert_eq!(row(0), json!(["new", 2, 3, 12.0, 0.75, 4.0, 0]));
    assert_eq!(row(1), json!(["old", 2, 2, 4.0, 0.25, 2.0, 1]));
    assert_eq!(usage["closest_calls"][0]["seconds_left"], 5.0);
    desk.assert_says("clock games.pgn --html page.html", &["new 2 3 12.0 75.00% 6.000 4.0000 0"]);
    assert!(desk.read("page.html").contains("Lost on time"));
}

#[cfg(unix)]
#[test]
fn games_may_come_through_a_pipe() {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_plyometer"));
    let run = command.args(["clock", "/dev/stdin", "--json"]).write_stdin(MATCH).assert().success();
    let usage: serde_json::Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert_eq!(usage["moves"], 5);
}

#[test]
fn a_stall_in_a_tiny_iteration_is_no_failed_prediction() {
    let iterations = [(None, 0.01, 20), (Some(0.02), 0.001, 2000), (Some(0.004), 0.002, 4000)]
        .map(|(predicted, seconds, nodes)| json!({ "predicted": predicted, "seconds": seconds, "nodes": nodes }));
    let record = json!({
        "policy": "adaptive", "target": 0.026, "hard_limit": 0.1, "seconds": 0.013, "wasted": 0.0,
        "branching_factor": 2.0, "stop": "root_move", "iterations": iterations,
    });
    let phrases = ["50.00% 0.00% 2.00 2.00x", "Policy root_move adaptive 100.00%"];
    Desk::new().with_file("time.log", &record.to_string()).assert_says("clock time.log", &phrases);
}

#[test]
fn milliseconds_and_a_servers_first_move_are_read_rightly() {
    for (name, seconds) in [("banksia-ms.pgn", [6.0, 6.0]), ("lichess-increment.pgn", [1.0, 3.0])] {
        let usage = Desk::new().with_input(name).json(&format!("clock {name}"));
        assert_eq!(json!([0, 1].map(|side| &usage["players"][side]["seconds"])), json!(seconds));
        assert_eq!(usage["warnings"], json!([]));
    }
}

#[test]
fn times_that_cannot_be_true_get_a_warning_and_no_figure() {
    let game = r#"[White "a"] [Black "b"] [WhiteTimeControl "?"] [TimeControl "120+1"]
        1. e4 {+0.3/20 4000} e5 {+0.2/25 5} *"#;
    let desk =
        Desk::new().with_file("a.pgn", game).with_file("b.pgn", &game.replace(" 5}", " 5000}"));
    let usage = desk.json("clock a.pgn");
    assert_eq!(json!([usage["moves"], usage["players"][0]["player"]]), json!([1, "b"]));
    let warning = "more time than the TimeControl tag gives, first at b.pgn, line 1";
    desk.assert_says("clock b.pgn", &[warning, "No move time can be trusted"]);
}
