//! The normal distribution, integration, root finding and maximisation.

use std::f64::consts::{PI, SQRT_2};

use statrs::function::erf::erfc;
use statrs::function::factorial::ln_binomial;

/// Standard deviations either side of the mean that hold 95% of a normal distribution.
pub const Z_95: f64 = 1.959_963_985;

/// How much less likely than the best, in logarithms, is significantly so at the 5% level.
pub const SIGNIFICANT: f64 = Z_95 * Z_95 / 2.0;

pub fn ln_normal_density(z: f64) -> f64 {
    -0.5 * (z * z + (2.0 * PI).ln())
}

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc(-z / SQRT_2)
}

/// Stays finite far into the lower tail, where `normal_cdf` underflows.
pub fn ln_normal_cdf(z: f64) -> f64 {
    if z > -30.0 {
        return normal_cdf(z).ln();
    }
    let u = 1.0 / (z * z);
    ln_normal_density(z) - (-z).ln() + (u * (-1.0 + u * (3.0 - 15.0 * u))).ln_1p()
}

/// `count · ln(probability)`, taking 0 · ln 0 as 0.
pub fn weighted_ln(count: f64, probability: f64) -> f64 {
    if count == 0.0 { 0.0 } else { count * probability.max(0.0).ln() }
}

/// The positive nodes of the eight-point Gauss-Legendre rule on [-1, 1], with their weights.
const GAUSS_LEGENDRE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

/// Points and weights that integrate a smooth function over one short panel.
pub fn gauss_legendre((low, high): (f64, f64)) -> impl Iterator<Item = (f64, f64)> {
    let (middle, half) = ((low + high) / 2.0, (high - low) / 2.0);
    GAUSS_LEGENDRE.into_iter().flat_map(move |(node, weight)| {
        [(middle - half * node, half * weight), (middle + half * node, half * weight)]
    })
}

/// Cuts a range into `count` equal panels, and again wherever the integrand turns sharply.
pub fn panels((low, high): (f64, f64), count: u32, cuts: &[f64]) -> Vec<(f64, f64)> {
    let even = (0..=count).map(|i| low + (high - low) * f64::from(i) / f64::from(count));
    let inside = cuts.iter().copied().filter(|&cut| low < cut && cut < high);
    let mut edges: Vec<f64> = even.chain(inside).collect();
    edges.sort_by(f64::total_cmp);
    edges.windows(2).map(|pair| (pair[0], pair[1])).collect()
}

/// The point between `inside` and `outside` at which `holds` turns false, to full precision.
pub fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..100 {
        let middle = (inside + outside) / 2.0;
        if middle == inside || middle == outside {
            break;
        }
        if holds(middle) { inside = middle } else { outside = middle }
    }
    inside
}

/// Where a function with a single peak is highest, by golden-section search.
pub fn golden_section(
    (mut low, mut high): (f64, f64),
    tolerance: f64,
    f: impl Fn(f64) -> f64,
) -> f64 {
    const RATIO: f64 = 0.618_033_988_749_894_9;
    let probe = |x| (x, f(x));
    let mut left = probe(high - RATIO * (high - low));
    let mut right = probe(low + RATIO * (high - low));
    while high - low > tolerance {
        if left.1 >= right.1 {
            (high, right) = (right.0, left);
            left = probe(high - RATIO * (high - low));
        } else {
            (low, left) = (left.0, right);
            right = probe(low + RATIO * (high - low));
        }
    }
    (low + high) / 2.0
}

/// Like [`golden_section`] after `steps` even steps, so that plateaus and lesser peaks do no harm.
pub fn grid_search(
    (low, high): (f64, f64),
    steps: u32,
    tolerance: f64,
    f: impl Fn(f64) -> f64,
) -> f64 {
    let step = (high - low) / f64::from(steps);
    let tried = (0..=steps).map(|i| low + step * f64::from(i)).map(|x| (x, f(x)));
    let better = |best: (f64, f64), next: (f64, f64)| if next.1 > best.1 { next } else { best };
    let coarse = tried.fold((low, f64::NEG_INFINITY), better);
    let fine =
        golden_section(((coarse.0 - step).max(low), (coarse.0 + step).min(high)), tolerance, &f);
    better(coarse, (fine, f(fine))).0
}

/// A local maximum of `f` near `start`, by Nelder and Mead's simplex search.
pub fn nelder_mead<const N: usize>(
    start: [f64; N],
    steps: [f64; N],
    f: impl Fn([f64; N]) -> f64,
) -> ([f64; N], f64) {
    // `max` turns NaN into the worst of heights.
    let probe = |point| (point, f(point).max(f64::MIN));
    let towards = |from: [f64; N], to: [f64; N], share: f64| {
        probe(std::array::from_fn(|i| from[i] + share * (to[i] - from[i])))
    };
    let corner = |axis| std::array::from_fn(|i| start[i] + if i == axis { steps[i] } else { 0.0 });
    let mut simplex: Vec<_> = (0..=N).map(|axis| probe(corner(axis))).collect();
    for _ in 0..500 {
        simplex.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (best, worst) = (simplex[0], simplex[N]);
        if best.1 - worst.1 < 1e-8 {
            break;
        }
        let mean =
            |i: usize| simplex[..N].iter().map(|(point, _)| point[i]).sum::<f64>() / N as f64;
        let centre = std::array::from_fn(mean);
        let reflected = towards(centre, worst.0, -1.0);
        if reflected.1 > best.1 {
            let stretched = towards(centre, worst.0, -2.0);
            simplex[N] = if stretched.1 > reflected.1 { stretched } else { reflected };
        } else if reflected.1 > simplex[N - 1].1 {
            simplex[N] = reflected;
        } else {
            simplex[N] = towards(centre, worst.0, 0.5);
            if simplex[N].1 <= worst.1 {
                simplex.iter_mut().for_each(|vertex| *vertex = towards(best.0, vertex.0, 0.5));
            }
        }
    }
    simplex.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("a simplex has corners")
}

/// The chance of at least `successes` in `trials`, each of which succeeds with `chance`.
pub fn binomial_tail(trials: u64, successes: u64, chance: f64) -> f64 {
    if successes == 0 || successes > trials {
        return f64::from(successes == 0);
    }
    // Only the tail that leads away from the mean has falling terms.
    if (successes as f64) < trials as f64 * chance {
        return 1.0 - falling_tail(trials, trials - successes + 1, 1.0 - chance);
    }
    falling_tail(trials, successes, chance)
}

fn falling_tail(trials: u64, first: u64, chance: f64) -> f64 {
    let ln_chances =
        weighted_ln(first as f64, chance) + weighted_ln((trials - first) as f64, 1.0 - chance);
    let mut term = (ln_binomial(trials, first) + ln_chances).exp();
    let mut sum = term;
    for successes in first..trials {
        term *= (trials - successes) as f64 / (successes + 1) as f64 * chance / (1.0 - chance);
        sum += term;
        if term <= 1e-15 * sum {
            break;
        }
    }
    sum
}
