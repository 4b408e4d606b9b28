//! The closing block, and the evidence that it may rest on.

use serde_json::json;

use crate::{Desk, assert_near};

/// Pairs between `new` and `old`. For each game's number, `game` gives what sets its moves apart,
/// `new`'s half points, and its `Termination`.
fn pgn(games: u32, game: impl Fn(u32) -> (u32, u32, &'static str)) -> String {
    let text = |number: u32| {
        let (moves, half_points, ending) = game(number);
        let (white, black, for_white) = match number % 2 {
            0 => ("new", "old", half_points),
            _ => ("old", "new", 2 - half_points),
        };
        let (round, result) = (number / 2, ["0-1", "1/2-1/2", "1-0"][for_white as usize]);
        format!(
            "[Round \"{round}\"] [White \"{white}\"] [Black \"{black}\"] [Termination \"{ending}\"]\n\
             1. e4 e5 2. Nf3 a{moves} {result}\n"
        )
    };
    (0..games).map(text).collect()
}

#[test]
fn a_decided_test_is_a_few_lines_with_the_decision_first() {
    let command = "stats --pairs 127,4883,10712,5150,104 --sprt -1.75,0.25";
    let block = Desk::new().lines(command);
    assert_eq!(block[0], "The SPRT passed for patch vs base: H1 accepted.");
    assert_eq!(
        block[2..],
        [
            "LLR   | 3.01 (-2.94, 2.94) for [-1.75, 0.25] normalized",
            "Games | 41952",
            "Pairs | [127, 4883, 10712, 5150, 104]"
        ]
    );
    let verbose = Desk::new().lines(&format!("{command} --verbose"));
    assert!(verbose.len() > 15 && verbose.ends_with(&block), "{verbose:#?}");
}

#[test]
fn an_open_test_says_how_far_it_has_come() {
    let command = "stats --pairs 10,480,1000,520,12 --sprt 0,5";
    Desk::new().assert_says(command, &["needs more games", "% of the way to passing, about"]);
    assert!(Desk::new().json(command)["sprt"]["expected_games_left"].as_f64() > Some(1000.0));
}

#[test]
fn bounds_may_be_spelt_as_for_a_match() {
    let desk = Desk::new().with_input("uneven-field.pgn");
    let test = |flags: &str| desk.json(&format!("stats {flags} uneven-field.pgn"))["sprt"].clone();
    let expected = test("--sprt -1,4 --alpha 0.1 --model logistic");
    assert_eq!(test("-sprt elo0=-1 elo1=4 alpha=0.1 model=logistic"), expected);
    assert_eq!(test("--sprt elo1=4,elo0=-1 --alpha 0.1 --model logistic"), expected);
    desk.assert_refuses("stats --wins 1 --losses 1 -sprt elo0=0", "expected two numbers");
}

#[test]
fn two_games_played_over_and_over_give_no_verdict() {
    let desk = Desk::new().with_file("a.pgn", &pgn(110, |number| (0, 2 - number % 2, "normal")));
    let command = "stats a.pgn --sprt 0,20";
    assert_eq!(
        desk.lines(command)[0],
        "No verdict on new vs old: only 2 of 110 games are distinct."
    );
    let figures = desk.json(command);
    let found =
        json!([figures["distinct_games"], figures["no_verdict"], figures["sprt"]["decision"]]);
    assert_eq!(found, json!([2, "repeats", "continue"]));
    desk.assert_says(&format!("{command} --count-repeats"), &["The SPRT passed"]);
}

#[test]
fn a_file_given_twice_is_no_more_evidence_than_once() {
    let text = pgn(200, |number| (number, [2, 1, 0, 1, 2, 1, 1][number as usize % 7], "normal"));
    let desk = Desk::new().with_file("a.pgn", &text).with_file("twice.pgn", &text.repeat(2));
    let once = desk.json("stats a.pgn --sprt 0,20");
    for files in ["a.pgn a.pgn", "twice.pgn"] {
        let twice = desk.json(&format!("stats {files} --sprt 0,20"));
        for field in ["games", "llr", "elo_error", "verdict"] {
            assert_eq!(twice[field], once[field], "{files}: {field}");
        }
        assert!(twice["warnings"].to_string().contains("Only 200 of 400 games are distinct"));
    }
}

#[test]
fn forfeits_withhold_a_verdict_only_if_it_rests_on_them() {
    let judge = |games, game: fn(u32) -> (u32, &'static str)| {
        let text = pgn(games, |number| (number, game(number).0, game(number).1));
        Desk::new().with_file("a.pgn", &text).json("stats a.pgn --sprt 0,20")
    };
    let crashing = judge(76, |number| if number == 0 { (1, "normal") } else { (2, "abandoned") });
    let verdict =
        "No verdict on new vs old: old forfeited 75 of 76 games, enough to decide the result.";
    assert_eq!(
        json!([crashing["verdict"], crashing["sprt"]["decision"]]),
        json!([verdict, "continue"])
    );
    assert!(crashing["warnings"].to_string().contains("old forfeited 75"));

    let slow = judge(1000, |n| if n % 13 == 0 { (2, "time forfeit") } else { (n % 3, "normal") });
    assert_eq!(slow["no_verdict"], "forfeits");
    let outplayed =
        judge(1000, |n| (1 + n % 3 / 2, if n == 2 { "time forfeit" } else { "normal" }));
    let found = json!([
        outplayed["sprt"]["decision"],
        outplayed["forfeits"]["opponent"],
        outplayed["warnings"]
    ]);
    assert_eq!(found, json!(["accept", 1, []]));
}

#[test]
fn the_draw_rate_is_held_fixed_only_if_it_is_given() {
    let command = "stats --wins 50 --losses 0 --draws 50 --prior flat";
    let figures = Desk::new().json(command);
    assert_near(&figures["posterior_low"], 148.0, 3.0);
    assert_near(&figures["posterior_high"], 240.0, 3.0);
    assert_near(
        &Desk::new().json(&format!("{command} --draw-rate 0.5"))["posterior_high"],
        191.0,
        1.0,
    );
}

#[test]
fn damaged_and_unusual_files_give_their_true_scores() {
    let score = |name: &str, flags: &str| {
        let figures = Desk::new().with_input(name).json(&format!("stats {name}{flags}"));
        json!([figures["player"], figures["wins"], figures["games"]])
    };
    assert_eq!(score("cut-and-glued.pgn", " --player Alpha"), json!(["Alpha", 2, 2]));
    assert_eq!(score("escaped-name.pgn", ""), json!(["a[\"x\"]b", 2, 2]));
    let warning = "1 game with a text that is cut off, first at cut-and-glued.pgn, line 9";
    Desk::new().with_input("cut-and-glued.pgn").assert_says("stats cut-and-glued.pgn", &[warning]);
}

#[test]
fn a_result_with_a_dash_from_windows_is_read() {
    let desk = Desk::new().with_input("dashes-1252.pgn");
    desk.assert_says("stats dashes-1252.pgn", &["1: +1 -0 =0"]);
    let mut command = desk.command("stats dashes-1252.pgn");
    let output = command.env("PLYOMETER_ENCODING", "windows-1252").output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(said.starts_with("André is") && said.contains("1: +1 -0 =0"), "{said}");
}
