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
    desk.assert_says("fit old new", &["model is wrong for old", "fits much better"]);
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
