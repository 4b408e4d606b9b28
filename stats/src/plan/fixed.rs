//! Tests of fixed length, and the search for the best of them.

use std::str::FromStr;

use serde::Serialize;

use super::{Planner, Yield};
use crate::elo::parse_share;
use crate::numeric::{binomial_tail, grid_search, normal_cdf};
use crate::{InvalidValue, require};

/// The share of its decisive games that a patch must win.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bar(f64);

impl Bar {
    /// Checks that `share` is from 0 to 1.
    pub fn new(share: f64) -> Result<Self, InvalidValue> {
        require((0.0..=1.0).contains(&share), InvalidValue::Bar).map(|()| Self(share))
    }

    /// The bar as a share of 1.
    pub fn share(self) -> f64 {
        self.0
    }
}

impl FromStr for Bar {
    type Err = InvalidValue;

    /// Reads `0.51`, `51%` or `1020/2000`.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::new(parse_share(text))
    }
}

/// Play so many decisive games, and accept the patch if its wins reach the bar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedTest {
    decisive: f64,
    bar: Bar,
}

impl FixedTest {
    /// The longest test that is considered.
    pub const MAX_DECISIVE: f64 = 1e8;

    /// Checks that there are from 1 to [`Self::MAX_DECISIVE`] games. They need not be whole.
    pub fn new(decisive: f64, bar: Bar) -> Result<Self, InvalidValue> {
        let valid = (1.0..=Self::MAX_DECISIVE).contains(&decisive);
        require(valid, InvalidValue::DecisiveGames)?;
        Ok(Self { decisive, bar })
    }

    /// The number of decisive games.
    pub fn decisive(self) -> f64 {
        self.decisive
    }

    /// The share of them to be won.
    pub fn bar(self) -> Bar {
        self.bar
    }

    /// The fewest wins that reach the bar, once the length is rounded to whole games.
    pub fn wins_needed(self) -> u64 {
        // The allowance keeps 0.5115 × 6000 from rounding up to 3070.
        (self.bar.0 * self.decisive.round() - 1e-5).ceil() as u64
    }
}

impl Planner {
    /// The yield of `test`, by the normal approximation without continuity correction.
    pub fn fixed(&self, test: FixedTest) -> Yield {
        self.fixed_with(test, |win| {
            let deviation = (win * (1.0 - win) / test.decisive).sqrt();
            if deviation > 0.0 { normal_cdf((win - test.bar.0) / deviation) } else { win }
        })
    }

    /// The yield of `test` in whole games, by the binomial distribution.
    pub fn fixed_exactly(&self, test: FixedTest) -> Yield {
        let test = FixedTest { decisive: test.decisive.round(), ..test };
        self.fixed_with(test, |win| binomial_tail(test.decisive as u64, test.wins_needed(), win))
    }

    fn fixed_with(&self, test: FixedTest, acceptance: impl Fn(f64) -> f64) -> Yield {
        let noise = 0.5 / test.decisive.sqrt();
        let near_bar = [-7.0, -4.0, -2.0, 0.0, 2.0, 4.0, 7.0].map(|z| test.bar.0 + z * noise);
        let cuts = near_bar.into_iter().filter_map(|win| self.draw_rate.elo_of_win_share(win));
        let outcome = |elo| (acceptance(self.draw_rate.win_chance(elo)), test.decisive);
        let decisive = test.decisive;
        let games = decisive / self.decisive_share();
        Yield { decisive, games, ..self.average(cuts.collect(), outcome) }
    }

    /// The test of this length with the best bar.
    pub fn best_bar(&self, decisive: f64) -> Result<FixedTest, InvalidValue> {
        FixedTest::new(decisive, Bar(0.5)).map(|_| self.with_best_bar(decisive))
    }

    fn with_best_bar(&self, decisive: f64) -> FixedTest {
        // Far outside the results that tests will have, every bar does the same.
        let win_at =
            |z: f64| self.draw_rate.win_chance(self.prior.mean() + z * self.prior.deviation());
        let noise = 0.5 / decisive.sqrt();
        let bars = ((win_at(-6.0) - 6.0 * noise).max(0.0), (win_at(6.0) + 6.0 * noise).min(1.0));
        let test = |share| FixedTest { decisive, bar: Bar(share) };
        test(grid_search(bars, 24, 1e-4 * noise, |share| self.fixed(test(share)).rate).min(1.0))
    }

    /// The test with this bar and the highest rate.
    pub fn best_length(&self, bar: Bar) -> FixedTest {
        self.best_of(|decisive| FixedTest { decisive, bar })
    }

    /// The test with the highest rate of all.
    pub fn best_test(&self) -> FixedTest {
        self.best_of(|decisive| self.with_best_bar(decisive))
    }

    fn best_of(&self, test_of_length: impl Fn(f64) -> FixedTest) -> FixedTest {
        let test = |ln_length: f64| test_of_length(ln_length.exp().min(FixedTest::MAX_DECISIVE));
        // The rate has a corner where the machine stops idling, and often peaks just there.
        let corner = self.decisive_per_patch.max(1.0);
        let rate = |test: FixedTest| self.fixed(test).rate;
        let found =
            test(grid_search((0.0, FixedTest::MAX_DECISIVE.ln()), 18, 1e-4, |x| rate(test(x))));
        let at_corner = test_of_length(corner);
        if rate(at_corner) >= rate(found) { at_corner } else { found }
    }
}
