use serde_json::{Value, json};

use crate::faulty::{self, FAULT};
use crate::support::{Folder, Run, plyometer, run};

const EN_PASSANT_IN_ONE: &str = "--fen 'rn2k2r/pp1p1ppp/8/4P3/8/8/PPP2PPP/R3KB1R b - - 0 1'";

/// Runs `perft-diff` on the test engine or script.
fn diff(role: &str, fault: &str, arguments: &str) -> Run {
    let arguments = format!("perft-diff {arguments} --{role} {}", faulty::command(role));
    Run::of(plyometer(&arguments).env(FAULT, fault))
}

fn diagnose(fault: &str, arguments: &str) -> Value {
    diff("engine", fault, &format!("{arguments} --json")).json(1)
}

fn pieces(case: &Value) -> usize {
    let placement = case["fen"].as_str().unwrap().split(' ').next().unwrap();
    placement.chars().filter(char::is_ascii_alphabetic).count()
}

#[test]
fn a_sound_generator_has_no_fault() {
    for arguments in ["2", "2 --random 10 --seed 1"] {
        let result = diff("engine", "none", &format!("{arguments} --json")).json(0);
        assert_eq!([&result["fault"], &result["fen"]], [&Value::Null; 2]);
    }
    assert!(diff("script", "none", "3 --moves e2e4").stdout.starts_with("No fault in 1 position,"));
}

#[test]
fn faults_in_generating_moves_are_named_by_their_rule() {
    for (fault, list, rule) in [
        ("en-passant-unchecked", "extra", "en-passant capture that exposes the king"),
        ("castles-across-attack", "extra", "castling across an attacked square"),
        ("castles-out-of-check", "extra", "castling out of check"),
        ("guards-rook-path", "missing", "a square that only it crosses is attacked"),
        ("queens-only", "missing", "other than a queen"),
        ("captures-wrap", "extra", "wraps round the edge"),
        ("double-step-jumps", "extra", "double step over a piece"),
        ("king-shields-itself", "extra", "retreat along the line"),
    ] {
        let found = diagnose(fault, "3");
        assert_eq!([&found["fault"], &found["confirmed"]], [&json!("generation"), &json!(true)]);
        let name = found[list][0].as_str().unwrap_or_else(|| panic!("{fault}: {found}"));
        assert!(found["rules"][name].as_str().unwrap().contains(rule), "{fault}: {found}");
    }
}

#[test]
fn faults_in_making_moves_are_traced_to_the_move() {
    for (fault, position, rule) in [
        ("captured-rook-castles", "", "capturing a rook at home"),
        ("en-passant-victim-stays", EN_PASSANT_IN_ONE, "a pawn that is not on its destination"),
        ("en-passant-lingers", "", "ends any right to capture en passant"),
    ] {
        let found = diagnose(fault, &format!("4 {position}"));
        assert_eq!(found["fault"], "making", "{fault}: {found}");
        assert!(found["culprit"]["rule"].as_str().unwrap().contains(rule), "{fault}: {found}");
        assert!(found["moves"].as_array().unwrap().contains(&found["culprit"]["move"]));
    }
}

#[test]
fn faults_that_no_move_list_shows_are_told_apart() {
    let found = diagnose("undo-loses-rights", "4 --fen '4k3/8/8/8/8/8/P7/R3K3 b Q -'");
    assert_eq!(found["fault"], "counting");
    let found = diagnose("ended-game-is-a-leaf", "2");
    assert_eq!([&found["counts"][0]["found"], &found["counts"][0]["expected"]], ["1", "0"]);
    assert_eq!(diagnose("narrow-total", "2")["problem"], "the total is -112, but should be 400");
}

#[test]
fn the_position_is_shrunk_to_the_pieces_that_matter() {
    let found =
        diagnose("en-passant-unchecked", "3 --fen '1n4k1/2p2ppp/8/K2P3r/8/5N2/1PP3PP/5B2 b'");
    assert_eq!([&found["moves"], &found["extra"]], [&json!(["c7c5"]), &json!(["d5c6"])]);
    assert_eq!(found["smallest"]["fen"], "6k1/8/8/K1pP3r/8/8/8/8 w - c6 0 2");

    let found =
        diagnose("captured-rook-castles", "2 --fen 'r3k2r/ppp2p1p/8/8/8/2B5/PPP2PPP/4K3 w kq'");
    assert_eq!(found["smallest"]["start_fen"], "4k2r/8/8/8/8/2B5/8/4K3 w k - 0 1");
}

#[test]
fn the_report_shows_the_board_the_way_there_and_the_rule() {
    let report = diff("script", "en-passant-unchecked", "2 --fen '7k/2p5/8/K2P3r/8/8/8/8 b'");
    assert_eq!(report.status, Some(1));
    for line in [
        "5  K . p P . . . r",
        "FEN      7k/8/8/K1pP3r/8/8/8/8 w - c6 0 2",
        "Moves    c7c5",
        "Extra    d5c6: an en-passant capture that exposes the king",
        "shakmaty, an independent generator, confirms this.",
    ] {
        assert!(report.stdout.lines().any(|printed| printed == line), "{}", report.stdout);
    }
}

#[test]
fn a_crash_is_reported_with_its_input() {
    for role in ["engine", "script"] {
        let found = diff(role, "crashes", &format!("3 {EN_PASSANT_IN_ONE} --json")).json(1);
        assert_eq!([&found["fault"], &found["moves"]], [&json!("crash"), &json!(["d7d5"])]);
        assert!(found["problem"].as_str().unwrap().contains("no victim on the destination"));
        assert!(found["input"][0].as_str().unwrap().ends_with(" d7d5"));
        assert_eq!(pieces(&found["smallest"]), 4);
    }
}

#[test]
fn a_hang_is_reported_with_its_input() {
    let fen = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1";
    let found = diagnose("hangs", &format!("1 --fen '{fen}' --timeout 0.2"));
    assert_eq!(found["fault"], "hang");
    assert_eq!(found["input"], json!([format!("position fen {fen}"), "go perft 1"]));
}

#[test]
fn programs_that_cannot_be_tested_are_refused() {
    run("perft-diff 2").assert_refused("--engine");
    run("perft-diff 2 --engine ./no-such-engine").assert_refused("cannot start");
    run("perft-diff 2 --script ./no-such-script").assert_refused("cannot start");
    diff("engine", "searches", "2").assert_refused("answers with `bestmove e2e4`");
    diff("engine", "none", "2 --chess960").assert_refused("has no option `UCI_Chess960`");
}

#[test]
fn an_engine_without_a_total_is_heard_out() {
    for fault in ["no-total", "no-total-in-a-thread"] {
        assert_eq!(diff("engine", fault, "2 --moves e2e4 --json").json(0)["fault"], Value::Null);
    }
    let found = diagnose("no-total-queens-only", "1 --fen '7k/P7/8/8/8/8/8/K7 w' --timeout 3");
    assert_eq!(found["missing"], json!(["a7a8n", "a7a8b", "a7a8r"]));
}

#[test]
fn our_own_script_agrees_in_chess960() {
    let script =
        format!("'{}' perftree --chess960", env!("CARGO_BIN_EXE_plyometer").replace('\\', "/"));
    let result =
        run(&format!("perft-diff 2 --chess960 --json --script {}", shell_words::quote(&script)));
    assert_eq!(result.json(0)["positions"], 66);
}

#[test]
fn a_suite_goes_on_after_a_wrong_count_and_a_crash() {
    let folder = Folder::new();
    let lines = [
        "4k3/8/8/3pP3/8/8/8/4K3 w - d6; D1 7",
        "4k3/8/8/8/8/8/8/4K2R w K -; D1 15; D2 66",
        "7k/P7/8/8/8/8/8/K7 w - -; D1 7",
    ];
    folder.write("suite.epd", lines.join("\n"));
    let on_suite = |fault, command| {
        let arguments =
            format!("{command} suite.epd --json --engine {}", faulty::command("engine"));
        Run::of(folder.command(&arguments).env(FAULT, fault))
    };
    assert_eq!(on_suite("none", "perft-suite").json(0)["passed"], 3);
    for (fault, line) in [("crashes", 1), ("queens-only", 3)] {
        let result = on_suite(fault, "perft-suite").json(1);
        assert_eq!([&result["passed"], &result["failures"][0]["line"]], [2, line]);
    }
    let found = on_suite("queens-only", "perft-diff 1 --suite").json(1);
    assert_eq!(found["missing"], json!(["a7a8n", "a7a8b", "a7a8r"]));
}
