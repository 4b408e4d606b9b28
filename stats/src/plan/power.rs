//! The games needed to see a given difference.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc_inv;

use super::{Bar, FixedTest, Planner};
use crate::numeric::Z_95;
use crate::{InvalidValue, require};

impl Planner {
    /// The shortest match in which a difference of `elo`, either way, has the chance `power` of
    /// showing: of giving a 95% interval that leaves out zero on the right side.
    pub fn test_to_see(&self, elo: f64, power: f64) -> Result<FixedTest, InvalidValue> {
        require((0.5..1.0).contains(&power), InvalidValue::Power)?;
        require(elo.abs() < self.draw_rate.elo_limit(), InvalidValue::TooManyDraws)?;
        let win = self.draw_rate.win_chance(elo.abs());
        let z = -SQRT_2 * erfc_inv(2.0 * power);
        let decisive = ((Z_95 / 2.0 + z * (win * (1.0 - win)).sqrt()) / (win - 0.5)).powi(2);
        require(decisive <= FixedTest::MAX_DECISIVE, InvalidValue::DecisiveGames)?;
        FixedTest::new(decisive, Bar::new((0.5 + Z_95 / 2.0 / decisive.sqrt()).min(1.0))?)
    }
}
