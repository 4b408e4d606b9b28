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
    let flaws = [Flaw::Unfinished, Flaw::SameName, Flaw::TwoResults, Flaw::Nameless];
    assert_eq!(skipped, flaws.into_iter().zip([18, 26, 34, 35]).collect::<Vec<_>>());
    let summary = tally.finish().unwrap();
    assert_eq!((summary.player.as_str(), summary.score), ("a \"x\"", games(2, 0, 1).into()));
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
