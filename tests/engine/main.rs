//! The engine and its own tools, driven through the real binary.

mod branching;
mod clients;
mod clock;
mod learning;
mod play;
mod protocol;
mod session;
mod stress;
