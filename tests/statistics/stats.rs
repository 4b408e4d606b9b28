use serde_json::json;

use crate::{Desk, assert_near};

const MATCH: &str = r#"
[Round "1"] [White "<script>&"] [Black "old"] [Result "1-0"] 1. e4 {+M1/1 0s, White mates} 1-0
[Round "1"] [White "old"] [Black "<script>&"] [Result "1/2-1/2"] [Termination "<img>"] 1/2-1/2
[Round "2"] [White "<script>&"] [Black "old"] [Result "*"] *
"#;

#[test]
fn counts_give_the_usual_and_the_bayesian_figures() {
    let command = "stats --wins 2060 --losses 1887 --draws 6053 --draw-rate 0.6 --verbose";
    let figures = Desk::new().json(command);
    assert_near(&figures["elo"], 6.0112, 1e-4);
    assert_near(
        &Desk::new().json(&format!("{command} --prior normal:0,3"))["bayes_los"],
        0.986_673,
        1e-6,
    );
    assert_eq!((&figures["games"], &figures["llr"]), (&json!(10_000), &json!(null)));
    let phrases =
        ["flat 99.", "normal:0,3 98.67%", "normal:-2,3", "60.00% (as given)", "stopped early"];
    Desk::new().assert_says(command, &phrases);
}

#[test]
fn pairs_give_the_llr_in_either_model() {
    let command = "stats --pairs 127,4883,10712,5150,104 --sprt -1.75,0.25";
    assert_near(&Desk::new().json(command)["llr"], 3.010, 1e-3);
    assert_near(&Desk::new().json(&format!("{command} --model logistic"))["llr"], 6.862, 1e-3);
    Desk::new().assert_says(command, &["H1 accepted", "The SPRT passed"]);
}

#[test]
fn a_contradicted_prior_is_set_aside() {
    let phrases = ["games contradict normal:0,3:", "under the flat prior"];
    Desk::new()
        .assert_says("stats --wins 3000 --losses 1000 --draws 6000 --prior normal:0,3", &phrases);
}

#[test]
fn a_draw_rate_at_odds_with_the_games_is_called_out() {
    let command = "stats --wins 30 --losses 10 --draws 10 --draw-rate 90%";
    Desk::new().assert_says(command, &["far from the 20.00% seen"]);
}

#[test]
fn a_short_match_that_the_prior_outweighs_gets_both_readings() {
    let phrases = ["very likely stronger than base by the games alone", "LOS 58.65%"];
    Desk::new().assert_says("stats --pairs 3,4,11,10,12 --prior normal:0,3", &phrases);
}

#[test]
fn degenerate_scores_never_show_nan() {
    for counts in ["--wins 0 --losses 0", "--wins 9 --losses 0", "--pairs 0,0,9,0,0"] {
        let desk = Desk::new();
        let [text, _] =
            desk.run(&format!("stats {counts} --sprt 0,5 --verbose --html page.html"), 0);
        let everything = text + &desk.read("page.html");
        assert!(!everything.contains("NaN") && !everything.contains("inf"), "{everything}");
    }
}

#[test]
fn a_pgn_gives_pairs_and_a_page_on_which_names_stay_text() {
    let desk = Desk::new().with_file("games.pgn", MATCH);
    assert_eq!(desk.json("stats games.pgn")["pairs"], json!([0, 0, 0, 1, 0]));
    assert_eq!(desk.json("stats games.pgn --player old")["pairs"], json!([0, 1, 0, 0, 0]));
    assert_eq!(desk.json("stats games.pgn --unpaired")["pairs"], json!(null));
    let warning = "left out 1 game with no result, first at games.pgn, line 4";
    desk.assert_says("stats games.pgn --sprt 0,5 --html page.html", &[warning]);
    let page = desk.read("page.html");
    assert!(page.contains("&lt;script&gt;&amp; vs old") && page.contains("White mates"));
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert_eq!(page.matches("<svg").count(), 5);
}

#[test]
fn a_belief_far_wider_than_the_priors_gets_a_plot_of_its_own() {
    let desk = Desk::new();
    for (counts, is_apart) in [("--wins 7 --losses 3", true), ("--wins 2060 --losses 1887", false)]
    {
        desk.run(&format!("stats {counts} --html page.html"), 0);
        assert_eq!(desk.read("page.html").contains("What the games alone say"), is_apart);
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let desk = Desk::new().with_file("games.pgn", MATCH).with_file("notes.txt", "hello");
    desk.assert_refuses("stats", "give --wins");
    desk.assert_refuses("stats --pairs 1,2,3", "five counts");
    desk.assert_refuses("stats --wins 1 --losses 1 --pairs 1,1,1,1,1", "5 pairs need more");
    desk.assert_refuses("stats --wins 1 --losses 1 --sprt 5,0", "less than elo1");
    desk.assert_refuses("stats --html notes.txt games.pgn", "notes.txt is not a web page");
    desk.assert_refuses("stats missing.pgn", "missing.pgn");
    desk.assert_refuses("stats notes.txt", "notes.txt: no PGN game");
    desk.assert_refuses(
        "stats games.pgn --player new",
        "has new; the players include <script>&, old",
    );
}
