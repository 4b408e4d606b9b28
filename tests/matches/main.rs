//! Drives `plyometer match` and `plyometer solve` with the scripted engine of `examples/`.

mod faults;
mod flags;
mod games;
mod resume;
mod solve;
mod support;
