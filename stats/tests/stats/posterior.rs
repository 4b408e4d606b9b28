use plyometer_stats::{EloPrior, Pentanomial, Posterior, Score, elo_from_score};
use statrs::function::factorial::ln_factorial;

use crate::{assert_near, games};

/// Weighs every result of a match by its chance, so there is no sampling error.
fn coverage(total: u64, [win, draw, loss]: [f64; 3]) -> f64 {
    let elo = elo_from_score(win + draw / 2.0).unwrap();
    let (mut covered, mut weighed) = (0.0, 0.0);
    for losses in 0..=total {
        let chance = |wins: u64| {
            let cells = [(wins, win), (losses, loss), (total - wins - losses, draw)];
            let terms = cells.map(|(count, rate)| count as f64 * rate.ln() - ln_factorial(count));
            (ln_factorial(total) + terms.iter().sum::<f64>()).exp()
        };
        let likely: Vec<u64> = (0..=total - losses).filter(|&wins| chance(wins) > 1e-7).collect();
        // Both ends of the interval rise with the wins.
        let interval = |wins: u64| {
            let score = games(wins, losses, total - wins - losses).into();
            Posterior::of(score, None, EloPrior::Flat).interval().unwrap()
        };
        let first = likely.partition_point(|&wins| interval(wins).high < elo);
        let end = first + likely[first..].partition_point(|&wins| interval(wins).low <= elo);
        covered += likely[first..end].iter().map(|&wins| chance(wins)).sum::<f64>();
        weighed += likely.iter().map(|&wins| chance(wins)).sum::<f64>();
    }
    covered / weighed
}

#[test]
fn the_interval_covers_the_truth_at_any_draw_rate() {
    let total = std::env::var("MATCH_GAMES").map_or(100, |games| games.parse().unwrap());
    for rates in [[0.5, 0.49, 0.01], [0.6, 0.35, 0.05], [0.3, 0.4, 0.3]] {
        let coverage = coverage(total, rates);
        println!("{total} games at {rates:?}: the posterior covers {coverage:.4}");
        assert_near(coverage, 0.95, 0.02);
    }
}

#[test]
fn the_default_prior_gives_way_by_degrees() {
    let expected = |wins| {
        let posterior =
            Posterior::of(games(wins, 100 - wins, 80).into(), None, EloPrior::ANY_PATCH);
        assert!(!posterior.contradicts_prior());
        posterior.mean().unwrap()
    };
    let means: Vec<f64> = (50..85).map(expected).collect();
    // One more win is worth about 4 Elo to the plain estimate.
    assert!(means.windows(2).all(|pair| (0.0..10.0).contains(&(pair[1] - pair[0]))), "{means:?}");
    assert_near(means[34] / games(84, 16, 80).estimate().elo.unwrap(), 0.96, 0.04);
}

#[test]
fn a_posterior_with_two_peaks_equals_a_plain_sum() {
    let scores: [Score; 3] = [
        games(62, 32, 85).into(),
        games(5200, 5000, 9000).into(),
        Pentanomial([2, 9, 20, 22, 9]).into(),
    ];
    for score in scores {
        let flat = Posterior::of(score, None, EloPrior::Flat);
        let (mut total, mut above, mut moment) = (0.0, 0.0, 0.0);
        for elo in (-1500..3500).map(|tenths| (f64::from(tenths) + 0.5) / 10.0) {
            let mass = flat.density(elo) / (9.0 + elo * elo);
            (total, above, moment) =
                (total + mass, above + mass * f64::from(elo > 0.0), moment + mass * elo);
        }
        let posterior = Posterior::of(score, None, EloPrior::ANY_PATCH);
        assert_near(posterior.los(), above / total, 1e-4);
        assert_near(posterior.mean(), moment / total, 1e-2);
    }
}

#[test]
#[expect(deprecated)]
fn the_former_names_give_the_former_figures() {
    use plyometer_stats::{DrawRate, GameCounts, Likelihood, PairCounts, Prior};

    let counts = GameCounts { wins: 2060, losses: 1887, draws: 6053 };
    let likelihood = Likelihood::of(counts.into(), DrawRate::new(0.6).ok());
    let posterior = Posterior::new(likelihood, "normal:0,3".parse().unwrap());
    assert_near(posterior.los(), 0.986_673, 1e-6);
    assert_eq!(posterior.prior(), Prior::SMALL_PATCHES[0]);
    let PairCounts(pairs) = PairCounts([1, 2, 3, 4, 5]).reversed();
    assert_eq!(pairs[0], 5);
}
