//! A verdict rests only on games that say something.

use serde_json::json;

use crate::support::{Folder, assert_contains, duel};

#[test]
fn a_match_that_can_only_repeat_stops_with_advice_and_no_verdict() {
    let folder = Folder::new();
    let flags = "-each nodes=1 -sprt elo0=0 elo1=20 -rounds 300 --state s";
    let command = format!("{} {flags}", duel("arg=greedy", ""));
    let run = folder.run(&command);
    run.assert_refused("give more openings");
    assert_contains(&run.stdout, "No verdict on a vs b: only 2 of 22 games are distinct");
    let resumed = folder.run(&format!("{command} --json")).json(2);
    let figures = ["games", "distinct_games", "complete"].map(|field| &resumed[field]);
    assert_eq!(json!(figures), json!([22, 2, false]));
    assert_eq!(resumed["sprt"]["decision"], "continue");
}

#[test]
fn a_second_pass_through_a_book_adds_nothing_and_stats_agrees() {
    let folder = Folder::new();
    let moves = "abcdefgh".chars().flat_map(|file| ["3", "4"].map(|rank| format!("{file}{rank}")));
    // Equal lines in a row are no reason to stop while the book has others.
    let lines = ["e4"; 12].map(String::from).into_iter().chain(moves);
    folder.write("book.pgn", lines.map(|line| format!("1. {line} *\n")).collect::<String>());
    let engines = duel("arg=greedy", "");
    let command = format!("{engines} -each nodes=1 -openings file=book.pgn -maxmoves 30");
    let once = folder.run(&format!("{command} -rounds 28 --json"));
    assert!(!once.stderr.contains("starts over"), "{}", once.stderr);
    let again = folder.run(&format!("{command} -rounds 33 -pgnout games.pgn --json"));
    assert_contains(&again.stderr, "the book starts over after its 28 openings");
    let (once, again, read) = (once.json(0), again.json(0), folder.json("stats games.pgn"));
    assert_eq!((&again["games"], &again["distinct_games"]), (&json!(66), &json!(32)));
    for field in ["elo", "elo_low", "los", "distinct_games"] {
        assert!(once[field].is_number());
        assert_eq!((&again[field], &read[field]), (&once[field], &once[field]), "{field}");
    }
}

#[test]
fn crashes_pass_no_sprt() {
    let engines = duel("", "args='fault=crash at=3'");
    let flags = "-each nodes=1 -openings generate -srand 1 -sprt elo0=0 elo1=200";
    let folder = Folder::new();
    let result = folder.json(&format!("{engines} {flags}"));
    assert_eq!(result["no_verdict"], "forfeits");
    assert_contains(&result["warnings"].to_string(), "b forfeited");
    let run = folder.succeed(&format!("{engines} {flags} -output format=cutechess"));
    assert!(run.stdout.contains("SPRT: llr") && !run.stdout.contains("accepted"), "{}", run.stdout);
}

#[test]
fn an_sprt_ends_in_a_short_block_that_records_its_conditions() {
    let folder = Folder::new();
    let engines = duel("arg=greedy option.Threads=2", "");
    let command = format!("{engines} -each nodes=1 option.Hash=4 --sprt 0,100 --model logistic");
    let run = folder.succeed(&format!("{command} -openings generate -srand 5 -ratinginterval 4"));
    assert_contains(&run.stdout, "% of the way to passing, about ");
    assert!(!run.stderr.contains("500000") && !run.stdout.contains("Endings"));
    let block: Vec<_> = run.stdout.rsplit("\n\n").next().unwrap().lines().collect();
    assert!(block.len() <= 6 && block[0].starts_with("The SPRT passed"), "{block:?}");
    assert_contains(&block.concat(), "for [0, 100] logistic");
    assert_contains(
        &block.concat(),
        "nodes=1, Hash=4, book generated (8 plies), seed 5; a: Threads=2",
    );

    let run = folder.succeed(&format!("{command} -openings generate -srand 5 --verbose"));
    assert_contains(&run.stdout, "Endings: ");
    assert_contains(&run.stdout, "./scripted greedy");

    // A test may well decide before its book runs out, so that is not foretold.
    let line = |file| format!("1. {file}3 *\n1. {file}4 *\n");
    folder.write("book.pgn", "abcdefgh".chars().map(line).collect::<String>());
    let run = folder.succeed(&format!("{command} -openings book.pgn -sprt 0,400"));
    assert!(!run.stderr.contains("starts over"), "{}", run.stderr);
}

/// The engine's flag falls while the runner is stopped.
#[cfg(unix)]
fn suspended(folder: &Folder, arguments: &str) -> crate::binary::Run {
    use crate::support::{signal, wait_until};

    let runner = folder.spawn(arguments);
    wait_until(|| folder.read("gate") == "searching");
    signal(&runner, "STOP");
    std::thread::sleep(std::time::Duration::from_millis(2500));
    folder.write("gate", "open");
    signal(&runner, "CONT");
    let run = crate::binary::Run::from(runner.wait_with_output().unwrap());
    assert_contains(&run.stderr, "starts again");
    run
}

#[cfg(unix)]
#[test]
fn a_suspended_match_plays_its_game_again() {
    let flags = "-each st=2 -rounds 1 -games 1 -maxmoves 1 --json";
    let run = suspended(&Folder::new(), &format!("{} {flags}", duel("arg=gate=gate", "")));
    assert_eq!(run.json(0)["endings"], json!({ "move limit": 1 }));
}

#[cfg(unix)]
#[test]
fn a_suspended_suite_tries_its_position_again() {
    let folder = Folder::new();
    folder.write("suite.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8;");
    let arguments = "solve suite.epd --engine './scripted greedy gate=gate' --movetime 2000 --json";
    assert_eq!(suspended(&folder, arguments).json(0)["solved"], 1);
}
