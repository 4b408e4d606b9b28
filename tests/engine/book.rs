//! Polyglot books.

use std::collections::HashSet;
use std::fs;

use tempfile::TempDir;

use crate::session::Session;

/// Keys that the format's description gives.
const START_KEY: u64 = 0x463b_9618_1691_fc9c;
const EN_PASSANT: (&str, u64) = ("e2e4 d7d5 e4e5 f7f5", 0x22a4_8b5a_8e47_ff78);

fn entry(key: u64, mv: &str, weight: u16) -> Vec<u8> {
    let square =
        |at: usize| u16::from(8 * (mv.as_bytes()[at + 1] - b'1') + mv.as_bytes()[at] - b'a');
    [
        &key.to_be_bytes()[..],
        &(square(0) << 6 | square(2)).to_be_bytes(),
        &weight.to_be_bytes(),
        &[0; 4],
    ]
    .concat()
}

fn engine_with(book: &[u8]) -> (Session, TempDir) {
    let (mut engine, folder) = (Session::start(), tempfile::tempdir().unwrap());
    let path = folder.path().join("my book.bin");
    fs::write(&path, book).unwrap();
    engine.send(format!(
        "setoption name OwnBook value true\nsetoption name BookFile value {}",
        path.display()
    ));
    (engine, folder)
}

#[test]
fn play_takes_legal_book_moves_by_weight_and_analysis_takes_none() {
    let start = [("e2e5", 900), ("a2a3", 2), ("h2h4", 3), ("g2g4", 0)]
        .map(|(mv, weight)| entry(START_KEY, mv, weight));
    let (mut engine, _folder) =
        engine_with(&[entry(EN_PASSANT.1, "e5f6", 1), start.concat()].concat());
    let played: HashSet<_> =
        (0..50).map(|_| engine.ask("go depth 1").best_move().to_owned()).collect();
    assert_eq!(played, ["a2a3", "h2h4"].map(String::from).into());
    engine.send("setoption name BookBestMove value true");
    assert!((0..10).all(|_| engine.ask("go wtime 60000 btime 60000").best_move() == "h2h4"));
    for analysis in [
        "go infinite\nstop",
        "go depth 1 searchmoves a2a3 e2e4",
        "go mate 1",
        "setoption name MultiPV value 2\ngo depth 1",
    ] {
        assert!(!engine.ask(analysis).mentions("book move"), "{analysis}");
    }
    engine
        .send(format!("setoption name MultiPV value 1\nposition startpos moves {}", EN_PASSANT.0));
    let answer = engine.ask("go depth 1");
    assert!(answer.mentions("book move") && answer.best_move() == "e5f6");
    assert!(!engine.ask("setoption name BookDepth value 2\ngo depth 1").mentions("book move"));
}

#[test]
fn a_damaged_book_is_a_notice_and_the_engine_plays_on() {
    let unsorted = [entry(u64::MAX, "a2a3", 1), entry(START_KEY, "a2a3", 1)].concat();
    for book in [&b""[..], &unsorted[..20], &unsorted] {
        let (mut engine, _folder) = engine_with(book);
        let answer = engine.ask("go depth 1");
        assert!(answer.mentions("my book.bin: damaged") && answer.best_move().len() == 4);
    }
}
