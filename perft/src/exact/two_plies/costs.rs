//! What a piece of ours costs the opponent in replies, on each square.
//!
//! Wherever it stands it blocks pawns' pushes, casts a shadow on sliders' rays, and may give pawns
//! something to capture. A quiet move refunds the cost of one square and charges that of another.

use plyometer_movegen::{Bitboard, Rank};

use super::THEM;
use crate::exact::lanes::{Direction, Legal, Men, Pile, size, unroll};

/// A number below eight for each square, as one bitboard for each binary digit.
type Digits = [Bitboard; 3];

/// Each square's cost plus two, since a square that two pawns attack has the least.
pub(super) struct Prices(pub(super) Digits);

impl Prices {
    /// The costs of the squares that the moves in `direction` to `targets` leave, all together.
    #[inline(always)]
    pub(super) fn of_origins(&self, direction: Direction, men: &Men, targets: Bitboard) -> u64 {
        let mut cost = 0;
        unroll!(place in [0, 1, 2] {
            cost += size(targets & men.reached(direction, self.0[place])) << place;
        });
        cost
    }

    /// The same for the squares that moves reach.
    #[inline(always)]
    pub(super) fn of_targets(&self, targets: &Pile) -> u64 {
        let [ones, twos, fours] = self.0;
        targets.count(ones) + 2 * targets.count(twos) + 4 * targets.count(fours)
    }
}

pub(super) struct Costs {
    pub(super) prices: Prices,
    /// The squares whose cost does not fit.
    pub(super) excessive: Bitboard,
    /// By axis, the squares from which a move along it changes the cost of its own target, because
    /// both lie on the path of one reply.
    pub(super) entangled: [Bitboard; Direction::AXES],
}

impl Costs {
    #[inline(always)]
    pub(super) fn of(men: &Men, replies: &Legal) -> Self {
        let mut costs = Self::for_pawns(men, replies);
        unroll!(line in lines {
            let rays = replies.rays[line.index()] & !men.side(THEM);
            let [ones, twos, fours] = shadows(line, men);
            costs.add([ones & rays, twos & rays, fours & rays]);
            costs.entangled[line.axis()] |= rays;
        });
        costs
    }

    #[inline(always)]
    fn for_pawns(men: &Men, replies: &Legal) -> Self {
        let ([push, left, right], empty) = (Direction::of_pawns(THEM), !men.occupied());
        let (pawns, none) = (men.pawns & replies.free, Bitboard::EMPTY);
        let steps = push.step(pawns);
        let first_steps = steps & Rank::Third.relative_to(THEM).squares();
        let double_pushes =
            first_steps & push.opposite().step(empty) | push.step(first_steps & empty);
        let sum = |first: Bitboard, second: Bitboard| [first ^ second, first & second, none];
        let mut costs = Self {
            prices: Prices(sum(!left.step(pawns), !right.step(pawns))),
            excessive: none,
            entangled: [none; _],
        };
        costs.add(sum(steps, double_pushes));
        costs.entangled[push.axis()] = first_steps | push.step(first_steps);
        costs
    }

    #[inline(always)]
    fn add(&mut self, addend: Digits) {
        let mut carry = Bitboard::EMPTY;
        unroll!(place in [0, 1, 2] {
            let (first, second) = (self.prices.0[place], addend[place]);
            self.prices.0[place] = first ^ second ^ carry;
            carry = first & second | (first | second) & carry;
        });
        self.excessive |= carry;
    }
}

/// For each square, the moves that a slider of theirs has beyond it along `line`: at most six.
#[inline(always)]
fn shadows(line: Direction, men: &Men) -> Digits {
    let (back, empty) = (line.opposite(), !men.occupied());
    let mut more_than = [back.step(!men.side(THEM)); 6];
    unroll!(moves in [1, 2, 3, 4, 5] {
        more_than[moves] = back.step(more_than[moves - 1] & empty);
    });
    let twos = more_than[1] ^ more_than[3] ^ more_than[5];
    [twos ^ more_than[0] ^ more_than[2] ^ more_than[4], twos, more_than[3]]
}
