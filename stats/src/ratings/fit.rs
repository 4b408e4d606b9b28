//! The likeliest strengths within each component, by Newton's method.

use super::crosstable::Encounter;
use super::groups::Components;
use super::{Crosstable, ELO_PER_LOGIT};

const MAX_ROUNDS: u32 = 200;
/// In logits: a five-thousandth of an Elo point.
const SETTLED: f64 = 1e-6;
/// Far from the peak Newton's steps overshoot, so none changes a lead by more logits than this.
const MAX_STEP: f64 = 1.0;
/// White's advantage is not fitted if its standard error without draws exceeds this, in logits.
const MAX_WHITE_ERROR: f64 = 100.0 / ELO_PER_LOGIT;

/// The score that a lead of so many logits earns.
pub fn expected(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Four separate sums need not wait for each other.
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = [
            sums[0] + a[0] * b[0],
            sums[1] + a[1] * b[1],
            sums[2] + a[2] * b[2],
            sums[3] + a[3] * b[3],
        ];
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub struct Fit<'a> {
    /// Those within a component.
    pub encounters: Vec<&'a Encounter>,
    /// In logits. They average zero in each component.
    pub strengths: Vec<f64>,
    pub white: f64,
    pub is_white_fitted: bool,
}

impl<'a> Fit<'a> {
    pub fn new(crosstable: &'a Crosstable, components: &Components, white: Option<f64>) -> Self {
        let is_within = |encounter: &&Encounter| {
            let [first, second] = encounter.players;
            components.of[first] == components.of[second] && encounter.score().games.total() > 0
        };
        let mut fit = Self {
            encounters: crosstable.encounters.iter().filter(is_within).collect(),
            strengths: vec![0.0; crosstable.players],
            white: white.unwrap_or(0.0),
            is_white_fitted: white.is_none(),
        };
        for _ in 0..MAX_ROUNDS {
            if fit.step(components) < SETTLED {
                break;
            }
        }
        for members in &components.members {
            let sum: f64 = members.iter().map(|&player| fit.strengths[player]).sum();
            members.iter().for_each(|&player| fit.strengths[player] -= sum / members.len() as f64);
        }
        fit
    }

    /// The first player's lead with White (`colour` 1) or Black (-1).
    pub fn lead(&self, encounter: &Encounter, colour: f64) -> f64 {
        let [first, second] = encounter.players;
        self.strengths[first] - self.strengths[second] + colour * self.white
    }

    /// Takes one step, and says by how much it meant to change any lead.
    fn step(&mut self, components: &Components) -> f64 {
        let (mut surplus, mut white_surplus) = (vec![0.0; self.strengths.len()], 0.0);
        for encounter in &self.encounters {
            for (games, colour) in encounter.by_colour() {
                let excess =
                    games.points() - games.total() as f64 * expected(self.lead(encounter, colour));
                surplus[encounter.players[0]] += excess;
                surplus[encounter.players[1]] -= excess;
                white_surplus += colour * excess;
            }
        }
        let information = Information::new(self, components, |_| 1.0);
        let (mut steps, mut white_step) = (information.solve(&surplus), 0.0);
        if self.is_white_fitted {
            let (shifts, precision) = information.white_apart();
            if precision < MAX_WHITE_ERROR.powi(-2) {
                (self.white, self.is_white_fitted) = (0.0, false);
                return f64::INFINITY;
            }
            white_step = (white_surplus - dot(&shifts, &surplus)) / precision;
            steps.iter_mut().zip(shifts).for_each(|(step, shift)| *step -= shift * white_step);
        }
        let changes = information
            .links
            .iter()
            .map(|&([first, second], _)| (steps[first] - steps[second]).abs());
        let largest = changes.fold(0.0, f64::max) + white_step.abs();
        let share = (MAX_STEP / largest).min(1.0);
        self.strengths.iter_mut().zip(steps).for_each(|(strength, step)| *strength += share * step);
        self.white += share * white_step;
        largest
    }
}

/// The Fisher information: a sparse matrix for the strengths, with a border for White's advantage.
pub struct Information {
    /// Each weight stands, negated, off the diagonal.
    pub links: Vec<([usize; 2], f64)>,
    pub diagonal: Vec<f64>,
    border: Vec<f64>,
    corner: f64,
}

impl Information {
    /// Each encounter's variance is `dispersion` times that of games that are never drawn.
    pub fn new(fit: &Fit, components: &Components, dispersion: impl Fn(&Encounter) -> f64) -> Self {
        let zeros = vec![0.0; fit.strengths.len()];
        let mut matrix =
            Self { links: Vec::new(), diagonal: zeros.clone(), border: zeros, corner: 0.0 };
        for encounter in &fit.encounters {
            let ([first, second], dispersion) = (encounter.players, dispersion(encounter));
            let (mut weight, mut lean) = (0.0, 0.0);
            for (games, colour) in encounter.by_colour() {
                let lead = fit.lead(encounter, colour);
                let part = games.total() as f64 / (2.0 + 2.0 * lead.cosh()) / dispersion;
                (weight, lean) = (weight + part, lean + colour * part);
            }
            matrix.links.push((encounter.players, weight));
            matrix.diagonal[first] += weight;
            matrix.diagonal[second] += weight;
            matrix.border[first] += lean;
            matrix.border[second] -= lean;
            matrix.corner += weight;
        }
        // Games tell only differences. Tying down one player of each component changes none.
        for members in &components.members {
            matrix.diagonal[members[0]] = 2.0 * matrix.diagonal[members[0]] + 1.0;
        }
        matrix
    }

    /// How far each strength falls as White's advantage grows, and the precision left for that.
    pub fn white_apart(&self) -> (Vec<f64>, f64) {
        let shifts = self.solve(&self.border);
        let precision = self.corner - dot(&shifts, &self.border);
        (shifts, precision)
    }

    /// Divides `target` by the matrix of the strengths, by preconditioned conjugate gradients.
    fn solve(&self, target: &[f64]) -> Vec<f64> {
        let scaled = |vector: &[f64]| -> Vec<f64> {
            vector.iter().zip(&self.diagonal).map(|(x, d)| x / d).collect()
        };
        let (mut solution, mut residual) = (vec![0.0; target.len()], target.to_vec());
        let mut direction = scaled(&residual);
        let mut size = dot(&residual, &direction);
        let negligible = (1e-14 * size).max(1e-24);
        for _ in 0..4 * target.len() + 20 {
            if size <= negligible {
                break;
            }
            let mut product: Vec<f64> =
                direction.iter().zip(&self.diagonal).map(|(x, d)| x * d).collect();
            for &([first, second], weight) in &self.links {
                product[first] -= weight * direction[second];
                product[second] -= weight * direction[first];
            }
            let length = size / dot(&direction, &product);
            solution.iter_mut().zip(&direction).for_each(|(x, d)| *x += length * d);
            residual.iter_mut().zip(&product).for_each(|(r, p)| *r -= length * p);
            let steepest = scaled(&residual);
            let previous = std::mem::replace(&mut size, dot(&residual, &steepest));
            direction.iter_mut().zip(steepest).for_each(|(d, s)| *d = s + size / previous * *d);
        }
        solution
    }
}
