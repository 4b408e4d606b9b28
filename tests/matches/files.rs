//! What the user owns is left alone.

use crate::support::{Folder, assert_contains, duel};

const SHORT: &str = "-each nodes=1 -rounds 1 -maxmoves 1";
const OLD_GAME: &str = "[Event \"old\"]\n\n1. e4 *\n\n";

#[test]
fn files_are_emptied_only_once_games_are_played() {
    let folder = Folder::new();
    folder.write("games.pgn", OLD_GAME);
    folder.write("log", "0 old line\n");
    let outputs = "-pgnout file=games.pgn append=false -log file=log append=false";
    folder.refuses(&format!("{} {SHORT} {outputs}", duel("", "cmd=./missing")), "cannot start");
    assert_eq!(folder.read("games.pgn"), OLD_GAME);
    assert!(folder.read("log").starts_with("0 old line\n"));

    folder.succeed(&format!("{} {SHORT} {outputs}", duel("", "")));
    assert_eq!(folder.tags("games.pgn", "Event"), ["Plyometer match"; 2]);
    let log = folder.read("log");
    assert!(log.lines().next().unwrap().ends_with(">a(0): uci"), "{log}");
    assert_eq!((log.matches("): uci\n").count(), log.matches("Finished game").count()), (2, 2));
}

#[test]
fn no_output_is_an_input_or_a_file_of_another_kind() {
    let folder = Folder::new();
    let files = [
        ("engine.py", "print('uciok')\n"),
        ("notes.txt", "Things to try\n"),
        ("a.games", "plyometer games 1\n"),
        ("old.pgn", OLD_GAME),
        ("suite.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8;"),
        ("list", "Alpha\n"),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    let play = format!("{} {SHORT}", duel("arg=engine.py", ""));
    let tune = "tune -engine cmd=./scripted arg=optimum=1,1 nodes=1 --params list";
    for (command, cause) in [
        (format!("{play} -log file=engine.py append=false"), "for two purposes"),
        (format!("{play} -log file=notes.txt append=false"), "is not a log"),
        (
            format!("{play} -log file=scripted{} append=false", std::env::consts::EXE_SUFFIX),
            "scripted",
        ),
        (format!("{play} -pgnout a.games"), "left alone"),
        (format!("{play} -epdout old.pgn"), "left alone"),
        (format!("{play} -each stderr=old.pgn"), "left alone"),
        (format!("{play} --state sub/../y -pgnout y"), "for two purposes"),
        (format!("{play} --html notes.txt/page.html"), "cannot write"),
        (
            "solve suite.epd --engine './scripted x.csv' --csv notes.txt/x.csv".into(),
            "cannot write",
        ),
        (format!("{tune} --output list"), "for two purposes"),
        (format!("{tune} --output notes.txt"), "left alone"),
        (format!("{tune} --state a.games"), "left alone"),
    ] {
        folder.refuses(&command, cause);
    }
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
}

#[test]
fn a_bad_table_is_named_and_the_rest_are_used() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("tb")).unwrap();
    folder.write("tb/KQvK.rtbw", "cut short");
    let command = format!("{} -each nodes=1 -maxmoves 1 -tb tb -openings book.epd", duel("", ""));
    folder.write("book.epd", "4k3/8/8/8/8/8/8/R3K3 w\n4k3/8/8/8/8/8/8/1R2K3 w\n");
    folder.refuses(&command, "KQvK.rtbw");
    // This has a table's size, so it fails only when it is probed.
    folder.write("tb/KRvK.rtbw", [0; 80]);
    let run = folder.succeed(&command);
    assert_contains(&run.stderr, "KQvK.rtbw: unexpected file size, so this table is left out");
    assert_eq!(run.stderr.matches("the table KRvK.rtbw fails").count(), 1, "{}", run.stderr);
}

#[test]
fn books_may_be_zipped_or_polyglot() {
    let folder = Folder::new();
    let play = |book| {
        let output = "-pgnout file=games.pgn append=false min";
        folder
            .run(&format!("{} {SHORT} -rounds 2 -games 1 -openings {book} {output}", duel("", "")))
    };
    folder.write("book.epd.zip", include_bytes!("book.epd.zip"));
    play("book.epd.zip").with_status(0);
    assert_eq!(folder.tags("games.pgn", "FEN").len(), 2);

    // The keys are the examples in Polyglot's specification: the start, and after 1. e4.
    let (start, e4) = (0x463b_9618_1691_fc9c_u64, 0x823c_9b50_fd11_4196_u64);
    let square = |name: &[u8]| u16::from(name[0] - b'a') + 8 * u16::from(name[1] - b'1');
    let entry = |(key, text, weight): (u64, &[u8; 4], u16)| {
        let bits = square(&text[..2]) << 6 | square(&text[2..]);
        [&key.to_be_bytes()[..], &bits.to_be_bytes(), &weight.to_be_bytes(), &[0; 4]].concat()
    };
    let entries = [
        (start, b"d2d4", 1),
        (start, b"a2a5", 9),
        (start, b"h2h4", 0),
        (start, b"e2e4", 3),
        (e4, b"c7c5", 1),
    ];
    let book = entries.map(entry).concat();
    folder.write("book.bin", &book);
    assert!(!play("book.bin").with_status(0).stderr.contains("starts over"));
    let pgn = folder.read("games.pgn");
    let games: Vec<_> = pgn.lines().filter(|line| line.starts_with("1. ")).collect();
    assert!(games[0].starts_with("1. e4 c5 2. ") && games[1].starts_with("1. d4 "), "{pgn}");
    folder.write("book.bin", &book[1..]);
    play("book.bin").assert_refused("entries of 16 bytes");
    folder.write("book.bin", &book[64..]);
    play("book.bin").assert_refused("no move for the starting position");
}
