//! What to believe of a difference in Elo, given a prior and the games.

use crate::elo::ELO_LIMIT;
use crate::mle::profile_log_likelihood;
use crate::numeric::{bisect, gauss_legendre, golden_section, panels, weighted_ln};
use crate::{DrawRate, EloModel, Interval, Pentanomial, Prior, Score, Trinomial};

/// How far below its peak the log-density is followed.
const LOG_DEPTH: f64 = 36.0;
const PANELS: u32 = 48;
/// Standard deviations between a prior and the games at which they are said to disagree.
const CONTRADICTION: f64 = 3.0;

/// How probable the results are at each difference in Elo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likelihood {
    /// Independent games, drawn at a known rate.
    Games(Trinomial, DrawRate),
    /// Pairs, under their likeliest distribution at each difference. This allows for the
    /// advantage of the first move and for unbalanced openings.
    Pairs(Pentanomial),
}

impl Likelihood {
    /// The pairs if there are any; else the games, at `draw_rate` or their own.
    pub fn of(score: Score, draw_rate: Option<DrawRate>) -> Self {
        if score.is_paired() {
            return Self::Pairs(score.pairs);
        }
        Self::Games(score.games, draw_rate.unwrap_or_else(|| DrawRate::observed(score.games)))
    }

    pub(crate) fn ln_at(self, elo: f64) -> f64 {
        match self {
            Self::Games(games, draw_rate) => {
                let win = draw_rate.win_chance(elo);
                weighted_ln(games.wins as f64, win) + weighted_ln(games.losses as f64, 1.0 - win)
            }
            Self::Pairs(pairs) => profile_log_likelihood(pairs.sample(), EloModel::Logistic, elo),
        }
    }

    fn support(self) -> (f64, f64) {
        let limit = match self {
            Self::Games(_, draw_rate) => draw_rate.elo_limit(),
            Self::Pairs(_) => ELO_LIMIT,
        };
        (-limit, limit)
    }

    /// The mode and height of a function with one peak, among the possible differences.
    fn summit(self, f: impl Fn(f64) -> f64) -> (f64, f64) {
        let mode = golden_section(self.support(), 1e-9, &f);
        (mode, f(mode))
    }
}

/// The distribution of the difference in Elo once the games are known.
#[derive(Clone, Debug)]
pub struct Posterior {
    likelihood: Likelihood,
    prior: Prior,
    /// The highest value of the log-density before it is normalised.
    height: f64,
    total: f64,
    /// Consecutive ranges of Elo, none of which spans zero, with their probabilities.
    masses: Vec<((f64, f64), f64)>,
}

impl Posterior {
    /// Weighs `prior` by `likelihood`.
    pub fn new(likelihood: Likelihood, prior: Prior) -> Self {
        let ln_density = |elo| prior.ln_density(elo) + likelihood.ln_at(elo);
        let (mode, height) = likelihood.summit(ln_density);
        let reach = |end| bisect(mode, end, |elo| ln_density(elo) > height - LOG_DEPTH);
        let (low, high) = likelihood.support();
        let mut cuts = vec![0.0, mode];
        if let Prior::Patches(patches) = prior {
            cuts.extend(patches.cliff());
        }
        let panels = panels((reach(low), reach(high)), PANELS, &cuts);

        let mut posterior = Self { likelihood, prior, height, total: 1.0, masses: Vec::new() };
        let masses: Vec<f64> = panels.iter().map(|&panel| posterior.mass(panel)).collect();
        let total = masses.iter().sum();
        posterior.total = total;
        posterior.masses = panels.into_iter().zip(masses.iter().map(|mass| mass / total)).collect();
        posterior
    }

    /// The prior that was weighed.
    pub fn prior(&self) -> Prior {
        self.prior
    }

    /// The density per Elo.
    pub fn density(&self, elo: f64) -> f64 {
        if elo.abs() > self.likelihood.support().1 {
            return 0.0;
        }
        (self.prior.ln_density(elo) + self.likelihood.ln_at(elo) - self.height).exp() / self.total
    }

    /// The Bayesian likelihood of superiority: the probability that the difference is positive.
    pub fn los(&self) -> f64 {
        let positive = self.masses.iter().filter(|((low, _), _)| *low >= 0.0);
        positive.fold(0.0, |sum, (_, mass)| sum + mass).min(1.0)
    }

    /// The expected difference. It is undefined if neither prior nor games bound the difference.
    pub fn mean(&self) -> Option<f64> {
        let points = self.masses.iter().flat_map(|&(panel, _)| gauss_legendre(panel));
        self.is_bounded().then(|| points.map(|(x, weight)| weight * x * self.density(x)).sum())
    }

    /// The central 95% of the distribution, undefined whenever the mean is.
    pub fn interval(&self) -> Option<Interval> {
        self.is_bounded()
            .then(|| Interval { low: self.quantile(0.025), high: self.quantile(0.975) })
    }

    /// Whether the games lie over three standard deviations from what the prior leads one to
    /// expect. The posterior is then a compromise that neither supports.
    pub fn contradicts_prior(&self) -> bool {
        let (_, best_prior) = self.likelihood.summit(|elo| self.prior.ln_density(elo));
        let (_, best_fit) = self.likelihood.summit(|elo| self.likelihood.ln_at(elo));
        2.0 * (best_prior + best_fit - self.height) > CONTRADICTION.powi(2)
    }

    fn is_bounded(&self) -> bool {
        let at_limit = self.density(-ELO_LIMIT).max(self.density(ELO_LIMIT)) * self.total;
        self.prior != Prior::Flat || at_limit < 0.05
    }

    fn mass(&self, panel: (f64, f64)) -> f64 {
        gauss_legendre(panel).map(|(elo, weight)| weight * self.density(elo)).sum()
    }

    fn quantile(&self, mut share: f64) -> f64 {
        let mut end = 0.0;
        for &((low, high), mass) in &self.masses {
            if mass >= share {
                return bisect(low, high, |elo| self.mass((low, elo)) < share);
            }
            (share, end) = (share - mass, high);
        }
        end
    }
}
