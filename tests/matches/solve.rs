//! `plyometer solve`.

use serde_json::json;

use crate::support::{Folder, assert_contains, wait_until};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";

fn suite(folder: &Folder, records: &[&str]) {
    let lines = records.iter().map(|operations| format!("{START} {operations}\0\r\n"));
    folder.write("suite.epd", lines.collect::<String>());
}

fn solve(script: &str, flags: &str) -> String {
    format!("solve suite.epd --engine \"./scripted {script}\" --csv out.csv {flags}")
}

fn column(folder: &Folder, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(folder.path("out.csv")).unwrap();
    let index = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
    reader.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

#[test]
fn the_time_counts_from_when_the_right_move_stayed_best() {
    let folder = Folder::new();
    let points = "c0 \"d4=10, e4=4\"; id \"=1+1, <b>\"";
    suite(&folder, &["bm e4;", "am d4;", "bm c4 e4", "dm 5", "bm Ke2", points, "am e4;"]);
    let script = "'says=info depth 1 score cp 0 nodes 10 pv e2e4;info depth 2 score cp 0 nodes 20 pv d2d4;\
        info depth 3 score cp 0 nodes 30 pv c2c4;sleep 30;info depth 4 score cp 0 nodes 40 pv e2e4;\
        info depth 5 score mate 5 nodes 50 pv e2e4;info multipv 2 depth 5 score cp 0 pv d2d4;\
        bestmove e2e4'";
    let result = folder.json(&solve(script, "--nodes 60 --html page.html"));
    let counts =
        ["solved", "positions", "skipped", "points", "max_points"].map(|field| &result[field]);
    assert_eq!(json!(counts), json!([4, 6, 1, 4, 10]));
    assert_eq!(column(&folder, "nodes"), ["40", "30", "30", "50", "50", "50"]);
    assert_eq!(column(&folder, "result")[3..5], ["correct", "timeout"]);
    assert!(column(&folder, "seconds")[0].parse::<f64>().unwrap() >= 0.03);
    assert_eq!(column(&folder, "id")[4], "'=1+1, <b>");
    assert_contains(&folder.read("page.html"), "=1+1, &lt;b&gt;");
    assert_eq!(folder.json("fit out.csv")["b"], result["b"]);
}

#[test]
fn a_failing_engine_misses_one_position_and_is_restarted() {
    let folder = Folder::new();
    suite(&folder, &["am a3"; 4]);
    for fault in ["crash", "illegal", "flood"] {
        let script = format!("fault={fault} at=2 'says=bestmove e2e4'");
        let result = folder.json(&solve(&script, "--nodes 1 --threads 1"));
        assert_eq!(column(&folder, "result"), ["correct", "wrong", "correct", "wrong"]);
        assert_eq!(result["faults"], 2);
    }
}

#[test]
fn an_answer_after_the_time_does_not_count_and_no_curve_is_no_error() {
    let folder = Folder::new();
    suite(&folder, &["bm e4"]);
    let result = folder.json(&solve("delay=300 'says=bestmove e2e4'", "--movetime 20"));
    assert_eq!((&result["solved"], &result["a"]), (&json!(0), &json!(null)));
    assert_eq!(
        [column(&folder, "result"), column(&folder, "seconds")],
        [["timeout"], ["0.020000"]]
    );
}

#[test]
fn a_killed_run_resumes_and_other_settings_are_refused() {
    let folder = Folder::new();
    suite(&folder, &["am a3"; 40]);
    let command = solve("delay=20", "--depth 1 --state s --threads 2");
    let stored = || folder.read("s").matches("\"index\"").count();
    let mut runner = folder.spawn(&command);
    wait_until(|| stored() >= 3);
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert_contains(&folder.succeed(&command).stderr, "Resuming after");
    assert_eq!((stored(), column(&folder, "line").len()), (40, 40));

    folder.refuses(&format!("{command} --nodes 5"), "nodes was null and is now 5");
    suite(&folder, &["am h3"; 40]);
    folder.refuses(&command, "suite was");
}

#[test]
fn a_state_of_the_first_format_resumes() {
    let folder = Folder::new();
    suite(&folder, &["bm e4", "bm d4"]);
    folder.write("s", include_bytes!("solve-1.state"));
    let run = folder.succeed(&solve("'says=bestmove e2e4'", "--nodes 1 --state s"));
    assert_contains(&run.stderr, "Resuming after 2 of 2");
    assert_eq!(column(&folder, "result"), ["correct", "timeout"]);
}

#[test]
fn mistakes_are_refused() {
    let folder = Folder::new();
    suite(&folder, &["id \"no goal\""]);
    folder.refuses("solve suite.epd", "line 1: nothing to solve");
    suite(&folder, &["bm e4"]);
    folder.refuses("solve suite.epd --csv suite.epd", "for two purposes");
    folder.write("other.epd", START);
    folder.refuses("solve --csv other.epd suite.epd", "left alone");
    folder.refuses("solve suite.epd --engine ./missing --state s", "cannot start `./missing`");
    assert!(!folder.path("s").exists());
}

#[test]
fn our_own_engine_is_the_default() {
    let folder = Folder::new();
    folder.write("suite.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8; dm 1;");
    assert_contains(&folder.succeed("solve suite.epd --depth 3").stdout, "plyometer solved 1 of 1");
}

#[test]
fn mates_are_asked_for_only_on_request() {
    let folder = Folder::new();
    folder.write("suite.epd", "kbK5/pp6/1P6/8/8/8/8/R7 w - - bm #2;");
    let solved =
        |flags| folder.json(&format!("solve suite.epd --depth 1 {flags}"))["solved"].clone();
    assert_eq!([solved(""), solved("--mate --state s")], [0, 1]);
    folder.run("solve suite.epd --depth 1 --state s").assert_refused("other settings");
}
