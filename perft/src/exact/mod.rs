//! Counts the leaves of a move tree exactly.
