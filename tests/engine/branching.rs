//! `plyometer branching`.

use std::fs;

use crate::session::{START, refusal, run_json};

#[test]
fn minimax_visits_the_whole_tree_and_the_techniques_shrink_it() {
    let folder = tempfile::tempdir().unwrap();
    let suite = folder.path().join("suite.epd");
    fs::write(&suite, format!("# start\r\n{START}\r\nnot a position\r\n")).unwrap();
    let rows = run_json(&["branching", "--depth", "3", "--suite", suite.to_str().unwrap()]);
    let nodes = |row: usize| rows[row]["nodes"].as_u64().unwrap();
    assert_eq!(nodes(0), 20 + (20 + 400) + (20 + 400 + 8902));
    assert!(rows[0]["first_move_cutoff_rate"].is_null());
    assert!(nodes(1) < nodes(0) / 2 && nodes(12) < nodes(1));

    fs::write(&suite, "not a position").unwrap();
    assert!(refusal(&["branching", "--suite", suite.to_str().unwrap()]).contains("line 1"));
}

#[test]
fn the_full_row_is_the_search_that_plays() {
    let rows = run_json(&["branching", "--depth", "7", "--without", "null-move"]);
    assert_eq!(rows[0]["nodes"], run_json(&["bench", "7"])["nodes"]);
    assert_ne!(rows[1]["nodes"], rows[0]["nodes"]);
}
