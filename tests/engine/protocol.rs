//! What clients send, and what they need back.

use std::io::Write;
use std::process::Stdio;

use crate::session::{START, Session, after, number, plyometer, referee, run_json};

const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";

fn count(lines: &[String], prefix: &str) -> usize {
    lines.iter().filter(|line| line.starts_with(prefix)).count()
}

#[test]
fn every_declared_default_and_lichess_bots_settings_are_accepted() {
    let mut engine = Session::start();
    let identity = engine.send("uci").until("uciok");
    assert_eq!((count(&identity, "id name "), count(&identity, "id author ")), (1, 1));
    for declaration in identity.iter().filter_map(|line| line.strip_prefix("option name ")) {
        let name = declaration.split(" type ").next().unwrap();
        let default = after(declaration, "default").first().copied().unwrap_or_default();
        engine.send(format!("setoption name {name} value {default}"));
    }
    assert_eq!(engine.send("isready").until("readyok"), ["readyok"]);

    for setting in [
        "Move Overhead value 100",
        "Threads value 4",
        "Hash value 32",
        "SyzygyPath value ./syzygy/",
        "UCI_ShowWDL value true",
        "Ponder value true",
    ] {
        engine.send(format!("setoption name {setting}"));
    }
    let answer = engine.ask("position startpos\ngo wtime 1 btime 1 winc 2000 binc 2000");
    assert!(answer.mentions("info string no tablebases in ./syzygy/"));
    let chances = after(answer.last_line(), "wdl");
    assert_eq!(chances[..3].iter().map(|chance| chance.parse::<u32>().unwrap()).sum::<u32>(), 1000);
}

#[test]
fn every_form_of_go_gives_a_scored_legal_move() {
    let mut engine = Session::start();
    for limits in [
        "wtime 100",
        "btime 100",
        "wtime 165 btime -170671 winc 20 binc 20",
        "wtime -5 btime 0",
        "wtime 300 btime 300 movestogo 1",
        "wtime 300 movestogo 0",
        "movetime 1",
        "movetime 0",
        "nodes 1",
        "nodes 0",
        "depth 0",
        "depth 3",
        "depth abc",
        "depth",
        "depth 2 wtime 99999999999999999999999 winc 99999999999999999999999",
        "depth 2 searchmoves 0000",
        "mate 1 nodes 500",
    ] {
        let answer = engine.ask(format!("position startpos\ngo {limits}"));
        let line = after(answer.last_line(), "pv");
        assert_eq!(line[0], answer.best_move(), "{limits}");
        referee(START, line);
    }
}

#[test]
fn limits_are_kept() {
    let mut engine = Session::start();
    assert_eq!(number(engine.ask("go nodes 12345").last_line(), "nodes"), 12345);
    assert_eq!(number(engine.ask("go depth 5").last_line(), "depth"), 5);
    assert!(["a2a3", "h2h4"].contains(&engine.ask("go searchmoves a2a3 h2h4 depth 4").best_move()));
    let forced =
        engine.ask("position fen 7k/8/8/8/8/8/6q1/7K w - - 0 1\ngo wtime 6000000 btime 6000000");
    assert_eq!((forced.best_move(), number(forced.last_line(), "depth")), ("h1g2", 1));
}

#[test]
fn infinite_and_pondering_searches_hold_their_move_until_released() {
    let mut engine = Session::start();
    for (go, release) in [
        ("go infinite", "stop"),
        ("go wtime 99 btime 99 ponder", "ponderhit"),
        ("go ponder depth 200", "stop"),
    ] {
        engine.send(format!("position fen {MATE_IN_ONE}\n{go}")).until("info depth 199");
        assert_eq!(count(&engine.send("isready").until("readyok"), "bestmove"), 0);
        assert_eq!(engine.ask(release).best_move(), "a1a8");
    }
}

#[test]
fn commands_sent_back_to_back_get_one_move_each() {
    let mut engine = Session::start();
    engine.send("go ponder wtime 9000 btime 9000\nsetoption name MultiPv value 2\nsetoption name Hash value 2");
    engine.send(format!("stop\nposition fen {MATE_IN_ONE}\ngo depth 3"));
    let lines = engine.finish();
    assert_eq!(count(&lines, "bestmove"), 2);
    assert!(lines[lines.len() - 2].contains("multipv 2"));
    assert!(lines[lines.len() - 1].starts_with("bestmove a1a8"));
}

#[test]
fn the_end_of_input_finishes_bounded_searches_and_stops_the_rest() {
    let lines = Session::start().send("go depth 9\ngo depth 10\ngo infinite").finish();
    assert_eq!((count(&lines, "bestmove"), count(&lines, "info depth 10 ") > 0), (3, true));
    assert_eq!(count(&Session::start().send("go depth 99\nquit").await_exit(), "bestmove"), 1);
}

#[test]
fn a_closed_output_ends_the_engine_quietly() {
    let mut child = plyometer()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"go depth 99\n").unwrap();
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_refused_position_is_explained_and_never_replaced_by_another() {
    let mut engine = Session::start();
    for (position, reason) in [
        ("fen 4k3/8/8/8/8/8/8/8 w - - 0 1".to_owned(), "White has no king"),
        ("fen rnk2bnr/p3p2p/5p2/1BQP2pP/3PP3/5PB1/PP5P/RN2K1NR w".into(), "Black is in check"),
        ("startpos moves e2e4 e2e4".into(), "e2e4 is illegal (ply 2"),
        ("startpos moves Nf3".into(), "`Nf3` is not a move"),
        ("startpos e2e4".into(), "expected `moves`"),
        (String::new(), "expected `startpos`"),
        ("startpos moves e2e4 f7f6 d1h5 0000".into(), "null move cannot be made in check"),
        (format!("startpos moves {}", "g1f3 ".repeat(300_000)), "longer than"),
    ] {
        let answer =
            engine.ask(format!("position startpos\nposition {position}\nisready\ngo depth 1"));
        assert!(answer.mentions(reason) && answer.mentions("readyok"), "{reason}");
        assert_eq!(answer.best_move(), "(none)");
    }
}

#[test]
fn a_position_may_have_null_moves_and_unknown_words() {
    let mut engine = Session::start();
    for position in [
        "startpos moves e2e4 0000",
        "please startpos now moves e2e4 then 0000",
        &format!("fen {START} now moves e2e4 0000"),
    ] {
        let board = engine.send(format!("position {position}\nd")).until("Key");
        assert!(
            board.iter().any(|line| line.contains("4P3/8/PPPP1PPP/RNBQKBNR w KQkq")),
            "{board:?}"
        );
    }
}

#[test]
fn zero_beside_a_clock_is_no_limit() {
    let answer = Session::start().ask("go wtime 99999999 btime 99999999 depth 0 nodes 9000");
    assert_eq!(number(answer.last_line(), "nodes"), 9000);
    let answer = Session::start().ask("go wtime 99999999 btime 99999999 depth 5 nodes 0");
    assert_eq!(number(answer.last_line(), "depth"), 5);
}

#[test]
fn a_rating_alone_gets_a_notice_and_weak_play_shows_a_sane_score() {
    let mut engine = Session::start();
    assert!(engine.ask("setoption name UCI_Elo value 800\ngo depth 1").mentions("no effect"));
    assert!(!engine.ask("go depth 1").mentions("no effect"));
    engine.send("setoption name UCI_LimitStrength value true");
    for _ in 0..10 {
        assert!(number(engine.ask("ucinewgame\ngo depth 9").last_line(), "cp") < 150);
    }
}

#[test]
fn bad_options_and_commands_are_explained() {
    let mut engine = Session::start();
    for (command, reason) in [
        (&b"setoption name Hash value 0"[..], "Hash takes a number from 1"),
        (b"setoption name Ponder value maybe", "true or false"),
        (b"setoption name Contempt value 5", "no option `Contempt`"),
        (b"setoption name Time Policy value slow", "deadline, half"),
        (b"setoption name EvalFile value Cargo.toml", "EvalFile is unchanged"),
        (b"setoption", "expected `setoption name"),
        (b"go perft -1", "go perft"),
        (b"\xff\xfe\x00 caf\xe9", "unknown command"),
    ] {
        let lines = engine.send(command).send("isready").until("readyok");
        assert!(lines[0].starts_with("info string") && lines[0].contains(reason), "{lines:?}");
    }
}

#[test]
fn a_finished_game_is_reported_at_once() {
    let mut engine = Session::start();
    let mated = engine.ask("position startpos moves f2f3 e7e5 g2g4 d8h4\ngo infinite");
    assert_eq!(mated.0, ["info depth 0 score mate 0", "bestmove (none)"]);
    let stalemated = engine.ask("position fen 7k/5Q2/8/8/8/8/8/K7 b\r\ngo depth 3\r");
    assert_eq!(stalemated.0, ["info depth 0 score cp 0", "bestmove (none)"]);
}

#[test]
fn castling_is_written_as_the_client_expects_and_read_either_way() {
    let mut engine = Session::start();
    let castle = "position fen 4k3/8/8/8/8/8/8/4K2R w K -\ngo depth 1 searchmoves";
    assert_eq!(engine.ask(format!("{castle} e1h1")).best_move(), "e1g1");
    engine.send("setoption name UCI_Chess960 value true");
    assert_eq!(engine.ask(format!("{castle} e1g1")).best_move(), "e1h1");
    let board =
        engine.send("position fen r5kr/6p1/8/8/8/8/8/R4KR1 w KQkq - moves f1a1\nd").until("Key");
    assert!(board.contains(&"Fen: r5kr/6p1/8/8/8/8/8/2KR2R1 b ha - 1 1".to_owned()), "{board:?}");
}

#[test]
fn several_lines_come_in_whole_ordered_sets() {
    let mut engine = Session::start();
    for (wanted, limit, expected) in [(3, "depth 6", 3), (500, "depth 3", 20), (500, "nodes 1", 20)]
    {
        let answer = engine.ask(format!("setoption name MultiPV value {wanted}\ngo {limit}"));
        for set in answer.lines().chunks(expected) {
            let ranks: Vec<_> = set.iter().map(|line| number(line, "multipv")).collect();
            assert_eq!(ranks, (1..=expected as i64).collect::<Vec<_>>());
            assert!(set.iter().all(|line| number(line, "depth") == number(set[0], "depth")));
            assert!(set.is_sorted_by_key(|line| -number(line, "cp")));
            let firsts: std::collections::HashSet<_> =
                set.iter().map(|line| after(line, "pv")[0]).collect();
            assert_eq!(firsts.len(), expected);
        }
    }
}

#[test]
fn perft_prints_as_stockfish_does_and_can_be_stopped() {
    let lines = Session::start().send("go perft 3\nquit").await_exit();
    assert!(lines.contains(&"e2e4: 600".to_owned()));
    assert_eq!(lines[20..], ["", "Nodes searched: 8902", ""]);

    let mut engine = Session::start();
    assert_eq!(engine.send("go perft 13\nisready").until("readyok"), ["readyok"]);
    assert!(engine.send("stop").until("info string")[0].contains("stopped"));
}

#[test]
fn bench_gives_the_same_count_on_every_path_and_over_uci() {
    let count_on = |path: &plyometer_movegen::cpu::Path| {
        run_json(&["bench", "7", "--cpu", path.name()])["nodes"].to_string()
    };
    let over_uci = Session::start().send("setoption name Threads value 2\nbench 7").finish();
    let words: Vec<_> = over_uci[0].split(' ').collect();
    assert_eq!((words[1], words[3]), ("nodes", "nps"));
    assert!(
        plyometer_movegen::cpu::Path::available().iter().all(|path| count_on(path) == words[0])
    );
}

#[test]
fn the_time_log_has_a_record_for_each_timed_move() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two  words.log");
    let mut engine = Session::start();
    engine.send(format!(
        "setoption name Time Log value {}\nsetoption name Time Policy value Half",
        path.display()
    ));
    engine.send("go wtime 900 btime 900\ngo depth 2\ngo movetime 30").finish();
    let log = std::fs::read_to_string(path).unwrap();
    let records: Vec<serde_json::Value> =
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (records.len(), &records[0]["policy"], &records[1]["stop"]),
        (2, &"half".into(), &"timer".into())
    );
}

#[test]
fn perftmc_always_ends_in_an_estimate() {
    let mut engine = Session::start();
    let mut estimate = |commands: &str| -> f64 {
        let line = engine.send(commands).until("Nodes estimated: ").pop().unwrap();
        line.split([' ', ',']).find_map(|word| word.parse().ok()).unwrap()
    };
    assert_eq!(estimate("go perftmc 3"), 8902.0);
    assert!((estimate("go perftmc 9 nodes 20000 seed 1") / 2_439_530_234_167.0 - 1.0).abs() < 0.05);
    assert!(estimate("go perftmc 20 movetime 20") > 1e20);
    assert!(estimate("go perftmc 20\nstop") > 1e20);
}
