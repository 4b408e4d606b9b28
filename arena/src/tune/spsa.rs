//! The arithmetic of SPSA, on fishtest's schedule.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Parameter;

/// The power by which steps shrink.
const ALPHA: f64 = 0.602;
/// The power by which probes shrink.
const GAMMA: f64 = 0.101;
/// Steps shrink as if this share of the run had gone before it.
const STABILITY: f64 = 0.1;
const PATH_POINTS: u64 = 200;
/// A parameter that does nothing gets this many deviations from its start, at some time and on the
/// side where it ends, in about one run of thirty.
const CLEAR_DRIFT: f64 = 3.0;
/// A bound that is reached after this share of the run may be in the way.
const LATE: f64 = 0.75;

/// What a parameter's path shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trend {
    /// The games pushed it further than chance would.
    Moved,
    /// Chance explains its path: it matters little, or was right already.
    Wandered,
    /// It ran into its least value late in the run.
    AtMin,
    /// It ran into its greatest value late in the run.
    AtMax,
}

/// One parameter's way through a run.
#[derive(Clone, Debug)]
pub struct Track {
    parameter: Parameter,
    value: f64,
    path: Vec<(u64, f64)>,
    /// The sum of the steps, and that of their squares, which is its variance if they are random.
    sum: f64,
    squares: f64,
    /// The furthest that the sum has been down and up, in deviations.
    extremes: (f64, f64),
    bound: Option<Trend>,
}

impl Track {
    /// The parameter as the run began.
    pub fn parameter(&self) -> &Parameter {
        &self.parameter
    }

    /// The parameter, starting at its present value.
    pub fn result(&self) -> Parameter {
        Parameter { start: self.parameter.round(self.value), ..self.parameter.clone() }
    }

    /// Its value after some numbers of games.
    pub fn path(&self) -> &[(u64, f64)] {
        &self.path
    }

    /// Whether the games led it somewhere.
    pub fn trend(&self) -> Trend {
        let (down, up) = self.extremes;
        let drift = if self.value < self.parameter.start { -down } else { up };
        self.bound.unwrap_or(if drift > CLEAR_DRIFT { Trend::Moved } else { Trend::Wandered })
    }

    fn step(&mut self, step: f64, is_late: bool) {
        let Parameter { min, max, .. } = self.parameter;
        self.value = (self.value + step).clamp(min, max);
        if step != 0.0 {
            (self.sum, self.squares) = (self.sum + step, self.squares + step * step);
            let deviations = self.sum / self.squares.sqrt();
            self.extremes = (self.extremes.0.min(deviations), self.extremes.1.max(deviations));
        }
        if is_late && (self.value == min || self.value == max) {
            self.bound = Some(if self.value == min { Trend::AtMin } else { Trend::AtMax });
        }
    }
}

/// Pairs may end in any order: a pair's directions and step sizes follow from its index alone.
#[derive(Clone)]
pub(super) struct Spsa {
    pub tracks: Vec<Track>,
    pub played: u64,
    pairs: u64,
    seed: u64,
}

impl Spsa {
    pub fn new(parameters: Vec<Parameter>, pairs: u64, seed: u64) -> Self {
        let track = |parameter: Parameter| Track {
            value: parameter.start,
            path: vec![(0, parameter.start)],
            parameter,
            sum: 0.0,
            squares: 0.0,
            extremes: (0.0, 0.0),
            bound: None,
        };
        Self { tracks: parameters.into_iter().map(track).collect(), played: 0, pairs, seed }
    }

    /// For each parameter a direction, and a fraction by which to round. State files depend on
    /// these, so they must not change with the `rand` crate.
    fn draws(&self, pair: u64) -> impl Iterator<Item = (f64, f64)> + use<> {
        let stream = !self.seed ^ pair.wrapping_mul(0xa076_1d64_78bd_642f);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(stream);
        std::iter::repeat_with(move || {
            let bits = random.next_u64();
            (if bits >> 63 == 0 { 1.0 } else { -1.0 }, f64::from(bits as u32) / 2_f64.powi(32))
        })
    }

    /// How many times as large as at the end a probe is, and a step.
    fn scales(&self, pair: u64) -> (f64, f64) {
        let (all, number) = (self.pairs as f64, (pair + 1) as f64);
        // MinGW's own `pow` rounds differently from thread to thread, which a resumed run would show.
        let probe = libm::pow(all / number, GAMMA);
        (probe, libm::pow((STABILITY * all + all) / (STABILITY * all + number), ALPHA) / probe)
    }

    /// The values for the two sides of a pair. An integer is rounded up with the chance of its
    /// fraction, so that the engine feels steps that are smaller than 1.
    pub fn probe(&self, pair: u64) -> [Vec<f64>; 2] {
        let (scale, _) = self.scales(pair);
        [1.0, -1.0].map(|side| {
            let value = |(track, (direction, fraction)): (&Track, (f64, f64))| {
                let Parameter { min, max, c_end, is_integer, .. } = track.parameter;
                let value = (track.value + side * direction * scale * c_end).clamp(min, max);
                track.parameter.round(if is_integer { (value + fraction).floor() } else { value })
            };
            self.tracks.iter().zip(self.draws(pair)).map(value).collect()
        })
    }

    /// Takes in a pair in which the first side won `margin` games more than it lost.
    pub fn update(&mut self, pair: u64, margin: i8) {
        self.played += 1;
        let ((_, scale), draws) = (self.scales(pair), self.draws(pair));
        let is_late = self.played as f64 > LATE * self.pairs as f64;
        let is_plotted = self.played.is_multiple_of(self.pairs.div_ceil(PATH_POINTS))
            || self.played == self.pairs;
        for (track, (direction, _)) in self.tracks.iter_mut().zip(draws) {
            let Parameter { c_end, r_end, .. } = track.parameter;
            track.step(scale * r_end * c_end * direction * f64::from(margin), is_late);
            track.path.extend(is_plotted.then_some((2 * self.played, track.value)));
        }
    }
}

#[cfg(test)]
mod tests {
    use plyometer_stats::score_from_elo;
    use rand::Rng;

    use super::*;
    use crate::option::DeclaredOption;
    use crate::tune::parameter::default_rate;

    const PAIRS: u64 = 1500;

    fn spsa(specs: &[&str], pairs: u64, seed: u64) -> Spsa {
        let option = DeclaredOption::parse("option name K type spin min 0 max 100").unwrap();
        let rate = default_rate(pairs, specs.len());
        let parameter = |spec: &&str| Parameter::new(&spec.parse().unwrap(), &option, None, rate);
        Spsa::new(specs.iter().map(parameter).map(Result::unwrap).collect(), pairs, seed)
    }

    /// Eight pairs are in progress at any time, and about half the games are drawn.
    fn simulate(specs: &[&str], seed: u64, elo: impl Fn(&[f64]) -> f64) -> Vec<Track> {
        let mut spsa = spsa(specs, PAIRS, seed);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for batch in Vec::from_iter(0..PAIRS).chunks(8) {
            let probes: Vec<_> = batch.iter().map(|&pair| (pair, spsa.probe(pair))).collect();
            for (pair, [plus, minus]) in probes.into_iter().rev() {
                let score = score_from_elo(elo(&plus) - elo(&minus));
                let half_points = (0..4).filter(|_| random.random_bool(score)).count();
                spsa.update(pair, half_points as i8 - 2);
            }
        }
        spsa.tracks
    }

    #[test]
    fn steps_are_fishtests() {
        // There, c_k = c / k^gamma and a_k = a / (A + k)^alpha, and a win is worth a_k / c_k.
        let (c, a) = (4.0 * 1000_f64.powf(0.101), 0.002 * 16.0 * 1100_f64.powf(0.602));
        let (c_k, a_k) = (c / 30_f64.powf(0.101), a / 130_f64.powf(0.602));
        let mut spsa = spsa(&["K=50,0,100,4,0.002"], 1000, 1);
        let [plus, minus] = spsa.probe(29).map(|values| values[0]);
        assert!(((plus - minus).abs() - 2.0 * c_k).abs() < 1.0);
        spsa.update(29, 2);
        let expected = 50.0 + 2.0 * a_k / c_k * (plus - minus).signum();
        assert!((spsa.tracks[0].value - expected).abs() < 1e-12);
    }

    #[test]
    fn rounding_is_unbiased() {
        let spsa = spsa(&["K=50.3,0,100,0.5,0.002"], 4000, 1);
        let mean = (0..4000).flat_map(|pair| spsa.probe(pair)).flatten().sum::<f64>() / 8000.0;
        assert!((mean - 50.3).abs() < 0.02, "{mean}");
    }

    #[test]
    fn default_steps_find_an_optimum_that_is_worth_40_elo() {
        let elo =
            |values: &[f64]| -((values[0] - 70.0).powi(2) + (values[1] - 25.0).powi(2)) / 22.5;
        let runs = (0..40).map(|seed| simulate(&["K=40", "K=55"], seed, elo));
        let is_near = |tracks: &Vec<Track>| {
            (tracks[0].value - 70.0).abs() < 12.0 && (tracks[1].value - 25.0).abs() < 12.0
        };
        let found = runs.filter(is_near).count();
        assert!(found >= 36, "{found}");
    }

    #[test]
    fn trends_tell_a_push_from_chance() {
        let elo = |values: &[f64]| 4.0 * values[0] - (values[1] - 70.0).powi(2) / 6.0;
        let specs = ["K=70", "K=30", "K=50"];
        let runs: Vec<_> = (0..100).map(|seed| simulate(&specs, seed, elo)).collect();
        let count = |at: usize, trend| runs.iter().filter(|run| run[at].trend() == trend).count();
        let counts = [count(0, Trend::AtMax), count(1, Trend::Moved), count(2, Trend::Wandered)];
        assert!(counts.iter().all(|&count| count >= 90), "{counts:?}");
    }
}
