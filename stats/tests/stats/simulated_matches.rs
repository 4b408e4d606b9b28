use std::env;

use plyometer_stats::plan::Planner;
use plyometer_stats::{
    Decision, DrawRate, EloModel, GameResult, Posterior, Score, Sprt, Trinomial, score_from_elo,
};
use rand::Rng;

use crate::{Random, assert_near, frequency, seeded, standard_normal};

const DRAW_RATE: f64 = 0.4;

/// Two engines of known strength.
#[derive(Clone, Copy)]
pub struct Contest {
    score: f64,
    /// What the better side of each opening adds to the expected score.
    book_bias: f64,
}

impl Contest {
    pub fn new(elo: f64, book_bias: f64) -> Self {
        Self { score: score_from_elo(elo), book_bias }
    }

    fn add_pair(self, score: &mut Score, random: &mut Random) {
        let [first, second] = [self.book_bias, -self.book_bias].map(|bias| match random.random() {
            ..DRAW_RATE => GameResult::Draw,
            luck if luck < self.score + bias + DRAW_RATE / 2.0 => GameResult::Win,
            _ => GameResult::Loss,
        });
        score.games.record(first);
        score.games.record(second);
        score.pairs.record(first, second);
    }

    fn play(self, pairs: u32, random: &mut Random) -> Score {
        let mut score = Score::default();
        (0..pairs).for_each(|_| self.add_pair(&mut score, random));
        score
    }

    pub fn games(self, pairs: u32, random: &mut Random) -> Trinomial {
        self.play(pairs, random).games
    }

    /// Plays until `sprt` decides, and says whether it accepted.
    fn test(self, sprt: Sprt, random: &mut Random) -> (bool, Score) {
        let mut score = Score::default();
        loop {
            self.add_pair(&mut score, random);
            match sprt.decide(sprt.llr(score)) {
                Decision::Continue => {}
                decision => return (decision == Decision::Accept, score),
            }
        }
    }
}

fn planner(prior: &str) -> Planner {
    Planner::new(prior.parse().unwrap(), DrawRate::new(DRAW_RATE).unwrap())
}

#[test]
fn the_sprt_errs_as_often_and_lasts_as_long_as_planned() {
    let (mut random, planner) = (seeded(2), planner("normal:0,3"));
    let runs = env::var("SPRT_RUNS").map_or(1000, |runs| runs.parse().unwrap());
    for (model, elo1) in [(EloModel::Logistic, 25.0), (EloModel::Normalized, 50.0)] {
        let sprt = Sprt::new(0.0, elo1, model).unwrap();
        let (low, high) = planner.hypotheses_in_elo(sprt);
        for (elo, should_pass) in [(low, false), (high, true)] {
            let mut games = 0;
            let errors = frequency(runs, || {
                let (passed, score) = Contest::new(elo, 0.0).test(sprt, &mut random);
                games += score.total_games();
                passed != should_pass
            });
            let (length, planned) = (games as f64 / f64::from(runs), planner.forecast(sprt, elo));
            println!("{sprt} at {elo:.1} Elo: errs {errors:.4}, {length:.0} games; {planned:?}");
            let planned_errors = planned.acceptance.min(1.0 - planned.acceptance);
            // Three standard errors, and a hundredth of the length for the approximation.
            let noise = 3.0 / f64::from(runs).sqrt();
            assert_near(errors, planned_errors, 0.21 * noise);
            assert_near(length / planned.games, 1.0, 0.01 + 0.7 * noise);
        }
    }
}

#[test]
fn an_sprt_on_patches_from_a_prior_yields_what_was_planned() {
    const RUNS: u32 = 3000;
    let (mut random, sprt) = (seeded(3), Sprt::new(0.0, 25.0, EloModel::Logistic).unwrap());
    let (mut gain, mut believed) = (0.0, 0.0);
    let acceptance = frequency(RUNS, || {
        let elo = -10.0 + 25.0 * standard_normal(&mut random);
        let (passed, score) = Contest::new(elo, 0.0).test(sprt, &mut random);
        if passed {
            let prior = "normal:-10,25".parse().unwrap();
            believed += Posterior::of(score, None, prior).mean().unwrap();
            gain += elo;
        }
        passed
    });
    let planned = planner("normal:-10,25").sequential(sprt);
    let [gain, believed] = [gain, believed].map(|sum| sum / f64::from(RUNS) / acceptance);
    println!("accepted {acceptance:.4}, worth {gain:.2}, believed {believed:.2}; {planned:?}");
    assert_near(acceptance, planned.acceptance, 0.02);
    assert_near(planned.gain_per_accepted, gain, 1.8);
    // The posterior is not fooled by early stopping.
    assert_near(believed, gain, 1.2);
}

#[test]
fn an_sprt_under_way_lasts_as_long_as_its_outlook_says() {
    let (mut random, sprt) = (seeded(6), Sprt::new(0.0, 25.0, EloModel::Logistic).unwrap());
    let (mut expected, mut played) = (0.0, 0.0);
    for _ in 0..1500 {
        let cauchy = standard_normal(&mut random) / standard_normal(&mut random);
        let contest = Contest::new((12.5 + 25.0 * cauchy).clamp(-200.0, 200.0), 0.0);
        let mut score = contest.play(60, &mut random);
        let Some(outlook) = sprt.outlook(score) else { continue };
        expected += outlook.games;
        while sprt.decide(sprt.llr(score)) == Decision::Continue {
            contest.add_pair(&mut score, &mut random);
            played += 2.0;
        }
    }
    println!("{played} games were played where {expected:.0} were expected");
    assert_near(played / expected, 1.0, 0.06);
}

#[test]
fn a_difference_is_seen_as_often_as_planned() {
    let (mut random, test) = (seeded(9), planner("normal:0,3").test_to_see(25.0, 0.8).unwrap());
    let pairs = (test.decisive() / (1.0 - DRAW_RATE) / 2.0).ceil() as u32;
    let seen = frequency(4000, || {
        Contest::new(25.0, 0.0).play(pairs, &mut random).estimate().elo_low > Some(0.0)
    });
    println!("{pairs} pairs see 25 Elo {seen:.4} of the time");
    assert_near(seen, 0.8, 0.02);
}

#[test]
fn intervals_cover_the_truth_and_only_pairs_see_through_an_unbalanced_book() {
    let mut random = seeded(4);
    for book_bias in [0.0, 0.25] {
        let scores: Vec<_> =
            (0..4000).map(|_| Contest::new(10.0, book_bias).play(500, &mut random)).collect();
        let coverage = |view: fn(&Score) -> Score| {
            let estimates = scores.iter().map(|score| view(score).estimate());
            estimates.filter(|e| e.elo_low < Some(10.0) && Some(10.0) < e.elo_high).count() as f64
                / scores.len() as f64
        };
        let (by_pairs, by_games) = (coverage(|score| *score), coverage(|score| score.games.into()));
        println!("book bias {book_bias}: pairs cover {by_pairs:.4}, games {by_games:.4}");
        assert_near(by_pairs, 0.95, 0.012);
        assert_near(by_games, if book_bias == 0.0 { 0.95 } else { 0.99 }, 0.012);
    }
}

#[test]
fn posterior_intervals_cover_patches_drawn_from_the_prior() {
    let mut random = seeded(5);
    let coverage = frequency(4000, || {
        let elo = -2.0 + 6.0 * standard_normal(&mut random);
        let score = Contest::new(elo, 0.25).play(1000, &mut random);
        let posterior = Posterior::of(score, None, "normal:-2,6".parse().unwrap());
        posterior.interval().unwrap().contains(elo)
    });
    println!("posterior intervals cover {coverage:.4}");
    assert_near(coverage, 0.95, 0.012);
}
