//! Drives `plyometer match` and `plyometer solve` with the scripted engine of `examples/`.

#[path = "../support/mod.rs"]
mod binary;
mod faults;
mod flags;
mod games;
mod resume;
mod solve;
mod support;
