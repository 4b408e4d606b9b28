//! Estimates the leaves of a move tree by sampling.
