use serde_json::json;

use crate::support::{Folder, run};

#[test]
fn each_ply_is_reported() {
    let result = run("perft 4 --distinct --json").json(0);
    assert_eq!(result["distinct"], json!(["20", "400", "5362", "72078"]));
    assert_eq!(result["nodes"], "197281");
    assert!(run("perft 3 --distinct").stdout.starts_with("Distinct: 5362\nNodes: 8902\n"));
    assert!(run("perft 0 --distinct").stdout.starts_with("Distinct: 1\n"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.run("perft 3 --distinct --hash 0").assert_refused("--hash cannot be 0");
    folder.run("perft 3 --distinct --stats").assert_refused("cannot be used with");
    folder.run("perft 3 --distinct --shard 1/2 --state a --json").json(0);
    folder.run("perft 2 --distinct --shard 2/2 --state b --json").json(0);
    folder.run("perft 3 --shard 1/2 --state a").assert_refused("distinct");
    folder.run("merge a").assert_refused("shard 2/2 is missing");
    folder.run("merge a b").assert_refused("depth");
}

/// This fails if a format changes, or the order of boards.
#[test]
fn a_stored_shard_that_was_stopped_still_resumes_and_merges() {
    let folder = Folder::new();
    folder.write("old", include_bytes!("distinct-1.state"));
    folder.write("old.ply-1-1", include_bytes!("distinct-1.state.ply-1-1"));
    folder.write("whole", include_bytes!("distinct-1-finished.state"));
    folder.run("perft 3 --distinct --shard 1/2 --state old --json").json(0);
    assert_eq!(folder.run("merge old whole --json").json(0)["distinct"][2], "5362");
}
