//! Random streams that are named by the work they serve, so that threads cannot reorder them.

use rand::seq::SliceRandom;
use rand::{Rng, RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The name of a stream, from which the names of unrelated streams derive.
#[derive(Clone, Copy, Debug)]
pub struct Seed(u64);

/// What a run needs randomness for.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Rounds,
    Steering,
}

impl Seed {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed).next_u64())
    }

    pub fn branch(self, label: u64) -> Self {
        Self::new(self.0 ^ label)
    }

    pub fn serving(self, purpose: Purpose) -> Self {
        self.branch(purpose as u64)
    }

    pub fn stream(self) -> Stream {
        Stream(Xoshiro256PlusPlus::seed_from_u64(self.0))
    }
}

pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// A uniform number from [0, 1).
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        self.0.random()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    /// A comb over [0, 1): `count` equally spaced points from one random offset, in order.
    /// One of them, picked at random, is uniform.
    #[inline(always)]
    pub fn comb(&mut self, count: u16) -> Comb {
        Comb { offset: self.unit(), spacing: 1.0 / f64::from(count), taken: 0, count }
    }
}

pub struct Comb {
    offset: f64,
    spacing: f64,
    taken: u16,
    count: u16,
}

impl Comb {
    /// The next point, or infinity after the last.
    #[inline(always)]
    fn peek(&self) -> f64 {
        let point = (self.offset + f64::from(self.taken)) * self.spacing;
        if self.taken < self.count { point } else { f64::INFINITY }
    }

    #[inline(always)]
    pub fn take(&mut self) -> f64 {
        let point = self.peek();
        self.taken += 1;
        point
    }

    /// Takes the lowest point of two combs, and says whose it was.
    #[inline(always)]
    pub fn take_lowest(combs: &mut [Self; 2]) -> (usize, f64) {
        let (first, second) = (combs[0].peek(), combs[1].peek());
        let which = usize::from(second < first);
        combs[which].taken += 1;
        (which, if second < first { second } else { first })
    }
}
