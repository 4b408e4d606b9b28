use serde_json::json;

use crate::faulty;
use crate::support::{PLYOMETER, Run, run};

fn speed(a: &str, b: &str, flags: &str) -> Run {
    run(&format!("speed {} {} {flags}", faulty(a), faulty(b)))
}

#[test]
fn the_ratio_is_the_first_programs_speed_over_the_seconds() {
    let found = speed("1020 5000", "1000 5000 bench", "--json").json(0);
    assert!((found["ratio"].as_f64().unwrap() - 1.02).abs() < 1e-9, "{found}");
    assert_eq!([&found["same_nodes"], &found["pairs"]], [&json!(true), &json!(20)]);

    let text = speed("980 5000", "1000 5001", "").with_status(0).stdout;
    let expected = "A is 2.00% slower than B: A/B = 0.9800, 95% within 0.9800 to 0.9800.\n\
                    The searches differ: A takes 5000 nodes, and B 5001.\n";
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn a_count_that_varies_is_never_the_same() {
    let text = speed("1000 any", "1000 5000", "--seconds 0.001").with_status(0).stdout;
    assert!(text.contains("A's node count varies") && text.contains("2 pairs"), "{text}");
}

#[test]
fn a_bench_may_be_typed_and_answer_on_stderr() {
    let found = speed("typed-bench", "1000 5000", "--seconds 0.001 --json").json(0);
    assert_eq!([&found["ratio"], &found["same_nodes"]], [&json!(1.0), &json!(true)]);
}

#[test]
fn our_own_bench_is_read_and_a_missed_precision_is_said() {
    let bench = format!("'{}' bench 1", PLYOMETER.replace('\\', "/"));
    let bench = shell_words::quote(&bench);
    let found =
        run(&format!("speed {bench} {bench} --seconds 0.001 --precision 1e-9 --json")).json(0);
    assert_eq!([&found["same_nodes"], &found["precision_missed"]], [true; 2]);
    assert!(found["warnings"][0].as_str().unwrap().contains("the time was up"), "{found}");
}

#[test]
fn what_cannot_be_compared_is_refused() {
    run("speed ./no-such-engine ./other").assert_refused("cannot start `./no-such-engine bench`");
    speed("none", "1000 5000", "").assert_refused("prints no node count");
    speed("1000 5000", "1000 0", "").assert_refused("its output ends: 0 nodes");
    speed("1000 5000", "outlives-input", "--timeout 3").assert_refused("did not answer in time");
    speed("1000 5000", "1000 5000", "--core 9999").assert_refused("--core 9999");
    speed("1000 5000", "1000 5000", "--precision 2").assert_refused("a percentage with %");
}
