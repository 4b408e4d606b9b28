use std::process::Stdio;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::KIWIPETE;
use crate::support::{Folder, run};

#[test]
fn counts_are_right() {
    for (arguments, nodes) in [
        ("0", "1"),
        ("5 --hash 0", "4865609"),
        ("6 --threads 3 --seed 7", "119060324"),
        (&format!("4 --fen '{KIWIPETE}'"), "4085603"),
        ("3 --moves f2f3 'e7e5 g2g4' d8h4", "0"),
        ("1 --fen 'r2q1rk1/pp1bbppp/4p3/P1p1P3/4P3/1P4P1/1BpQ1PBP/R4RK1 b - - 0 14'", "33"),
        ("1 --fen 'r2k3r/p1ppqpb1/bn2pQp1/3PN3/1p2P3/2N4p/PPPBBPPP/R3K1R1 b Qkq - 0 1'", "33"),
        ("3 --chess960 --fen 'b1q1rrkb/pppppppp/3nn3/8/P7/1PPP4/4PPPP/BQNNRKRB w KQ -'", "10471"),
    ] {
        assert_eq!(
            run(&format!("perft --json {arguments}")).json(0)["nodes"],
            nodes,
            "{arguments}"
        );
    }
}

#[test]
fn a_divide_writes_castling_as_the_variant_does() {
    let divide = |flag| run(&format!("perft 2 --divide --fen '{KIWIPETE}' {flag}")).stdout;
    assert!(divide("").contains("\ne1g1: 43\n") && divide("").contains("\nNodes: 2039\n"));
    assert!(divide("--chess960").contains("\ne1h1: 43\n"));
}

#[test]
fn statistics_have_a_row_for_each_ply() {
    let table = run("perft 5 --stats").stdout;
    let row = table.lines().nth(5).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(row, "5 4865609 82719 258 0 0 27351 26998 6 0 347");
    assert_eq!(run("perft 4 --stats --json").json(0)["stats"][3]["total_checks"], "461");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    run("perft 501").assert_refused("from 0 to 500");
    run("perft 3 --fen '4k3/8/8/8/8/8/8/8 w'").assert_refused("White has no king");
    run("perft 3 --moves 'e2e4 e2e4'")
        .assert_refused("move 2 of the list: the move e2e4 is illegal");
    run("perft 3 --shard 3/2").assert_refused("no shard");
    run("perft 100 --fen 'k7/8/8/8/8/8/8/7K w'").assert_refused("128 bits");
}

#[test]
fn a_killed_count_resumes() {
    let (folder, arguments) = (Folder::new(), "perft 6 --hash 0 --threads 1 --state count --json");
    let mut child = folder.command(arguments).stdout(Stdio::null()).spawn().unwrap();
    while folder.read("count").len() < 5000 && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let before = folder.read("count");

    folder.run("perft 5 --state count").assert_refused("depth was 6 and is now 5");
    folder.run("perft 6 --state count --seed 1").assert_refused("seed was 0 and is now 1");
    assert_eq!(folder.read("count"), before);
    assert_eq!(folder.run(arguments).json(0)["nodes"], "119060324");
    assert_eq!(folder.read("count")[..4000], before[..4000]);
}

#[test]
fn shards_merge_into_the_whole() {
    for depth in [0, 1, 5] {
        let folder = Folder::new();
        for number in 1..=3 {
            let shard = format!("--shard {number}/3 --state {number} --seed {number}");
            folder.run(&format!("perft {depth} --stats --json {shard}")).json(0);
        }
        let merged = folder.run("merge 3 1 2 --json").json(0);
        let whole = run(&format!("perft {depth} --stats --divide --json")).json(0);
        for field in ["nodes", "divide", "stats"] {
            assert_eq!(merged[field], whole[field]);
        }
    }
}

#[test]
fn merge_names_the_shard_at_fault() {
    let folder = Folder::new();
    for arguments in [
        "3 --shard 1/2 --state a",
        "3 --shard 2/2 --state b",
        "3 --shard 2/3 --state third",
        "4 --shard 2/2 --state deeper",
        "3 --shard 2/2 --state elsewhere --moves e2e4",
    ] {
        folder.run(&format!("perft --json {arguments}")).json(0);
    }
    let mut bytes = folder.read("b");
    folder.write("cut", &bytes[..bytes.len() - 1]);
    *bytes.last_mut().unwrap() ^= 1;
    folder.write("flipped", &bytes);

    folder.run("merge a").assert_refused("shard 2/2 is missing");
    folder.run("merge a b a").assert_refused("shard 1/2 is given twice: a and a");
    folder.run("merge a third").assert_refused("third is shard 2/3");
    folder.run("merge a deeper").assert_refused("deeper counts depth 4");
    folder.run("merge a elsewhere").assert_refused("elsewhere counts depth 3 of");
    folder.run("merge a cut").assert_refused("cut: shard 2/2 is unfinished (9 of 10 batches)");
    folder.run("merge a flipped").assert_refused("flipped: damaged");
    folder.run("perft 3 --shard 2/2 --state flipped").assert_refused("flipped: damaged");
    assert_eq!(folder.read("flipped"), bytes);
}

/// This fails if the format changes, or the way that a count is cut into batches.
#[test]
fn a_shard_from_the_first_release_still_resumes_and_merges() {
    let (folder, count) = (Folder::new(), "perft 6 --json --fen 'k7/1p6/8/8/8/8/P7/7K w'");
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/counting/shard-1-of-2.state");
    folder.write("old", std::fs::read(stored).unwrap());
    folder.run(&format!("{count} --shard 1/2 --state old")).json(0);
    folder.run(&format!("{count} --shard 2/2 --state new")).json(0);
    let whole = run(&format!("{count} --divide")).json(0);
    assert_eq!(folder.run("merge old new --json").json(0)["divide"], whole["divide"]);
}

#[test]
fn perftree_gets_its_format() {
    let fen = "'k7/8/8/8/8/8/8/7K w - - 0 1'";
    assert_eq!(run(&format!("perftree 2 {fen}")).stdout, "h1g1 3\nh1g2 3\nh1h2 3\n\n9\n");
    assert_eq!(run(&format!("perftree 0 {fen} 'h1g1 a8a7'")).stdout, "\n1\n");
}

#[test]
fn a_suite_names_its_wrong_and_unusable_lines() {
    let folder = Folder::new();
    let lines = [
        "\u{feff}# A comment",
        &format!("{KIWIPETE} ;D1 48 ;D2 2039 ;D9 708027759953502"),
        "k7/8/8/8/8/8/8/7K w - - 0 1; D1 3; D2 10",
        "k7/8/8/8/8/8/8 w - - 0 1; D1 3",
        "k7/8/8/8/8/8/8/7K w - - 0 1; D20 1",
    ];
    folder.write("suite.epd", lines.join("\r\n"));
    let checked = folder.run("perft-suite suite.epd --max-nodes 5000 --max-depth 9 --json");
    let result = checked.json(1);
    let tallies = ["passed", "failed", "skipped", "unusable"].map(|field| result[field].clone());
    assert_eq!(json!(tallies), json!([1, 1, 1, 1]));
    assert_eq!(result["failures"][0]["line"], 3);
    assert_eq!(result["failures"][0]["problem"], "counted 9, but the suite says 10");
    assert!(checked.stderr.contains("line 4 is left out: the board has 7 ranks"));

    assert_eq!(folder.run("perft-suite suite.epd --max-depth 1 --json").json(0)["passed"], 2);
    folder.write("padded.epd", lines.join("\0\n"));
    assert_eq!(folder.run("perft-suite padded.epd --max-depth 1 --json").json(0)["passed"], 2);
    folder.write("binary.epd", "text\0\nnot\0text");
    folder.run("perft-suite binary.epd").assert_refused("line 2 holds binary data");
    folder.run("perft-suite suite.epd --max-nodes 0").assert_refused("no count to check");
}
