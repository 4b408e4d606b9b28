use crate::{Desk, assert_near};

#[test]
fn whatever_is_not_given_is_chosen_best() {
    let plan = |flags| Desk::new().json(&format!("plan --prior skew:0,3,-1 --draw-rate {flags}"));
    assert_near(&plan("0.625")["rate"], 0.541_388, 1e-5);
    assert_near(&plan("0.625")["table"][9]["decisive"], 1819.7, 1.0);
    assert_near(&plan("0.625 --bar 51%")["decisive"], 1819.7, 1.0);
    assert_near(&plan("0.625 --decisive 1813")["bar"], 0.510_06, 1e-4);
    assert_near(&plan("0.625 --decisive 2000 --bar 0.509")["acceptance"], 0.145_129, 1e-5);
}

#[test]
fn an_sprt_stands_beside_the_best_fixed_test() {
    let desk = Desk::new();
    desk.assert_says(
        "plan --sprt 0,5 --html page.html",
        &["0.00 4.94%", "95.06%", "Best fixed test"],
    );
    assert_eq!(desk.read("page.html").matches("<svg").count(), 2);
    let plan = desk.json("plan --sprt 0,5");
    assert_eq!(plan["rate"], plan["sprt"]["rate"]);
    assert_ne!(plan["rate"], plan["best"]["rate"]);
}

#[test]
fn free_harmless_patches_are_called_out() {
    Desk::new().assert_says("plan --prior normal:0,3", &["plays 1 decisive game", "collapses"]);
    Desk::new().assert_says("plan --prior normal:5,1", &["accept them all"]);
    let scarce = Desk::new().json("plan --prior normal:0,3 --games-per-patch 16000");
    assert_near(&scarce["games"], 16_000.0, 0.01);
}

#[test]
fn a_history_supplies_the_prior_and_the_draw_rate() {
    let rows = "wins,losses,draws\n".to_owned() + &"2200,1800,6000\n1800,2200,6000\n".repeat(5);
    let desk = Desk::new().with_file("tests.csv", &rows).with_file("short.csv", "w,l,d\n1,2,3");
    let plan = desk.json("plan --history tests.csv");
    assert_near(&plan["draw_rate"], 0.6, 1e-9);
    // Each test measures ±13.90 Elo, with a noise of 2.19.
    assert_near(&plan["history"]["deviation"], 13.73, 0.02);
    let desk = desk.with_file("broken.csv", &format!("```\n{rows}#DIV/0!,1,2\n```"));
    desk.assert_refuses("plan --history broken.csv", "line 13: wins is \"#DIV/0!\"");
    desk.assert_refuses("plan --history short.csv", "short.csv: fitting a prior takes");
}

#[test]
fn bad_settings_are_refused() {
    let desk = Desk::new();
    desk.assert_refuses("plan --prior flat", "expected normal:MEAN,SD");
    desk.assert_refuses("plan --model logistic", "--sprt");
    desk.assert_refuses("plan --decisive 0", "from 1 to");
    desk.assert_refuses("plan --bar 51", "a bar is a share");
    desk.assert_refuses("plan --games-per-patch nan", "games per patch");
}

#[test]
fn the_answer_is_on_the_first_line() {
    for (flags, start, most_lines) in [
        (" --sprt 0,5", "An SPRT of [0, 5] normalized Elo takes", 30),
        (" --elo 5", "It takes 142", 10),
        (" --decisive 6000", "This test plays 6000 decisive games", 20),
        ("", "The best test of fixed length plays 1100", 70),
    ] {
        let lines = Desk::new().lines(&format!("plan{flags}"));
        assert!(lines[0].starts_with(start) && lines.len() <= most_lines, "{lines:#?}");
    }
}

#[test]
fn the_games_to_see_a_difference_go_by_its_inverse_square() {
    let games = |flags| Desk::new().json(&format!("plan --elo {flags}"))["games"].clone();
    // An error of ±5 Elo without draws takes (1.96 × 347.4 / 5)² games.
    assert_near(&games("5 --power 0.5 --draw-rate 0"), 18_550.0, 5.0);
    assert_near(&games("-2.5 --power 0.5 --draw-rate 0.75"), 18_550.0, 5.0);
    assert_near(&games("400"), 10.0, 5.0);
    Desk::new().assert_refuses("plan --elo 400 --draw-rate 0.6", "no room for so many draws");
    Desk::new().assert_refuses("plan --elo 0", "cannot plan to see 0 Elo");
    Desk::new().assert_refuses("plan --elo 5 --power 80", "the power is a chance");
}
