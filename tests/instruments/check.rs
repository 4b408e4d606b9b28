use serde_json::{Value, json};

use crate::faulty;
use crate::support::{PLYOMETER, run};

/// So that the machine's load cannot make a sound engine late.
const LENIENT: &str = "--timeout 30 --margin 30000";

fn checks(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["check"].as_str().unwrap()).collect()
}

fn only(fault: &str, check: &str, flags: &str, status: i32) -> Value {
    run(&format!("check {} --only {check} {flags} --json", faulty(fault))).json(status)
}

#[test]
fn sound_engines_pass_everything() {
    for engine in [faulty("none"), shell_words::quote(PLYOMETER).into_owned()] {
        let report = run(&format!("check {engine} {LENIENT} --json")).json(0);
        assert_eq!([&report["notes"], &report["skipped"]], [&json!([]); 2], "{report}");
        assert_eq!(report["passed"], plyometer_arena::check::names().count());
    }
}

#[test]
fn each_fault_fails_its_check() {
    for (fault, check, problem) in [
        ("no-start", "handshake", "planted: no-start"),
        ("anonymous", "identity", "no `id author`"),
        ("bad-spin", "declarations", "between its min and its max"),
        ("two-moves", "search", "no `go` had asked for"),
        ("floods", "search", "flooded"),
        ("decimal-time", "info-numbers", "`time` is not followed by a whole number"),
        ("illegal-pv", "legal-pv", "in a PV is illegal"),
        ("illegal-ponder", "legal-pv", "the ponder move"),
        ("queens-only", "special-moves", "`a2a5` is not a legal move"),
        ("small-list", "unusual-positions", "planted"),
        ("claims-draw", "claimable-draw", "`0000` is not a legal move"),
        ("draws-first", "hundredth-ply-mate", "not on the hundredth ply"),
        ("needs-both-clocks", "clock-forms", "planted"),
        ("no-move-in-time", "tiny-clock", "`0000` is not a legal move"),
        ("unsigned-clock", "negative-clock", "planted"),
        ("stray-move", "stop-when-idle", "no `go` had asked for"),
        ("strict", "unknown-command", "planted"),
        ("hash-crash", "set-options", "planted"),
        ("no-chess960", "chess960", "is not a legal move"),
    ] {
        let report = only(fault, check, LENIENT, 1);
        assert_eq!(checks(&report["failures"]), [check], "{fault}");
        let found = report["failures"][0]["problem"].as_str().unwrap();
        assert!(found.contains(problem), "{fault}: {found}");
    }
}

/// These take seconds of waiting, so they run side by side.
#[test]
fn each_hang_and_overrun_is_caught() {
    let faults = [
        ("spends-increment", "large-increment", "with 100 ms to spend", 1),
        ("overruns-movetime", "movetime", "with 100 ms to spend", 1),
        ("deaf", "stop", "no `bestmove` came", 1),
        ("deaf", "stop-at-once", "no `bestmove` came", 1),
        ("deaf", "ponder-miss", "no `bestmove` came", 1),
        ("busy", "isready-in-search", "no `readyok` came", 1),
        ("ends-infinite", "infinite", "before the search was told to end", 1),
        ("ends-ponder", "ponder", "before the search was told to end", 1),
        ("no-ponderhit", "ponder", "no `bestmove` came", 1),
        ("no-quit", "quit", "still running", 1),
        ("no-quit-in-search", "quit-in-search", "still running", 1),
        ("deaf", "back-to-back", "no `bestmove` came", 0),
        ("outlives-input", "end-of-input", "still running", 0),
        ("no-depth", "depth", "no `bestmove` came", 0),
        ("no-nodes", "nodes", "no `bestmove` came", 0),
    ];
    std::thread::scope(|scope| {
        for (fault, check, problem, status) in faults {
            scope.spawn(move || {
                let report = only(fault, check, "--margin 5", status);
                let found = &report[if status == 1 { "failures" } else { "notes" }][0];
                assert_eq!(found["check"], check, "{fault}: {report}");
                assert!(found["problem"].as_str().unwrap().contains(problem), "{fault}: {found}");
            });
        }
    });
}

#[test]
fn what_is_optional_is_a_note() {
    for (fault, check) in [
        ("no-threads", "usual-options"),
        ("no-score", "score"),
        ("stale-pv", "pv-matches-move"),
        ("endless-pv", "pv-ends-at-draw"),
        ("needs-counters", "short-fen"),
        ("needs-a-move", "game-over"),
        ("keeps-state", "repeatable"),
        ("no-searchmoves", "searchmoves"),
        ("option-in-search", "option-in-search"),
        ("empty-pv", "multipv"),
        ("needs-kings", "impossible-position"),
    ] {
        assert_eq!(checks(&only(fault, check, LENIENT, 0)["notes"]), [check], "{fault}");
    }
}

#[test]
fn a_long_game_is_cut_to_the_first_length_that_fails() {
    let report = only("short-history", "long-game", LENIENT, 1);
    let mut lines =
        report["failures"][0]["transcript"].as_array().unwrap().iter().flat_map(Value::as_str);
    let moves = lines.find_map(|line| line.strip_prefix("> position startpos moves ")).unwrap();
    assert_eq!(moves.split(' ').count(), 1024);
}

#[test]
fn a_fault_that_needs_an_earlier_game_keeps_just_that_game() {
    let text = run(&format!(
        "check {} --only search,info-numbers,clock-forms,movetime {LENIENT}",
        faulty("spoilt-by-mate")
    ));
    let text = text.with_status(1).stdout;
    assert!(text.starts_with("4 passed, 1 failed, 0 notes, 0 skipped, in "), "{text}");
    let searches: Vec<_> = text.lines().filter(|line| line.starts_with("  > go")).collect();
    assert_eq!(searches, ["  > go wtime 1000 btime 1000", "  > go movetime 100"], "{text}");
    assert!(text.contains("  < bestmove a1a8\n"), "{text}");
}

#[test]
fn one_fault_is_not_reported_many_times() {
    let report = run(&format!("check {} {LENIENT} --json", faulty("two-moves"))).json(1);
    assert_eq!(checks(&report["failures"]), ["search"]);
    assert_eq!(
        report["skipped"][0],
        json!({ "check": "score", "reason": "`search` did not pass" })
    );
}

#[test]
fn what_cannot_be_checked_is_refused() {
    run("check ./no-such-engine").assert_refused("cannot start `./no-such-engine`");
    run(&format!("check {} --option Hash=99", faulty("none"))).assert_refused("from 1 to 64");
    run(&format!("check {} --option Hush=1", faulty("none"))).assert_refused("no option `Hush`");
    run(&format!("check {} --only stpo", faulty("none"))).assert_refused("possible values");
}

#[test]
fn an_option_that_the_engine_refuses_stops_the_check() {
    let mut check = assert_cmd::Command::new(PLYOMETER);
    check.args(["check", &shell_words::quote(PLYOMETER), "--option", "EvalFile=typo.network"]);
    let refused = check.assert().code(2);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("typo.network"));
}
