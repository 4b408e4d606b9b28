//! `--state`.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, assert_contains, duel, wait_until};

fn command(flags: &str) -> String {
    let engines = duel("arg=greedy", "arg=delay=1");
    let rules = "-each nodes=1 arg=score=material -resign score=900 -maxmoves 12 -concurrency 3";
    format!(
        "{engines} {rules} -openings generate -rounds 60 -pgnout file=games.pgn min=true {flags}"
    )
}

/// The games of the PGN file in a fixed order, without their dates.
fn games(folder: &Folder) -> Vec<String> {
    let text = folder.read("games.pgn");
    let undated = |game: &str| game.lines().filter(|line| !line.starts_with("[Date")).collect();
    let mut games: Vec<String> = text.split("[Event ").skip(1).map(undated).collect();
    games.sort();
    games
}

fn assert_as_if_unbroken(folder: &Folder, resumed: &Value) {
    let fresh = Folder::new();
    let unbroken = fresh.json(&command(&format!("-srand {}", resumed["seed"])));
    for field in ["games", "wins", "losses", "draws", "pairs", "endings"] {
        assert_eq!(resumed[field], unbroken[field], "{field}");
    }
    assert_eq!((games(folder).len(), games(folder)), (120, games(&fresh)));
}

#[test]
fn a_killed_match_ends_as_if_it_had_not_been() {
    let folder = Folder::new();
    for stored in [1, 20, 50] {
        let mut runner = folder.spawn(&command("--state s"));
        wait_until(|| games(&folder).len() >= stored);
        runner.kill().unwrap();
        runner.wait().unwrap();
    }
    // As if the last kill had come in the middle of writing.
    let pgn = folder.read("games.pgn");
    folder.write("games.pgn", &pgn[..pgn.len() - 30]);
    let state = fs::read(folder.path("s")).unwrap();
    folder.write("s", [&state[..], b"\x05\0"].concat());
    assert_as_if_unbroken(&folder, &folder.json(&command("--state s")));
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_the_score_so_far_and_the_match_resumes() {
    let folder = Folder::new();
    let runner = folder.spawn(&command("--state s -wait 100000 --json"));
    wait_until(|| games(&folder).len() == 3);
    crate::support::press_ctrl_c(&runner);
    let run = crate::binary::Run::from(runner.wait_with_output().unwrap());
    assert_eq!(run.status, Some(130));
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap()["games"], 3);
    assert_as_if_unbroken(&folder, &folder.json(&command("--state s")));
}

#[test]
fn an_open_ended_test_has_no_total() {
    let folder = Folder::new();
    let engines = duel("arg=greedy", "");
    let command =
        format!("{engines} -each nodes=1 -openings generate -srand 1 -sprt 0,200 --state s");
    let games = &folder.json(&command)["games"];
    assert_contains(&folder.succeed(&command).stderr, &format!("Resuming after {games} games."));
}

#[test]
fn a_decided_test_plays_no_further() {
    let folder = Folder::new();
    let command = command("--state s -srand 1 -sprt elo0=0 elo1=100");
    let first = folder.json(&command);
    assert!(first["games"].as_u64().unwrap() < 120);
    let pgn = folder.read("games.pgn");
    assert_eq!(folder.json(&command)["llr"], first["llr"]);
    assert_eq!(folder.read("games.pgn"), pgn);
}

#[test]
fn a_state_of_other_settings_or_with_damage_is_refused_untouched() {
    let folder = Folder::new();
    let command = command("--state s -rounds 2");
    folder.succeed(&format!("{command} -srand 1"));
    let (state, pgn) = (fs::read(folder.path("s")).unwrap(), folder.read("games.pgn"));
    folder.refuses(&format!("{command} -each nodes=2"), "nodes was 1 and is now 2");
    folder.refuses(&format!("{command} -srand 2"), "seed was 1 and is now 2");
    folder.refuses(&format!("{command} -maxmoves 9 -pgnout games.pgn append=false"), "max_moves");
    assert_eq!(fs::read(folder.path("s")).unwrap(), state);

    let mut damaged = state;
    *damaged.last_mut().unwrap() ^= 1;
    folder.write("s", &damaged);
    folder.refuses(&command, "damaged");
    assert_eq!((fs::read(folder.path("s")).unwrap(), folder.read("games.pgn")), (damaged, pgn));
}

#[test]
fn a_state_of_the_first_format_resumes() {
    let folder = Folder::new();
    folder.write("s", include_bytes!("match-1.state"));
    let flags = "-each nodes=1 -openings generate -maxmoves 1 -pgnout games.pgn --state s";
    let run = folder.succeed(&format!("{} {flags}", duel("", "")));
    assert_contains(&run.stderr, "Resuming after 1 of 4 games");
    assert_eq!(folder.tags("games.pgn", "Round").concat(), "1122");
    // The stored game and its new partner have the same opening.
    let pgn = folder.read("games.pgn");
    let openings: Vec<_> = pgn.lines().filter(|line| line.starts_with("1. ")).collect();
    assert_eq!(openings[0], openings[1]);
}

#[test]
fn a_state_whose_book_lost_a_mating_line_resumes_without_it() {
    let folder = Folder::new();
    folder.write("s", include_bytes!("mating-book-1.state"));
    folder.write("b.pgn", "1. f3 e5 2. g4 Qh4# 0-1\n1. e4 e5 *\n1. d4 d5 *\n1. c4 c5 *\n");
    let flags = "-each nodes=1 -openings file=b.pgn order=random -maxmoves 1 -rounds 3 --state s";
    let result = folder.json(&format!("{} {flags}", duel("", "")));
    assert_eq!((&result["games"], &result["draws"]), (&6.into(), &6.into()));
}

#[test]
fn a_match_that_began_with_new_openings_in_each_round_goes_on_so() {
    let folder = Folder::new();
    let play = |flags| {
        let rest = "-games 1 -rounds 4 -each nodes=1 -openings generate -maxmoves 1";
        folder.json(&format!("{} {flags} {rest}", duel("", "")))["pairs"].is_array()
    };
    // The first release stored the same for `-repeat -games 1` as for `-games 1`.
    assert_eq!(["--state old", "--state old -repeat"].map(play), [false, false]);
    assert_eq!(["--state new -repeat"; 2].map(play), [true, true]);
}
