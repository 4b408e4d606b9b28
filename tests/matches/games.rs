//! Matches between engines that work.

use std::collections::HashSet;

use serde_json::json;

use crate::support::{Folder, assert_contains, duel};

#[test]
fn each_opening_is_played_with_both_colours() {
    let folder = Folder::new();
    let fens = ["4k3/8/8/8/8/8/8/R3K3 w Q - 3 9", "r3k3/8/8/8/8/8/8/4K3 b q - 0 20"];
    folder.write("book.epd", format!("{};\r\nno position\r\n{}\r\n", fens[0], fens[1]));
    let flags = "-each nodes=1 -openings file=book.epd -rounds 3 -maxmoves 1 -pgnout games.pgn";
    let run = folder.succeed(&format!("{} {flags}", duel("", "")));
    assert_contains(&run.stderr, "book.epd: line 2 is left out: no position");
    assert_eq!(folder.tags("games.pgn", "FEN"), [0, 0, 1, 1, 0, 0].map(|index| fens[index]));
    assert_eq!(folder.tags("games.pgn", "White").concat(), "ababab");
    assert_eq!(folder.tags("games.pgn", "Round").concat(), "112233");
    assert_contains(&folder.read("games.pgn"), "\n\n20... ");
}

#[test]
fn the_score_is_the_first_engines_and_the_sprt_stops_the_match() {
    let folder = Folder::new();
    let flags = "-each nodes=1 -openings generate -srand 1 -sprt elo0=0 elo1=50 -concurrency 2";
    let passed = folder.json(&format!("{} {flags} --html page.html", duel("arg=greedy", "")));
    assert!(passed["llr"].as_f64().unwrap() > 2.94 && passed["elo"].as_f64().unwrap() > 100.0);
    assert!(passed["games"].as_u64().unwrap() < 200);
    assert_contains(&folder.read("page.html"), "The SPRT passed");
    assert_contains(&folder.read("page.html"), "checkmate");
    let failed = folder.json(&format!("{} {flags} -report penta=false", duel("", "arg=greedy")));
    assert!(failed["llr"].as_f64().unwrap() < -2.94 && failed["pairs"].is_null());
}

#[test]
fn scores_adjudicate() {
    let folder = Folder::new();
    let play = |a, b, flags| {
        let result = folder.json(&format!("{} -each nodes=1 -rounds 1 {flags}", duel(a, b)));
        (result["wins"].clone(), result["endings"].clone())
    };
    let resign = "-resign movecount=2 score=500 twosided=true -maxmoves 5";
    let won = (json!(2), json!({ "adjudicated win": 2 }));
    assert_eq!(play("arg=score=500", "arg=score=-500", resign), won);
    assert_eq!(play("arg=score=499", "arg=score=-500", resign).1, json!({ "move limit": 2 }));
    assert_eq!(play("arg=score=500", "arg=score=500 whitepov", resign).0, 1);
    let draw = "-draw movenumber=5 movecount=1 score=10";
    assert_eq!(play("arg=score=10", "", draw).1, json!({ "adjudicated draw": 2 }));
}

#[test]
fn engines_hear_their_options_and_their_own_clocks() {
    let folder = Folder::new();
    let engines = duel("tc=40/100+1 option.hash=8 option.Threads=2", "st=50 depth=3");
    folder.succeed(&format!("{engines} -rounds 1 -maxmoves 1 -log file=log -pgnout games.pgn"));
    let log = folder.read("log");
    let sent: Vec<_> =
        log.lines().filter_map(|line| Some(line.split_once(" >a(0): ")?.1)).collect();
    let options = ["setoption name Threads value 2", "setoption name Hash value 8"];
    assert_eq!(sent[1..3], options);
    let go = "go wtime 101000 winc 1000 movestogo 40";
    assert_eq!(sent[4..8], ["ucinewgame", "isready", "position startpos", go]);
    assert_contains(&log, ">b(1): go movetime 50000 depth 3\n");
    assert_eq!(folder.tags("games.pgn", "WhiteTimeControl"), ["40/100+1", "50/move"]);
}

#[test]
fn pondering_hits_and_misses_change_no_move() {
    let folder = Folder::new();
    for (name, keys) in [("plain", ""), ("pondered", "ponder")] {
        let flags = format!("-each tc=1000 {keys} -rounds 1 -pgnout {name} min -log {name}.log");
        folder.succeed(&format!("{} {flags}", duel("arg=greedy", "")));
    }
    let moves =
        |name| folder.read(name).lines().filter(|line| !line.starts_with('[')).collect::<String>();
    assert_eq!(moves("pondered"), moves("plain"));
    let log = folder.read("pondered.log");
    assert!(log.contains("): ponderhit") && log.matches("): stop").count() > 4);
    assert!(!folder.read("plain.log").contains("go ponder"));
}

#[test]
fn chess960_castles_by_taking_the_rook() {
    let folder = Folder::new();
    folder.write("book.epd", "r4k2/8/8/8/8/8/8/1RK3R1 w GBa - 0 1;");
    let engines = duel("'arg=says=bestmove c1g1'", "");
    let flags = "-each nodes=1 -openings file=book.epd -games 1 -rounds 1 -maxmoves 1";
    folder.refuses(&format!("{engines} {flags}"), "needs `-variant fischerandom`");
    folder.succeed(&format!("{engines} {flags} -variant fischerandom -pgnout games.pgn -log log"));
    assert_contains(&folder.read("games.pgn"), "1. O-O+ {");
    assert_eq!(folder.tags("games.pgn", "Variant"), ["Chess960"]);
    assert_contains(&folder.read("log"), "/1RK3R1 w GBa - 0 1 moves c1g1\n");
}

#[test]
fn a_seed_fixes_the_order_of_a_book() {
    let folder = Folder::new();
    let lines = (1..=20).map(|number| format!("4k3/8/8/8/8/8/8/R3K3 w - - 0 {number}\n"));
    folder.write("book.epd", lines.collect::<String>());
    let order = |seed| {
        let flags = "-each nodes=1 -openings file=book.epd order=random -games 1 -rounds 20";
        let output = "-maxmoves 1 -pgnout file=games.pgn append=false";
        folder.succeed(&format!("{} {flags} {output} -srand {seed}", duel("", "")));
        folder.tags("games.pgn", "FEN")
    };
    assert_eq!(order(1), order(1));
    assert_ne!(order(1), order(2));
    assert_eq!(order(1).into_iter().collect::<HashSet<_>>().len(), 20);
}

#[test]
fn tournaments_have_a_crosstable_and_names_stay_text() {
    let folder = Folder::new();
    let third = "-engine cmd=./scripted 'name=<c> \"\\' arg=score=-900";
    let flags = "-each nodes=1 -openings generate -resign score=500 -maxmoves 2 -concurrency 3";
    let command = format!("{} {third} {flags}", duel("", ""));
    let run = folder.succeed(&format!("{command} -pgnout games.pgn --html page.html"));
    let rows: Vec<_> =
        run.stdout.lines().map(|row| row.split_whitespace().collect::<Vec<_>>()).collect();
    assert!(rows.contains(&vec!["b", "2/4", "-", "4/4"]), "{}", run.stdout);
    assert_contains(&folder.read("games.pgn"), r#"[Black "<c> \"\\"]"#);
    assert!(
        folder.read("page.html").contains("&lt;c&gt;") && !folder.read("page.html").contains("<c>")
    );
    let gauntlet = folder.json(&format!("{command} -tournament gauntlet"));
    assert_eq!(gauntlet["games"], 8);
    let only_a = json!({ "a": { "wins": 0, "losses": 0, "draws": 4 } });
    assert_eq!(gauntlet["standings"][1]["against"], only_a);
}

#[test]
fn without_engines_we_play_ourselves_and_stats_agrees_with_the_pgn() {
    let folder = Folder::new();
    let played = folder.json("match -rounds 3 -each nodes=50 -concurrency 2 -pgnout games.pgn");
    assert!(played["standings"][0]["forfeits"].as_object().unwrap().is_empty());
    let counted = folder.json("stats games.pgn");
    assert_eq!((&counted["games"], counted["pairs"].is_array()), (&json!(6), true));
    let mut pairs = played["pairs"].as_array().unwrap().clone();
    if counted["player"] != played["player"] {
        pairs.reverse();
    }
    assert_eq!(counted["pairs"], json!(pairs));
}
