//! Command lines as they are pasted, and as they are mistyped.

use crate::support::{Folder, assert_contains, duel};

const BOOK: &str = "1. e4 e5 2. Nf3 *\n1. d4 d5 2. c4 *\n1. c4 c5 2. g3 *\n";

#[test]
fn an_openbench_command_line_works() {
    let folder = Folder::new();
    folder.write("book.pgn", BOOK);
    let engine = "-engine dir=./ cmd=./scripted proto=uci tc=80.00+0.08 timemargin=250 \
        option.Hash=8 option.Threads=1";
    let run = folder.succeed(&format!(
        "match -recover -variant standard -testEnv -concurrency 2 -rounds 2 -games 2 \
         -resign movecount=3 score=400 -draw movenumber=40 movecount=8 score=10 \
         {engine} name=E-dev {engine} name=E-base \
         -openings file=book.pgn format=pgn order=random start=2 -srand 7 \
         -pgnout file=PGNs/1.pgn seldepth=true nodes=true 'match_line=^info depth .*'"
    ));
    assert_contains(&run.stdout, "Finished game 4 (E-base vs E-dev): ");
    assert_contains(&folder.read("PGNs/1.pgn"), "s, n=1, sd=0, line=\"info depth 1 score cp 0");
}

#[test]
fn a_cutechess_command_line_works() {
    let folder = Folder::new();
    folder.write("book.pgn", BOOK);
    let run = folder.succeed(
        "match -engine 'cmd=./scripted greedy' -engine cmd=./scripted arg=score=5 -each proto=uci \
         tc=inf depth=3 restart=auto -openings file=book.pgn format=pgn plies=1 policy=default \
         -games 6 -repeat -tournament round-robin -ratinginterval 3 -maxmoves 1 -event Big night \
         -pgnout games.pgn min fi -epdout ends.epd -debug -output format=cutechess",
    );
    assert_eq!(folder.tags("games.pgn", "Event"), ["Big night"; 6]);
    assert_eq!(folder.read("ends.epd").lines().count(), 6);
    assert!(!folder.read("games.pgn").contains('{'));
    assert_contains(&run.stdout, ">scripted_2(1): position startpos moves c2c4\n");
    assert_contains(&run.stdout, "Score of scripted vs scripted_2: 0 - 0 - 6  [0.500] 6");
    assert_eq!(run.stdout.matches("\nElo difference: ").count(), 2);
}

#[test]
fn what_is_assumed_or_ignored_is_said() {
    let engines = duel("option.Hash=999", "option.Nonsense=1");
    let run =
        Folder::new().succeed(&format!("{engines} -each nodes=1 -rounds 3 -sprt elo0=0 elo1=5"));
    assert_eq!(run.stdout.matches("Finished game").count(), 6);
    for remark in ["2 games a round", "normalized", "from 1 to 64", "`Nonsense`", "one opening"] {
        assert_contains(&run.stderr, remark);
    }
}

#[test]
fn mistakes_are_refused_by_name() {
    let folder = Folder::new();
    folder.write("book.pgn", BOOK);
    folder.write("bad.epd", "8/8/8/8/8/8/8/8 w - -\n");
    for (flags, cause) in [
        ("-use-affinity 3-1", "`3-1` is not in a list of processors"),
        ("-nonsense", "-nonsense: this flag is not supported"),
        ("-each book=a.bin", "write `-openings file=BOOK.bin"),
        ("-each tscale=0", "tscale is from"),
        ("-sprt 5", "`5` is not like 0,5"),
        ("--model logistic", "needs elo0= and elo1="),
        ("-each conf=Fruit", "engines.json has for it as cmd=PATH"),
        ("-each proto=xboard", "`xboard` is not supported"),
        ("-each tc=1,5", "`1,5` is no usable time"),
        ("-each tc=1 st=1", "exclude each other"),
        ("-each nodes=0", "has no limit"),
        ("-each Hash=16", "a UCI option is written option.Hash"),
        ("-engine ./other", "a program is written cmd=./other"),
        ("-rounds 0", "-rounds: cannot use `0`: it must be at least 1"),
        ("-rounds 1.5", "expected a whole number"),
        ("-rounds -concurrency 2", "-rounds: needs a value"),
        ("-concurrency 99999", "at most 1024"),
        ("-variant atomic", "`atomic` is not supported"),
        ("-tournament knockout", "`knockout` is not supported"),
        ("-sprt elo0=0 elo1=5 model=bayesian", "`bayesian` is not supported"),
        ("-sprt elo0=5 elo1=5", "-sprt: "),
        ("-sprt elo0=0 elo1=5 -engine cmd=./scripted", "two engines, not 3"),
        ("-openings file=missing.epd", "missing.epd: "),
        ("-openings missing.epd", "missing.epd: "),
        ("-pgnout a.pgn --html book.pgn", "book.pgn is not a web page"),
        ("-openings file=bad.epd", "line 1: impossible position: a king is missing"),
        ("-openings file=book.pgn -pgnout file=./book.pgn append=false", "for two purposes"),
        ("-pgnout file=a match_line=(", "bad regular expression"),
        ("-tb .", "no Syzygy tables"),
        ("--prior normal:0", "--prior: "),
    ] {
        folder.refuses(&format!("{} -each nodes=1 {flags}", duel("", "")), cause);
    }
    folder.refuses("match -engine cmd=./scripted nodes=1", "second -engine");
    assert_eq!(folder.read("book.pgn"), BOOK);
}

#[test]
fn help_is_given_wherever_it_is_asked_for() {
    for arguments in ["match --help", "match -rounds 2 -help", "help match"] {
        assert_contains(&Folder::new().succeed(arguments).stdout, "Example:");
    }
}

#[test]
fn a_program_is_found_with_spaces_in_its_path_and_without_its_suffix() {
    let (folder, suffix) = (Folder::new(), std::env::consts::EXE_SUFFIX);
    std::fs::create_dir(folder.path("Prüfung 1")).unwrap();
    let link = folder.path(&format!("Prüfung 1/mein Motör{suffix}"));
    std::fs::hard_link(folder.path(&format!("scripted{suffix}")), link).unwrap();
    let engines = "-engine 'cmd=Prüfung 1/mein Motör' -engine 'cmd=mein Motör' 'dir=Prüfung 1'";
    let result = folder.json(&format!("match {engines} -each nodes=1 -rounds 1 -maxmoves 2"));
    assert_eq!(result["games"], 2);
    let checked = folder.run("check 'Prüfung 1/mein Motör' --only identity --verbose");
    assert_contains(&checked.stdout, "< uciok");
}
