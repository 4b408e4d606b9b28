//! A command of another runner plays the same match, and prints what its scripts read.

use crate::support::{Folder, assert_contains, duel};

/// Whether a line has this form, in which `#` is a number.
#[track_caller]
fn assert_has_line(text: &str, form: &str) {
    let fits = |line: &str| {
        let is_numeric = |c: char| c.is_ascii_digit() || "-.".contains(c);
        let rest = form.split('#').enumerate().try_fold(line, |rest, (at, part)| match at {
            0 => rest.strip_prefix(part),
            _ => rest.strip_prefix(is_numeric)?.trim_start_matches(is_numeric).strip_prefix(part),
        });
        rest == Some("")
    };
    assert!(text.lines().any(fits), "no line is like `{form}` in:\n{text}");
}

fn sprt_in(format: &str) -> String {
    let flags = "-each nodes=1 option.Hash=4 -openings generate -srand 1 -sprt elo0=0 elo1=50";
    let engines = duel("arg=optimum=50,50", "arg=optimum=0,0");
    let run =
        Folder::new().succeed(&format!("{engines} {flags} -rounds 900 -output format={format}"));
    assert!(run.stdout.is_ascii() && run.stdout.ends_with("\nFinished match\n"), "{}", run.stdout);
    assert!(run.stdout.starts_with("Started game 1 of 1800 (a vs b)\nFinished game 1 (a vs b): "));
    run.stdout
}

#[test]
fn cutechess_scripts_find_their_lines() {
    let text = sprt_in("cutechess");
    let end = &text[text.rfind("Finished game").unwrap()..];
    assert_has_line(end, "Score of a vs b: # - # - #  [#] #");
    assert_has_line(end, "Elo difference: # +/- #, LOS: # %, DrawRatio: # %");
    assert_has_line(end, "SPRT: llr # (#%), lbound -2.94, ubound 2.94 - H1 was accepted");
    assert_eq!(text.matches("Score of").count(), text.matches("Finished game").count());
}

#[test]
fn fastchess_scripts_find_their_lines() {
    let text = sprt_in("fastchess");
    let end = &text[text.rfind("Finished game").unwrap()..];
    for form in [
        "Results of a vs b (nodes=1, NULL, 4MB, generated (8 plies)):",
        "Elo: # +/- #, nElo: # +/- #",
        "LOS: # %, DrawRatio: # %, PairsRatio: #",
        "Games: #, Wins: #, Losses: #, Draws: #, Points: # (# %)",
        "Ptnml(0-2): [#, #, #, #, #], WL/DD Ratio: #",
        "LLR: # (#%) (-2.94, 2.94) [0.00, 50.00]",
        "SPRT ([0.00, 50.00]) completed - H1 was accepted",
    ] {
        assert_has_line(end, form);
    }
}

#[test]
fn repeat_spans_rounds_of_one_game() {
    let folder = Folder::new();
    folder.write("book.pgn", "1. a3 *\n1. b3 *\n1. c3 *\n1. d3 *\n");
    let play = |flags| {
        let rest = "-each nodes=1 -openings book.pgn -maxmoves 1 -pgnout file=g.pgn append=false";
        let result = folder.json(&format!("{} {rest} {flags} -rounds 4", duel("", "")));
        let pgn = folder.read("g.pgn");
        let openings: String =
            pgn.lines().filter_map(|line| line.strip_prefix("1. ")?.get(..1)).collect();
        (openings, folder.tags("g.pgn", "White").concat(), result["pairs"].is_array())
    };
    assert_eq!(play("-repeat -games 1"), ("aabb".into(), "abab".into(), true));
    assert_eq!(play("-games 1"), ("abcd".into(), "abab".into(), false));
    assert_eq!(play("-games 1 -repeat"), ("aabbccdd".into(), "abababab".into(), true));
}

#[test]
fn readings_that_differ_are_said_and_zero_switches_adjudication_off() {
    let folder = Folder::new();
    folder.write("book.pgn", "1. a3 *\n1. b3 *\n");
    let run = folder.succeed(&format!(
        "{} -engine cmd=./scripted name=c -each nodes=1 arg=score=-5 tscale=2 -openings book.pgn \
         -tournament gauntlet -seeds 2 -games 4 -maxmoves 3 -resultformat wide -bookmode ram \
         -draw movenumber=0 movecount=0 score=0 -resign movecount=0 score=0",
        duel("", "")
    ));
    assert_eq!(run.stdout.matches("{Draw by adjudication: move limit}").count(), 12);
    for remark in [
        "seeds also play",
        "4 games a round",
        "book's moves",
        "draws no game",
        "ends no game",
        "-resultformat",
    ] {
        assert_contains(&run.stderr, remark);
    }
}

#[test]
fn match_line_keeps_the_last_line_in_which_it_is_found() {
    let folder = Folder::new();
    let says = "'arg=says=info string tb 1;info string tb \"2\" };info string end;bestmove e2e4'";
    let flags = "-each nodes=1 -games 1 -rounds 1 -maxmoves 1 -pgnout g.pgn match_line=tb";
    folder.succeed(&format!("{} {flags}", duel(says, "")));
    assert_contains(&folder.read("g.pgn"), r#"s, line="info string tb \"2\" )"}"#);
}

#[test]
fn stderr_goes_to_its_file() {
    let folder = Folder::new();
    folder.succeed(&format!("{} -each nodes=1 stderr=err -rounds 1", duel("arg=fault=crash", "")));
    assert_eq!(Vec::from_iter(folder.read("err").lines()), ["scripted crash"; 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn each_board_is_pinned_to_a_processor_of_its_own() {
    let (folder, available) = (Folder::new(), plyometer_arena::processors().unwrap());
    let boards = available.len().min(2);
    let flags = "-each nodes=1 'args=pids=pids gate=gate' -use-affinity -maxmoves 1 -concurrency";
    let mut runner = folder.spawn(&format!("{} {flags} {boards}", duel("", "")));
    crate::support::wait_until(|| folder.read("pids").lines().count() == 2 * boards);
    let allowed = |pid: &str| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
        list.unwrap().trim().parse::<usize>().unwrap()
    };
    let mut pinned: Vec<_> = folder.read("pids").lines().map(allowed).collect();
    runner.kill().unwrap();
    runner.wait().unwrap();
    let mut expected = available[..boards].repeat(2);
    [&mut pinned, &mut expected].into_iter().for_each(|list| list.sort());
    assert_eq!(pinned, expected);
}
