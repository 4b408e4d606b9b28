//! Results as they are read from PGN.

use plyometer_arena::tally::{Flaw, Summary, Tally};
use plyometer_stats::{Pentanomial, Trinomial};
use tempfile::NamedTempFile;

fn games(wins: u64, losses: u64, draws: u64) -> Trinomial {
    Trinomial { wins, losses, draws }
}

fn file_with(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

fn game(round: &str, white: &str, black: &str, moves: &str, result: &str) -> String {
    format!(
        "[Event \"?\"]\n[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n\
         [Result \"{result}\"]\n\n{moves} {result}\n\n"
    )
}

fn read(mut tally: Tally, text: &str) -> Tally {
    tally.read(file_with(text).path(), |_| {}).unwrap();
    tally
}

fn summary(games: &[String]) -> Summary {
    read(Tally::new(None, None), &games.concat()).finish().unwrap()
}

#[test]
fn games_that_finish_out_of_order_pair_by_round() {
    let summary = summary(&[
        game("1", "old", "new", "1. e4", "0-1"),
        game("2", "new", "old", "1. e4", "0-1"),
        game("3.1", "new", "old", "1. e4", "1/2-1/2"),
        game("1", "new", "old", "1. e4", "1-0"),
        game("3.2", "old", "new", "1. e4", "0-1"),
        game("2", "old", "new", "1. e4", "1-0"),
        game("4", "new", "old", "1. e4", "1-0"),
    ]);
    assert_eq!(summary.player, "new");
    assert_eq!(summary.score.games, games(4, 2, 1));
    assert_eq!(summary.score.pairs, Pentanomial([1, 0, 0, 1, 1]));
    assert_eq!(summary.path.scores().last(), Some(&summary.score));
}

#[test]
fn games_in_rounds_of_their_own_pair_by_opening() {
    for [first, second] in [
        ["1. e4 {book} e5 {+0.1/9 1s}", "1. d4 {book} d5 {+0.1/9 1s}"],
        ["1. e4 e5 2. Nf3 Nc6 3. Bb5 a6", "1. d4 d5 2. c4 e6 3. Nc3 Nf6"],
    ] {
        let summary = summary(&[
            game("1", "new", "old", first, "1-0"),
            game("4", "old", "new", second, "1-0"),
            game("3", "new", "old", second, "0-1"),
            game("2", "old", "new", first, "0-1"),
        ]);
        assert_eq!(summary.score.pairs, Pentanomial([1, 0, 0, 0, 1]));
    }
}

#[test]
fn games_from_different_positions_are_no_pair() {
    let from = |fen: &str, game: String| format!("[FEN \"{fen}\"]\n{game}");
    let summary = summary(&[
        from("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1", game("1", "new", "old", "1. Kd1", "1-0")),
        from("4k3/8/8/8/8/8/3P4/4K3 w - - 0 1", game("1", "old", "new", "1. Kd1", "1-0")),
    ]);
    assert_eq!(summary.score, games(1, 1, 0).into());
}

#[test]
fn more_games_than_can_wait_for_a_partner_are_all_counted() {
    let lonely = (0..25_000).map(|n| game(&n.to_string(), "a", "b", "1. e4 {book}", "1-0"));
    assert_eq!(summary(&lonely.collect::<Vec<_>>()).score, games(25_000, 0, 0).into());
}

#[test]
fn comments_variations_and_broken_games_do_not_mislead() {
    let text = [
        "Saved by hand\n",
        &game("?", "a \\\"x\\\"", "b", "1. e4 {0-1\n[White \"c\"]\n} (1. d4 0-1) ; 0-1\n", "1-0"),
        "[White \"b\"]\n\n[Black \"a \"x\"\"]\n1. e4 {+M1/2 0.1s, Draw by\nstalemate} ½-½",
        "[White \"b\"] [Black \"a \\\"x\\\"\"] [Result \"0-1\"] 1. e4 { cut off\n",
        &game("?", "a", "b", "1. e4", "*"),
        &game("?", "b", "b", "1. e4", "1-0"),
        "[White \"a\"] [Black \"b\"] [Result \"1-0\"] 0-1\n1. e4 1-0",
    ];
    let tally = read(Tally::new(None, None), &text.concat());
    let skipped: Vec<_> = tally.skipped().iter().map(|skip| (skip.flaw, skip.line)).collect();
    let flaws = [Flaw::CutOff, Flaw::Unfinished, Flaw::SameName, Flaw::TwoResults, Flaw::Nameless];
    assert_eq!(skipped, flaws.into_iter().zip([17, 18, 26, 34, 35]).collect::<Vec<_>>());
    let summary = tally.finish().unwrap();
    assert_eq!((summary.player.as_str(), summary.score), ("a \"x\"", games(1, 0, 1).into()));
    assert!(summary.endings.contains(&("Draw by stalemate".to_owned(), 1)));
}

#[test]
fn a_tournament_can_be_narrowed_to_a_player_and_an_opponent() {
    let results = [("a", "b", "1-0"), ("b", "c", "1-0"), ("c", "a", "0-1")];
    let text = results.map(|(white, black, result)| game("?", white, black, "", result)).concat();
    let summary = |player, opponent| read(Tally::new(player, opponent), &text).finish();
    let everyone = summary(None, None).unwrap().standings;
    assert_eq!(everyone.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!(summary(Some("b"), None).unwrap().score.games, games(1, 1, 0));
    assert_eq!(summary(Some("b"), Some("a")).unwrap().score.games, games(0, 1, 0));
    assert!(summary(Some("d"), None).is_none());
}

#[test]
fn a_game_that_is_cut_anywhere_is_never_counted_and_hides_no_other() {
    let moves = "1. e4 {+0.3/9 0.1s} e5 (1... c5) 2. Nf3 {+0.3/9 0.1s}";
    let [first, cut, last] =
        [("1", "a", "b"), ("2", "b", "a"), ("3", "a", "b")].map(|(round, white, black)| {
            game(round, white, black, &moves.replace("Nf3", &format!("a{round}")), "1-0")
        });
    for end in 0..cut.trim_end().len() {
        for rest in [&*last, &format!("\n{last}"), ""] {
            let tally = read(Tally::new(Some("a"), None), &[&first, &cut[..end], rest].concat());
            let flaws: Vec<_> = tally.skipped().iter().map(|skipped| skipped.flaw).collect();
            assert!(
                end < cut.find("[White").unwrap() || flaws == [Flaw::CutOff],
                "{:?}: {flaws:?}",
                &cut[..end]
            );
            let wins = if rest.is_empty() { 1 } else { 2 };
            assert_eq!(tally.finish().unwrap().score.games, games(wins, 0, 0), "{:?}", &cut[..end]);
        }
    }
}

#[test]
fn a_comment_may_quote_a_tag() {
    let summary = summary(&[game("1", "a", "b", "1. e4 {as in [Event \"Rome\"]} e5", "1-0")]);
    assert_eq!(summary.score.games, games(1, 0, 0));
}

#[test]
fn names_come_back_as_they_were_before_they_were_escaped() {
    for name in [r#"a["x"]b"#, r"C:\a\", r#"\"]"#, r#"a"] [Black "c"#, r"\\"] {
        let escaped = name.replace('\\', r"\\").replace('"', r#"\""#);
        assert_eq!(summary(&[game("1", &escaped, "b", "1. e4", "1-0")]).player, name);
    }
    assert_eq!(summary(&[game("1", r"C:\a\", "b", "1. e4", "1-0")]).player, r"C:\a\");
}

#[test]
fn a_pair_is_left_out_only_if_both_its_games_repeat() {
    let [e4, d4] = ["1. e4 e5 2. Nf3 Nc6", "1. d4 d5 2. c4 e6"];
    let played = [("1", e4, e4), ("2", e4, "1. e4! e5 2. Nf3 {other words} Nc6"), ("3", e4, d4)];
    let text = played.map(|(round, first, second)| {
        game(round, "a", "b", first, "1-0") + &game(round, "b", "a", second, "0-1")
    });
    let summary = summary(&text);
    assert_eq!(
        (summary.score.games, summary.repeats_left_out, summary.repeats_counted),
        (games(4, 0, 0), 2, 1)
    );
    let counted = read(Tally::new(None, None).with_repeats(), &text.concat()).finish().unwrap();
    assert_eq!(counted.score.games, games(6, 0, 0));
}

#[test]
fn games_without_their_moves_repeat_only_in_a_copy_of_their_file() {
    let text = game("?", "a", "b", "", "1-0").repeat(5);
    let (original, copy, other) =
        (file_with(&text), file_with(&text), file_with(&text.replace("1-0", "0-1")));
    let mut tally = Tally::new(None, None);
    [original, copy, other].iter().for_each(|file| tally.read(file.path(), |_| {}).unwrap());
    let summary = tally.finish().unwrap();
    assert_eq!((summary.score.games, summary.repeats_left_out), (games(5, 5, 0), 5));
}

#[test]
fn forfeits_are_known_in_each_programs_words() {
    let forfeits = |tag: &str, comment: &str, result| {
        let moves = format!("1. e4 {{{comment}}}");
        summary(&[
            format!("[Termination \"{tag}\"]\n"),
            game("1", "Crashburn", "b", &moves, result),
        ])
        .forfeits
    };
    for tag in [
        "time forfeit",
        "Time forfeit",
        "abandoned",
        "stalled connection",
        "illegal move",
        "rules infraction",
        "Crashburn won on time",
    ] {
        assert_eq!(forfeits(tag, "", "1-0"), [0, 1], "{tag}");
    }
    for comment in [
        "+0.1/3 1s, White disconnects",
        "White loses on time (3ms overrun)",
        "White makes an illegal move: a1a1",
        "White's connection stalls",
        "White forfeits on time",
    ] {
        assert_eq!(forfeits("?", comment, "0-1"), [1, 0], "{comment}");
    }
    assert_eq!(forfeits("Crashburn won by checkmate", "White mates", "1-0"), [0, 0]);
    assert_eq!(forfeits("time forfeit", "", "1/2-1/2"), [0, 0]);
}
