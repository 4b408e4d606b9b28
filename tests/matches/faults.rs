//! Engines that fail.

use serde_json::json;

use crate::support::{Folder, assert_contains, duel};

/// Engine `a` fails on its second move of each process, so every game takes a new one.
fn loses_every_game(fault: &str, flags: &str, ending: &str, reason: &str, termination: &str) {
    let folder = Folder::new();
    let engines = duel(&format!("args='fault={fault} at=2 pids=pids'"), "");
    let result = folder.json(&format!("{engines} {flags} -rounds 1 -pgnout games.pgn"));
    assert_eq!((&result["losses"], &result["endings"]), (&json!(2), &json!({ ending: 2 })));
    assert_eq!(folder.tags("games.pgn", "Termination"), [termination; 2]);
    assert_eq!(folder.tags("games.pgn", "PlyCount"), ["2", "3"]);
    assert_contains(&folder.read("games.pgn"), &format!("Black{reason}"));
    assert_eq!(folder.read("pids").lines().count(), 2);
}

#[test]
fn a_crash_is_noticed_without_a_clock() {
    loses_every_game("crash", "-each nodes=5000", "crash", " disconnects", "abandoned");
}

#[test]
fn an_illegal_move_loses() {
    let reason = " makes an illegal move: a1a1)}";
    loses_every_game("illegal", "-each depth=1", "illegal move", reason, "illegal move");
}

#[test]
fn a_stall_is_noticed_without_a_clock() {
    let (flags, reason) = ("-each nodes=1 -ping-ms 2000", "'s connection stalls");
    loses_every_game("stall", flags, "stall", reason, "stalled connection");
}

#[test]
fn a_stall_on_the_clock_loses_on_time() {
    let reason = " loses on time (stalled)";
    loses_every_game("stall", "-each st=1.5", "time forfeit", reason, "time forfeit");
}

#[test]
fn floods_lose() {
    for fault in ["flood", "endless-line"] {
        loses_every_game(fault, "-each nodes=1", "flood", " floods its output", "rules infraction");
    }
}

#[test]
fn endless_thinking_is_a_stall() {
    let engines = duel("arg=fault=chatter", "");
    let result =
        Folder::new().json(&format!("{engines} -each nodes=1 -ping-ms 50 -rounds 1 -games 1"));
    assert_eq!(result["standings"][1]["forfeits"], json!({ "stall": 1 }));
}

#[test]
fn much_on_stderr_does_no_harm_and_last_words_are_shown() {
    let engines = duel("arg=fault=stderr", "args='fault=crash at=3'");
    let run = Folder::new().succeed(&format!("{engines} -each nodes=1 -rounds 1"));
    assert_contains(&run.stdout, "b lost 2 by crash");
    assert_contains(&run.stderr, "it said: ERROR: told to crash; its stderr ends: scripted crash");
}

#[test]
fn a_fallen_flag_loses_unless_no_mate_is_possible() {
    let folder = Folder::new();
    folder.write("book.epd", "8/8/3rk3/8/8/2K5/8/8 b\n8/8/8/4k3/4p3/4N3/4K3/8 b\n");
    let engines = duel("tc=100", "tc=0.01 arg=delay=100");
    let flags = "-openings file=book.epd -games 1 -rounds 2 -noswap -pgnout games.pgn";
    assert_eq!(folder.json(&format!("{engines} {flags}"))["endings"], json!({ "time forfeit": 2 }));
    assert_eq!(folder.tags("games.pgn", "Result"), ["1/2-1/2", "1-0"]);
}

#[test]
fn a_margin_forgives_a_late_move() {
    let engines = duel("st=0.001 timemargin=60000 arg=delay=150", "nodes=1");
    let result = Folder::new().json(&format!("{engines} -rounds 1 -maxmoves 1"));
    assert_eq!(result["draws"], 2);
}

#[test]
fn engines_that_cannot_play_stop_the_match_and_leave_no_state() {
    let folder = Folder::new();
    for (keys, flags, cause) in [
        ("cmd=./missing", "", "cannot start `./missing`"),
        ("dir=nowhere", "", "no directory `nowhere`"),
        ("arg=mute", "-startup-ms 1000", "did not answer in time when sent `uci`"),
        ("arg=pids=.", "", "ended with"),
        ("arg=no-chess960", "-variant fischerandom", "a has no option `UCI_Chess960`"),
    ] {
        folder.refuses(&format!("{} -each nodes=1 --state s {flags}", duel(keys, "")), cause);
        assert!(!folder.path("s").exists());
    }
}

#[test]
fn strict_stops_at_an_illegal_pv() {
    let engines = duel("'arg=says=info depth 1 score cp 0 pv e2e4 e2e4;bestmove e2e4'", "");
    let run = Folder::new().run(&format!("{engines} -each nodes=1 -maxmoves 1 -strict"));
    assert_eq!(run.status, Some(1));
    assert_contains(&run.stderr, "a has the illegal move e2e4 in its PV");
    assert_contains(&run.stderr, "Stopped after 1 of 4 games");
}

#[cfg(target_os = "linux")]
mod orphans {
    use crate::support::{Folder, duel, press_ctrl_c, wait_until};

    fn is_running(pid: &str) -> bool {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        status.contains("scripted") && !status.contains("zombie")
    }

    /// Each engine has a child of its own, and none of the four would end by itself.
    fn leaves_none(flags: &str, end: impl FnOnce(&mut std::process::Child, &Folder)) {
        let folder = Folder::new();
        let each = "-each nodes=1000000 args='stubborn pids=pids'";
        let mut runner = folder.spawn(&format!("{} {each} {flags}", duel("", "")));
        wait_until(|| folder.read("pids").lines().count() == 4);
        end(&mut runner, &folder);
        runner.wait().unwrap();
        wait_until(|| !folder.read("pids").lines().any(is_running));
    }

    #[test]
    fn none_is_left_after_a_match() {
        leaves_none("-maxmoves 1", |_, _| ());
    }

    #[test]
    fn none_is_left_after_ctrl_c() {
        leaves_none("arg=fault=stall", |runner, _| press_ctrl_c(runner));
    }

    #[test]
    fn none_is_left_after_kill_9() {
        leaves_none("arg=fault=stall -log log", |runner, folder| {
            wait_until(|| folder.read("log").contains("go nodes"));
            assert!(folder.read("pids").lines().all(is_running));
            runner.kill().unwrap();
        });
    }
}
