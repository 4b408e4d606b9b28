//! Options that do not take must not go unnoticed.

use crate::binary::PLYOMETER;
use crate::support::{Folder, assert_contains, duel};

const SHORT: &str = "-each nodes=1 -rounds 1 -maxmoves 1";

#[test]
fn a_value_that_is_ruled_out_is_a_warning_in_the_result() {
    let (folder, engines) = (Folder::new(), duel("option.Hash=16.5", ""));
    let warnings = folder.json(&format!("{engines} {SHORT}"))["warnings"].to_string();
    assert_contains(&warnings, "a needs a whole number for `Hash`, not `16.5`");
    let strict = folder.run(&format!("{engines} {SHORT} -strict")).with_status(1);
    assert!(!strict.stdout.contains("Finished game"));
}

#[test]
fn replies_are_shown_and_weighed() {
    let folder = Folder::new();
    folder.write("suite.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8;");
    for (reply, strict_status, solve_status) in
        [("Using 2 threads", 0, 0), ("could not find it", 1, 0), ("ERROR: no memory", 2, 2)]
    {
        let argument = format!("'reply=info string {reply}'");
        let engines = duel(&format!("arg={argument} option.Threads=2"), "");
        let run = folder.run(&format!("{engines} {SHORT} -strict")).with_status(strict_status);
        assert_contains(&run.stderr, reply);
        let solve =
            format!("solve suite.epd --engine \"./scripted {argument}\" --option Threads=2");
        assert_contains(&folder.run(&solve).with_status(solve_status).stderr, reply);
    }
}

#[test]
fn an_echo_is_no_complaint() {
    let engines = duel("'arg=reply=set Path to failsafe.bin' option.Path=failsafe.bin", "");
    let run = Folder::new().succeed(&format!("{engines} {SHORT} -strict"));
    assert_contains(&run.stderr, "a replies to its options: set Path to failsafe.bin");
}

#[test]
fn our_own_engines_refusal_stops_the_run() {
    let folder = Folder::new();
    folder.write("suite.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8;");
    let own = format!("-engine 'cmd={PLYOMETER}'");
    for (option, cause) in
        [("EvalFile=typo.network", "typo.network"), ("Hash=16.5", "whole number")]
    {
        folder.refuses(&format!("match {own} option.{option} {own} {SHORT}"), cause);
        folder.refuses(&format!("solve suite.epd --option {option}"), cause);
    }
}
