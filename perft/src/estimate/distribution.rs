//! How the sizes of single samples are distributed.

/// A bin holds the numbers that share an exponent and the first three bits of their fraction.
const BIN_SHIFT: u32 = 49;
const BINS: usize = 1 << (63 - BIN_SHIFT);

/// Counts samples by size, at the cost of a shift each.
pub struct Histogram(Vec<u32>);

impl Histogram {
    pub fn new() -> Self {
        Self(vec![0; BINS])
    }

    #[inline]
    pub fn add(&mut self, sample: f64, count: u16) {
        self.0[(sample.to_bits() >> BIN_SHIFT) as usize % BINS] += u32::from(count);
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(sum, count)| *sum += count);
        self
    }

    /// The distribution of `samples`, of which those that were never added are zero.
    pub fn finish(&self, samples: u64) -> Distribution {
        let filled = (0..).zip(&self.0).skip(1).filter(|&(_, &count)| count > 0);
        Distribution { bins: filled.map(|(bin, &count)| (bin, count)).collect(), samples }
    }
}

/// The samples of one round by size, each scaled to be an estimate of the whole tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    bins: Vec<(u64, u32)>,
    samples: u64,
}

impl Distribution {
    /// The least size, greatest size and share of the samples of each bin that has any, in
    /// ascending order. There are eight bins to each doubling. Zeros are in none.
    pub fn bins(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        let edge = |bin: u64| f64::from_bits(bin << BIN_SHIFT);
        let share = |count| f64::from(count) / self.samples as f64;
        self.bins.iter().map(move |&(bin, count)| (edge(bin), edge(bin + 1), share(count)))
    }

    /// How many samples the round had.
    pub fn samples(&self) -> u64 {
        self.samples
    }
}
