use serde_json::{Value, json};

use crate::{Desk, assert_near};

/// A CSV file of 200 evenly spaced quantiles of `time`, with a limit of 60 seconds.
fn sheet(header: &str, time: impl Fn(f64) -> f64) -> String {
    let rows = (0..200).map(|index| match time((f64::from(index) + 0.5) / 200.0) {
        60.0.. => "60,timeout\n".to_owned(),
        seconds => format!("{seconds:.6},{}\n", if index % 5 == 2 { "wrong" } else { "correct" }),
    });
    format!("{header}\n{}", rows.collect::<String>())
}

fn exponential(b: f64) -> String {
    sheet("seconds,result", |quantile| -b * (1.0 - quantile).ln())
}

fn heavy_tailed(median: f64) -> String {
    sheet("seconds,result,nodes", |quantile| median * (quantile / (1.0 - quantile)).powi(2))
}

#[test]
fn one_file_gives_both_fits_a_plot_and_a_page() {
    let desk = Desk::new().with_file("a&b.csv", &exponential(20.0));
    for method in ["mle", "least-squares"] {
        let fit = desk.json(&format!("fit a&b.csv --method {method}"));
        assert_near(&fit["a"], 0.8, 0.01);
        assert_near(&fit["b"], 20.0, 0.3);
        assert_near(&fit["expected_seconds"], 25.0, 0.4);
        assert_eq!(fit["b"], fit[method.replace('-', "_")]["b"]);
    }
    desk.assert_says("fit a&b.csv --html page.html", &["model fits", "log-normal", "ooo"]);
    let page = desk.read("page.html");
    assert!(page.contains("a&amp;b.csv") && page.contains("<circle") && !page.contains("a&b"));
}

#[test]
fn two_people_are_compared_by_their_fits() {
    let desk =
        Desk::new().with_file("old", &exponential(20.0)).with_file("new", &exponential(10.0));
    let comparison = desk.json("fit old new --reference-rating 1800");
    assert_near(&comparison["speed_ratio"], 2.0, 0.02);
    assert_near(&comparison["performance"], 2000.0, 3.0);
    assert_near(&desk.json("fit new old --elo-per-doubling 50")["elo"], -50.0, 1.0);
    desk.assert_says("fit old new", &["times as fast as old", "200 Elo is an assumption"]);
}

#[test]
fn engines_that_break_the_model_are_compared_without_it() {
    let desk =
        Desk::new().with_file("old", &heavy_tailed(2.0)).with_file("new", &heavy_tailed(1.0));
    assert_near(&desk.json("fit old new")["elo"], 70.0, 5.0);
    desk.assert_says("fit old new --verbose", &["model is wrong for old", "fits much better"]);
}

#[test]
fn given_curves_have_their_widest_gap() {
    let report = Desk::new().json("fit --curve 0.8,20 --curve 0.8,16 --at 30");
    assert_near(&report["by_limit"][0]["rating"], 86.147, 1e-3);
    assert_near(&report["comparisons"][0]["widest_gap_seconds"], 18.517, 0.01);
    assert_near(&report["elo"], 64.386, 1e-3);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let desk = Desk::new().with_file("one.csv", "seconds,result\n3,correct\n");
    assert_near(&desk.json("fit one.csv")["b"], 3.0, 0.0);
    desk.assert_refuses("fit one.csv --method least-squares", "one.csv: least squares needs");
    desk.assert_refuses("fit one.csv --limit 2", "without a correct answer");
    desk.assert_refuses("fit one.csv --reference-rating 1800", "need a second file");
    desk.assert_refuses("fit --curve 2,20", "accuracy");
}

#[test]
fn two_files_give_one_ratio_and_the_positions_on_which_they_differ() {
    let old =
        "id,seconds,result\na,1,correct\nb,10,timeout\nc,2,correct\nd,8,correct\ne,10,timeout";
    let new = "id,seconds,result\ne,3,wrong\nd,0.5,correct\nc,10,timeout\nb,4,correct\na,2,correct";
    let desk = Desk::new().with_file("old", old).with_file("new", new);
    let ids = |row: &Value| row["id"].clone();
    let listed: Value =
        desk.json("fit old new")["differences"].as_array().unwrap().iter().map(ids).collect();
    assert_eq!(listed, json!(["b", "c", "d"]));
    let lines = desk.lines("fit old new");
    assert!(lines[0].starts_with("new is") && !lines.concat().contains("b/a"), "{lines:#?}");
    desk.assert_says("fit old new", &["b timeout 4.00 s c 2.00 s timeout d 8.00 s 0.500 s"]);
}

#[test]
fn thousands_of_milliseconds_are_not_taken_for_decimals() {
    let desk = Desk::new().with_input("thousands.csv");
    assert_near(&desk.json("fit thousands.csv")["b"], 5.25, 1e-9);
    let desk = desk
        .with_file("units.csv", "time,result\n\"1,200 ms\",correct\n\"3,400 ms\",correct")
        .with_file("tabs.csv", "ms\tresult\n1,200\tcorrect\n3,400\tcorrect");
    assert_near(&desk.json("fit units.csv")["b"], 2.3, 1e-9);
    desk.assert_refuses("fit tabs.csv", "may have decimals or thousands");
}

#[test]
fn a_suites_report_leads_with_the_count_and_the_misses() {
    let position = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
    let suite = format!("{position} bm Ra8; id \"mate\";\n{position} bm Ra2; id \"quiet\";");
    let lines =
        Desk::new().with_file("a.epd", &suite).lines("solve a.epd --depth 3 --option Hash=2");
    assert_eq!(lines[0], "plyometer solved 1 of 2 (50.0%).");
    assert!(lines[3].starts_with("quiet") && lines.len() < 10, "{lines:#?}");
    assert_eq!(lines.last().unwrap(), "Setup: depth=3, Hash=2");
}
