//! The engine and its own tools, driven through the real binary.

mod branching;
mod learning;
mod play;
mod protocol;
mod session;
mod stress;
