//! Tests the fast counts against playing every move.

mod boards;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use plyometer_movegen::Board;
use plyometer_movegen::cpu::{Path, Portable};
use plyometer_perft::Depth;
use plyometer_perft::exact::{
    Counts, Error, Job, PlyStats, Progress, Settings, TwoPlies, count_two_plies,
};
use shakmaty::{Chess, Position};

use boards::{board, fen, random_boards, twin};

const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";
const ROOK_ENDING: &str = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -";

fn job(fen: &str, depth: u32) -> Job {
    Job::new(board(fen), Depth::new(depth).unwrap())
}

fn run(job: &Job, threads: usize, hash_megabytes: usize) -> Result<Counts, Error> {
    let threads = NonZeroUsize::new(threads).unwrap();
    let settings = Settings { threads, hash_megabytes, seed: hash_megabytes as u64 };
    job.run(&settings, None, &AtomicBool::new(false), &|_| {})
}

fn plain(board: &Board, plies: u32) -> u128 {
    match plies {
        0 => 1,
        1 => board.count_moves(Portable).into(),
        _ => board.legal_moves().iter().map(|&mv| plain(&board.after(mv), plies - 1)).sum(),
    }
}

fn assert_shortcut_is_right(boards: &[Board]) {
    let expected = Vec::from_iter(boards.iter().map(|board| plain(board, 2) as u32));
    for path in Path::available() {
        let mut shortcut = TwoPlies::new(path);
        for ((board, leaves), expected) in boards.iter().zip(shortcut.count(boards)).zip(&expected)
        {
            assert_eq!(leaves, expected, "{path:?}: {}", fen(board));
        }
        assert_eq!(count_two_plies(path, &boards[0]), expected[0]);
    }
}

fn compare_shortcut_on_random_boards(wanted: usize) {
    let mut boards = random_boards(wanted as u64).take(wanted).peekable();
    // Batches of many lengths leave different lanes empty.
    for length in (1..300).cycle() {
        if boards.peek().is_none() {
            break;
        }
        assert_shortcut_is_right(&Vec::from_iter(boards.by_ref().take(length)));
    }
}

/// Adds shakmaty's moves to the `plies`, by kind.
fn classify(position: &Chess, plies: &mut [PlyStats]) {
    let Some((ply, deeper)) = plies.split_first_mut() else { return };
    for mv in position.legal_moves() {
        let child = position.clone().play(mv).unwrap();
        ply.nodes += 1;
        ply.captures += u128::from(mv.is_capture());
        ply.en_passant += u128::from(mv.is_en_passant());
        ply.castles += u128::from(mv.is_castle());
        ply.promotions += u128::from(mv.is_promotion());
        let mover = mv.castling_side().map_or(mv.to(), |side| side.rook_to(position.turn()));
        let checks = if child.is_checkmate() { &mut ply.mates } else { &mut ply.checks };
        match (child.checkers().count(), child.checkers().contains(mover)) {
            (0, _) => (),
            (1, true) => checks.direct += 1,
            (1, false) => checks.discovered += 1,
            (_, true) => checks.direct_and_discovered += 1,
            (_, false) => checks.doubly_discovered += 1,
        }
        classify(&child, deeper);
    }
}

#[test]
fn the_shortcut_equals_plain_counting() {
    compare_shortcut_on_random_boards(100_000);
}

#[test]
#[ignore = "takes minutes even in a release build"]
fn the_shortcut_equals_plain_counting_on_millions_of_boards() {
    compare_shortcut_on_random_boards(10_000_000);
}

#[test]
#[ignore = "needs PERFT_SUITES to name a folder of EPD files"]
fn the_shortcut_equals_plain_counting_in_and_below_suites() {
    let mut compared = 0;
    for file in fs::read_dir(env::var("PERFT_SUITES").unwrap()).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "epd") {
            let text = fs::read_to_string(path).unwrap();
            for (fen, _) in text.lines().filter_map(|line| line.split_once(';')) {
                let root = board(fen);
                let children = root.legal_moves().into_iter().map(|mv| root.after(mv));
                assert_shortcut_is_right(&Vec::from_iter(children.chain([root])));
                compared += 1;
            }
        }
    }
    assert!(compared > 0);
}

#[test]
fn threads_and_tables_do_not_change_a_divide() {
    for (fen, depth) in [(KIWIPETE, 4), (ROOK_ENDING, 6)] {
        let job = job(fen, depth);
        let whole = run(&job, 1, 0).unwrap();
        for &(mv, leaves) in &whole.moves {
            assert_eq!(leaves, plain(&job.board.after(mv), depth - 1));
        }
        for (threads, hash) in [(1, 1), (3, 0), (3, 16)] {
            assert_eq!(run(&job, threads, hash).unwrap().moves, whole.moves);
        }
    }
}

#[test]
fn a_crowded_table_still_counts_right() {
    assert_eq!(run(&job(ROOK_ENDING, 8), 2, 1).unwrap().nodes, 3_009_794_393);
}

#[test]
fn shallow_and_finished_games_are_counted() {
    let mated = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq -";
    let crowded = "QQQQQQBk/Q6B/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - -";
    for (fen, depths) in [(KIWIPETE, 0..=3), (mated, 0..=9), (crowded, 0..=3)] {
        for depth in depths {
            let mut job = job(fen, depth);
            for stats in [false, true] {
                job.stats = stats;
                assert_eq!(run(&job, 2, 16).unwrap().nodes, plain(&job.board, depth));
            }
        }
    }
}

#[test]
fn counts_pass_64_bits_and_stop_at_128() {
    let kings = "k7/8/8/8/8/8/8/7K w - -";
    let mut paths = HashMap::from([(board(kings), 1u128)]);
    for _ in 0..40 {
        for (board, count) in std::mem::take(&mut paths) {
            for mv in board.legal_moves() {
                *paths.entry(board.after(mv)).or_default() += count;
            }
        }
    }
    let expected: u128 = paths.values().sum();
    assert!(expected > 1 << 100);
    assert_eq!(run(&job(kings, 40), 2, 16).unwrap().nodes, expected);
    assert!(matches!(run(&job(kings, 100), 2, 16), Err(Error::Overflow)));
}

#[test]
fn statistics_agree_with_published_ones() {
    let mut job = job(KIWIPETE, 5);
    job.stats = true;
    let stats = run(&job, 2, 16).unwrap().stats;
    let row = |ply: &PlyStats| {
        let moves = [ply.nodes, ply.captures, ply.en_passant, ply.castles, ply.promotions];
        (moves, [ply.checks.direct, ply.checks.discovered, ply.checks.double(), ply.mates.total()])
    };
    assert_eq!(row(&stats[0]), ([48, 8, 0, 2, 0], [0; 4]));
    assert_eq!(row(&stats[1]), ([2039, 351, 1, 91, 0], [3, 0, 0, 0]));
    assert_eq!(row(&stats[3]), ([4_085_603, 757_163, 1929, 128_013, 15_172], [25_432, 42, 6, 43]));
    assert_eq!(row(&stats[4]).1, [3_257_196, 19_883, 2637, 30_171]);
}

#[test]
fn statistics_agree_with_shakmaty_on_random_boards() {
    for (board, position) in random_boards(1).filter_map(|b| Some((b, twin(&b)?))).take(1500) {
        let (mut job, mut expected) = (job(&fen(&board), 2), [PlyStats::default(); 2]);
        job.stats = true;
        classify(&position, &mut expected);
        assert_eq!(run(&job, 1, 0).unwrap().stats, expected, "{}", fen(&board));
    }
}

#[test]
fn en_passant_can_uncover_two_checks() {
    let mut job = job("8/8/4k3/3pP3/8/1B6/8/K3R3 w - d6", 1);
    job.stats = true;
    assert_eq!(run(&job, 1, 0).unwrap().stats[0].checks.doubly_discovered, 1);
}

#[test]
fn the_table_does_not_change_statistics() {
    let mut job = job("8/8/8/2k5/3p4/8/2P3K1/8 w - -", 10);
    job.stats = true;
    let cached = run(&job, 2, 1).unwrap().stats;
    assert_eq!(cached, run(&job, 1, 64).unwrap().stats);
    job.depth = Depth::new(8).unwrap();
    assert_eq!(cached[..8], run(&job, 1, 0).unwrap().stats);
}

#[test]
fn a_stopped_count_resumes_without_repeating_work() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state");
    let (job, settings, stop) = (job(KIWIPETE, 5), Settings::default(), AtomicBool::new(false));
    let halt = |now: Progress| stop.store(now.finished == 100, Ordering::Relaxed);
    assert!(matches!(job.run(&settings, Some(&path), &stop, &halt), Err(Error::Stopped)));

    let check = |now: Progress| assert!(now.finished >= 100);
    let resumed = job.run(&settings, Some(&path), &AtomicBool::new(false), &check).unwrap();
    assert_eq!(resumed.nodes, 193_690_690);
}
