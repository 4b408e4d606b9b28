use serde_json::{Value, json};

use crate::{Desk, assert_near};

/// Games such as `a b 1-0`, with commas between them.
fn desk(games: &str) -> Desk {
    let game = |text: &str| {
        let words: Vec<_> = text.split_whitespace().collect();
        format!("[White \"{}\"] [Black \"{}\"] {}\n", words[0], words[1], words[2])
    };
    Desk::new().with_file("a.pgn", &games.split(',').map(game).collect::<String>())
}

fn column(figures: &Value, field: &str) -> Value {
    figures["ratings"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_player_is_not_flattered_by_weak_opponents() {
    let desk = Desk::new().with_input("uneven-field.pgn");
    let figures = desk.json("stats uneven-field.pgn --anchor middle=2000");
    assert_eq!(column(&figures, "name"), json!(["strong", "middle", "weak"]));
    assert_eq!(column(&figures, "games"), json!([20, 60, 40]));
    for (row, elo) in [2070.4, 2000.0, 1488.5].into_iter().enumerate() {
        assert_near(&figures["ratings"][row]["rating"], elo, 0.1);
    }
    assert_eq!(
        (&figures["prior"], &figures["standings"][0]["name"]),
        (&json!("flat"), &json!("middle"))
    );
    let lines = desk.lines("stats uneven-field.pgn --html a.html --csv a.csv");
    assert!(
        lines[0].starts_with("After 60 games among 3 players, strong leads, 70 Elo ahead"),
        "{lines:#?}"
    );
    assert!(lines.concat().contains("12/20") && desk.read("a.html").contains("12/20"));
    assert!(desk.read("a.csv").lines().nth(1).unwrap().starts_with("1,strong,217.4"));
}

#[test]
fn perfect_scores_get_bounds_and_strangers_get_groups() {
    let desk = desk("a b 1-0, a b 0-1, top a 1-0, top b 1-0, low b 0-1, =x y 1/2-1/2");
    let figures = desk.json("stats a.pgn");
    assert_eq!(column(&figures, "group"), json!([1, 1, 1, 1, 2, 2]));
    let top = &figures["ratings"][0];
    assert_eq!(
        json!([top["name"], top["bound"], top["high"], top["superiority"]]),
        json!(["top", "lower", null, null])
    );
    desk.assert_says(
        "stats a.pgn --csv a.csv",
        &["cannot be compared", "(=x, y)", "or more", "or less"],
    );
    assert!(desk.read("a.csv").contains(",'=x,"));
}

#[test]
fn a_bad_anchor_or_output_is_refused() {
    let desk = desk("a b 1-0");
    desk.assert_refuses(
        "stats a.pgn --anchor c=0",
        "the anchor c did not play; the players are a, b",
    );
    desk.assert_refuses("stats a.pgn --anchor a", "NAME=ELO");
    desk.assert_refuses("stats a.pgn --csv a.pgn", "two purposes");
}
