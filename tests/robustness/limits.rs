//! Input past each documented limit is refused, in little memory and time.

use std::io::Write;

use crate::confined::Trial;
use crate::support::{Folder, Run};

const READERS: [&str; 9] = [
    "perft-suite FILE",
    "perft-diff 1 --engine none --suite FILE",
    "solve FILE",
    "branching --suite FILE",
    "genfens 1 book FILE",
    "match -openings file=FILE",
    "stats FILE",
    "clock FILE",
    "fit FILE",
];

fn confined(folder: &Folder, arguments: &str) -> Run {
    Trial::default().run(folder, arguments)
}

/// A small gzip file that holds `start`, and then `piece` for about 4 GiB.
fn huge(start: &[u8], piece: &[u8]) -> Vec<u8> {
    let pack = |bytes: &[u8]| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(bytes).unwrap();
        gzip.finish().unwrap()
    };
    [pack(start), pack(&piece.repeat((1 << 20) / piece.len())).repeat(1 << 12)].concat()
}

#[test]
fn flags_out_of_range() {
    let folder = Folder::new();
    folder.write("played", include_bytes!("../engine/format-1.games"));
    let engines = "-engine cmd=a ".repeat(257);
    for (arguments, cause) in [
        ("perft 501", "from 0 to 500"),
        ("perft 1 --threads 1025", "1..=1024"),
        ("perft 1 --hash 33554433", "0..=33554432"),
        ("perft 1 --shard 1/1000001", "N <= 1000000"),
        ("perft-diff 1 --engine a --random 1000001", "1..=1000000"),
        ("perft-diff 1 --engine a --timeout 1e10", "up to 1e9"),
        ("estimate 501", "from 0 to 500"),
        ("estimate 9 --samples 2e15", "from 2 to 1e15"),
        ("estimate 9 --exact-tail 4", "1 to 3 plies"),
        ("estimate 9 --method walk --check-weight 101", "from 0.01 to 100"),
        ("estimate 99 --full-plies 50", "too many positions"),
        ("bench 201", "1..=200"),
        ("branching --depth 201", "1..=200"),
        (&format!("match {engines}"), "at most 256 engines"),
        ("match -concurrency 1025", "at most 1024"),
        ("match -openings generate plies=101", "at most 100 plies"),
        ("stats --wins 1000000001 --losses 1", "1000000000"),
        ("stats --wins 1 --losses 1 --sprt 0,201", "200"),
        ("stats --wins 1 --losses 1 --prior normal:0,1001", "1000"),
        ("plan --decisive 100000001", "100"),
        ("datagen new --nodes 1000000001", "1..=1000000000"),
        ("datagen many --threads 1024", "cannot"),
        ("train played --width 2112", "up to 2048"),
        ("train played --epochs 100001", "1..=100000"),
    ] {
        confined(&folder, arguments).assert_refused(cause);
    }
}

#[test]
fn endless_lines() {
    let folder = Folder::new();
    folder.write("utf-8", huge(b"", b"x"));
    folder.write("utf-16", huge(b"\xff\xfe", b"x\0"));
    for reader in READERS {
        confined(&folder, &reader.replace("FILE", "/dev/zero")).assert_refused("line 1 is longer");
    }
    for file in ["utf-8", "utf-16"] {
        confined(&folder, &format!("stats {file}")).assert_refused("line 1 is longer");
    }
}

#[test]
fn too_many_lines() {
    let folder = Folder::new();
    folder.write("lines", huge(b"", b"\n"));
    for reader in ["perft-suite lines", "solve lines", "fit lines", "plan --history lines"] {
        confined(&folder, reader).assert_refused("more than 1000000 lines");
    }
}

/// Unpacking that much takes a debug build too long, so the file is plain.
#[test]
fn too_much_text() {
    let folder = Folder::new();
    folder.write("text", format!("#{}\n", "x".repeat(1 << 19)).repeat(257));
    confined(&folder, "fit text").assert_refused("more than 128 MiB");
}

#[test]
fn too_many_players() {
    let folder = Folder::new();
    let game = |number| format!("[White \"w{number}\"]\n[Black \"b{number}\"]\n\n1-0\n\n");
    folder.write("games", (0..=50_000).map(game).collect::<String>());
    confined(&folder, "stats games").assert_refused("100000");
}

#[test]
fn an_endless_game() {
    let folder = Folder::new();
    for piece in ["e4 e5\n", "[Remark \"x\"]\n"] {
        folder.write("game", huge(b"[White \"a\"]\n", piece.as_bytes()));
        confined(&folder, "stats game").assert_refused("a game may have at most");
    }
}

#[test]
fn variations_of_any_depth() {
    let folder = Folder::new();
    let (open, close) = ("(1. d4\n".repeat(100_000), ")\n".repeat(100_000));
    folder.write("games", format!("[White \"a\"]\n[Black \"b\"]\n\n1. e4 {open}{close} 1-0\n"));
    assert_eq!(confined(&folder, "stats games --json").json(0)["wins"], 1);
}

#[test]
fn endless_files_where_stored_ones_belong() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("merge /dev/zero", "not a file that Plyometer wrote"),
        ("train /dev/zero", "not a file that Plyometer wrote"),
        ("datagen new --network /dev/zero", "not a file that Plyometer wrote"),
        ("perft 1 --state /dev/zero", "not a regular file"),
    ] {
        confined(&folder, arguments).assert_refused(cause);
    }
}

#[test]
fn a_checkpoint_is_written_in_the_memory_that_training_leaves() {
    let folder = Folder::new();
    folder.write("played", include_bytes!("../engine/format-1.games"));
    confined(&folder, "train played --threads 1 --epochs 1 --width 384 --state state")
        .with_status(0);
}

#[test]
fn a_table_too_large_for_memory() {
    let folder = Folder::new();
    confined(&folder, "perft 12 --hash 1000000").assert_refused("cannot allocate");
    confined(&folder, "perft 12 --hash 1000000 --stats").assert_refused("cannot allocate");
    for (commands, notice) in [
        ("setoption name Hash value 1048577", "from 1 to 1048576"),
        ("setoption name Hash value 1048576", "Hash is unchanged: cannot allocate"),
        ("setoption name Hash value 1048576\ngo perft 12", "perft: cannot allocate"),
        ("setoption name Threads value 1025", "from 1 to 1024"),
        ("setoption name Threads value 1024", "Threads is unchanged: "),
        ("setoption name MultiPV value 501", "from 1 to 500"),
        ("go perft 501", "from 0 to 500"),
        (&"x".repeat(3 << 20), "longer than"),
    ] {
        folder.write("commands", format!("{commands}\ngo depth 3\n"));
        let run =
            Trial { input: Some("commands"), ..Trial::default() }.run(&folder, "").with_status(0);
        assert!(run.stdout.contains(notice), "`{notice}` is not in: {}", run.stdout);
        assert!(run.stdout.contains("info depth 3") && run.stdout.contains("bestmove"));
    }
}
