//! Parsers behind the real binary, with all that then computes on what they read.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use super::{ATTEMPTS, COUNTS, HISTORY, PGN, PROBLEMS, SHARES, TIME_LOG, Verdict, fuzz, mutate};
use crate::confined::Trial;
use crate::support::{Folder, PLYOMETER, Run};

const CASES: u64 = 5;
/// A mutant may ask for years of sound work. It must then obey Ctrl-C.
const WORKING_TIME: Duration = Duration::from_millis(400);
const MATCH: &str = "match -engine cmd=./engine -engine cmd=./engine -each nodes=1 option.Hash=1";

/// An engine that says what the files `options` and `answer` hold.
const PARROT: &str = r#"while read -r command rest; do case $command in
    uci) /bin/cat options; printf '\nuciok\n' ;;
    isready) echo readyok ;;
    go) /bin/cat answer; printf '\nbestmove 0000\nNodes searched: 0\n' ;;
    quit) exit ;;
esac done"#;

/// A folder with the engine and a sample of each kind of input.
fn furnished() -> Folder {
    let folder = Folder::new();
    // Not a link, through which a mutant could overwrite the binary.
    folder.write("engine", format!("#!/bin/sh\nexec {}\n", shell_words::quote(PLYOMETER)));
    fs::set_permissions(folder.path("engine"), Permissions::from_mode(0o755)).unwrap();
    for (name, text) in [
        ("games.pgn", PGN),
        ("problems.epd", PROBLEMS),
        ("counts.epd", COUNTS),
        ("attempts.csv", ATTEMPTS),
        ("history.csv", HISTORY),
        ("parrot", PARROT),
        ("options", include_str!("samples/options.uci")),
        ("answer", include_str!("samples/answer.uci")),
    ] {
        folder.write(name, text);
    }
    folder.write("played", include_bytes!("../../engine/format-1.games"));
    folder
}

fn impatient() -> Trial<'static> {
    Trial { interrupt_after: Some(WORKING_TIME), ..Trial::default() }
}

fn judge(run: &Run) -> Verdict {
    let complaint = run.stderr.find("panicked at").map(|at| &run.stderr[at..]);
    assert!(complaint.is_none(), "{}", complaint.unwrap_or_default());
    match run.status {
        Some(0 | 1 | 130) => Verdict::Taken,
        Some(2) if run.stderr.contains("error: ") || run.stderr.contains("Usage") => {
            Verdict::Refused
        }
        status => panic!("status {status:?}: {}", run.stderr),
    }
}

/// Whether `text` can name no file outside the scratch folder.
fn stays_inside(text: &[u8]) -> bool {
    let mut pairs = [b' '].iter().chain(text).zip(text);
    pairs.all(|pair| match pair {
        (b'.', b'.') => false,
        (before, b'/') => before.is_ascii_alphanumeric(),
        _ => true,
    })
}

fn mutate_inside(input: &[u8], random: &mut crate::Random) -> Vec<u8> {
    std::iter::repeat_with(|| mutate::values(input, random))
        .find(|text| stays_inside(text))
        .unwrap()
}

#[test]
fn text_files() {
    let folder = furnished();
    let book = format!("{MATCH} -openings file=input -rounds 2 -maxmoves 1 -pgnout out.pgn");
    for (name, sample, command) in [
        ("stats", PGN, "stats input --sprt 0,5 --html page"),
        ("clock-pgn", PGN, "clock input --html page"),
        ("clock-log", TIME_LOG, "clock input --html page"),
        ("fit", ATTEMPTS, "fit input attempts.csv --html page"),
        ("fit-shares", SHARES, "fit input --html page"),
        ("plan", HISTORY, "plan --history input --decisive 900 --bar 51%"),
        ("perft-suite", COUNTS, "perft-suite input --max-depth 3 --threads 1"),
        ("solve", PROBLEMS, "solve input --depth 1 --threads 1 --csv out.csv --html page"),
        ("branching", PROBLEMS, "branching --suite input --nodes 50 --without null-move"),
        ("match-pgn", PGN, &book),
        ("match-epd", PROBLEMS, &book),
    ] {
        fuzz(name, CASES, sample.as_bytes(), mutate::text, |bytes| {
            folder.write("input", bytes);
            judge(&Trial::default().run(&folder, command))
        });
    }
}

#[test]
fn what_other_engines_say() {
    let parrot = "cmd=/bin/sh arg=parrot option.Hash=2 option.Style=Solid";
    let duel = format!(
        "match -engine {parrot} whitepov -engine {parrot} -each nodes=1 -rounds 1 -resign score=900 \
         -draw movenumber=0 score=5 -pgnout out.pgn pv=true nodes=true nps=true"
    );
    let solve = "solve problems.epd --engine '/bin/sh parrot' --depth 1 --threads 1 --html page";
    for (name, file, command) in [
        ("options", "options", &*duel),
        ("info-match", "answer", &duel),
        ("info-solve", "answer", solve),
    ] {
        let folder = furnished();
        fuzz(name, CASES, &folder.read(file), mutate::text, |bytes| {
            folder.write(file, bytes);
            judge(&Trial::default().run(&folder, command))
        });
    }
}

/// In each line of the samples, the words before the bar stay as they are.
#[test]
fn flags() {
    for (number, line) in (1..).zip(include_str!("samples/commands.txt").lines()) {
        let (fixed, sample) = line.split_once(" | ").unwrap();
        let is_bounded = ["stats", "plan", "fit"].contains(&fixed);
        let trial = if is_bounded { Trial::default() } else { impatient() };
        fuzz(&format!("flags-{number}"), CASES, sample.as_bytes(), mutate_inside, |bytes| {
            let words = bytes.split(|byte| b" \0".contains(byte)).map(OsStr::from_bytes);
            judge(&trial.run_words(&furnished(), fixed.split(' ').map(OsStr::new).chain(words)))
        });
    }
}

#[test]
fn uci() {
    let (folder, sample) = (Folder::new(), include_bytes!("samples/session.uci"));
    fuzz("uci", 4 * CASES, sample, mutate_inside, |bytes| {
        folder.write("input", bytes);
        let run = Trial { input: Some("input"), ..impatient() }.run(&folder, "");
        // Ctrl-C also ends an engine that hangs, which `stop` does not.
        if run.status == Some(130) {
            folder.write("input", [bytes, b"\nstop\n"].concat());
            judge(&Trial { input: Some("input"), ..Trial::default() }.run(&folder, ""));
        }
        judge(&run)
    });
}

#[test]
fn stored_files() {
    let folder = furnished();
    let perft = "perft 2 --stats --fen 'k7/8/8/8/8/8/8/7K w' --state state";
    let distinct = "perft 3 --distinct --hash 1 --threads 1 --state state";
    let estimate = "estimate 9 --method walk --samples 900 --seed 1 --threads 1 --state state";
    let duel = format!(
        "{MATCH} -maxmoves 1 -sprt elo0=0 elo1=5 -rounds 2 -pgnout out.pgn --html page --state state"
    );
    let solve = "solve problems.epd --depth 1 --threads 1 --csv out.csv --html page --state state";
    let datagen = "datagen state --games 4 --nodes 10 --seed 1 --threads 1";
    let train = "train played --width 64 --epochs 2 --threads 1 --html page --state state";
    let extend = estimate.replace("900", "2000 --precision 1% --seconds 9 --html page");
    for (name, writer, reader) in [
        ("perft-state", perft, perft),
        ("perft-merge", perft, "merge state"),
        ("distinct-state", distinct, distinct),
        ("distinct-merge", distinct, "merge state"),
        ("estimate-state", estimate, &extend),
        ("estimate-merge", estimate, "merge state"),
        ("match-state", &duel, &duel),
        ("solve-state", solve, solve),
        ("games-datagen", datagen, datagen),
        ("games-train", datagen, "train state --width 64 --epochs 1 --threads 1"),
        ("checkpoint", train, train),
    ] {
        let _ = fs::remove_file(folder.path("state"));
        folder.json(writer);
        fuzz(name, CASES, &folder.read("state"), mutate::stored, |bytes| {
            folder.write("state", bytes);
            let verdict = judge(&Trial::default().run(&folder, reader));
            assert!(verdict == Verdict::Taken || folder.read("state") == bytes, "it was changed");
            verdict
        });
    }
}

/// The engine must find a move, whatever file `option` gives it.
fn search_with(folder: &Folder, option: &str, fens: &[&str]) -> Run {
    let searches: String =
        fens.iter().map(|fen| format!("position fen {fen}\neval\ngo nodes 300\n")).collect();
    let options = format!("setoption name UCI_ShowWDL value true\nsetoption name {option}");
    folder.write("input", format!("{options}\n{searches}"));
    let run = Trial { input: Some("input"), ..Trial::default() }.run(folder, "");
    assert!(judge(&run) == Verdict::Taken && !run.stdout.contains("(none)"), "{}", run.stdout);
    assert_eq!(run.stdout.matches("bestmove").count(), fens.len());
    run
}

#[test]
fn networks() {
    let folder = furnished();
    folder.json("train played --width 64 --epochs 1 --output network");
    fuzz("network", 2 * CASES, &folder.read("network"), mutate::stored, |bytes| {
        folder.write("network", bytes);
        let run = search_with(
            &folder,
            "EvalFile value network",
            &["r3k2r/1P4p1/8/2pP3q/8/5N2/6p1/R3K2R w KQkq c6"],
        );
        if run.stdout.contains("is unchanged") { Verdict::Refused } else { Verdict::Taken }
    });
}

#[test]
#[ignore = "needs three-man Syzygy tables in the folder SYZYGY_PATH"]
fn tablebases() {
    let (folder, source) = (Folder::new(), env::var_os("SYZYGY_PATH").expect("SYZYGY_PATH is set"));
    let names = ["KP", "KQ", "KR", "KB", "KN"]
        .map(|men| ["w", "z"].map(|kind| format!("{men}vK.rtb{kind}")));
    let original = |name: &String| fs::read(Path::new(&source).join(name)).unwrap();
    names.as_flattened().iter().for_each(|name| folder.write(name, original(name)));
    let fens = ["8/3P4/8/8/8/2k5/8/K7 w", "8/8/8/4k3/8/8/1R6/K7 b", "8/8/8/4k3/8/8/2Qp4/K7 w"];
    for name in names[..3].as_flattened() {
        fuzz(name, CASES, &original(name), mutate::binary, |bytes| {
            folder.write(name, bytes);
            judge(&search_with(&folder, "SyzygyPath value .", &fens))
        });
        folder.write(name, original(name));
    }
}
