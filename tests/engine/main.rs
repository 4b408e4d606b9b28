//! The engine and its own tools, driven through the real binary.

mod book;
mod branching;
mod clients;
mod clock;
mod learn;
mod play;
mod protocol;
mod session;
mod stress;
mod tablebases;
mod training;
