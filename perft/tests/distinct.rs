//! Tests the count of distinct positions against a plain set of shakmaty's.

mod boards;

use std::collections::HashMap;
use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use plyometer_movegen::Board;
use plyometer_perft::Depth;
use plyometer_perft::distinct::{Counts, Job, Progress, merge};
use plyometer_perft::exact::{Error, Settings};
use shakmaty::{Chess, EnPassantMode, Position};

use boards::{board, fen, random_boards, twin};

/// OEIS A083276.
const FROM_THE_START: [u64; 5] = [20, 400, 5362, 72_078, 822_518];

fn job(board: Board, depth: u32) -> Job {
    Job::new(board, Depth::new(depth).unwrap())
}

fn settings(threads: usize, hash_megabytes: usize) -> Settings {
    Settings { threads: NonZeroUsize::new(threads).unwrap(), hash_megabytes, seed: 0 }
}

fn run(job: &Job, settings: &Settings, state: Option<&Path>) -> Result<Counts, Error> {
    job.run(settings, state, &AtomicBool::new(false), &|_| {})
}

/// The positions of each ply, and the paths to the last.
fn plain(root: Chess, depth: u32) -> (Vec<u64>, Option<u128>) {
    let (mut ply, mut distinct) = (vec![(root, 1)], Vec::new());
    for _ in 0..depth {
        let mut next = HashMap::new();
        for (position, paths) in ply {
            for mv in position.legal_moves() {
                let child = position.clone().play(mv).unwrap();
                let setup = child.to_setup(EnPassantMode::Legal);
                let identity = (setup.board, setup.turn, setup.castling_rights, setup.ep_square);
                next.entry(identity).or_insert((child, 0)).1 += paths;
            }
        }
        distinct.push(next.len() as u64);
        ply = next.into_values().collect();
    }
    (distinct, Some(ply.iter().map(|(_, paths)| paths).sum()))
}

fn assert_agrees(board: Board, depth: u32) {
    let counts = run(&job(board, depth), &settings(2, 1), None).unwrap();
    let expected = plain(twin(&board).unwrap(), depth);
    assert_eq!((counts.distinct, counts.nodes), expected, "{}", fen(&board));
}

#[test]
fn random_boards_agree_with_a_plain_set() {
    for board in random_boards(1).step_by(17).filter(|board| twin(board).is_some()).take(60) {
        assert_agrees(board, 3);
    }
}

#[test]
fn rights_and_legal_en_passant_tell_positions_apart() {
    for (fen, depth) in [
        // Some captures en passant would expose the king.
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 4),
        ("8/8/8/8/k2p3R/8/2P1P3/4K3 w - -", 5),
        // Rooks and kings return home without their rights.
        ("r3k2r/p6p/P6P/8/8/p6p/P6P/R3K2R w KQkq -", 4),
        ("1rk3r1/1p4p1/1P4P1/8/8/1p4p1/1P4P1/RK5R w HAgb -", 4),
        ("k7/8/1Q6/8/8/8/8/7K b - -", 2),
    ] {
        assert_agrees(board(fen), depth);
    }
}

#[test]
fn passes_and_threads_do_not_change_the_published_counts() {
    for (threads, hash) in [(1, 64), (3, 4)] {
        let counts = run(&job(Board::start(), 5), &settings(threads, hash), None).unwrap();
        assert_eq!((counts.distinct, counts.nodes), (FROM_THE_START.into(), Some(4_865_609)));
    }
}

#[test]
fn paths_that_overflow_are_left_out() {
    let counts = run(&job(board("k7/8/8/8/8/8/8/7K w - -"), 40), &settings(1, 1), None).unwrap();
    // The ways to place two kings that do not touch.
    assert_eq!((counts.distinct[39], counts.nodes), (3612, None));
}

#[test]
fn a_stopped_count_resumes_within_its_ply_and_leaves_one_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, job, stop) =
        (folder.path().join("s"), job(Board::start(), 5), AtomicBool::new(false));
    let halt = |now: Progress| stop.store(now.ply == 5 && now.share > 0.5, Ordering::Relaxed);
    assert!(matches!(job.run(&settings(1, 4), Some(&path), &stop, &halt), Err(Error::Stopped)));
    assert!(matches!(merge(std::slice::from_ref(&path)), Err(Error::UnfinishedPly { ply: 5, .. })));

    let check = |now: Progress| assert!(now.ply == 5 && now.share > 0.3);
    let resumed = job.run(&settings(2, 16), Some(&path), &AtomicBool::new(false), &check).unwrap();
    assert_eq!(resumed.distinct, FROM_THE_START);
    let names = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(Vec::from_iter(names.filter(|name| name != "s.lock")), ["s"]);
}

#[test]
fn shards_merge_into_the_whole() {
    for (depth, nodes) in [(0, 1), (1, 20), (4, 197_281)] {
        let folder = tempfile::tempdir().unwrap();
        let count_shard = |number: u32| {
            let (mut job, path) =
                (job(Board::start(), depth), folder.path().join(number.to_string()));
            job.shard = format!("{number}/3").parse().unwrap();
            run(&job, &settings(1, 1), Some(&path)).unwrap();
            path
        };
        let (_, counts) = merge(&[3, 1, 2].map(count_shard)).unwrap();
        assert_eq!(counts.distinct, FROM_THE_START[..depth as usize]);
        assert_eq!(counts.nodes, Some(nodes));
    }
}
