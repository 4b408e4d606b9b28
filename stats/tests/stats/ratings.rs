use plyometer_stats::GameResult::{self, Draw, Loss, Win};
use plyometer_stats::ratings::{Bound, Crosstable, Ratings, Settings};
use plyometer_stats::{Pentanomial, score_from_elo};
use rand::Rng;

use crate::{Random, assert_near, seeded, standard_normal};

const WHITE_ADVANTAGE: f64 = 35.0;

/// A field in which players mostly meet their neighbours, some far more often than others.
#[derive(Debug)]
struct Field {
    players: usize,
    /// The most rounds of two games in one encounter.
    rounds: u32,
    /// The draw rates between equals at the bottom and at the top.
    draws: [f64; 2],
    /// If not zero, a round is a pair whose opening favours one side by this much.
    book_bias: f64,
}

impl Field {
    fn play(&self, random: &mut Random) -> (Vec<f64>, Crosstable) {
        let mut truth: Vec<f64> =
            (0..self.players).map(|_| 150.0 * standard_normal(random)).collect();
        truth.sort_by(f64::total_cmp);
        let mut crosstable = Crosstable::default();
        for (a, b) in (0..self.players).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if a - b > 2 && random.random::<f64>() > 2.0 / (a - b) as f64 {
                continue;
            }
            let height = (a + b) as f64 / (2 * self.players) as f64;
            let draws = self.draws[0] + height * (self.draws[1] - self.draws[0]);
            for _ in 0..random.random_range(self.rounds / 5 + 1..=self.rounds) {
                let bias = if random.random() { self.book_bias } else { -self.book_bias };
                let mut game = |white: usize, black: usize| {
                    let even = score_from_elo(truth[white] - truth[black] + WHITE_ADVANTAGE);
                    let score = even + bias * 4.0 * even * (1.0 - even);
                    let result = outcome(score, draws * 4.0 * score * (1.0 - score), random);
                    crosstable.record(white, black, result);
                    result
                };
                if self.book_bias == 0.0 {
                    let (white, black) = if (a + b) % 3 == 0 { (a, b) } else { (b, a) };
                    _ = [game(a, b), game(white, black)];
                } else {
                    let mut pair = Pentanomial::default();
                    pair.record(game(a, b), game(b, a).reversed());
                    crosstable.record_pairs(a, b, pair);
                }
            }
        }
        (truth, crosstable)
    }
}

fn outcome(score: f64, draws: f64, random: &mut Random) -> GameResult {
    let draws = draws.min(2.0 * score.min(1.0 - score));
    match random.random::<f64>() {
        luck if luck < draws => Draw,
        luck if luck < score + draws / 2.0 => Win,
        _ => Loss,
    }
}

fn crosstable(games: &[(usize, usize, GameResult)]) -> Crosstable {
    let mut crosstable = Crosstable::default();
    games.iter().for_each(|&(white, black, result)| crosstable.record(white, black, result));
    crosstable
}

#[test]
fn intervals_cover_the_truth_in_unevenly_met_fields() {
    let mut random = seeded(7);
    for (field, runs) in [
        (Field { players: 4, rounds: 20, draws: [0.4, 0.4], book_bias: 0.0 }, 3000),
        (Field { players: 12, rounds: 30, draws: [0.0, 0.0], book_bias: 0.0 }, 1000),
        (Field { players: 12, rounds: 30, draws: [0.2, 0.8], book_bias: 0.0 }, 1000),
        (Field { players: 12, rounds: 30, draws: [0.5, 0.5], book_bias: 0.22 }, 1000),
        (Field { players: 60, rounds: 4, draws: [0.3, 0.6], book_bias: 0.0 }, 200),
    ] {
        let mut hits: [Vec<bool>; 3] = Default::default();
        for run in 0..runs {
            let (truth, crosstable) = field.play(&mut random);
            let anchor = run % field.players;
            let mean = truth.iter().sum::<f64>() / truth.len() as f64;
            for (kind, anchor, zero) in [(0, None, mean), (1, Some((anchor, 0.0)), truth[anchor])] {
                let ratings = Ratings::fit(&crosstable, Settings { anchor, white_advantage: None });
                let others =
                    ratings.groups[0].iter().filter(|rating| anchor != Some((rating.player, 0.0)));
                hits[kind].extend(others.map(|rating| {
                    let elo = truth[rating.player] - zero;
                    rating.low.is_none_or(|low| low <= elo)
                        && rating.high.is_none_or(|high| elo <= high)
                }));
                // Within a pair the book's bias is part of White's advantage, which then varies.
                let white = ratings.white_advantage.filter(|_| field.book_bias == 0.0);
                hits[2].extend(white.map(|(_, interval)| interval.contains(WHITE_ADVANTAGE)));
            }
        }
        let share =
            |hits: &Vec<bool>| hits.iter().filter(|&&hit| hit).count() as f64 / hits.len() as f64;
        let coverage: Vec<f64> = hits.iter().filter(|hits| !hits.is_empty()).map(share).collect();
        println!(
            "{field:?}: about the average, about an anchor, of White's advantage: {coverage:.4?}"
        );
        coverage.into_iter().for_each(|coverage| assert_near(coverage, 0.95, 0.02));
    }
}

#[test]
fn every_player_has_the_points_that_the_ratings_expect() {
    let mut random = seeded(8);
    for round in 0..300 {
        let players = random.random_range(2..12);
        let mut game = || {
            let [white, black] = [(); 2].map(|()| random.random_range(0..players));
            let score = score_from_elo((white as f64 - black as f64) * f64::from(round));
            (white, black, outcome(score, 0.1, &mut random))
        };
        let games: Vec<_> = (0..round).map(|_| game()).filter(|game| game.0 != game.1).collect();
        let ratings = Ratings::fit(&crosstable(&games), Settings::default());
        let white_advantage = ratings.white_advantage.map_or(0.0, |(elo, _)| elo);
        for group in &ratings.groups {
            let ends =
                group.iter().flat_map(|rating| [rating.low, rating.high, rating.superiority]);
            assert!(ends.flatten().all(f64::is_finite), "{group:?}");
            let fitted = |player| {
                group.iter().find(|rating| rating.player == player && rating.bound.is_none())
            };
            let mut surplus = vec![0.0; players];
            for &(white, black, result) in &games {
                let Some((first, second)) = fitted(white).zip(fitted(black)) else { continue };
                let excess = f64::from(result as u8) / 2.0
                    - score_from_elo(first.elo - second.elo + white_advantage);
                (surplus[white], surplus[black]) =
                    (surplus[white] + excess, surplus[black] - excess);
            }
            assert!(surplus.iter().all(|points| points.abs() < 1e-5), "{games:?}: {surplus:?}");
        }
    }
}

#[test]
fn two_players_get_the_figures_of_their_match() {
    let results =
        [(Win, 300), (Draw, 500), (Loss, 200)].map(|(result, count)| vec![(0, 1, result); count]);
    let crosstable = crosstable(&results.concat());
    let ratings =
        Ratings::fit(&crosstable, Settings { anchor: Some((1, 0.0)), white_advantage: None });
    let (rating, estimate) = (ratings.groups[0][0], crosstable.between(0, 1).estimate());
    assert_eq!(ratings.white_advantage, None, "one player always had White");
    assert_near(rating.elo, estimate.elo.unwrap(), 1e-3);
    assert_near(rating.low, estimate.elo_low.unwrap(), 0.2);
    assert_near(rating.superiority, estimate.los.unwrap(), 1e-3);
}

#[test]
fn a_perfect_score_is_bounded_and_moves_nobody_else() {
    let mut games = vec![(0, 1, Draw), (1, 2, Draw)];
    games.extend([(3, 0, Win); 10]);
    // 4 is above 3, but 5 has only lost to 3 and so may be anywhere.
    games.extend([(4, 3, Win), (5, 3, Loss), (6, 1, Loss)]);
    let ratings = Ratings::fit(&crosstable(&games), Settings::default());
    let find = |player| *ratings.groups[0].iter().find(|rating| rating.player == player).unwrap();
    let bounds = [0, 3, 4, 6].map(|player| find(player).bound);
    assert_eq!(bounds, [None, Some(Bound::Lower), Some(Bound::Lower), Some(Bound::Upper)]);
    assert_near(find(0).elo, 0.0, 1e-6);
    assert_near(score_from_elo(find(3).elo), 0.95, 1e-6);
    assert_near(score_from_elo(find(3).low.unwrap()).powi(10), 0.025, 1e-6);
    assert_eq!((find(3).high, find(6).low), (None, None));
    assert_eq!((ratings.groups.len(), ratings.groups[1][0].player), (2, 5));
}
