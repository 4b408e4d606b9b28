//! The WDL model: from scores to the chances of a win, a draw and a loss.

use plyometer_movegen::{Board, Role};

/// The material of the start position, counting 1, 3, 3, 5 and 9.
const FULL_MATERIAL: u32 = 78;

/// The chance of winning is a logistic function of the score. The four numbers are the score of an
/// even chance with no material and with all of it, then the curve's spread likewise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WdlModel(pub [f32; 4]);

/// The model at one amount of material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wdl {
    even: f32,
    spread: f32,
}

impl Default for WdlModel {
    /// Takes evaluation units for centipawns.
    fn default() -> Self {
        Self([100.0; 4])
    }
}

impl WdlModel {
    /// The share of the start position's material that is on `board`, from 0 to 1.
    pub fn material(board: &Board) -> f32 {
        let worth = Role::ALL
            .into_iter()
            .zip([1, 3, 3, 5, 9])
            .map(|(role, worth)| worth * board.role(role).count());
        worth.sum::<u32>().min(FULL_MATERIAL) as f32 / FULL_MATERIAL as f32
    }

    /// The model at a share of [`material`](Self::material).
    pub fn at(self, material: f32) -> Wdl {
        let [bare_even, full_even, bare_spread, full_spread] = self.0;
        let blend = |bare: f32, full: f32| bare + (full - bare) * material;
        Wdl { even: blend(bare_even, full_even), spread: blend(bare_spread, full_spread) }
    }

    /// Whether every number is in the range that a network file may hold.
    pub fn is_valid(self) -> bool {
        self.0.iter().all(|number| (10.0..=5000.0).contains(number))
    }
}

impl Wdl {
    /// The chances of a win, a draw and a loss at a score of `units`.
    pub fn chances(self, units: i32) -> [f32; 3] {
        let win = |units: i32| 1.0 / (1.0 + ((self.even - units as f32) / self.spread).exp());
        [win(units), (1.0 - win(units) - win(-units)).max(0.0), win(-units)]
    }

    /// A score of `units` on the scale where 100 is an even chance of winning.
    pub fn centipawns(self, units: i32) -> i32 {
        (100.0 * units as f32 / self.even).round() as i32
    }
}
