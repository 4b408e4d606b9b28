use plyometer_stats::solve_time::{
    Answer, Attempt, Attempts, Curve, Fit, Observations, Shares, SpeedRatio, read_solve_times,
};
use rand::Rng;

use crate::{Random, assert_near, file_with, frequency, seeded, standard_normal};

fn attempt(seconds: f64, answer: Answer) -> Attempt {
    Attempt { problem: String::new(), seconds, answer }
}

fn cut_off(seconds: f64, answer: Answer, limit: f64) -> Attempt {
    if seconds > limit { attempt(limit, Answer::Timeout) } else { attempt(seconds, answer) }
}

fn exponential_attempt(a: f64, b: f64, limit: f64, random: &mut Random) -> Attempt {
    let answer = if random.random_bool(a) { Answer::Correct } else { Answer::Wrong };
    cut_off(-b * (1.0 - random.random::<f64>()).ln(), answer, limit)
}

fn attempts(count: usize, make: impl FnMut(usize) -> Attempt) -> Attempts {
    Attempts::new((0..count).map(make).collect()).unwrap()
}

fn read(text: &str, limit: Option<f64>) -> Result<Observations, String> {
    let file = read_solve_times(file_with(text).path(), limit);
    file.map(|file| file.observations).map_err(|error| error.to_string())
}

#[test]
fn both_methods_recover_a_known_curve_and_their_intervals_cover_it() {
    let mut random = seeded(8);
    let samples: Vec<_> = (0..1000)
        .map(|_| attempts(300, |_| exponential_attempt(0.8, 20.0, 40.0, &mut random)))
        .collect();
    let likeliest: Vec<Fit> = samples.iter().map(Attempts::maximum_likelihood).collect();
    let closest: Vec<Fit> = samples.iter().map(|sample| sample.least_squares().unwrap()).collect();
    for (method, fits) in [("likelihood", likeliest), ("least squares", closest)] {
        let mean = |of: fn(&Fit) -> f64| fits.iter().map(of).sum::<f64>() / fits.len() as f64;
        let (a, b) = (mean(|fit| fit.curve.a()), mean(|fit| fit.curve.b()));
        let coverage = [
            mean(|fit| fit.a.unwrap().contains(0.8).into()),
            mean(|fit| fit.b.unwrap().contains(20.0).into()),
            mean(|fit| fit.expected_seconds.unwrap().contains(25.0).into()),
        ];
        println!("{method}: a {a:.4}, b {b:.2}, coverage {coverage:?}");
        assert_near(a, 0.8, 0.015);
        assert_near(b, 20.0, 0.6);
        coverage.into_iter().for_each(|coverage| assert_near(coverage, 0.95, 0.025));
    }
}

#[test]
fn giving_up_early_misleads_only_least_squares() {
    let mut random = seeded(9);
    let sample = attempts(20_000, |_| {
        exponential_attempt(0.8, 20.0, random.random_range(0.0..60.0), &mut random)
    });
    assert_near(sample.maximum_likelihood().curve.a(), 0.8, 0.01);
    assert_near(sample.maximum_likelihood().curve.b(), 20.0, 0.5);
    assert!(sample.least_squares().unwrap().curve.a() < 0.65);
    let &(seconds, share) = sample.solved_shares().iter().find(|point| point.0 > 30.0).unwrap();
    assert_near(share, Curve::new(0.8, 20.0).unwrap().solved_by(seconds), 0.015);
}

#[test]
fn the_test_of_fit_spares_exponential_times_and_rejects_log_normal_ones() {
    let mut random = seeded(10);
    for round in [|seconds| seconds, f64::round] {
        let false_alarms = frequency(2000, || {
            let sample = attempts(200, |_| {
                let exact = exponential_attempt(0.8, 20.0, 60.0, &mut random);
                attempt(round(exact.seconds), exact.answer)
            });
            sample.goodness().unwrap().rejected
        });
        println!("false alarms {false_alarms}");
        assert_near(false_alarms, 0.012, 0.01);
    }
    let mut spread_out = |count| {
        attempts(count, |_| {
            cut_off((2.0 * standard_normal(&mut random)).exp(), Answer::Correct, 10.0)
        })
    };
    let power = frequency(200, || spread_out(200).goodness().unwrap().rejected);
    println!("power {power}");
    assert!(power > 0.98);

    let curve = spread_out(10_000).log_normal().unwrap();
    assert_near(curve.median, 1.0, 0.06);
    assert_near(curve.sigma, 2.0, 0.06);
    assert!(curve.aic_advantage > 100.0);
}

#[test]
fn half_the_speed_is_one_doubling_whatever_the_shape_of_the_curve() {
    let mut random = seeded(11);
    let by_fits = frequency(1000, || {
        let [slow, fast] = [20.0, 10.0].map(|b| {
            attempts(100, |_| exponential_attempt(0.8, b, 30.0, &mut random)).maximum_likelihood()
        });
        SpeedRatio::of_fits(&slow, &fast).interval.unwrap().contains(2.0)
    });
    println!("the ratio of b/a covers {by_fits}");
    assert_near(by_fits, 0.95, 0.02);

    const RUNS: u32 = 300;
    for shared_problems in [false, true] {
        let (mut doublings, mut width, mut naive) = (0.0, 0.0, 0.0);
        let coverage = frequency(RUNS, || {
            let mut difficulties = || [(); 200].map(|()| 3.0 * standard_normal(&mut random));
            let first = difficulties();
            let second = if shared_problems { first } else { difficulties() };
            let [slow, fast] = [(first, 0.2), (second, 0.1)].map(|(difficulties, scale)| {
                attempts(200, |index| {
                    let seconds =
                        scale * (difficulties[index] + 0.5 * standard_normal(&mut random)).exp();
                    let problem = if shared_problems { index.to_string() } else { String::new() };
                    Attempt { problem, ..cut_off(seconds, Answer::Correct, 1.0) }
                })
            });
            let (speed, ends) = SpeedRatio::of_attempts(&slow, &fast).unwrap().elo(1.0);
            doublings += speed / f64::from(RUNS);
            width += ends.map_or(0.0, |ends| ends.high - ends.low) / f64::from(RUNS);
            let fits = [slow, fast].map(|sample| sample.maximum_likelihood());
            naive += SpeedRatio::of_fits(&fits[0], &fits[1]).ratio.log2() / f64::from(RUNS);
            ends.unwrap().contains(1.0)
        });
        println!(
            "ranks: {doublings:.3} doublings, width {width:.2}, covers {coverage:.3}; b/a: {naive:.3}"
        );
        assert_near(doublings, 1.0, 0.1);
        assert_near(coverage, 0.95, 0.04);
        assert!(naive < 0.6 && (width < 1.0) == shared_problems);
    }
}

#[test]
fn points_of_a_curve_give_that_curve_back() {
    let curve = Curve::new(0.764, 21.0).unwrap();
    let points = [5.0, 10.0, 30.0, 60.0].map(|seconds| (seconds, curve.solved_by(seconds)));
    let fitted = Shares::new(points.to_vec()).unwrap().least_squares();
    assert_near(fitted.a(), 0.764, 1e-6);
    assert_near(fitted.b(), 21.0, 1e-5);
}

#[test]
fn tiny_and_degenerate_samples_give_finite_figures_or_none() {
    let mut random = seeded(12);
    let mut sample = || {
        let rows = (0..random.random_range(1..40)).map(|_| {
            let answer =
                [Answer::Correct, Answer::Wrong, Answer::Timeout][random.random_range(0..3)];
            attempt([0.0, 0.0, 1e-6, 1.0, 1.0, 7.0, 1e9][random.random_range(0..7)], answer)
        });
        Attempts::new(rows.collect()).ok()
    };
    for (first, second) in (0..300).filter_map(|_| sample().zip(sample())) {
        let fits = (first.maximum_likelihood(), first.least_squares(), first.log_normal());
        let figures =
            format!("{:?}", (fits, first.goodness(), SpeedRatio::of_attempts(&first, &second)));
        assert!(!figures.contains("NaN") && !figures.contains("inf"), "{first:?}: {figures}");
    }
}

#[test]
fn spreadsheets_are_read_as_people_save_them() {
    let rows = [(1.25, Answer::Correct), (65.0, Answer::Wrong), (1200.0, Answer::Timeout)];
    let expected = Ok(Observations::Attempts(attempts(3, |i| attempt(rows[i].0, rows[i].1))));
    for text in [
        "seconds,result\n1.250,correct\n65,wrong\n1200,timeout",
        "Puzzles\n\nResult;Time (s)\nCORRECT;1,25\nWrong;65\nTime-out;1.200\n",
        "time\tsolved\n1250 ms\tyes\n1:05\tno\n0:20:00\tgave up\nAverage\t3",
        "Time (ms),result\n1250,correct\n65 s,wrong\n1200000,timeout",
        "Time (min),result\n1.25 s,correct\n1:05,wrong\n20,timeout",
        "seconds,result\n1.25 s,1\n6.5E+01,0\n\"1,200\",timeout",
    ] {
        assert_eq!(read(text, None), expected, "{text}");
    }
    for last in [";timeout", "1300;correct"] {
        let text = format!("seconds;result\n1.25;correct\n65;wrong\n{last}");
        assert_eq!(read(&text, Some(1200.0)), expected);
    }
}

#[test]
fn doubtful_spreadsheets_are_refused_with_the_line() {
    for (rows, cause) in [
        ("7;correct\n1,234;wrong", "line 3: the time \"1,234\" may have decimals or thousands"),
        ("-1;correct", "line 2: the time is \"-1\""),
        ("NaN;correct", "line 2: the time is \"NaN\""),
        ("1;maybe", "line 2: the result is \"maybe\""),
        (";timeout", "line 2: a timeout needs its seconds"),
        ("1;wrong", "without a correct answer"),
    ] {
        let error = read(&format!("seconds;result\n{rows}"), None).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
