//! The habits of particular clients, replayed in the order that they send them.

use std::collections::HashSet;

use shakmaty::Position;

use crate::session::{Answer, START, Session, after, number, referee, refusal, run};

/// Both sides may castle short.
const ITALIAN: &str = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 d2d3 g8f6";

/// Analyses until `depth` is reported, as a user who then moves on.
fn analyse(engine: &mut Session, commands: &str, depth: u32) -> Answer {
    let mut lines = engine.send(commands).until(&format!("info depth {depth} "));
    lines.extend(engine.ask("stop").0);
    Answer(lines)
}

fn start_as_nibbler() -> Session {
    let mut engine = Session::start();
    engine.send("uci").until("option name UCI_Chess960 ");
    engine.send("setoption name UCI_Chess960 value true").until("uciok");
    assert_eq!(engine.send("ucinewgame\nisready").until("readyok"), ["readyok"]);
    engine
}

#[test]
fn nibbler_plays_ordinary_chess_in_chess960_notation() {
    let mut engine = start_as_nibbler();
    for start in ["startpos".to_owned(), format!("fen {}", START.replace("KQkq", "AHah"))] {
        for (played, castle) in [("", "e1h1"), (" e1h1", "e8h8")] {
            let moves = format!("{ITALIAN}{played}");
            let commands =
                format!("position {start} moves {moves}\ngo infinite searchmoves {castle}");
            let answer = analyse(&mut engine, &commands, 5);
            assert_eq!(answer.best_move(), castle);
            for line in answer.lines() {
                assert_eq!(after(line, "pv")[0], castle);
                referee(START, moves.split(' ').chain(after(line, "pv")));
            }
        }
    }
}

#[test]
fn nibbler_waits_for_a_move_after_every_stop_while_stepping_through_a_game() {
    let mut engine = start_as_nibbler();
    engine.send("setoption name MultiPV value 3");
    let game: Vec<_> = ITALIAN.split(' ').chain(["e1h1", "e8h8"]).collect();
    for limit in ["infinite", "movetime 600000", "nodes 1000000000"] {
        for played in (0..=game.len()).map(|plies| &game[..plies]) {
            let moves = played.join(" ");
            let answer = engine.ask(format!("position startpos moves {moves}\ngo {limit}\nstop"));
            assert!(answer.lines().iter().all(|line| line.contains(" pv ")));
            referee(START, played.iter().copied().chain([answer.best_move()]));
        }
    }
    assert_eq!(engine.send("stop\nisready").until("readyok"), ["readyok"]);
}

/// The depths that En Croissant displays: those of whole sets of `width` exact lines, in order, at
/// one depth and no shallower than the last set.
fn displayed_depths(answer: &Answer, width: usize) -> Vec<i64> {
    let (mut depths, mut set) = (Vec::new(), Vec::new());
    for line in answer.lines().into_iter().filter(|line| !line.contains("bound")) {
        if number(line, "multipv") == set.len() as i64 + 1 {
            set.push(number(line, "depth"));
        }
        if set.len() == width {
            if set.iter().all(|&depth| depth == set[0]) && depths.last() <= set.first() {
                depths.push(set[0]);
            }
            set.clear();
        }
    }
    depths.dedup();
    depths
}

#[test]
fn en_croissant_displays_every_depth() {
    let mut engine = Session::start();
    engine.send("uci").until("uciok");
    engine.send("setoption name Threads value 2\nsetoption name Hash value 8");
    for (fen, is_chess960, wanted) in [
        (START, false, 1),
        (START, false, 4),
        ("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", true, 3),
        // Fewer legal moves than lines, a forced move, and a mate among other lines.
        ("7k/8/8/8/8/8/8/K6R b - - 0 1", false, 5),
        ("7k/8/8/8/8/8/6q1/7K w - - 0 1", false, 3),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", false, 3),
    ] {
        engine.send(format!("setoption name UCI_Chess960 value {is_chess960}"));
        engine.send(format!("setoption name MultiPV value {wanted}\nposition fen {fen}"));
        let width = referee(fen, []).legal_moves().len().min(wanted);
        let every_depth = [1, 2, 3, 4, 5, 6];
        assert_eq!(displayed_depths(&engine.ask("go depth 6"), width), every_depth, "{fen}");
        let endless = displayed_depths(&analyse(&mut engine, "go infinite", 6), width);
        assert!(endless.starts_with(&every_depth), "{fen}: {endless:?}");
    }
}

#[test]
fn genfens_keeps_the_move_counters_of_an_epd_book() {
    let book = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&book, "1n2k3/8/8/8/8/8/8/1N2K1N1 w - - hmvc 30; fmvn 60;").unwrap();
    let output = run(&["genfens", "1", "book", book.path().to_str().unwrap()]);
    let line = String::from_utf8(output.stdout).unwrap();
    assert!(
        (63..=65).contains(&line.trim().rsplit(' ').next().unwrap().parse().unwrap()),
        "{line}"
    );
}

#[test]
fn openbench_may_add_a_book_and_words_meant_for_other_engines() {
    let folder = tempfile::tempdir().unwrap();
    let book = folder.path().join("pawns.epd");
    std::fs::write(&book, "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - -\n").unwrap();
    let output =
        run(&["genfens", "4", "--frc", "seed", "7", "book", book.to_str().unwrap(), "plies=8"]);
    let (openings, warnings) = (String::from_utf8(output.stdout), String::from_utf8(output.stderr));
    let (openings, warnings) = (openings.unwrap(), warnings.unwrap());
    let boards: HashSet<_> = openings.lines().map(|line| after(line, "genfens")[0]).collect();
    assert_eq!(boards.len(), 4);
    assert!(boards.iter().all(|board| !board.contains(['R', 'r'])), "{boards:?}");
    assert!(warnings.contains("`--frc` is ignored") && warnings.contains("`plies=8` is ignored"));
    assert!(refusal(&["genfens 4 seed", "quit"]).contains("`seed` needs a value"));
}
