//! Drives `perft`, `estimate`, `merge`, `perft-suite`, `perft-diff` and `perftree` as a user does.

mod debugging;
mod distinct;
mod estimate;
mod faulty;
mod perft;
#[path = "../support/mod.rs"]
mod support;

const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";
