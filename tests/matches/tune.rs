//! `plyometer tune`.

use serde_json::json;

use crate::support::{Folder, assert_contains, wait_until};

fn tune(flags: &str) -> String {
    let engine = "-engine cmd=./scripted 'args=optimum=90,50 score=material' nodes=1";
    format!("tune {engine} -resign score=300 movecount=2 -maxmoves 30 {flags}")
}

#[test]
fn a_parameter_moves_to_its_optimum_and_the_printed_match_confirms_it() {
    let folder = Folder::new();
    let flags =
        "--param alpha=0 --param Idle --games 300 --seed 1 -concurrency 1 -each option.Hash=2";
    let run = folder.succeed(&tune(&format!("{flags} --state s --output out --html page.html")));
    let result = folder.json(&tune(&format!("{flags} --state s")));
    let alpha = result["parameters"]["Alpha"].as_i64().unwrap();
    assert!((60..=100).contains(&alpha) && result["games"] == 300, "{}", run.stdout);
    assert_eq!(result["details"][1]["trend"], "wandered");
    assert_contains(&folder.read("out"), &format!("Alpha, int, {alpha}, 0, 100, 16.7, "));
    assert_contains(&run.stdout, &folder.read("out"));
    assert_eq!(folder.read("page.html").matches("<svg").count(), 2);

    let confirm = run.stdout.lines().last().unwrap().strip_prefix("plyometer ").unwrap();
    assert_contains(confirm, "name=start option.Alpha=0 option.Idle=50 -each cmd=./scripted");
    let confirmed = folder.json(&format!("{confirm} -srand 1 -sprt 0,100"));
    assert_eq!(confirmed["sprt"]["decision"], "accept");
    // The result is a list to go on from.
    let next = folder.json(&tune("--params out --games 2"));
    assert_eq!(next["details"][0]["start"], json!(alpha as f64));
}

#[test]
fn the_sides_of_a_pair_get_opposite_values_on_one_opening() {
    let folder = Folder::new();
    folder.write("list", "Alpha, int, 50, 0, 100, 10, 0.002\n");
    folder.succeed(&tune("--params list --games 2 -log log -pgnout games.pgn"));
    let log = folder.read("log");
    let sent = |side| {
        let lines = log.lines().filter(|line| line.contains(side));
        Vec::from_iter(lines.filter_map(|line| Some(line.split_once("Alpha value ")?.1)))
    };
    let mut values = [sent(">scripted+"), sent(">scripted-")];
    values.sort();
    assert_eq!(values, [["40", "40"], ["60", "60"]]);
    assert_eq!(folder.tags("games.pgn", "White"), ["scripted+", "scripted-"]);
}

#[test]
fn a_killed_run_ends_as_if_it_had_not_been() {
    let folder = Folder::new();
    let command = tune("--param Alpha --param Beta=20,0,60 --games 60 -concurrency 1");
    let stored = || folder.read("s").matches("\"pair\"").count();
    for pairs in [1, 10] {
        let mut runner = folder.spawn(&format!("{command} --state s -wait 20"));
        wait_until(|| stored() >= pairs);
        runner.kill().unwrap();
        runner.wait().unwrap();
    }
    let resumed = folder.json(&format!("{command} --state s"));
    let unbroken = folder.json(&format!("{command} --seed {}", resumed["seed"]));
    assert_eq!((stored(), &resumed["details"]), (30, &unbroken["details"]));

    let state = folder.read("s");
    folder.refuses(&format!("{command} --state s --games 80"), "games was 60 and is now 80");
    folder.refuses(&format!("{command} --state s --param Idle"), "parameters was");
    assert_eq!(folder.read("s"), state);
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_the_values_so_far() {
    let folder = Folder::new();
    let runner = folder.spawn(&tune("--param Alpha --state s -concurrency 2 -wait 100000 --json"));
    wait_until(|| folder.read("s").matches("\"pair\"").count() == 2);
    crate::support::press_ctrl_c(&runner);
    let result = crate::binary::Run::from(runner.wait_with_output().unwrap()).json(130);
    assert_eq!((&result["games"], &result["complete"]), (&json!(4), &json!(false)));
}

#[test]
fn forfeits_and_steps_that_go_nowhere_are_warnings() {
    let flags = "--param Alpha=50,0,100,5,0.002 --games 4 -each arg=fault=illegal";
    let warnings = Folder::new().json(&tune(flags))["warnings"].to_string();
    assert_contains(&warnings, "too small");
    assert_contains(&warnings, "4 of 4 games were forfeited");
}

#[test]
fn mistakes_are_refused_and_leave_no_state() {
    let folder = Folder::new();
    folder.write("list", "Alpha\nBeta, int, 1, 2\n");
    for (flags, cause) in [
        ("", "say what to tune"),
        ("--param Gamma", "no option `Gamma`"),
        ("--param Ponder", "not a number"),
        ("--param Alpha --param ALPHA", "given twice"),
        ("--param Alpha=50,0,200", "only from 0 to 100"),
        ("--param Alpha=x", "`x` is not a number"),
        ("--params list", "list: line 2: expected START"),
        ("--params missing", "missing: "),
        ("--param Alpha --games 0", "from 2 to"),
        ("--param Alpha -rounds 5", "`--games N`"),
        ("--param Alpha -sprt 0,5", "not supported"),
        ("--param Alpha -engine cmd=./scripted", "one -engine"),
        ("--param Alpha -each cmd=./missing", "cannot start"),
        ("--param Alpha -each nodes=0", "has no limit"),
        ("--param Alpha -each 'arg=reply=info string error: no'", "refuses an option"),
    ] {
        folder.refuses(&tune(&format!("{flags} --state s")), cause);
        assert!(!folder.path("s").exists(), "{flags}");
    }
    folder.refuses("tune -each nodes=1 --param nothing", "--features tune");
}
