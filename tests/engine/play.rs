//! Mates, draws and absurd positions.

use shakmaty::Position;

use crate::session::{START, Session, after, number, referee};

#[test]
fn mates_are_scored_exactly_with_their_whole_line() {
    let mut engine = Session::start();
    for (fen, moves) in [
        ("4Q3/8/1p4pk/1PbB1p1p/7P/p3P1PK/P3qP2/8 w - - 99 88", 1),
        ("r2qkb1r/pp2nppp/3p4/2pNN1B1/2BnP3/3P4/PPP2PPP/R2bK2R w KQkq - 1 1", 2),
        ("r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1", 3),
        ("7k/8/5K2/8/8/8/8/6R1 b - - 0 1", -3),
    ] {
        let answer = engine.ask(format!("position fen {fen}\ngo depth 14"));
        let line = after(answer.last_line(), "pv");
        assert_eq!(number(answer.last_line(), "mate"), moves, "{fen}");
        assert_eq!(line.len() as i64, 2 * moves.abs() - i64::from(moves > 0));
        assert!(referee(fen, line).is_checkmate());
    }
}

#[test]
fn a_won_position_is_searched_for_mate() {
    let mut engine = Session::start();
    for (fen, moves) in [
        ("7B/5R2/3p3N/3P4/1K2k2r/4N3/4Q3/8 w - -", 2),
        ("8/p4P1K/rb1N2Bp/p3P3/N3R1P1/1P1k1P2/1Pbrnp2/2R2Q2 w - -", 2),
        ("8/B3p3/2K1p1p1/4Pkpb/5pn1/2P2N1B/4PP2/6R1 w - -", 3),
    ] {
        let answer = engine.ask(format!("position fen {fen}\ngo depth 12"));
        assert_eq!(number(answer.last_line(), "mate"), moves, "{fen}");
        assert!(referee(fen, after(answer.last_line(), "pv")).is_checkmate());
    }
}

#[test]
fn an_interrupted_iteration_keeps_the_mating_line() {
    let fen = "r2qkb1r/pp2nppp/3p4/2pNN1B1/2BnP3/3P4/PPP2PPP/R2bK2R w KQkq - 1 1";
    let mut engine = Session::start();
    engine.send(format!("setoption name MultiPV value 4\nposition fen {fen}"));
    for nodes in (60_000..100_000).step_by(9001) {
        let answer = engine.ask(format!("go nodes {nodes}"));
        let best = answer.lines().into_iter().rfind(|line| line.contains("multipv 1 ")).unwrap();
        assert!(referee(fen, after(best, "pv")).is_checkmate(), "{best}");
    }
}

#[test]
fn draws_by_rule_are_seen_and_a_claimable_one_still_gets_a_move() {
    let mut engine = Session::start();
    let mut score = |position: &str| {
        number(
            engine.ask(format!("ucinewgame\nposition fen {position}\ngo depth 8")).last_line(),
            "cp",
        )
    };
    assert_eq!(score("8/8/8/4k3/8/8/8/R3K3 w - - 99 90"), 0);
    assert_eq!(score("8/8/8/4k3/8/8/8/B3K3 b - - 0 90"), 0);
    let shuffle = "7k/8/8/8/8/8/3Q4/K7 b - - 0 1 moves h8g8 a1b1 g8h8 b1a1";
    assert!(score(shuffle) < -300, "one repetition before the root is no draw");
    assert_eq!(score(&format!("{shuffle} h8g8 a1b1 g8h8 b1a1")), 0);

    let long_game = "g1f3 g8f6 f3g1 f6g8 ".repeat(300);
    referee(
        START,
        [engine.ask(format!("position startpos moves {long_game}\ngo depth 6")).best_move()],
    );
}

#[test]
fn absurd_positions_get_legal_moves() {
    let mut engine = Session::start();
    for (fen, limit) in [
        ("3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - -", "depth 4"),
        ("QQQQQQBk/Q6B/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1", "depth 1"),
        ("rnbqkbnr/pppppppp/8/8/8/N2NNNNN/PPPPPPPP/RNBQKBNR w KQkq - 0 1", "depth 6"),
        ("qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w - - 0 1", "depth 1"),
        ("qqqqkqqq/qqqqqqqq/qqqqqqqq/8/8/QQQQQQQQ/QQQQQQQQ/QQQQKQQQ w - - 0 1", "movetime 50"),
        ("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 1", "nodes 300000"),
    ] {
        referee(fen, [engine.ask(format!("position fen {fen}\ngo {limit}")).best_move()]);
    }
}

#[test]
fn a_bare_king_is_mated_even_at_the_weakest_setting() {
    for (fen, setting, nodes) in [
        ("8/8/8/4k3/8/8/8/KQ6 w - - 0 1", "", 2000),
        ("8/8/8/4k3/8/8/8/KR6 w - - 0 1", "", 4000),
        ("8/8/8/4k3/8/8/8/KBB5 w - - 0 1", "", 10_000),
        ("8/8/8/4k3/8/8/8/KBN5 w - - 0 1", "", 30_000),
        (
            "8/8/8/4k3/8/8/8/KR6 w - - 0 1",
            "setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value 800",
            1_000_000,
        ),
    ] {
        let (mut hunter, mut prey, mut moves) = (Session::start(), Session::start(), String::new());
        hunter.send(setting);
        for ply in 0..100 {
            let (engine, nodes) =
                if ply % 2 == 0 { (&mut hunter, nodes) } else { (&mut prey, 5000) };
            match engine
                .ask(format!("position fen {fen} moves{moves}\ngo nodes {nodes}"))
                .best_move()
            {
                "(none)" => break,
                mv => moves += &format!(" {mv}"),
            }
        }
        assert!(referee(fen, moves.split_whitespace()).is_checkmate(), "{fen}:{moves}");
    }
}

#[test]
fn an_iteration_does_not_run_away_in_a_fortress() {
    for fen in ["8/8/8/7p/8/4b1k1/8/7K b - -", "8/8/8/p7/6b1/k7/8/K7 b - -"] {
        let reply = Session::start().ask(format!("position fen {fen}\ngo depth 20 nodes 999999"));
        assert!(number(reply.last_line(), "nodes") < 999_999, "{fen}");
    }
}

#[test]
fn a_weakened_engine_abandons_an_iteration_that_runs_away() {
    let mut engine = Session::start();
    engine.send("setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value 800");
    engine.send("setoption name MultiPV value 200");
    // Each move leads to so many exchanges that depth 1 takes about 130,000 nodes.
    let reply = engine
        .ask("position fen kr6/pp1nqnq1/1nbRbnr1/1rNbRBn1/1nbRQRb1/1BNBRBN1/2QNQNPP/6RK w - -\ngo");
    assert!(number(reply.last_line(), "nodes") <= 80_000);
}

#[test]
fn go_mate_finds_short_mates_that_pruning_hides_and_disproves_others() {
    let mut engine = Session::start();
    let zugzwang = engine.ask("position fen kbK5/pp6/1P6/8/8/8/8/R7 w\ngo mate 2");
    assert_eq!((zugzwang.best_move(), number(zugzwang.last_line(), "mate")), ("a1a6", 2));
    let none = engine.ask("position startpos\ngo mate 2");
    assert!(none.mentions("there is no mate in 2") && none.last_line().contains("score cp"));
}

#[test]
fn go_mate_proves_a_long_mate_and_its_absence_on_any_number_of_threads() {
    let fen = "8/5p2/2N1kN1R/1K6/6P1/8/8/8 w - - 0 1";
    for threads in [1, 3] {
        let mut engine = Session::start();
        engine.send(format!("setoption name Threads value {threads}\nposition fen {fen}"));
        let answer = engine.ask("go mate 5");
        let line = after(answer.last_line(), "pv");
        assert_eq!((number(answer.last_line(), "mate"), line.len()), (5, 9));
        assert!(referee(fen, line).is_checkmate());
        assert!(engine.ask("go mate 5 searchmoves h6h1 movetime 100000").mentions("no mate in 5"));
    }
}
