//! The errors of the fitted strengths.
//!
//! Draws and pairs make results vary less than the fit's likelihood says, so each player's
//! *dispersion*, the ratio of the two, is measured from the residuals (quasi-likelihood).

use super::MAX_PLAYERS_WITH_INTERVALS;
use super::crosstable::Encounter;
use super::fit::{Fit, Information, dot, expected};
use super::groups::Components;
use crate::numeric::normal_cdf;

/// The variance of an even game that cannot be drawn.
const EVEN_GAME: f64 = 0.25;
/// The field's dispersion starts as that of this many such games.
const FIELD_GUESS: f64 = 3.0 * EVEN_GAME;
/// A player's starts as the field's, with the weight of this many.
const PLAYER_GUESS: f64 = 40.0 * EVEN_GAME;

pub struct Covariance<'a> {
    fit: &'a Fit<'a>,
    components: &'a Components,
    /// The covariance of two players of a component is the product of their rows, which end
    /// together: a short one has zeros in front. They are empty in a component that is too large.
    rows: Vec<Vec<f64>>,
    /// How each strength moves with White's advantage, and the variance of that.
    white: Option<(Vec<f64>, f64)>,
}

impl<'a> Covariance<'a> {
    pub fn new(fit: &'a Fit, components: &'a Components) -> Self {
        let dispersions = dispersions(fit, components);
        let information = Information::new(fit, components, |encounter| {
            encounter.players.map(|player| dispersions[player]).iter().sum::<f64>() / 2.0
        });
        let mut rows = vec![Vec::new(); dispersions.len()];
        let rated = || {
            components.members.iter().filter(|members| members.len() <= MAX_PLAYERS_WITH_INTERVALS)
        };
        let mut places = vec![0; rows.len()];
        for (place, &player) in rated().flat_map(|members| members.iter().enumerate()) {
            places[player] = place;
            rows[player] = vec![0.0; place + 1];
            rows[player][place] = information.diagonal[player];
        }
        for &(mut players, weight) in &information.links {
            players.sort_by_key(|&player| places[player]);
            if let Some(cell) = rows[players[1]].get_mut(places[players[0]]) {
                *cell = -weight;
            }
        }
        for members in rated() {
            let triangle =
                members.iter().map(|&player| std::mem::take(&mut rows[player])).collect();
            members
                .iter()
                .zip(root_of_inverse(triangle))
                .for_each(|(&player, row)| rows[player] = row);
        }
        let white = fit.is_white_fitted.then(|| information.white_apart());
        Self {
            fit,
            components,
            rows,
            white: white.map(|(shifts, precision)| (shifts, 1.0 / precision)),
        }
    }

    pub fn white_variance(&self) -> Option<f64> {
        self.white.as_ref().map(|&(_, variance)| variance)
    }

    /// The standard errors of a component's `members`, relative to one of them or to their average.
    pub fn errors(&self, members: &[usize], reference: Option<usize>) -> Option<Vec<f64>> {
        let references = reference.as_ref().map_or(members, std::slice::from_ref);
        let (row, shift) = self.average(references)?;
        Some(members.iter().map(|&player| self.error(player, &row, shift)).collect())
    }

    pub fn superiority(&self, player: usize, other: usize) -> Option<f64> {
        let (row, shift) = self
            .average(&[other])
            .filter(|_| self.components.of[player] == self.components.of[other])?;
        let lead = self.fit.strengths[player] - self.fit.strengths[other];
        Some(normal_cdf(lead / self.error(player, &row, shift)))
    }

    /// The average row of some players of a component, at full length, and their average shift.
    fn average(&self, players: &[usize]) -> Option<(Vec<f64>, f64)> {
        if self.rows[players[0]].is_empty() {
            return None;
        }
        let count = players.len() as f64;
        let mut mean = vec![0.0; self.components.members[self.components.of[players[0]]].len()];
        for &player in players {
            let cells = mean.iter_mut().rev().zip(self.rows[player].iter().rev());
            cells.for_each(|(mean, cell)| *mean += cell / count);
        }
        Some((mean, players.iter().map(|&player| self.shift(player)).sum::<f64>() / count))
    }

    fn shift(&self, player: usize) -> f64 {
        self.white.as_ref().map_or(0.0, |(shifts, _)| shifts[player])
    }

    fn error(&self, player: usize, reference: &[f64], shift: f64) -> f64 {
        let row = self.rows[player].iter().rev().chain(std::iter::repeat(&0.0));
        let own: f64 = reference.iter().rev().zip(row).map(|(a, b)| (a - b).powi(2)).sum();
        (own + (self.shift(player) - shift).powi(2) * self.white_variance().unwrap_or(0.0)).sqrt()
    }
}

/// Takes the lower triangle of a positive definite matrix, and gives the columns of the inverse of
/// its Cholesky factor from the diagonal down. That is a third of the work of a whole inverse.
fn root_of_inverse(mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for i in 0..rows.len() {
        let (above, below) = rows.split_at_mut(i);
        let row = &mut below[0];
        for (j, other) in above.iter().enumerate() {
            row[j] = (row[j] - dot(&row[..j], &other[..j])) / other[j];
        }
        row[i] = (row[i] - dot(&row[..i], &row[..i])).sqrt();
    }
    let column = |j: usize| {
        let mut column = vec![1.0 / rows[j][j]];
        for (i, row) in rows.iter().enumerate().skip(j + 1) {
            column.push(-dot(&row[j..i], &column) / row[i]);
        }
        column
    };
    (0..rows.len()).map(column).collect()
}

/// Squared residuals, the sum that they would have without draws, and the trials that gave them.
#[derive(Clone, Copy, Default)]
struct Scatter {
    seen: f64,
    binomial: f64,
    trials: f64,
}

impl Scatter {
    fn of(encounter: &Encounter, fit: &Fit) -> Self {
        let mut scatter = Self::default();
        let mut add = |counts: &[u64], scores: &[f64]| {
            let mean: f64 = scores.iter().sum();
            let binomial: f64 = scores.iter().map(|score| score * (1.0 - score)).sum();
            for (&count, half_points) in counts.iter().zip(0..) {
                scatter.seen += count as f64 * (f64::from(half_points) / 2.0 - mean).powi(2);
                scatter.binomial += count as f64 * binomial;
                scatter.trials += count as f64;
            }
        };
        let score_with = |colour| expected(fit.lead(encounter, colour));
        if encounter.score().is_mostly_paired() {
            add(&encounter.pairs.0, &[1.0, -1.0].map(score_with));
        } else {
            for (games, colour) in encounter.by_colour() {
                add(&[games.losses, games.draws, games.wins], &[score_with(colour)]);
            }
        }
        scatter
    }
}

fn dispersions(fit: &Fit, components: &Components) -> Vec<f64> {
    let (mut field, mut players) =
        (Scatter::default(), vec![Scatter::default(); components.of.len()]);
    for encounter in &fit.encounters {
        let scatter = Scatter::of(encounter, fit);
        let [first, second] =
            players.get_disjoint_mut(encounter.players).expect("two players meet");
        for sum in [&mut field, first, second] {
            sum.seen += scatter.seen;
            sum.binomial += scatter.binomial;
            sum.trials += scatter.trials;
        }
    }
    // The fit has taken up one trial's worth of scatter for each strength that was free.
    let free = (components.of.len() - components.members.len()) as f64;
    let left = (1.0 - free / field.trials).max(0.0);
    let of_field = (field.seen + FIELD_GUESS) / (left * field.binomial + FIELD_GUESS);
    let of_player =
        |sum: &Scatter| (sum.seen + PLAYER_GUESS * of_field) / (left * sum.binomial + PLAYER_GUESS);
    players.iter().map(of_player).collect()
}
