//! The vector kernels of a two-ply count.

use plyometer_movegen::Bitboard;
use plyometer_movegen::cpu::Path;

use super::costs::{Costs, Prices};
use super::hazards::Hazards;
use super::{THEM, US};
use crate::exact::lanes::{
    Block, Direction, LANES, Legal, Pile, Selection, Sheaf, unroll, with_vectors,
};

/// For a block of boards: the moves that must be played, and the replies to all the others.
#[derive(Default)]
pub(super) struct Forecast {
    pub(super) men: Block,
    pub(super) played: Selection,
    pub(super) leaves: [u64; LANES],
    /// The replies to a pass.
    replies: [u64; LANES],
    prices: Sheaf<3>,
    hazards: Sheaf<{ Hazards::SETS }>,
}

/// Works out the `forecasts` from their men. As one loop, the two steps would overflow the
/// processor's cache of decoded instructions.
#[inline(never)]
pub(super) fn complete(path: Path, forecasts: &mut [Forecast]) {
    with_vectors(
        path,
        #[inline(always)]
        |_| {
            for forecast in &mut *forecasts {
                forecast.study_replies();
            }
        },
    );
    with_vectors(
        path,
        #[inline(always)]
        |_| {
            for forecast in forecasts {
                forecast.sort_moves();
            }
        },
    );
}

impl Forecast {
    #[inline(always)]
    fn study_replies(&mut self) {
        for lane in 0..LANES {
            let men = self.men.get(lane);
            let replies = Legal::of(&men, THEM);
            let costs = Costs::of(&men, &replies);
            self.replies[lane] = replies.count();
            self.prices.set(lane, costs.prices.0);
            self.hazards.set(lane, Hazards::of(&men, &replies, &costs).into_sets());
        }
    }

    #[inline(always)]
    fn sort_moves(&mut self) {
        for lane in 0..LANES {
            let men = self.men.get(lane);
            let (prices, hazards) =
                (Prices(self.prices.get(lane)), Hazards::from_sets(self.hazards.get(lane)));
            let mut moves = Legal::of(&men, US);
            let aside = moves.set_aside(&men);

            let (mut played, mut harmless, mut refunds) = (moves.targets, moves.targets, 0);
            unroll!(direction in all {
                let at = direction.index();
                played[at] = hazards.targets(direction, &men, &moves);
                harmless[at] ^= played[at];
                refunds += prices.of_origins(direction, &men, harmless[at]);
            });
            self.played.set(lane, &played, moves.castles, aside);
            let harmless = Pile::of(harmless);
            let unchanged = u64::from(harmless.count(Bitboard::FULL) as u32)
                * u64::from(self.replies[lane] as u32);
            self.leaves[lane] = (unchanged + refunds).wrapping_sub(prices.of_targets(&harmless));
        }
    }
}
