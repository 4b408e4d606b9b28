use plyometer_stats::plan::{Bar, FixedTest, Planner};
use plyometer_stats::{DrawRate, EloModel, EloPrior, LlrPath, Pentanomial, Posterior, Score, Sprt};
use rand::Rng;

use crate::{assert_near, games, seeded};

fn posterior(score: impl Into<Score>, prior: &str) -> Posterior {
    Posterior::of(score.into(), None, prior.parse().unwrap())
}

fn planner(prior: &str) -> Planner {
    Planner::new(prior.parse().unwrap(), DrawRate::new(0.625).unwrap())
}

#[test]
fn a_match_has_the_figures_that_fastchess_printed_for_it() {
    let pairs = Pentanomial([5, 0, 22, 6, 7]);
    let estimate = pairs.estimate();
    assert_near(estimate.elo, 43.66, 0.005);
    assert_near(estimate.elo_error, 62.76, 0.005);
    assert_near(estimate.nelo, 54.13, 0.005);
    assert_near(estimate.nelo_error, 76.13, 0.005);
    assert_near(estimate.los, 0.9183, 0.00005);
    assert_near(Sprt::new(0.0, 5.0, EloModel::Normalized).unwrap().llr(pairs.into()), 0.16, 0.005);
}

#[test]
fn figures_without_meaning_are_undefined() {
    assert_eq!(games(0, 0, 0).estimate().score, None);
    assert_eq!(games(9, 0, 0).estimate().elo, None);
    assert_eq!(games(0, 0, 9).estimate().los, None);
    assert_eq!(games(9, 1, 0).estimate().elo_high, None);
    assert_eq!(posterior(games(9, 0, 0), "flat").mean(), None);
    assert_eq!(posterior(Pentanomial([0, 0, 0, 0, 9]), "flat").interval(), None);
}

#[test]
fn any_counts_give_finite_figures_that_mirror_for_the_opponent() {
    let mut random = seeded(1);
    for round in 0..300 {
        let mut count = || [0, 0, 1, 7, 500, 80_000, 1_000_000_000][random.random_range(0..7)];
        let score: Score = match round % 2 {
            0 => games(count(), count(), count()).into(),
            _ => Pentanomial(std::array::from_fn(|_| count())).into(),
        };
        for (model, bound) in [
            (EloModel::Logistic, 1000.0),
            (EloModel::Normalized, 5.0),
            (EloModel::Normalized, 200.0),
        ] {
            let sprt = Sprt::new(-bound, bound, model).unwrap();
            let (llr, mirrored) = (sprt.llr(score), sprt.llr(score.reversed()));
            let slack = 1e-4 * (llr.abs() + score.total_games() as f64);
            assert!((llr + mirrored).abs() <= slack, "{score:?} {sprt}: {llr} and {mirrored}");
        }
        for prior in ["flat", "normal:0,3"] {
            let sum = posterior(score, prior).los() + posterior(score.reversed(), prior).los();
            assert!((sum - 1.0).abs() < 1e-3, "{score:?} {prior}: {sum}");
        }
    }
}

#[test]
fn a_long_paired_match_has_the_conjugate_normal_posterior() {
    let pairs = Pentanomial([127, 4883, 10712, 5150, 104]);
    let (elo, error) = (pairs.estimate().elo.unwrap(), pairs.estimate().elo_error.unwrap() / 1.96);
    let weight = 9.0 / (9.0 + error * error);
    let (mean, deviation) = (-2.0 + weight * (elo + 2.0), weight.sqrt() * error);
    let posterior = posterior(pairs, "normal:-2,3");
    assert_near(posterior.mean(), mean, 0.005);
    assert_near(posterior.interval().unwrap().high, mean + 1.96 * deviation, 0.005);
}

#[test]
fn only_strong_evidence_contradicts_a_prior() {
    assert!(posterior(games(3000, 1000, 6000), "normal:-2,3").contradicts_prior());
    assert!(!posterior(games(3000, 1000, 6000), "normal:0,100").contradicts_prior());
    assert!(!posterior(games(3000, 1000, 6000), "flat").contradicts_prior());
    assert!(!posterior(games(2060, 1887, 6053), "normal:0,3").contradicts_prior());
    assert!(!posterior(games(4, 0, 0), "normal:0,3").contradicts_prior());
}

#[test]
fn bad_settings_are_refused() {
    for text in ["", "normal", "normal:0", "normal:0,0", "normal:nan,3", "skew:0,3", "t:0,3"] {
        assert!(text.parse::<EloPrior>().is_err(), "{text}");
    }
    for text in ["1", "60", "-0.1", "nan", "1/0"] {
        assert!(text.parse::<DrawRate>().is_err(), "{text}");
    }
    assert!(Sprt::new(5.0, 5.0, EloModel::Logistic).is_err());
    assert!(Sprt::new(0.0, f64::NAN, EloModel::Logistic).is_err());
    assert!(Sprt::new(0.0, 5.0, EloModel::Logistic).unwrap().with_error_rates(0.5, 0.5).is_err());
}

#[test]
fn the_path_of_a_long_match_stays_short_and_even() {
    let mut path = LlrPath::default();
    (0..100_000).for_each(|draws| path.record(games(0, 0, draws).into()));
    let kept: Vec<u64> = path.scores().iter().map(|score| score.total_games()).collect();
    assert_eq!(kept, (0..100_000).step_by(128).collect::<Vec<u64>>());
}

#[test]
fn a_protocol_has_its_published_yield() {
    let test = FixedTest::new(6000.0, "3069/6000".parse().unwrap()).unwrap();
    assert_eq!(test.wins_needed(), 3069);
    assert_near(planner("normal:0,3").fixed(test).rate, 1.190_443, 1e-5);
    assert_near(planner("normal:0,3").fixed_exactly(test).rate, 1.197_004, 1e-5);
}

#[test]
fn no_test_on_a_grid_beats_the_best() {
    let scarce = planner("normal:0,3").with_games_per_patch(8000.0).unwrap();
    assert_eq!(scarce.best_test().decisive(), 3000.0);
    for planner in
        [scarce, planner("skew:1,4,-8"), planner("normal:-20,30"), planner("normal:-1,0.5")]
    {
        let best = planner.fixed(planner.best_test()).rate;
        for (length, step) in (0..22).flat_map(|power| (0..40).map(move |step| (1 << power, step)))
        {
            let bar = Bar::new(0.499 + 0.001 * 1.17_f64.powi(step)).unwrap();
            let rate = planner.fixed(FixedTest::new(f64::from(length), bar).unwrap()).rate;
            assert!(rate <= best + 1e-9, "{planner:?}: {length} games at {bar:?} give {rate}");
        }
    }
}
