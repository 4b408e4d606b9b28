//! How the sizes of single samples are distributed.

/// A bin holds the numbers that share an exponent and the first three bits of their fraction.
const BIN_SHIFT: u32 = 49;
const BINS: usize = 1 << (63 - BIN_SHIFT);

/// Counts samples by size, at the cost of a shift each.
pub struct Histogram {
    counts: Vec<u32>,
    is_spoilt: bool,
}

impl Histogram {
    pub fn new() -> Self {
        Self { counts: vec![0; BINS], is_spoilt: false }
    }

    #[inline]
    pub fn add(&mut self, sample: f64, count: u16) {
        self.counts[(sample.to_bits() >> BIN_SHIFT) as usize % BINS] += u32::from(count);
    }

    /// Notes that some samples are not estimates each by itself, or are too large for a float.
    pub fn spoil(&mut self) {
        self.is_spoilt = true;
    }

    pub fn join(mut self, other: Self) -> Self {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
        Self { is_spoilt: self.is_spoilt || other.is_spoilt, ..self }
    }

    /// The distribution of `samples`, of which those that were never added are zero.
    pub fn finish(&self, samples: u64) -> Distribution {
        let bins = (0..).zip(self.counts.iter().copied()).skip(1);
        let bins = bins.filter(|&(_, count)| count > 0 && !self.is_spoilt).collect();
        Distribution { bins, samples }
    }
}

/// The samples of one round by size, each scaled to be an estimate of the whole tree. There
/// are no bins if walks were resampled, or outgrew a float.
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
