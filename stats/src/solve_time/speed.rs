//! How much faster one solver is than another.

use super::{Answer, Attempts, Fit};
use crate::Interval;
use crate::numeric::{Z_95, bisect};

/// Ratios are sought within e to the power of plus and minus this.
const LN_REACH: f64 = 25.0;

/// How many times as fast a solver is as a reference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpeedRatio {
    /// The reference's time over the solver's.
    pub ratio: f64,
    /// Its interval, if the data bound it.
    pub interval: Option<Interval>,
}

impl SpeedRatio {
    /// The ratio of b/a, which is right if the exponential model is.
    pub fn of_fits(reference: &Fit, solver: &Fit) -> Self {
        let ratio = reference.curve.expected_seconds() / solver.curve.expected_seconds();
        let ln_reach = |fit: &Fit| fit.expected_seconds.map(|i| (i.high / i.low).ln() / 2.0);
        let factor = ln_reach(reference).zip(ln_reach(solver)).map(|(a, b)| a.hypot(b).exp());
        Self { ratio, interval: factor.map(|f| Interval { low: ratio / f, high: ratio * f }) }
    }

    /// The factor by which the solver's times must be stretched for a log-rank test to find no
    /// difference from the reference's. This assumes no shape of curve. If both tried the same
    /// named problems, the test is made within each problem.
    pub fn of_attempts(reference: &Attempts, solver: &Attempts) -> Option<Self> {
        let race = Race::new(reference, solver);
        let lead = |ln_ratio: f64| race.contributions(ln_ratio.exp()).iter().sum::<f64>();
        // The lead falls in steps. A level step at zero is split in the middle.
        let crossing = |level: f64| {
            let from_below = bisect(-LN_REACH, LN_REACH, |x| lead(x) > level + 1e-9);
            let from_above = bisect(LN_REACH, -LN_REACH, |x| lead(x) < level - 1e-9);
            let is_inside = from_below.abs().max(from_above.abs()) < LN_REACH - 1.0;
            is_inside.then(|| ((from_below + from_above) / 2.0).exp())
        };
        let ratio = crossing(0.0)?;
        let reach = Z_95 * race.deviation(ratio);
        let ends = crossing(reach).zip(crossing(-reach));
        Some(Self { ratio, interval: ends.map(|(low, high)| Interval { low, high }) })
    }

    /// The rating difference, if each doubling of speed is worth `elo_per_doubling`.
    pub fn elo(self, elo_per_doubling: f64) -> (f64, Option<Interval>) {
        let elo = |ratio: f64| elo_per_doubling * ratio.log2();
        (elo(self.ratio), self.interval.map(|i| Interval { low: elo(i.low), high: elo(i.high) }))
    }
}

/// An attempt as a wait for the correct answer. After a wrong one, that lasts to the end.
#[derive(Clone, Copy)]
struct Wait {
    seconds: f64,
    solved: bool,
    is_solver: bool,
    /// Attempts at one problem share this.
    group: usize,
}

struct Race {
    waits: Vec<Wait>,
    /// Whether each problem is a race of its own, between two neighbouring waits.
    is_paired: bool,
}

impl Race {
    fn new(reference: &Attempts, solver: &Attempts) -> Self {
        let [first, second] = [reference, solver].map(|attempts| {
            let mut by_name: Vec<_> = attempts.sorted.iter().collect();
            by_name.sort_by_key(|attempt| &attempt.problem);
            by_name
        });
        let is_paired = first.len() == second.len()
            && first.iter().zip(&second).all(|(a, b)| a.problem == b.problem)
            && first.windows(2).all(|pair| pair[0].problem != pair[1].problem);
        let second_groups = if is_paired { 0 } else { first.len() };

        let mut waits = Vec::new();
        for (side, end, is_solver, groups) in [
            (first, reference.longest(), false, 0..),
            (second, solver.longest(), true, second_groups..),
        ] {
            waits.extend(side.into_iter().zip(groups).map(|(attempt, group)| Wait {
                seconds: if attempt.answer == Answer::Wrong { end } else { attempt.seconds },
                solved: attempt.answer == Answer::Correct,
                is_solver,
                group,
            }));
        }
        // Two sorted runs, which a stable sort merges in linear time after any stretching.
        waits.sort_by(|a, b| a.is_solver.cmp(&b.is_solver).then(a.seconds.total_cmp(&b.seconds)));
        if is_paired {
            waits.sort_by_key(|wait| wait.group);
        }
        Self { waits, is_paired }
    }

    /// What each group adds to the solver's lead, in correct answers beyond those expected, once
    /// its times are multiplied by `stretch`.
    fn contributions(&self, stretch: f64) -> Vec<f64> {
        // A slower engine keeps some right answers only because it never got to drop them. Racing
        // each problem apart gives those one vote each, instead of letting them shift the curve.
        if self.is_paired {
            let race = |[reference, solver]: &[Wait; 2]| {
                let seconds = solver.seconds * stretch;
                f64::from(solver.solved && seconds < reference.seconds)
                    - f64::from(reference.solved && reference.seconds < seconds)
            };
            return self.waits.as_chunks().0.iter().map(race).collect();
        }
        let mut waits = self.waits.clone();
        waits.iter_mut().filter(|wait| wait.is_solver).for_each(|wait| wait.seconds *= stretch);
        waits.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));

        let mut contributions = vec![0.0; waits.len()];
        let mut waiting = waits.len() as f64;
        let mut solver_waiting = waits.iter().filter(|wait| wait.is_solver).count() as f64;
        // The answers expected of one wait so far, and the same weighted by the solver's share.
        let (mut hazard, mut weighted_hazard) = (0.0, 0.0);
        for tied in waits.chunk_by(|a, b| a.seconds == b.seconds) {
            let share = solver_waiting / waiting;
            let step = tied.iter().filter(|wait| wait.solved).count() as f64 / waiting;
            hazard += step;
            weighted_hazard += share * step;
            for wait in tied {
                let side = f64::from(wait.is_solver);
                let expected = side * hazard - weighted_hazard;
                contributions[wait.group] += f64::from(wait.solved) * (side - share) - expected;
                solver_waiting -= side;
                waiting -= 1.0;
            }
        }
        contributions
    }

    /// The standard deviation of the lead.
    fn deviation(&self, stretch: f64) -> f64 {
        self.contributions(stretch).iter().map(|part| part * part).sum::<f64>().sqrt()
    }
}
