//! The effective branching factor: how much more each iteration costs than the last.

/// Smaller iterations measure fixed costs and hash hits, not the tree.
const TINY_ITERATION_NODES: u64 = 300;
/// A larger step means that the search has just run out of what the hash table knew.
const HASH_EXHAUSTED_STEP: u64 = 12;
/// One sample counts as at most this many times the estimate, or this fraction of it.
const OUTLIER_RATIO: f64 = 2.0;
const SAMPLE_WEIGHT: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BranchingFactor(f64);

impl Default for BranchingFactor {
    fn default() -> Self {
        Self(1.8)
    }
}

impl BranchingFactor {
    pub(crate) fn get(self) -> f64 {
        self.0.max(1.0)
    }

    /// Learns from the nodes of three successive iterations. Spanning two plies cancels the
    /// difference between odd and even depths.
    pub(crate) fn observe(&mut self, nodes @ [first, second, third]: [u64; 3]) {
        let is_tiny = nodes.iter().any(|&count| count < TINY_ITERATION_NODES);
        if is_tiny || second / first >= HASH_EXHAUSTED_STEP || third / second >= HASH_EXHAUSTED_STEP
        {
            return;
        }
        let sample = (third as f64 / first as f64).sqrt();
        let surprise = (sample / self.0).clamp(1.0 / OUTLIER_RATIO, OUTLIER_RATIO);
        self.0 *= surprise.powf(SAMPLE_WEIGHT);
    }

    /// The time of the next iteration, from the times of the last two.
    pub(crate) fn predict(self, before_last: Option<f64>, last: f64) -> f64 {
        let from_last = last * self.get();
        before_last.map_or(from_last, |time| from_last.midpoint(time * self.get().powi(2)))
    }
}
