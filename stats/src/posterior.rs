//! What to believe of a difference in Elo, given a prior and the games.

use crate::elo::ELO_LIMIT;
use crate::likelihood::Likelihood;
use crate::numeric::{bisect, gauss_legendre, golden_section, panels};
use crate::{DrawRate, EloPrior, Interval, Score};

/// How far below its peak the log-density is followed.
const LOG_DEPTH: f64 = 36.0;
/// The share of its peak under which the likelihood at the end of the Elo scale bounds the result.
const NEGLIGIBLE: f64 = 0.05;
const PANELS: u32 = 48;
/// Standard deviations between a prior and the games at which they are said to disagree.
const CONTRADICTION: f64 = 3.0;

/// The distribution of the difference in Elo once the games are known.
#[derive(Clone, Debug)]
pub struct Posterior {
    likelihood: Likelihood,
    prior: EloPrior,
    /// The highest value of the log-density before it is normalised.
    height: f64,
    total: f64,
    /// Consecutive ranges of Elo, none of which spans zero, with their probabilities.
    masses: Vec<((f64, f64), f64)>,
}

impl Posterior {
    /// Weighs `prior` by the pairs of `score` if it has any, and else by its games. Unless their
    /// `draw_rate` is given, every rate counts as far as the games allow it.
    pub fn of(score: Score, draw_rate: Option<DrawRate>, prior: EloPrior) -> Self {
        let likelihood = Likelihood::of(score, draw_rate);
        let ln_density = |elo| prior.ln_density(elo) + likelihood.ln_at(elo);
        let mut cuts = vec![0.0];
        let range = match prior {
            // This posterior may have two peaks, so its range is found from the likelihood's one.
            EloPrior::Cauchy(cauchy) => {
                let (mode, _) = summit(likelihood, |elo| likelihood.ln_at(elo));
                let pull = prior.ln_density(cauchy.centre()) - prior.ln_density(mode);
                cuts.extend(cauchy.cuts().chain([mode]));
                bulk(likelihood, mode, LOG_DEPTH + pull, |elo| likelihood.ln_at(elo))
            }
            _ => {
                let (mode, _) = summit(likelihood, ln_density);
                cuts.push(mode);
                if let EloPrior::SkewNormal(skewed) = prior {
                    cuts.extend(skewed.cliff());
                }
                bulk(likelihood, mode, LOG_DEPTH, ln_density)
            }
        };
        let panels = panels(range, PANELS, &cuts);
        let height = panels.iter().map(|&(edge, _)| ln_density(edge)).fold(f64::MIN, f64::max);

        let mut posterior = Self { likelihood, prior, height, total: 1.0, masses: Vec::new() };
        let masses: Vec<f64> = panels.iter().map(|&panel| posterior.mass(panel)).collect();
        let total = masses.iter().sum();
        posterior.total = total;
        posterior.masses = panels.into_iter().zip(masses.iter().map(|mass| mass / total)).collect();
        posterior
    }

    /// The prior that was weighed.
    pub fn elo_prior(&self) -> EloPrior {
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
    /// expect. The posterior is then a compromise that neither supports. A Cauchy prior gives way
    /// instead, and is never contradicted.
    pub fn contradicts_prior(&self) -> bool {
        if !matches!(self.prior, EloPrior::SkewNormal(_)) {
            return false;
        }
        let (_, best_prior) = summit(self.likelihood, |elo| self.prior.ln_density(elo));
        let (_, best_fit) = summit(self.likelihood, |elo| self.likelihood.ln_at(elo));
        2.0 * (best_prior + best_fit - self.height) > CONTRADICTION.powi(2)
    }

    fn is_bounded(&self) -> bool {
        let ln_at = |elo| self.likelihood.ln_at(elo);
        let (low, high) = self.likelihood.support();
        matches!(self.prior, EloPrior::SkewNormal(_))
            || high < ELO_LIMIT
            || ln_at(low).max(ln_at(high)) < summit(self.likelihood, ln_at).1 + NEGLIGIBLE.ln()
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

/// The mode and height of a function with one peak, among the possible differences.
fn summit(likelihood: Likelihood, f: impl Fn(f64) -> f64) -> (f64, f64) {
    let mode = golden_section(likelihood.support(), 1e-9, &f);
    (mode, f(mode))
}

/// The range in which such a function is within `depth` of its peak.
fn bulk(likelihood: Likelihood, mode: f64, depth: f64, f: impl Fn(f64) -> f64) -> (f64, f64) {
    let ((low, high), floor) = (likelihood.support(), f(mode) - depth);
    [low, high].map(|end| bisect(mode, end, |elo| f(elo) > floor)).into()
}
